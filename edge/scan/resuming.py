"""Bringing a scan's output up to date. See docs/usage.md.

New records are appended, so a path's last record is the one that counts, even after a kill. Those
that it replaces are removed at the end.
"""

import os
import sys
from collections.abc import Iterator
from contextlib import closing, contextmanager, suppress
from pathlib import Path
from typing import TextIO

from edge.errors import EdgeVeilError
from edge.files import replacing
from edge.pipeline.provenance import ScannedFile, still_holds
from edge.policy import Policy
from edge.result import Outcomes, Result
from edge.scan.inputs import Input, list_inputs
from edge.scan.on_disk import Entry, PathIndex
from edge.scan.reading import RecordReader
from edge.scan.records import Format, record_writer


@contextmanager
def resumed(path: Path, asked: Format | None, model: str, policy: Policy) -> Iterator["ScanFile"]:
    """Nothing in the file is changed unless all of it is a scan's output."""
    if path.exists() and not path.is_file():
        raise EdgeVeilError(f"--resume takes the scan's output, and {path} is not a file")
    with closing(PathIndex()) as index, closing(ScanFile(path, index, model)) as scan:
        scan.load(asked, policy)
        try:
            yield scan
        finally:
            scan.drop_replaced()


class ScanFile:
    def __init__(self, path: Path, index: PathIndex, model: str) -> None:
        self._path, self._index, self._model = path, index, model
        self._output = _open_locked(path)
        self._records = 0
        self._has_relative_paths = self._has_two_headers = False
        self.format: Format = "jsonl"
        self.kept = 0
        """How many files have been passed over so far, since their records still hold."""
        self.cleared = 0
        """How many files that had a flagged verdict now pass."""

    def load(self, asked: Format | None, policy: Policy) -> None:
        relative, found_here = None, False
        with open(self._path, "rb") as file:
            reader = RecordReader(file, self._path, asked)
            for _, result in reader:
                self._check_policy(result, policy)
                self._note(result)
                if result.error and _has_been_removed(str(result.path)):
                    self._index.remove(str(result.path))
                if not found_here and not os.path.isabs(name := str(result.path)):
                    relative, found_here = name, os.path.lexists(name)
        if relative and not found_here:
            raise EdgeVeilError(
                f"none of the relative paths in {self._path}, such as {relative}, is here. "
                "Resume from the folder in which the scan began"
            )
        self.format, self._has_relative_paths = reader.format, bool(relative)
        os.truncate(self._path, reader.end)
        # Below other columns, the new records get a header of their own until it is rewritten.
        self._has_two_headers = reader.has_other_columns
        header = not reader.end or self._has_two_headers
        self._write = record_writer(self.format, self._output, header=header)

    def remaining(self, paths: list[str], also_flagged: bool = False) -> Iterator[Input]:
        """The files with no record, an error, or a record of other content or another model."""
        if not self._has_relative_paths:  # So that the file means the same in any folder.
            paths = [str(Path(one).absolute()) for one in paths]
        itself = os.path.realpath(self._path)
        # A folder that can be listed now no longer needs the error that it had.
        for found in list_inputs(paths, on_folder=self._index.remove):
            if not isinstance(found, ScannedFile):
                yield found
            elif self._holds(found.path, also_flagged):
                self.kept += 1
            elif (
                os.path.basename(found.path) != self._path.name
                or os.path.realpath(found.path) != itself
            ):
                yield found

    def add(self, result: Result) -> None:
        earlier = self._index.get(str(result.path))
        was_flagged = earlier and earlier.outcome.verdict and earlier.outcome.flagged
        self.cleared += bool(was_flagged and not result.flagged)
        self._write(result.to_dict())
        self._note(result)

    def outcomes(self) -> Outcomes:
        return self._index.outcomes()

    def count_outdated(self) -> int:
        return self._index.count_of_other_models(self._model)

    def drop_replaced(self) -> None:
        if self._records == self.outcomes().total() and not self._has_two_headers:
            return
        with replacing(self._path.resolve()) as partial:
            with open(self._path, "rb") as file, _open_text(partial) as new:
                write = record_writer(self.format, new)
                for number, (record, result) in enumerate(RecordReader(file, self._path, None)):
                    entry = self._index.get(str(result.path))
                    # An interrupt may have come between writing a record and noting it.
                    if number >= self._records or (entry and entry.number == number):
                        write({**record, "flagged": result.flagged})
                os.fsync(new.fileno())
            if sys.platform == "win32":  # It cannot replace a file that is open.
                self.close()

    def close(self) -> None:
        self._output.close()

    def _note(self, result: Result) -> None:
        entry = Entry(self._records, result.outcome, result.provenance)
        self._index.put(str(result.path), entry)
        self._records += 1

    def _holds(self, path: str, unless_flagged: bool) -> bool:
        entry = self._index.get(path)
        if entry and unless_flagged and entry.outcome.flagged:
            return False
        made_from = entry.provenance if entry else None
        return (
            made_from is not None
            and made_from.model == self._model
            and still_holds(path, made_from)
        )

    def _check_policy(self, earlier: Result, policy: Policy) -> None:
        """A forgotten option must not mix verdicts of two kinds in one file."""
        if not (earlier.scores and earlier.provenance and earlier.provenance.model == self._model):
            return
        if policy.decide(earlier.scores) != (earlier.verdict, earlier.flagged):
            raise EdgeVeilError(
                f"cannot resume: {earlier.path} was judged with another strictness or threshold. "
                "Give the same options as before, or another file"
            )


def _has_been_removed(path: str) -> bool:
    """As a finished download's `.part` is. An empty folder may be a drive that is not mounted."""
    try:
        os.lstat(path)
    except FileNotFoundError:
        with suppress(OSError), os.scandir(os.path.dirname(path) or os.curdir) as entries:
            return any(entries)
    except (OSError, ValueError):
        pass
    return False


def _open_text(path: Path) -> TextIO:
    return open(path, "a", encoding="utf-8", errors="surrogateescape", newline="")


def _open_locked(path: Path) -> TextIO:
    output = _open_text(path)
    if sys.platform != "win32":
        import fcntl

        try:
            fcntl.flock(output, fcntl.LOCK_EX | fcntl.LOCK_NB)
            if not os.path.samestat(os.fstat(output.fileno()), os.stat(path)):
                raise BlockingIOError  # The other scan has just replaced it.
        except BlockingIOError:
            output.close()
            raise EdgeVeilError(f"another scan is writing to {path}") from None
    return output
