"""From support vectors to a few eight-bit landmarks that do the same."""

import warnings
from collections.abc import Mapping
from dataclasses import replace

import numpy as np
from numpy.typing import NDArray
from sklearn.cluster import KMeans
from sklearn.exceptions import ConvergenceWarning
from sklearn.linear_model import Ridge

from edge.covert.quantised import Codes, Kernel
from export.train.covert.kernels import Matrix, gamma_for, squared_distances
from export.train.covert.mkl import Numbers, Svm
from export.train.covert.rows import Rows

_MOST_PER_CLASS = 320
_MOST_BYTES = 2_700_000  # Leaves room for the rest in a file of 3 MB.
# A landmark mixes at least this many groups, and none makes up more than an equal share of them.
MIN_GROUPS = 3


def reduce_kernels(
    codes: Mapping[str, Codes],
    shares: Mapping[str, Numbers],
    weights: Mapping[str, float],
    svm: Svm,
    rows: Rows,
) -> dict[str, Kernel]:
    """The kernels that come closest to `shares`, their parts of the SVM's decision on each row."""
    per_class = min(_MOST_PER_CLASS, _MOST_BYTES // sum(2 * c.shape[1] for c in codes.values()))
    kernels, near, missed = {}, {}, np.zeros(len(rows))
    for name, weight in weights.items():
        points = codes[name].astype(np.float32)
        landmarks, gamma = _landmarks(points, svm, rows, per_class), gamma_for(points)
        distances = squared_distances(points, landmarks.astype(np.float32))
        near[name] = np.exp(-gamma * distances, dtype=float)
        fitted = Ridge(alpha=1e-4).fit(near[name], shares[name])
        kernels[name] = Kernel(landmarks, fitted.coef_, gamma, 0.0, weight)
        missed += shares[name] - fitted.predict(near[name])

    # A joint fit reduces the residual that the separate fits leave.
    together = Ridge(alpha=1e-3).fit(np.hstack(list(near.values())), missed).coef_
    ends = np.cumsum([len(kernel.landmarks) for kernel in kernels.values()])
    for (name, kernel), more in zip(
        list(kernels.items()), np.split(together, ends[:-1]), strict=True
    ):
        coefficients = (kernel.coefficients + more).astype(np.float32)
        offset = -float((near[name][rows.unaltered & ~rows.labels] @ coefficients).mean())
        kernels[name] = replace(kernel, coefficients=coefficients, offset=offset)
    return kernels


def _landmarks(points: Matrix, svm: Svm, rows: Rows, per_class: int) -> Codes:
    centres: list[Matrix] = []
    alphas = np.zeros(len(rows))
    alphas[svm.support] = np.abs(svm.coefficients)
    for side in (rows.labels, ~rows.labels):
        members, weights = side & (alphas > 0), alphas
        if len(set(rows.groups[members])) < MIN_GROUPS:
            members, weights = side, np.ones(len(rows))
        centres += cluster_centres(
            points[members], weights[members], rows.groups[members], per_class
        )
    return np.asarray(np.rint(centres), np.uint8)


def cluster_centres(
    points: Matrix, weights: Numbers, groups: NDArray[np.intp], most: int
) -> list[Matrix]:
    """Weighted by alpha, so that together they keep the direction in which the SVM points."""
    with warnings.catch_warnings():
        warnings.simplefilter("ignore", ConvergenceWarning)  # Equal points leave clusters empty.
        count = min(most, len(points) // MIN_GROUPS)
        means = KMeans(count, init="random", n_init=1, max_iter=10, random_state=0)
        distances = means.fit_transform(points, sample_weight=weights)
    while True:
        nearest = distances.argmin(axis=1)
        clusters = {cluster: nearest == cluster for cluster in np.unique(nearest)}
        variety = {cluster: len(set(groups[members])) for cluster, members in clusters.items()}
        narrowest = min(variety, key=variety.__getitem__)
        if variety[narrowest] >= MIN_GROUPS:
            return [_centre(points[m], weights[m], groups[m]) for m in clusters.values()]
        distances[:, narrowest] = np.inf


def _centre(points: Matrix, weights: Numbers, groups: NDArray[np.intp]) -> Matrix:
    totals = np.bincount(groups, weights)
    capped = np.minimum(1, np.sort(totals)[-MIN_GROUPS] / totals[groups])
    return np.asarray(np.average(points, axis=0, weights=weights * capped), np.float32)
