"""The training table: a row for each photo and for each of its altered copies."""

from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.typing import NDArray
from sklearn.model_selection import StratifiedGroupKFold

from export.data.alterations import COMPRESSED, MIXED

UNALTERED = "unaltered"
FOLDS = 5

Mask = NDArray[np.bool_]


@dataclass(frozen=True)
class Rows:
    values: Mapping[str, NDArray[Any]]
    """Descriptors by name, and what the bag of features and the attributes are made from."""
    labels: Mask
    photos: NDArray[np.intp]
    """Each row's place in the list of examples."""
    groups: NDArray[np.intp]
    alterations: NDArray[np.str_]
    attribute_labels: Mapping[str, NDArray[np.float32]]
    """1, 0, or NaN where there is none."""

    def __len__(self) -> int:
        return len(self.labels)

    def __getitem__(self, chosen: Mask | NDArray[np.intp]) -> "Rows":
        return Rows(
            {name: values[chosen] for name, values in self.values.items()},
            self.labels[chosen],
            self.photos[chosen],
            self.groups[chosen],
            self.alterations[chosen],
            {name: labels[chosen] for name, labels in self.attribute_labels.items()},
        )

    @property
    def unaltered(self) -> Mask:
        return np.asarray(self.alterations == UNALTERED)

    def folds(self, seed: int = 0) -> Iterator[Mask]:
        """Each fold's rows. A group, with all its photos' copies, lies in one."""
        labels, groups = self.labels[self.unaltered], self.groups[self.unaltered]
        splitter = StratifiedGroupKFold(FOLDS, shuffle=True, random_state=seed)
        for _, held_out in splitter.split(labels, labels, groups):
            yield np.isin(self.groups, groups[held_out])

    def penalties(self) -> NDArray[np.float64]:
        """The SVM's C for each row.

        Frames of one camera say much the same, so each counts less, and the rarer class counts
        more. Some altered covert photos have lost what marked them out, and to insist on them
        would flag regular photos of low quality. So the worse a copy, the more a false alarm
        costs beside a miss.
        """
        sizes = np.bincount(self.groups, self.unaltered)[self.groups]
        weights = np.maximum(sizes, 1) ** -0.5
        for members in (self.labels, ~self.labels):
            rarity = max(1.0, float(np.mean(~members) / np.mean(members))) ** 0.4
            weights[members] *= rarity / weights[members].mean()
        mixed, compressed = self.alterations == MIXED, self.alterations == COMPRESSED
        miss = np.select([self.unaltered, mixed, compressed], [3.0, 0.3, 0.15], 0.75)
        return np.asarray(weights * np.where(self.labels, miss, np.where(mixed, 4.0, 1.0)))
