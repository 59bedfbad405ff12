"""A run's pictures, checked and split. Only their list is in memory."""

import hashlib
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from functools import cached_property

import numpy as np
from numpy.typing import NDArray

from edge.errors import EdgeVeilError
from edge.parallel import ordered_map
from export.data.duplicates import deduplicate
from export.data.hashing import hashes_of
from export.data.label_map import LabelMap
from export.data.labelled import SPLITS, Labelled
from export.data.names import some_of
from export.data.splitting import Splitter, choose_splits
from export.evaluate.roc import Mask, Numbers
from export.train.mlff.distributed import ProcessGroup
from export.train.mlff.sampler import Indices


@dataclass(frozen=True)
class Dataset:
    pictures: Sequence[Labelled]
    label_map: LabelMap
    classes: Indices
    groups: NDArray[np.intp]
    contents: NDArray[np.int64]
    """A hash of each file."""
    splits: NDArray[np.int8]

    def of(self, split: str) -> Indices:
        return np.flatnonzero(self.splits == SPLITS.index(split))

    @cached_property
    def positives(self) -> Mask:
        """The explicit and the suggestive pictures."""
        return np.array(self.label_map.is_nsfw)[self.classes]

    def nsfw_scores(self, probabilities: NDArray[np.floating]) -> Numbers:
        """From a row of class probabilities for each picture."""
        return np.asarray(probabilities[:, self.label_map.is_nsfw].sum(axis=1), float)

    def digest(self) -> str:
        """It stays the same if the files move."""
        parts = (self.contents, self.classes, self.splits)
        return hashlib.sha256(b"".join(part.tobytes() for part in parts)).hexdigest()[:32]

    def summary(self) -> Iterable[str]:
        for split in SPLITS:
            if not len(members := self.of(split)):
                continue
            labels = self.label_map.labels
            counts = zip(labels, np.bincount(self.classes[members], None, len(labels)), strict=True)
            classes = some_of(f"{count:,} {label}" for label, count in counts)
            groups = len(np.unique(self.groups[members]))
            yield f"{split.title()}: {classes}, in {groups:,} group{'s' * (groups > 1)}"


def prepare(
    listed: Sequence[Labelled],
    label_map: LabelMap,
    seed: int,
    processes: ProcessGroup,
    split: Splitter = choose_splits,
) -> Dataset:
    counts = processes.rows(
        range(processes.size), lambda _: [len(listed)], np.zeros((), int), "Listing"
    )
    if len(set(counts)) > 1:
        raise EdgeVeilError("the machines do not all have the same pictures")

    def hash_files(indices: Sequence[int]) -> Iterable[tuple[int, int]]:
        return ordered_map(hashes_of, (listed[index] for index in indices), processes.threads)

    hashes = processes.rows(
        range(len(listed)), hash_files, np.zeros(2, np.int64), "Checking the pictures"
    )
    kept, groups = deduplicate(listed, hashes, processes.say)
    pictures = [listed[index] for index in kept]
    if empty := sorted(set(label_map.labels) - {picture.label for picture in pictures}):
        raise EdgeVeilError(f"these classes have no picture that can be used: {some_of(empty)}")
    splits = np.array(list(map(SPLITS.index, split(pictures, groups.tolist(), seed))))
    numbers = {label: number for number, label in enumerate(label_map.labels)}
    classes = np.array([numbers[picture.label] for picture in pictures], np.int64)
    return Dataset(pictures, label_map, classes, groups, hashes[kept, 0], splits.astype(np.int8))
