"""The kernels and the learner, against scikit-learn, known answers and a general solver."""

import numpy as np
import pytest
from scipy.optimize import minimize
from sklearn.metrics import pairwise

from edge.covert.quantised import normalise
from export.train.covert import kernels, mkl
from export.train.covert.kernels import BaseKernel


def descriptors(rows, columns, seed=0):
    return np.random.default_rng(seed).normal(size=(rows, columns)).astype(np.float32)


@pytest.mark.parametrize(("norm", "length"), [(1, 1.25), (2, (0.5**2 + 0.75**2) ** 0.5)])
def test_the_sigmoid_and_the_norms(norm, length):
    found = normalise(np.array([4, 4 + 2 * np.log(3)]), np.float32(4), np.float32(2), norm)
    np.testing.assert_allclose(found, np.array([0.5, 0.75]) / length, rtol=1e-6)
    assert np.isfinite(normalise(np.float32([-1e30, -1e30]), 0, 1, norm)).all()


@pytest.mark.parametrize("norm", [1, 2])
@pytest.mark.parametrize("kind", ["linear", "rbf", "chi2"])
def test_kernels_are_scikit_learns_and_standardised(kind, norm):
    X, Y = (normalise(descriptors(60, 40, seed), 0, 1, norm) for seed in (0, 1))
    kernel = BaseKernel.fit(kind, X)
    expected = pairwise.pairwise_kernels(X, Y, kind, filter_params=True, gamma=kernel.gamma)
    np.testing.assert_allclose(kernel(X, Y) * kernel.variance, expected, rtol=0.006)
    K = kernel(X, X).astype(float)
    centring = np.eye(60) - 1 / 60
    spectrum = np.linalg.eigvalsh(centring @ K @ centring)
    assert spectrum.sum() / 60 == pytest.approx(1, abs=1e-3)
    assert spectrum.min() > -1e-3


def test_fixed_combinations():
    pair = np.float32([[[1, 4]], [[9, 16]]])
    assert kernels.average(pair).tolist() == [[5, 10]]
    np.testing.assert_allclose(kernels.product(pair), [[3, 8]], rtol=1e-6)
    assert kernels.combined(pair, np.array([2, 0.5])).tolist() == [[6.5, 16]]


def problem(rows, noises):
    """The label is the sign of a sum, whose two terms the first two kernels see."""
    views = [descriptors(rows, 2, seed) for seed in range(2 + noises)]
    matrices = np.stack([BaseKernel.fit("rbf", view)(view, view) for view in views])
    return matrices, views[0][:, 0] + views[1][:, 0] > 0, np.ones(rows)


def test_noise_kernels_get_no_weight():
    weights = mkl.learn_weights(*problem(400, 4))
    assert weights[:2] == pytest.approx([0.5, 0.5], abs=0.1)
    assert weights[2:].sum() < 0.02


def test_of_two_equal_kernels_the_cheaper_wins():
    matrices, labels, penalties = problem(200, 0)
    weights = mkl.learn_weights(matrices[[0, 0, 1]], labels, penalties, [2, 1, 1])
    assert weights[0] == 0
    assert weights[1] > 0.3


def test_the_learner_agrees_with_a_general_solver():
    """Equation 2's dual: the most of sum(alpha), with each kernel's |w|^2 / 2 within its sigma."""
    matrices, labels, penalties = problem(40, 1)
    signs, sigma = np.where(labels, 1.0, -1.0), np.array([3.0, 4.0, 3.0])
    signed = matrices * np.outer(signs, signs)
    constraints = [
        {"type": "eq", "fun": lambda a: a @ signs, "jac": lambda a: signs},
        {"type": "ineq", "fun": lambda a: sigma - signed @ a @ a / 2, "jac": lambda a: -signed @ a},
    ]
    dual = minimize(
        lambda a: -a.sum(),
        np.zeros(40),
        jac=lambda a: -np.ones(40),
        method="SLSQP",
        bounds=[(0, 1)] * 40,
        constraints=constraints,
        options={"ftol": 1e-9, "maxiter": 500},
    )
    assert dual.success
    weights = mkl.solve(matrices, labels, penalties, sigma, steps=100)
    value, _ = mkl.objective(weights, matrices, labels, penalties, sigma)
    assert value == pytest.approx(-dual.fun, rel=1e-3)
    # A kernel whose constraint is slack has no weight, and the others have some.
    slack = sigma - signed @ dual.x @ dual.x / 2 > 1e-3
    assert slack.tolist() == (weights < 1e-3).tolist() == [False, False, True]
