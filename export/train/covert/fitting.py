"""From training rows to an SVM on the combined kernel, and on to its quantised form."""

from collections.abc import Collection, Mapping
from dataclasses import dataclass, replace

import numpy as np

from edge.covert import attributes
from edge.covert.features import sift
from edge.covert.model import CovertModel
from export.train.covert.describing import Described
from export.train.covert.kernels import BaseKernel
from export.train.covert.landmarks import reduce_kernels
from export.train.covert.mkl import Numbers, Svm, learn_weights
from export.train.covert.recipes import Recipe
from export.train.covert.rows import Rows

# Learning the weights holds every kernel's matrix at once.
_ROWS_FOR_WEIGHTS = 4500
_MIN_WEIGHT = 0.03  # Times the price.


@dataclass(frozen=True)
class MklSvm:
    """The paper's classifier: in floating point, with every support vector."""

    rows: Rows
    described: Described
    kernels: Mapping[str, BaseKernel]
    """Each includes its weight."""
    weights: Mapping[str, float]
    svm: Svm

    @classmethod
    def fit(cls, rows: Rows, recipe: Recipe) -> "MklSvm":
        names = recipe.kernels_among(rows.values)
        described = Described.fit(rows, names)
        names = list(described.descriptors)
        if recipe.priced:
            names = list(_weigh(rows, described, names, recipe))
        described = described.with_attributes(rows, names)
        if described.model.attributes:
            names.append(attributes.KERNEL)
        weights = _weigh(rows, described, names, recipe)

        # Equation 1, a kernel at a time: at this size, each matrix may take a gigabyte.
        kernels, total = {}, np.zeros((len(rows), len(rows)), np.float32)
        for name, weight in weights.items():
            points = described.normalised(name)
            kernel = BaseKernel.fit("chi2", points)
            kernels[name] = replace(kernel, variance=kernel.variance / weight)
            total += kernels[name](points, points)
        svm = Svm.fit(total, rows.labels, rows.penalties())
        return cls(rows, described, kernels, weights, svm)

    def decide(self, rows: Rows) -> Numbers:
        others = self.described.of_others(rows)
        return np.asarray(sum(self._share(name, others) for name in self.weights) + self.svm.bias)

    def quantised(self) -> CovertModel:
        """Its log-odds are the SVM's decision values until it is calibrated."""
        rows, described, model = self.rows, self.described, self.described.model
        shares = {name: self._share(name, described) for name in self.weights}
        codes = {name: model.coders[name](described.descriptors[name]) for name in self.weights}
        kernels = reduce_kernels(codes, shares, self.weights, self.svm, rows)
        regular = rows.unaltered & ~rows.labels
        base = self.svm.bias + sum(float(share[regular].mean()) for share in shares.values())
        stacked = model.attributes if attributes.KERNEL in kernels else {}
        needed = {*kernels, *(attribute.feature for attribute in stacked)}
        coders = {name: coder for name, coder in model.coders.items() if name in needed}
        vocabulary = model.vocabulary if sift.NAME in kernels else None
        return CovertModel(coders, kernels, stacked, vocabulary, base)

    def _share(self, name: str, others: Described) -> Numbers:
        support = self.described.normalised(name)[self.svm.support]
        K = self.kernels[name](others.normalised(name), support)
        return np.asarray(K @ self.svm.coefficients.astype(np.float32), float)


def _weigh(
    rows: Rows, described: Described, names: Collection[str], recipe: Recipe
) -> dict[str, float]:
    """The kernels whose weights are above the floor, with those weights."""
    sample = np.random.default_rng(0).permutation(len(rows))[:_ROWS_FOR_WEIGHTS]
    points = (described.normalised(name)[sample] for name in names)
    matrices = np.stack([BaseKernel.fit("chi2", one)(one, one) for one in points])
    prices = [recipe.price(name, described.descriptors[name].shape[1]) for name in names]
    weights = learn_weights(matrices, rows.labels[sample], rows.penalties()[sample], prices)
    kept = {
        name: float(weight)
        for name, weight, price in zip(names, weights, prices, strict=True)
        if weight >= min(_MIN_WEIGHT * price, weights.max())
    }
    return {name: weight / sum(kept.values()) for name, weight in kept.items()}
