"""A scan's records as JSON lines or CSV. A record is the dictionary of `Result.to_dict`."""

import csv
import json
import os
import re
import sys
from collections.abc import Callable, Mapping
from typing import Any, Literal, TextIO
from unicodedata import normalize
from urllib.parse import quote, unquote_to_bytes

from edge.result import SCORE_NAMES
from edge.terminal.text import printable

Format = Literal["jsonl", "csv"]
Record = Mapping[str, Any]
Writer = Callable[[Record], None]

# Programs may read the columns by their places, so a new one goes at the end.
CSV_COLUMNS = (
    *("path", "status", "verdict", "flagged", "explicit", "suggestive", "error", "covert"),
    *("nsfw", "classes", "format_version", "model", "sha256", "stat", "decided_by", "region"),
    *("part", "time", "segments", "since", "policy", "peak", "network", "fingerprint"),
    "exact_path",
)
_AS_JSON = ("classes", "region", "segments", "policy")
_AS_TEXT = ("error", "part", "since", "decided_by", "fingerprint")
_PROVENANCE = ("model", "sha256", "stat", "policy", "peak", "network")
_UNDECODED = re.compile("[\ud800-\udfff]")


def record_writer(format: Format, file: TextIO | None = None, *, header: bool = True) -> Writer:
    """It flushes each record. Without a `file` it writes to standard output."""
    if format == "jsonl":
        return lambda record: print(json.dumps(record), file=file, flush=True)
    if header:
        print(*CSV_COLUMNS, sep=",", file=file, flush=True)
    on_terminal = (file or sys.stdout).isatty()

    def write(record: Record) -> None:
        cells = _to_cells(record)
        row = ["" if cells.get(name) is None else cells[name] for name in CSV_COLUMNS]
        if on_terminal:
            row = [printable(cell) if isinstance(cell, str) else cell for cell in row]
        output = file or sys.stdout  # A progress bar replaces it.
        # Quoting all text keeps a name in one cell where the list separator is a semicolon.
        csv.writer(output, quoting=csv.QUOTE_NONNUMERIC, lineterminator="\n").writerow(row)
        output.flush()

    return write


def _to_cells(record: Record) -> dict[str, Any]:
    cells = {**record, **record.get("scores", {}), **record.get("provenance", {})}
    # A spreadsheet would run these as formulas. With "./" the path still leads to the file.
    for name in ("path", "part"):
        text = cells.get(name, "-")
        if text != "-" and normalize("NFKC", text).lstrip().startswith(("=", "+", "-", "@")):
            cells[name] = f"./{text}"
    # The bytes of a name that is not UTF-8 are spelled out, so that the file stays UTF-8.
    if _UNDECODED.search(cells.get("path", "")):
        cells["exact_path"] = quote(os.fsencode(record["path"]), safe="")
    for name in cells.keys() & {"path", "part", "error"}:
        cells[name] = _UNDECODED.sub(lambda match: printable(match[0]), cells[name])
    cells["flagged"] = json.dumps(record["flagged"])
    return cells | {name: json.dumps(cells[name]) for name in _AS_JSON if name in cells}


def from_cells(cells: Mapping[str, str]) -> Record:
    """A CSV row, by the names in its file's header."""
    record: dict[str, Any] = {name: cells[name] for name in ("path", "status")}
    if cells.get("exact_path"):
        record["path"] = os.fsdecode(unquote_to_bytes(cells["exact_path"]))
    record["flagged"] = json.loads(cells["flagged"].lower())
    record |= {name: cells[name] for name in _AS_TEXT if cells.get(name)}
    if record["status"] != "ok" and not cells["verdict"]:
        return record
    record["verdict"] = cells["verdict"]
    record["scores"] = {
        name: float(cells[name]) if cells.get(name) else None for name in SCORE_NAMES
    }
    record |= {name: float(cells[name]) for name in ("time", "peak") if cells.get(name)}
    record |= {name: json.loads(cells[name]) for name in _AS_JSON if cells.get(name)}
    if cells.get("format_version"):
        record["format_version"] = int(cells["format_version"])
        record |= {name: cells[name] for name in ("model", "sha256", "stat")}
        record["network"] = cells.get("network") or None
        record["provenance"] = {name: record.pop(name, None) for name in _PROVENANCE}
    return record
