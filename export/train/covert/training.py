"""A whole run: testing on unseen groups, calibrating on that, and fitting on everything."""

from collections.abc import Iterable
from dataclasses import dataclass, replace

import numpy as np

from edge.covert import levels
from edge.covert.model import CovertModel
from edge.errors import EdgeVeilError
from edge.terminal import with_progress
from export.data.alterations import ALTERATIONS
from export.train.covert.calibration import Calibration
from export.train.covert.describing import with_words
from export.train.covert.fitting import MklSvm
from export.train.covert.mkl import Numbers
from export.train.covert.recipes import Recipe
from export.train.covert.rows import FOLDS, Rows

# The SVM holds a number for each pair of rows.
MAX_ROWS = 18_000
MAX_PHOTOS = MAX_ROWS // 2
MIN_GROUPS = 2 * FOLDS


@dataclass(frozen=True)
class Trained:
    model: CovertModel
    rows: Rows
    scores: Numbers
    """Each row's, from a quantised model that had not seen its group."""
    shares: dict[str, Numbers]
    """The same for each kernel that all those models have."""


def copies_for(photos: int) -> int:
    if photos > MAX_PHOTOS:
        raise EdgeVeilError(f"it takes at most {MAX_PHOTOS:,} pictures, not {photos:,}")
    return min(len(ALTERATIONS), MAX_ROWS // max(photos, 1) - 1)


def check_classes(pairs: Iterable[tuple[object, object]]) -> None:
    """`pairs` has each picture's class and group."""
    distinct = set(pairs)
    for name, label in (("covert", True), ("regular", False)):
        if (count := sum(covert == label for covert, _ in distinct)) < MIN_GROUPS:
            raise EdgeVeilError(
                f"testing on unseen groups needs at least {MIN_GROUPS} groups of readable {name} "
                f"pictures, and there are {count}. A group is a subfolder, a name in the column "
                "group, or a picture that has neither"
            )


def train(rows: Rows, recipe: Recipe, network: str) -> Trained:
    check_classes(zip(rows.labels, rows.groups, strict=True))
    decisions = np.zeros(len(rows))
    shares: dict[str, Numbers] = {}
    # The last round holds nothing out.
    rounds = [*rows.folds(), np.zeros(len(rows), bool)]
    for held_out in with_progress(rounds, len(rounds), "Training"):
        if any(len(set(rows.groups[~held_out & s])) < FOLDS for s in (rows.labels, ~rows.labels)):
            raise EdgeVeilError("the groups' sizes are too uneven to split; add groups")
        model = MklSvm.fit(rows[~held_out], recipe).quantised()
        if held_out.any():
            parts = model.shares(with_words(rows[held_out].values, model.vocabulary))
            decisions[held_out] = model.base + sum(parts.values())
            for name, part in parts.items():
                shares.setdefault(name, np.full(len(rows), np.nan))[held_out] = part
    calibration = Calibration.fit(decisions, rows)
    model = calibration.applied_to(model)
    if any(name.startswith(levels.PREFIX) for name in model.kernels):
        model = replace(model, network=network)
    whole = {name: share for name, share in shares.items() if not np.isnan(share).any()}
    return Trained(model, rows, calibration.probabilities(decisions), whole)
