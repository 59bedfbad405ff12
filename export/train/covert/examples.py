"""A user's pictures for the covert task, from two folders or a CSV."""

from collections.abc import Collection, Mapping
from dataclasses import dataclass, field
from pathlib import Path

from edge.covert.attributes import LABELLED
from edge.errors import EdgeVeilError
from export.data.folders import grouped_files, subfolders
from export.data.sheets import Row, read_sheet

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
    folders = subfolders(data, ours)
    if {folder.name.lower() for folder in folders} != _CLASSES.keys():
        found = ", ".join(folder.name for folder in folders) or "none"
        raise EdgeVeilError(
            f"{data} must have two folders, covert and regular, and no other; it has {found}"
        )
    return [
        Example(Path(path), _CLASSES[folder.name.lower()], group)
        for folder in folders
        for path, group in grouped_files(folder)
    ]


def _from_sheet(file: Path) -> list[Example]:
    rows = read_sheet(file, ("path", "covert"), ("group", *LABELLED), _OTHER_NAMES)
    examples = []
    for row in rows:
        path = row.path()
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
