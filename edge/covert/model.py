"""A trained covert model: from descriptors to a probability."""

from collections.abc import Mapping
from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from edge.covert import attributes
from edge.covert.attributes import Attribute
from edge.covert.features.grid import Vector
from edge.covert.quantised import Coder, Codes, Kernel, LinearClassifier

Descriptors = Mapping[str, Vector]
"""By the name of a feature, a level or a measured attribute: one row, or many."""


@dataclass(frozen=True)
class CovertModel:
    coders: Mapping[str, Coder]
    kernels: Mapping[str, Kernel]
    attributes: Mapping[Attribute, LinearClassifier | None]
    """In the attribute vector's order, with None for those that are measured."""
    vocabulary: Codes | None
    base: float
    """The average regular photo's log-odds."""
    threshold: float = 0.5
    network: str | None = None
    """The id of the network whose levels it needs, if any."""
    name: str = "covert"
    origin: str = ""
    licence: str = ""
    digest: str = ""
    """The SHA-256 of the file that it was loaded from."""

    @property
    def inputs(self) -> set[str]:
        """The descriptors that it needs."""
        measured = {attribute.name for attribute in self.attributes if attribute.feature is None}
        return (self.coders.keys() - {attributes.KERNEL}) | measured

    def attribute_vector(self, descriptors: Descriptors) -> Vector:
        features = {attribute.feature for attribute in self.attributes}
        codes = {name: self.coders[name](descriptors[name]) for name in features if name}
        scores = [
            classifier(codes[feature]) if classifier and feature else descriptors[name][..., 0]
            for (name, feature), classifier in self.attributes.items()
        ]
        return np.stack(scores, axis=-1)

    def share(self, kernel: str, descriptor: Vector) -> NDArray[np.float64]:
        return self.kernels[kernel](self.coders[kernel](descriptor))

    def shares(self, descriptors: Descriptors) -> dict[str, NDArray[np.float64]]:
        """What each kernel adds to the base."""
        if self.attributes:
            descriptors = {**descriptors, attributes.KERNEL: self.attribute_vector(descriptors)}
        return {name: self.share(name, descriptors[name]) for name in self.kernels}

    def log_odds(self, descriptors: Descriptors) -> NDArray[np.float64]:
        return np.asarray(self.base + sum(self.shares(descriptors).values()))


def probability(log_odds: NDArray[np.float64] | float) -> NDArray[np.float64]:
    return np.asarray((1 + np.tanh(log_odds / 2)) / 2)
