"""Pictures with their classes, from folders or a CSV file. See docs/training.md."""

import os
from collections import defaultdict
from collections.abc import Collection, Iterator, Mapping, Sequence
from pathlib import Path
from typing import NamedTuple

from edge.errors import EdgeVeilError
from edge.terminal import say
from export.data.folders import grouped_files, loose_files, subfolders
from export.data.names import plain_name, some_of
from export.data.sheets import Row, read_sheet

SPLITS = TRAIN, VALIDATION, TEST = ("train", "validation", "test")
_SPLIT_NAMES = {"training": TRAIN, "val": VALIDATION, "valid": VALIDATION, "testing": TEST}
_SPLIT_NAMES |= {split: split for split in SPLITS}
_OTHER_NAMES = dict.fromkeys(["file", "filename", "file name", "image", "picture"], "path")
_OTHER_NAMES |= {"label": "class", "category": "class", "camera": "group"}
ANSWERS = dict.fromkeys(["yes", "y", "true", "1"], True)
ANSWERS |= dict.fromkeys(["no", "n", "false", "0"], False)


class Schema(NamedTuple):
    """What one task adds to the data's form."""

    classes: Mapping[str, str] | None = None
    """If its classes are fixed, the class for each name that may be given."""
    questions: Sequence[str] = ()
    """Further columns, whose cells are yes, no or empty."""
    other_names: Mapping[str, str] = {}
    """Further headers, and the column that each stands for."""
    may_be_one_class: bool = False
    """Whether a folder of pictures alone is a class, with that folder's name."""

    def class_named(self, text: str) -> str:
        name = plain_name(text)
        if self.classes is None:
            return name
        if name not in self.classes:
            choices = " or ".join(dict.fromkeys(self.classes.values()))
            raise ValueError(f"the class must be {choices}, not {text!r}")
        return self.classes[name]


_ANY_CLASSES = Schema()


class Labelled(NamedTuple):
    path: str
    label: str
    group: str
    """Pictures of one group are never split. It starts with "file " if it has no name."""
    split: str = ""
    """Empty unless the user chose it."""
    answers: Mapping[str, bool] = {}
    """To the schema's questions."""

    @property
    def group_name(self) -> str:
        kind, _, name = self.group.partition(" ")
        return "" if kind == "file" else name

    def can_be_opened(self) -> bool:
        """False for a pipe or device. A missing file gets its error when it is opened."""
        return os.path.isfile(self.path) or not os.path.exists(self.path)


def read_labelled(
    data: Path, ours: Collection[Path] = (), schema: Schema = _ANY_CLASSES
) -> list[Labelled]:
    """`ours` are the run's own files and folders, which may lie beside the classes'."""
    if not data.exists():
        raise EdgeVeilError(f"there is no folder or CSV file {data}")
    pictures = list(
        _from_folders(data, ours, schema) if data.is_dir() else _from_sheet(data, schema)
    )
    if not pictures:
        raise EdgeVeilError(f"{data} lists no pictures")
    return pictures


def _from_folders(data: Path, ours: Collection[Path], schema: Schema) -> Iterator[Labelled]:
    folders = subfolders(data, ours)
    if schema.may_be_one_class and not folders:
        label, files = schema.class_named(data.resolve().name), loose_files(data)
        yield from (Labelled(str(file), label, f"file {file}") for file in files)
        return
    splits = [folder for folder in folders if folder.name.lower() in _SPLIT_NAMES]
    if splits and splits != folders:
        names = some_of(folder.name for folder in folders)
        raise EdgeVeilError(f"{data} has folders for both splits and classes: {names}")
    splits_of: dict[str, set[str]] = defaultdict(set)
    for parent in splits or [data]:
        split = _SPLIT_NAMES[parent.name.lower()] if splits else ""
        if not (classes := subfolders(parent, ours)):
            names = " and ".join(dict.fromkeys((schema.classes or {}).values())) or "nsfw and safe"
            raise EdgeVeilError(f"{parent} needs a folder for each class, such as {names}")
        if loose := [file.name for file in loose_files(parent) if file not in ours]:
            say(f"Left out, since they lie in no class's folder: {some_of(loose)}")
        for folder in classes:
            try:
                label = schema.class_named(folder.name)
            except ValueError as error:
                raise EdgeVeilError(f"{folder}: {error}") from None
            if not (grouped := list(grouped_files(folder))):
                raise EdgeVeilError(f"the class {folder.name} is empty: {folder} has no files")
            for path, group in grouped:
                yield Labelled(path, label, f"{group} in {split}" if split else group, split)
                if group.startswith("folder "):
                    splits_of[group.removeprefix("folder ")].add(split)
    # Unlike a column of groups, folders may share a name such as 2024 and nothing else.
    if shared := [name for name, its in splits_of.items() if len(its) > 1]:
        say(
            f"warning: these folders are in several splits: {some_of(shared)}. If their pictures "
            "are alike, the figures will be too good"
        )


def _from_sheet(file: Path, schema: Schema) -> Iterator[Labelled]:
    split_of: dict[str, str] = {}
    optional = ("group", "split", *schema.questions)
    rows = read_sheet(file, ("path", "class"), optional, {**_OTHER_NAMES, **schema.other_names})
    has_splits = any(row.cells.get("split") for row in rows)
    for row in rows:
        path, split = str(row.path()), _split(row) if has_splits else ""
        if not row.cells["class"]:
            raise row.error("it has no class")
        name = plain_name(row.cells.get("group", ""))
        if name and split_of.setdefault(name, split) != split:
            raise row.error(f"the group {name} is in both {split_of[name]} and {split}")
        group = f"group {name}" if name else f"file {path}"
        try:
            label = schema.class_named(row.cells["class"])
        except ValueError as error:
            raise row.error(str(error)) from None
        picture = Labelled(path, label, group, split)
        answers = {name: _answer(row, name) for name in schema.questions if row.cells.get(name)}
        yield picture._replace(answers=answers) if answers else picture


def _answer(row: Row, column: str) -> bool:
    if (word := plain_name(row.cells[column])) not in ANSWERS:
        raise row.error(f"{column} must be yes or no, not {row.cells[column]!r}")
    return ANSWERS[word]


def _split(row: Row) -> str:
    cell = row.cells["split"]
    if cell.lower() not in _SPLIT_NAMES:
        raise row.error(f"split must be train, validation or test, not {cell!r}")
    return _SPLIT_NAMES[cell.lower()]
