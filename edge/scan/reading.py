"""Reading a scan's output, which may end in the middle of a record."""

import csv
import json
from collections.abc import Iterable, Iterator
from contextlib import suppress
from io import BytesIO
from itertools import chain
from pathlib import Path
from typing import IO

from edge.errors import EdgeVeilError
from edge.result import RECORD_VERSION, Result
from edge.scan.records import CSV_COLUMNS, Format, Record, from_cells

_LONGEST_LINE = 1 << 20
_STARTS: dict[Format, tuple[str, ...]] = {
    "jsonl": ('{"path": ',),
    "csv": ("path,status,verdict,flagged,", '"'),
}


class RecordReader:
    """The whole records in a file. `end` is where the last of them ends."""

    def __init__(self, file: IO[bytes], path: Path, asked: Format | None) -> None:
        self._file, self._path = file, path
        self.end = self._line_number = 0
        self._columns: tuple[str, ...] = CSV_COLUMNS
        self.has_other_columns = False
        """Whether it has met a CSV header other than today's."""
        start = self._text(file.read(64)).rstrip("\0").lstrip()
        file.seek(0)
        by_name: Format = "csv" if path.suffix.lower() == ".csv" else "jsonl"
        self.format: Format = ("jsonl" if start[0] == "{" else "csv") if start else asked or by_name
        if start and not self._could_begin(start, _STARTS[self.format][:1]):
            raise self._not_ours(1)
        if asked and asked != self.format:
            raise EdgeVeilError(f"{path} is {self.format.upper()}, so leave out --{asked}")

    def __iter__(self) -> Iterator[tuple[Record, Result]]:
        try:
            for record in self._as_csv() if self.format == "csv" else self._as_jsonl():
                self.end = self._file.tell()
                if record is not None:
                    yield record, self._checked(record)
        except (AttributeError, KeyError, TypeError, ValueError) as error:
            raise self._not_ours(self._line_number) from error
        self._file.seek(self.end)
        rest = self._file.read(_LONGEST_LINE)
        # After a power cut, a file may end in zeros.
        torn = self._text(rest).rstrip("\0").lstrip()
        is_many = len(rest) == _LONGEST_LINE or (not self.end and "\r" in torn.rstrip())
        if is_many or not self._could_begin(torn, _STARTS[self.format]):
            raise self._not_ours(self._line_number + 1)

    def results(self) -> Iterator[Result]:
        """Also that of a last line which lacks only its line break, as an editor may leave it."""
        yield from (result for _, result in self)
        self._file.seek(self.end)
        header = f"{','.join(self._columns)}\n" if self.format == "csv" else ""
        last = BytesIO(header.encode() + self._file.read(_LONGEST_LINE) + b"\n")
        with suppress(EdgeVeilError):
            yield from (result for _, result in RecordReader(last, self._path, self.format))

    def _checked(self, record: Record) -> Result:
        if record.get("format_version", 1) > RECORD_VERSION:
            raise self._too_new()
        result = Result.from_dict(record)
        if not isinstance(result.path, str) or not isinstance(result.flagged, bool):
            raise ValueError("it has no path, or is neither flagged nor passed")
        return result

    def _as_jsonl(self) -> Iterator[Record | None]:
        return (json.loads(line) if line.strip() else None for line in self._lines())

    def _as_csv(self) -> Iterator[Record | None]:
        ran_out = False

        def note_the_end() -> Iterator[str]:
            nonlocal ran_out
            ran_out = True
            yield from ()

        try:
            for row in csv.reader(chain(self._lines(), note_the_end()), strict=True):
                if row[:2] == ["path", "status"]:
                    if not set(row) <= set(CSV_COLUMNS):
                        raise self._too_new()
                    self._columns = tuple(row)
                    self.has_other_columns |= self._columns != CSV_COLUMNS
                    yield None
                elif any(row):
                    yield from_cells(dict(zip(self._columns, row, strict=True)))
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

    def _too_new(self) -> EdgeVeilError:
        return EdgeVeilError(
            f"cannot read {self._path}: line {self._line_number} was changed, or is from "
            "a later version; if so, upgrade EdgeVeil"
        )

    def _not_ours(self, line: int) -> EdgeVeilError:
        return EdgeVeilError(
            f"cannot read {self._path}: line {line} is not as edge-infer writes it "
            "with --jsonl or --csv, in UTF-8"
        )
