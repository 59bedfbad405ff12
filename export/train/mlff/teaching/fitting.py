"""Choosing a correction's centres among the examples, and their weights."""

from typing import NamedTuple

import numpy as np
import torch
from numpy.typing import NDArray
from scipy.optimize import minimize
from torch import Tensor

from export.network.correction import Correction, kernel
from export.network.default import LABEL_MAP

MOST_CENTRES = 1024
_ROUNDS, _CENTRES_A_ROUND = 24, 128
_RIDGE = 0.01
_TOLERANCE = 0.7
# Log-odds for the right answer: what needs no mending, and what the rest is taken to. Those for
# harmless and nsfw lie outside the band in which a second opinion could undo them.
_HARMLESS, _NSFW, _ROLE = (2.2, 4.0), (4.6, 6.5), (0.0, 2.0)
_IS_NSFW = torch.tensor(LABEL_MAP.is_nsfw)


class Examples(NamedTuple):
    """A row for each view of a picture, and of its copies."""

    descriptors: Tensor
    logits: Tensor
    """The default model's."""
    right: Tensor
    """Which of its classes are right answers."""
    pictures: Tensor
    is_copy: Tensor

    def of(self, pictures: NDArray[np.int64]) -> "Examples":
        chosen = torch.isin(self.pictures, torch.from_numpy(pictures))
        return Examples(*(column[chosen] for column in self))


def needs_mending(examples: Examples) -> bool:
    shortfalls = _aims(examples) - _margins(examples.logits, examples.right)
    return bool((shortfalls > _TOLERANCE).any())


def fit(examples: Examples) -> Correction:
    """Views that fall short become centres, the worst first, and the pictures before their copies.

    A centre only ever adds to its own right answers, so false alarms raise no nsfw score, and
    misses lower none. Views that are right already hold their neighbours' centres in check.
    """
    aims, logits = _aims(examples), examples.logits
    centres: list[int] = []
    weights, kernels = torch.zeros(0), torch.zeros(len(logits), 0)
    for _ in range(_ROUNDS):
        shortfalls = (aims - _margins(logits, examples.right)).amax(dim=1)
        shortfalls[centres] = 0
        room = min(_CENTRES_A_ROUND, MOST_CENTRES - len(centres))
        if not (new := _worst(examples, shortfalls)[:room]):
            break
        centres += new
        added = kernel(examples.descriptors @ examples.descriptors[new].T)
        kernels, right = torch.cat([kernels, added], dim=1), examples.right[centres]
        start = torch.cat([weights, torch.zeros(len(new))])
        weights = _solve(examples, aims, kernels, right, start)
        logits = examples.logits + kernels @ (weights[:, None] * right)
    if not weights.any():  # A graph needs one centre, and this one is like no picture.
        return Correction(
            torch.zeros(examples.descriptors.shape[1], 1), torch.ones(1, len(_IS_NSFW))
        )
    used = torch.tensor(centres)[weights > 0]
    return Correction(
        examples.descriptors[used].T, weights[weights > 0, None] * examples.right[used]
    )


def _sides(right: Tensor) -> tuple[Tensor, Tensor]:
    """Whether each view is nsfw, and the classes on its side of that line."""
    is_nsfw = (right & _IS_NSFW).any(dim=1, keepdim=True)
    return is_nsfw, is_nsfw == _IS_NSFW


def _margins(logits: Tensor, right: Tensor) -> Tensor:
    """(views, 2): the log-odds for the right side, and for the right role."""
    classes, logits = torch.stack([_sides(right)[1], right], dim=1), logits[:, None]
    inside, outside = (logits.where(mask, -torch.inf) for mask in (classes, ~classes))
    return inside.logsumexp(dim=2) - outside.logsumexp(dim=2)


def _aims(examples: Examples) -> Tensor:
    """A view that needs no mending must only not get worse."""
    margins, is_nsfw = _margins(examples.logits, examples.right), _sides(examples.right)[0]
    limits = torch.tensor([[_HARMLESS, _ROLE], [_NSFW, _ROLE]])[is_nsfw[:, 0].long()]
    enough, aims = limits.unbind(dim=2)
    return torch.where(margins > enough, margins.minimum(aims), aims)


def _worst(examples: Examples, shortfalls: Tensor) -> list[int]:
    """One view of each picture, since it may mend the others."""
    is_short = shortfalls > _TOLERANCE
    if (originals := is_short & ~examples.is_copy).any():
        is_short = originals
    falling = shortfalls.argsort(descending=True, stable=True)
    rows = falling[is_short[falling]].numpy()
    firsts = np.unique(examples.pictures.numpy()[rows], return_index=True)[1]
    return [int(row) for row in rows[np.sort(firsts)]]


def _solve(
    examples: Examples, aims: Tensor, kernels: Tensor, right: Tensor, start: Tensor
) -> Tensor:
    """The weights, none below zero, with the least squared hinge loss and ridge penalty."""

    def loss(values: NDArray[np.float64]) -> tuple[float, NDArray[np.float64]]:
        weights = torch.tensor(values, dtype=torch.float32, requires_grad=True)
        logits = examples.logits + kernels @ (weights[:, None] * right)
        shortfalls = (aims - _margins(logits, examples.right)).relu()
        total = shortfalls.square().sum() + _RIDGE * weights.square().sum()
        return total.item(), torch.autograd.grad(total, weights)[0].double().numpy()

    bounds = [(0, None)] * len(start)
    found = minimize(
        loss, start.numpy(), jac=True, method="L-BFGS-B", bounds=bounds, options={"maxiter": 50}
    )
    return torch.tensor(found.x, dtype=torch.float32)
