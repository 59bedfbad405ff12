"""Learning the kernels' weights: equation 2 of the paper, which is Varma and Ray's."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray
from scipy.optimize import minimize
from sklearn.svm import SVC

from export.train.covert.kernels import Matrix, average, combined

Numbers = NDArray[np.float64]
Labels = NDArray[np.bool_]


class Svm(NamedTuple):
    support: NDArray[np.intp]
    coefficients: Numbers
    """Each support vector's alpha times its y."""
    bias: float

    @classmethod
    def fit(cls, K: Matrix, labels: Labels, penalties: Numbers) -> "Svm":
        """`penalties` is C, for each row."""
        svm = SVC(kernel="precomputed").fit(K, labels, sample_weight=penalties)
        return cls(svm.support_, svm.dual_coef_[0], float(svm.intercept_[0]))

    def decide(self, K: Matrix) -> Numbers:
        """`K` has a column for each training row."""
        return np.asarray(K[:, self.support] @ self.coefficients + self.bias)

    def squared_norms(self, kernels: Matrix) -> Numbers:
        """Of w, in the feature space of each of (P, n, n) kernels."""
        dense = np.zeros(kernels.shape[-1], np.float32)
        dense[self.support] = self.coefficients
        return np.asarray(kernels @ dense @ dense, float)


def objective(
    weights: Numbers, kernels: Matrix, labels: Labels, penalties: Numbers, sigma: Numbers
) -> tuple[float, Numbers]:
    """Equation 2 at the best SVM for these weights, by its dual, and the gradient."""
    svm = Svm.fit(combined(kernels, weights), labels, penalties)
    gradient = sigma - svm.squared_norms(kernels) / 2
    return float(np.abs(svm.coefficients).sum() + weights @ gradient), gradient


def solve(
    kernels: Matrix, labels: Labels, penalties: Numbers, sigma: Numbers, steps: int = 15
) -> Numbers:
    """The paper's two steps in turn: an SVM for the weights, then a move of the weights."""
    unit = float(sigma.mean())  # Makes the first move about the weights' own size.

    def scaled(weights: Numbers) -> tuple[float, Numbers]:
        value, gradient = objective(weights, kernels, labels, penalties, sigma)
        return value / unit, gradient / unit

    start = np.full(len(kernels), 1 / len(kernels))
    options = {"maxiter": steps, "gtol": 0.1 / steps, "ftol": 0.1 / steps**3}
    bounds = [(0, None)] * len(kernels)
    found = minimize(scaled, start, jac=True, method="L-BFGS-B", bounds=bounds, options=options)
    return np.asarray(found.x)


def learn_weights(
    kernels: Matrix, labels: Labels, penalties: Numbers, prices: Sequence[float] = ()
) -> Numbers:
    """Weights that add up to one. A kernel's price multiplies its penalty, sigma."""
    # At this sigma the average kernel is neither too strong nor too weak, so C keeps its meaning.
    norms = Svm.fit(average(kernels), labels, penalties).squared_norms(kernels)
    sigma = max(float(norms.mean()) / 2, 1e-6)
    relative = np.array(prices or [1.0] * len(kernels))
    weights = solve(kernels, labels, penalties, sigma * relative / relative.min())
    if not weights.any():  # No kernel tells the classes apart.
        weights = 1 / relative
    return np.asarray(weights / weights.sum())
