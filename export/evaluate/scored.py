"""Labelled pictures with the scores that the runtime gives them."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from edge import Classifier
from edge.errors import EdgeVeilError
from edge.result import Result
from edge.terminal import say, with_progress
from export.data.label_map import LabelMap
from export.data.labelled import Labelled
from export.evaluate.roc import Groups, Mask, Numbers

_LEAST_GROUPS = 5


@dataclass(frozen=True)
class Scored:
    pictures: Sequence[Labelled]
    roles: NDArray[np.str_]
    groups: Groups
    """What the intervals resample."""
    ungrouped: Sequence[str]
    """The classes with too few groups for that, whose pictures are resampled instead."""
    nsfw: Numbers
    unreadable: int

    @property
    def positives(self) -> Mask:
        """The explicit and the suggestive pictures."""
        return np.asarray(self.roles != "harmless")


def score(classifier: Classifier, pictures: Sequence[Labelled], label_map: LabelMap) -> Scored:
    """Unreadable pictures are named and left out."""
    results = classifier.classify_many(
        picture.path if picture.can_be_opened() else Result(error="it is not a file")
        for picture in pictures
    )
    read: list[Labelled] = []
    scores = []
    for picture, result in zip(
        pictures, with_progress(results, len(pictures), "Scoring"), strict=True
    ):
        if result.scores is None:
            say(f"Left out {picture.path}: {result.error}")
            continue
        scores.append(result.scores.nsfw)
        read.append(picture)
    role_of = dict(zip(label_map.labels, label_map.roles, strict=True))
    found = np.array([role_of[picture.label] for picture in read], np.str_)
    for role in ("explicit", "harmless"):
        if role not in found:
            raise EdgeVeilError(f"none of the {role} pictures can be read")
    return Scored(read, found, *_groups(read), np.array(scores), len(pictures) - len(read))


def _groups(pictures: Sequence[Labelled]) -> tuple[Groups, list[str]]:
    counts = Counter(label for label, _ in {(p.label, p.group) for p in pictures})
    few = {p.label for p in pictures if p.group_name and counts[p.label] < _LEAST_GROUPS}
    numbers: dict[object, int] = {}
    units = (index if p.label in few else p.group for index, p in enumerate(pictures))
    return np.array([numbers.setdefault(unit, len(numbers)) for unit in units]), sorted(few)
