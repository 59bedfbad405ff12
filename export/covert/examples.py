"""A user's pictures for the covert task, from two folders or a CSV."""

import sys
from collections.abc import Collection, Mapping
from dataclasses import dataclass, field
from pathlib import Path

from edge.cli.inputs import list_inputs
from edge.cli.reports import printable
from edge.covert.attributes import LABELLED
from edge.errors import EdgeVeilError
from export.sheets import Row, read_sheet

_CLASSES = {"covert": True, "regular": False}
_ANSWERS = dict.fromkeys(["yes", "y", "true", "1"], True)
_ANSWERS |= dict.fromkeys(["no", "n", "false", "0"], False)
_OTHER_NAMES = {
    "label": "covert",
    "class": "covert",
    "file": "path",
    "camera": "group",
    "color richness": "colour richness",
    "image brightness": "brightness",
    "color saturation": "saturation",
    "colour saturation": "saturation",
}


@dataclass(frozen=True)
class Example:
    path: Path
    covert: bool
    group: str
    """Photos of one group are never split between training and testing."""
    attributes: Mapping[str, bool] = field(default_factory=dict)


def read_examples(data: Path, ours: Collection[Path] = ()) -> list[Example]:
    """`ours` are the run's own folders, which may lie beside the classes'."""
    return _from_folders(data, ours) if data.is_dir() else _from_sheet(data)


def _from_folders(data: Path, ours: Collection[Path]) -> list[Example]:
    """A folder within a class's folder is a group, and so is a file that lies in none."""
    folders = [path for path in sorted(data.iterdir()) if path.is_dir() and not _hidden(path.name)]
    own = {above for path in ours for above in (path.resolve(), *path.resolve().parents)}
    folders = [f for f in folders if f.name.lower() in _CLASSES or f.resolve() not in own]
    if {folder.name.lower() for folder in folders} != _CLASSES.keys():
        found = ", ".join(folder.name for folder in folders) or "none"
        raise EdgeVeilError(
            f"{data} must have two folders, covert and regular, and no other; it has {found}"
        )
    examples = []
    for folder in folders:
        for file in list_inputs([str(folder)]):
            if not isinstance(file, str | bytes):
                print(printable(f"Left out {file.path}: {file.error}"), file=sys.stderr)
                continue
            parts = Path(str(file)).relative_to(folder).parts
            if not any(map(_hidden, parts)):
                # One camera may have a folder in each class. Files that share a name share no more.
                group = f"folder {parts[0]}" if len(parts) > 1 else f"file {file!s}"
                examples.append(Example(Path(str(file)), _CLASSES[folder.name.lower()], group))
    return examples


def _hidden(name: str) -> bool:
    return name.startswith(".") or name.lower() in ("__macosx", "thumbs.db", "desktop.ini")


def _from_sheet(file: Path) -> list[Example]:
    rows = read_sheet(file, ("path", "covert"), ("group", *LABELLED), _OTHER_NAMES)
    examples = []
    for row in rows:
        if not (name := row.cells["path"]):
            raise row.error("it has no path")
        path = file.parent / name
        if not path.exists():  # As Windows writes it.
            path = file.parent / name.replace("\\", "/")
        group = row.cells.get("group", "").casefold()
        attributes = {a: _answer(row, a, _ANSWERS) for a in LABELLED if row.cells.get(a)}
        covert = _answer(row, "covert", _ANSWERS | _CLASSES)
        group = f"group {group}" if group else f"file {path}"
        examples.append(Example(path, covert, group, attributes))
    return examples


def _answer(row: Row, column: str, answers: Mapping[str, bool]) -> bool:
    cell = row.cells[column]
    # A column of ones and zeros with gaps is often saved with decimals.
    word = cell.lower().replace(",", ".")
    word = word.rstrip("0").removesuffix(".") if word[:2] in ("0.", "1.") else word
    if word not in answers:
        raise row.error(f"{column} must be yes or no, not {cell!r}")
    return answers[word]
