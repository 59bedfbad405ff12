"""Going on with a scan from its own output, which may end in the middle of a record."""

import csv
import json
import os
import sys
from collections.abc import Callable, Iterable, Iterator
from contextlib import closing, contextmanager
from itertools import chain
from pathlib import Path
from typing import IO, Literal, NamedTuple

from edge.cli import reports
from edge.errors import EdgeVeilError
from edge.result import Result
from edge.scanning.inputs import Input
from edge.scanning.on_disk import PathSet

Format = Literal["jsonl", "csv"]

_LONGEST_LINE = 1 << 20
_STARTS: dict[Format, tuple[str, ...]] = {
    "jsonl": ('{"path": ',),
    "csv": (",".join(reports.CSV_COLUMNS), '"'),
}


class Resumed(NamedTuple):
    report: reports.Report
    done: PathSet
    format: Format
    has_relative_paths: bool

    def spelled(self, paths: list[str]) -> list[str]:
        """Absolute, so that the file means the same in any folder; unless it began otherwise."""
        return paths if self.has_relative_paths else [str(Path(one).absolute()) for one in paths]

    def remaining(self, inputs: Iterable[Input]) -> Iterator[Input]:
        for one in inputs:
            path = one.path if isinstance(one, Result) else one
            if not isinstance(path, str) or path not in self.done:
                yield one


@contextmanager
def resumed(
    path: Path, asked: Format | None, on_earlier: Callable[[Result], None]
) -> Iterator[Resumed]:
    """Nothing in the file is changed unless all of it is a scan's output."""
    if path.exists() and not path.is_file():
        raise EdgeVeilError(f"--resume takes the scan's output, and {path} is not a file")
    with (
        open(path, "a", encoding="utf-8", errors="surrogateescape", newline="") as output,
        open(path, "rb") as earlier,
        closing(PathSet()) as done,
    ):
        _lock(output, path)
        done.add(str(path))  # It may lie in the folder that is scanned.
        records = _Records(earlier, path, asked)
        relative, found_here = None, False
        for result in records:
            on_earlier(result)
            done.add(name := str(result.path))
            if not found_here and not os.path.isabs(name):
                relative, found_here = name, os.path.lexists(name)
        if relative and not found_here:
            raise EdgeVeilError(
                f"none of the relative paths in {path}, such as {relative}, is here. "
                "Resume from the folder in which the scan began"
            )
        os.truncate(path, records.end)
        if records.format == "csv":
            report = reports.csv_report(output, header=not records.end)
        else:
            report = reports.jsonl_report(output)
        yield Resumed(report, done, records.format, bool(relative))


def _lock(file: IO[str], path: Path) -> None:
    if sys.platform != "win32":
        import fcntl

        try:
            fcntl.flock(file, fcntl.LOCK_EX | fcntl.LOCK_NB)
        except BlockingIOError:
            raise EdgeVeilError(f"another scan is writing to {path}") from None


class _Records:
    """The whole records in a file. `end` is where the last of them ends."""

    def __init__(self, file: IO[bytes], path: Path, asked: Format | None) -> None:
        self._file, self._path = file, path
        self.end = self._line_number = 0
        start = self._text(file.read(64)).rstrip("\0").lstrip()
        file.seek(0)
        by_name: Format = "csv" if path.suffix.lower() == ".csv" else "jsonl"
        self.format: Format = ("jsonl" if start[0] == "{" else "csv") if start else asked or by_name
        if start and not self._could_begin(start, _STARTS[self.format][:1]):
            raise self._not_ours(1)
        if asked and asked != self.format:
            raise EdgeVeilError(f"{path} is {self.format.upper()}, so leave out --{asked}")

    def __iter__(self) -> Iterator[Result]:
        try:
            for result in self._as_csv() if self.format == "csv" else self._as_jsonl():
                self.end = self._file.tell()
                if result:
                    yield result
        except (AttributeError, KeyError, TypeError, ValueError) as error:
            raise self._not_ours(self._line_number) from error
        self._file.seek(self.end)
        rest = self._file.read(_LONGEST_LINE)
        # After a power cut, a file may end in zeros.
        torn = self._text(rest).rstrip("\0").lstrip()
        if len(rest) == _LONGEST_LINE or not self._could_begin(torn, _STARTS[self.format]):
            raise self._not_ours(self._line_number + 1)

    def _as_jsonl(self) -> Iterator[Result | None]:
        for line in self._lines():
            result = Result.from_dict(json.loads(line)) if line.strip() else None
            if result and not isinstance(result.path, str):
                raise ValueError("it has no path")
            yield result

    def _as_csv(self) -> Iterator[Result | None]:
        ran_out = False

        def note_the_end() -> Iterator[str]:
            nonlocal ran_out
            ran_out = True
            yield from ()

        try:
            for row in csv.reader(chain(self._lines(), note_the_end()), strict=True):
                if any(row):
                    yield None if row == reports.CSV_COLUMNS else reports.from_csv_row(row)
        except csv.Error as error:
            if not ran_out:  # Otherwise it was cut off inside a name that has a line break.
                raise ValueError(error) from error

    def _lines(self) -> Iterator[str]:
        while (line := self._file.readline(_LONGEST_LINE)).endswith(b"\n"):
            self._line_number += 1
            yield (
                self._text(line)
                if self._line_number == 1
                else line.decode(errors="surrogateescape")
            )

    @staticmethod
    def _text(content: bytes) -> str:
        return content.decode("utf-8-sig", "surrogateescape")

    @staticmethod
    def _could_begin(text: str, starts: Iterable[str]) -> bool:
        return any(text.startswith(start) or start.startswith(text) for start in starts)

    def _not_ours(self, line: int) -> EdgeVeilError:
        return EdgeVeilError(
            f"cannot resume from {self._path}: line {line} is not as edge-infer writes it "
            "with --jsonl or --csv, in UTF-8"
        )
