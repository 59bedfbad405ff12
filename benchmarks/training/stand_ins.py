"""The stand-in tasks. PHOTOS has a manifest.csv, with the columns path, set, group and person."""

import csv
from collections.abc import Iterable
from pathlib import Path

from benchmarks.covert.stand_in import stand_in
from export.data.labelled import Labelled


def person_task(photos: Path) -> list[Labelled]:
    """Whether a person is in view. Fixed cameras' frames all have one, and so are left out."""
    return [
        Labelled(str(example.path), "person" if present else "no person", f"file {example.path}")
        for example, _, _ in stand_in(photos)
        if not example.covert and (present := example.attributes.get("human presence")) is not None
    ]


def watched_task(photos: Path) -> list[Labelled]:
    """Fixed cameras' frames against the rest. A camera is a group."""
    return [
        Labelled(str(example.path), "watched", f"group {example.group}")
        if example.covert
        else Labelled(str(example.path), "regular", f"file {example.path}")
        for example, _, _ in stand_in(photos)
    ]


def write_list(file: Path, pictures: Iterable[Labelled]) -> Path:
    with open(file, "w", encoding="utf-8", newline="") as sheet:
        rows = ((picture.path, picture.label, picture.group_name) for picture in pictures)
        csv.writer(sheet).writerows([("path", "class", "group"), *rows])
    return file
