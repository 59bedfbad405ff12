"""What is learned before any kernel: the vocabulary, the scaling and the attributes."""

from collections.abc import Collection, Mapping
from dataclasses import dataclass, replace
from typing import Any

import numpy as np
from numpy.typing import NDArray
from sklearn.cluster import MiniBatchKMeans

from edge.covert import attributes
from edge.covert.features import sift
from edge.covert.features.grid import Vector
from edge.covert.measures import MEASURES
from edge.covert.model import CovertModel
from edge.covert.quantised import Coder, Codes, normalise
from export.train.covert.attributes import stack
from export.train.covert.kernels import Matrix
from export.train.covert.rows import Rows

_KEYPOINTS_FOR_VOCABULARY = 50_000
_MIN_KEYPOINTS_PER_WORD = 10


@dataclass(frozen=True)
class Described:
    """Training rows' descriptors, and a model that has all but its kernels."""

    model: CovertModel
    descriptors: Mapping[str, Matrix]

    @classmethod
    def fit(cls, rows: Rows, names: Collection[str]) -> "Described":
        """`names` are features and levels."""
        vocabulary = learn_vocabulary(rows.values[sift.NAME]) if sift.NAME in names else None
        names = [name for name in names if name != sift.NAME or vocabulary is not None]
        values = with_words(rows.values, vocabulary)
        descriptors = {name: values[name] for name in names}
        coders = {name: fit_coder(one) for name, one in descriptors.items()}
        return cls(CovertModel(coders, {}, {}, vocabulary, 0.0), descriptors)

    def with_attributes(self, rows: Rows, features: Collection[str]) -> "Described":
        codes = {name: self.model.coders[name](self.descriptors[name]) for name in features}
        stacked = stack(rows, codes, MEASURES.keys() & rows.values.keys())
        if stacked is None:
            return self
        coders = {**self.model.coders, attributes.KERNEL: fit_coder(stacked.vectors)}
        model = replace(self.model, coders=coders, attributes=stacked.classifiers)
        return Described(model, {**self.descriptors, attributes.KERNEL: stacked.vectors})

    def of_others(self, rows: Rows) -> "Described":
        """The same descriptors, for rows that were not trained on."""
        values = with_words(rows.values, self.model.vocabulary)
        if self.model.attributes:
            values[attributes.KERNEL] = self.model.attribute_vector(values)
        return Described(self.model, {name: values[name] for name in self.descriptors})

    def normalised(self, name: str, norm: int = 2) -> Matrix:
        coder = self.model.coders[name]
        return normalise(self.descriptors[name], coder.mean, coder.spread, norm)


def fit_coder(descriptors: Matrix) -> Coder:
    mean, spread = descriptors.mean(axis=0), descriptors.std(axis=0)
    # A value that hardly varies in training must not decide everything when it does.
    spread += max(0.01 * spread.mean(), 1e-9)
    highest = np.sqrt(normalise(descriptors, mean, spread).max())
    return Coder(mean, spread, float(255 / highest))


def learn_vocabulary(keypoints: Codes) -> Codes | None:
    """None if the photos have too few keypoints for even two words."""
    found = keypoints[keypoints.any(axis=2)]
    sample = found[np.random.default_rng(0).permutation(len(found))[:_KEYPOINTS_FOR_VOCABULARY]]
    words = min(sift.WORDS, len(sample) // _MIN_KEYPOINTS_PER_WORD)
    if words < 2:
        return None
    means = MiniBatchKMeans(words, n_init=1, random_state=0).fit(sample.astype(np.float32))
    return np.asarray(np.rint(means.cluster_centers_), np.uint8)


def with_words(values: Mapping[str, NDArray[Any]], vocabulary: Codes | None) -> dict[str, Vector]:
    """`values`, with each row's keypoints, which are padded with zeros, counted as words."""
    if vocabulary is None:
        return dict(values)
    bags = [sift.bag_of_features(row[row.any(axis=1)], vocabulary) for row in values[sift.NAME]]
    return {**values, sift.NAME: np.stack(bags)}
