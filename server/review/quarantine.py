"""The quarantine folder and its journal, which knows where each file came from."""

import json
import os
import stat
import uuid
from dataclasses import dataclass
from pathlib import Path, PurePath
from typing import IO, Any

from edge import EdgeVeilError, Result
from edge.scan import has_been_removed, try_lock
from server.review.moving import Metadata, Move, is_file

JOURNAL = "journal.jsonl"
_VERSION = 1


@dataclass(frozen=True)
class Held:
    token: str
    record: Result
    """Its `path` is where the file came from."""
    name: str
    """Below the quarantine folder, which may itself be moved."""
    metadata: Metadata
    device: int


class Quarantine:
    """A move is written down before it begins, so one that was cut off is settled at the start."""

    def __init__(self, folder: Path) -> None:
        self.folder = folder.absolute()
        self.held: dict[str, Held] = {}
        self._journal: IO[bytes] | None = None
        if (self.folder / JOURNAL).exists():
            self._open()

    def path_of(self, held: Held) -> Path:
        return self.folder / held.name

    def take(self, record: Result, top: Path) -> Held:
        """It keeps its path below `top`, with that folder's name. Raises `OSError`."""
        source = Path(str(record.path))
        status = source.lstat()
        if stat.S_ISLNK(status.st_mode):
            raise OSError(None, f"it is a link, and {source.resolve()} would stay where it is")
        if not stat.S_ISREG(status.st_mode):
            raise OSError(None, "it is not a file")
        self._open()
        name = self._free_name(Path(os.path.abspath(source)), top)
        for gone in [one for one in self.held.values() if one.name == name]:
            self._note_place(gone, is_held=False)  # Its file was taken out by hand.
        held = Held(uuid.uuid4().hex, record, name, Metadata.of(status), status.st_dev)
        facts = {"name": name, "device": held.device, "metadata": held.metadata._asdict()}
        self._write(held, "taking", **facts, record=record.to_dict())
        self._move(held, is_back=False)
        return held

    def restore(self, held: Held) -> None:
        """Raises `OSError`, and the file then stays."""
        original = Path(str(held.record.path))
        if os.path.lexists(original):
            raise OSError(None, "another file has taken its name")
        if not has_been_removed(str(original), held.device):
            raise OSError(None, "its drive is not there")
        self._write(held, "restoring")
        self._move(held, is_back=True)

    def close(self) -> None:
        if self._journal:
            self._journal.close()

    def _move(self, held: Held, is_back: bool) -> None:
        try:
            self._move_of(held, is_back).run()
        except OSError:
            if not self._settle(held, is_back):
                raise
        else:
            self._note_place(held, is_held=not is_back)

    def _settle(self, held: Held, is_back: bool) -> bool:
        has_moved = self._move_of(held, is_back).settle()
        self._note_place(held, is_held=is_file(self.path_of(held)))
        return has_moved

    def _move_of(self, held: Held, is_back: bool) -> Move:
        ends = Path(str(held.record.path)), self.path_of(held)
        return Move(ends[is_back], ends[not is_back], held.metadata, held.token)

    def _note_place(self, held: Held, is_held: bool) -> None:
        self._write(held, "held" if is_held else "released")
        if is_held:
            self.held[held.token] = held
        else:
            self.held.pop(held.token, None)

    def _free_name(self, source: Path, top: Path) -> str:
        if source.is_relative_to(top):
            below = PurePath("files", top.name, source.relative_to(top))
        else:
            below = PurePath("files", source.drive.strip(":\\"), *source.parts[1:])
        name, number = below, 1
        while os.path.lexists(self.folder / name):
            number += 1
            name = below.with_name(f"{below.stem} ({number}){below.suffix}")
        return name.as_posix()

    def _open(self) -> None:
        if self._journal:
            return
        self.folder.mkdir(0o700, parents=True, exist_ok=True)
        journal = open(self.folder / JOURNAL, "ab+", buffering=0)  # noqa: SIM115
        if not try_lock(journal.fileno()):
            journal.close()
            raise EdgeVeilError(f"another edge-review is using {self.folder}")
        self._journal = journal
        journal.seek(0)
        whole, _, _ = journal.read().rpartition(b"\n")
        states = self._states(whole.splitlines())
        journal.truncate(len(whole) + bool(whole))  # A line that was cut off began no move.
        for held, state in states:
            if state == "held":
                self.held[held.token] = held
            elif state != "released":
                self._settle(held, is_back=state == "restoring")

    def _states(self, lines: list[bytes]) -> list[tuple[Held, str]]:
        last: dict[str, tuple[Held, str]] = {}
        try:
            for entry in map(json.loads, filter(bytes.strip, lines)):
                if entry["format_version"] != _VERSION:
                    raise EdgeVeilError(f"{self.folder} is from a later version: upgrade EdgeVeil")
                token, state = entry["token"], entry["state"]
                last[token] = (_held(entry) if state == "taking" else last[token][0], state)
        except (ValueError, KeyError, TypeError) as error:
            raise EdgeVeilError(f"{self.folder / JOURNAL} is damaged") from error
        return list(last.values())

    def _write(self, held: Held, state: str, **facts: object) -> None:
        assert self._journal
        entry = {"format_version": _VERSION, "token": held.token, "state": state, **facts}
        line, end = f"{json.dumps(entry)}\n".encode(), self._journal.seek(0, os.SEEK_END)
        if self._journal.write(line) != len(line):
            self._journal.truncate(end)
            raise OSError(None, "the quarantine's drive is full")
        os.fsync(self._journal.fileno())


def _held(entry: dict[str, Any]) -> Held:
    name = PurePath(entry["name"])
    if name.anchor or os.pardir in name.parts:
        raise ValueError("it names a file outside the quarantine")
    record, metadata = Result.from_dict(entry["record"]), Metadata(**entry["metadata"])
    return Held(entry["token"], record, entry["name"], metadata, entry["device"])
