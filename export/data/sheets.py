"""Reading a CSV file as spreadsheets and people save it."""

import csv
import io
import os
import re
from collections.abc import Collection, Mapping
from pathlib import Path
from typing import NamedTuple

from edge.errors import EdgeVeilError
from edge.terminal import say

_SEPARATORS = ",;\t|"


class Row(NamedTuple):
    file: Path
    line: int
    cells: dict[str, str]

    def error(self, cause: str) -> EdgeVeilError:
        return EdgeVeilError(f"{self.file}, line {self.line}: {cause}")

    def path(self) -> Path:
        """The cell `path`, from the sheet's own folder."""
        if not (name := self.cells["path"]):
            raise self.error("it has no path")
        path = self.file.parent / name
        # Or else as Windows writes it.
        return path if os.path.exists(path) else self.file.parent / name.replace("\\", "/")


def read_sheet(
    file: Path, required: Collection[str], optional: Collection[str], other_names: Mapping[str, str]
) -> list[Row]:
    """The rows below the header, which is the first line that has the required columns."""
    try:
        text = file.read_text("utf-8-sig")
    except UnicodeDecodeError as error:
        raise EdgeVeilError(f'{file} is not UTF-8 text; save it as "CSV UTF-8"') from error
    for separator in _SEPARATORS:
        reader = csv.reader(io.StringIO(text), delimiter=separator, skipinitialspace=True)
        try:
            lines = [(reader.line_num, [cell.strip() for cell in cells]) for cells in reader]
        except csv.Error as error:
            raise Row(file, reader.line_num, {}).error(f"a quote is not closed ({error})") from None
        for index, (line, cells) in enumerate(lines):
            header = [other_names.get(name, name) for name in map(_plain, cells)]
            if set(required) <= set(header):
                columns = _columns(Row(file, line, {}), header, [*required, *optional])
                below = [(n, row) for n, row in lines[index + 1 :] if any(row) and row != cells]
                return [_row(Row(file, n, {}), row, columns, len(header)) for n, row in below]
    raise EdgeVeilError(f"{file} needs a header with the columns {' and '.join(required)}")


def _plain(name: str) -> str:
    return re.sub(r"[\s_-]+", " ", name.lower())


def _columns(place: Row, header: list[str], known: Collection[str]) -> dict[str, int]:
    if twice := [name for name in known if header.count(name) > 1]:
        raise place.error(f"there are two columns for {twice[0]}")
    if ignored := [name for name in header if name and name not in known]:
        say(f"Ignoring the columns {', '.join(ignored)}")
    return {name: header.index(name) for name in known if name in header}


def _row(place: Row, cells: list[str], columns: Mapping[str, int], width: int) -> Row:
    if any(cells[width:]):
        raise place.error("it has more cells than the header; put quotes round a name with a comma")
    if any("\n" in cells[index] for index in columns.values() if index < len(cells)):
        raise place.error("a cell runs over several lines; is a quote not closed?")
    cells = cells + [""] * (width - len(cells))
    return place._replace(cells={name: cells[index] for name, index in columns.items()})
