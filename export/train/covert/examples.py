"""Labelled pictures as examples of the covert task."""

from collections.abc import Collection, Mapping, Sequence
from dataclasses import dataclass, field
from pathlib import Path

import numpy as np

from edge.covert.attributes import LABELLED
from edge.parallel import ordered_map, usable_cores
from edge.terminal import say, with_progress
from export.data.duplicates import deduplicate
from export.data.hashing import hashes_of
from export.data.labelled import ANSWERS, Labelled, Schema, read_labelled

COVERT, REGULAR = "covert", "regular"
_SCHEMA = Schema(
    classes={COVERT: COVERT, REGULAR: REGULAR}
    | {word: COVERT if yes else REGULAR for word, yes in ANSWERS.items()},
    questions=LABELLED,
    other_names={
        "covert": "class",
        "color richness": "colour richness",
        "image brightness": "brightness",
        "color saturation": "saturation",
        "colour saturation": "saturation",
    },
)


@dataclass(frozen=True)
class Example:
    path: Path
    covert: bool
    group: str
    """Photos of one group are never split between training and testing."""
    attributes: Mapping[str, bool] = field(default_factory=dict)


def read_covert_data(data: Path, ours: Collection[Path] = ()) -> list[Labelled]:
    pictures = read_labelled(data, ours, _SCHEMA)
    if pictures[0].split:
        say("The splits are not used: every group is tested by a model that has not seen it")
    return pictures


def distinct_examples(pictures: Sequence[Labelled]) -> list[Example]:
    """Unreadable files and repeats are named and left out, and near copies share a group."""
    hashes = with_progress(
        ordered_map(hashes_of, pictures, usable_cores()), len(pictures), "Checking the pictures"
    )
    kept, groups = deduplicate(pictures, np.array(list(hashes), np.int64), say)
    return [
        Example(Path(one.path), one.label == COVERT, str(group), one.answers)
        for one, group in zip((pictures[index] for index in kept), groups, strict=True)
    ]
