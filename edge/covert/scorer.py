"""From a picture's pixels and levels to its covert score."""

from collections.abc import Collection, Sequence
from pathlib import Path
from typing import NamedTuple

import numpy as np
from PIL import Image

from edge.backends import Backend
from edge.covert import attributes, storage
from edge.covert.features import FEATURES, SIDE, sift
from edge.covert.features.grid import Pixels, Vector
from edge.covert.levels import level_descriptors, network_of
from edge.covert.measures import MEASURES
from edge.covert.model import CovertModel, Descriptors, probability
from edge.errors import ModelError, one_line
from edge.media.resizing import squash
from edge.models.description import BINS, Description, Size
from edge.result import DECIMALS, AttributeShare, Explanation


def to_canvas(pixels: Pixels) -> Pixels:
    """The network's input, at the size that the features take."""
    if pixels.shape[:2] == (SIDE, SIDE):
        return pixels
    return squash(Image.fromarray(pixels), Size(SIDE, SIDE))


def hand_made(canvas: Pixels, names: Collection[str]) -> dict[str, Vector]:
    """Those of `names` that are features or measures, and need nothing that was learned."""
    features = {name: compute(canvas) for name, compute in FEATURES.items() if name in names}
    measured = {name: compute(canvas) for name, compute in MEASURES.items() if name in names}
    return features | {name: np.array([value], np.float32) for name, value in measured.items()}


class CovertScore(NamedTuple):
    log_odds: float
    probability: float
    batch: Descriptors
    row: int

    @property
    def descriptors(self) -> Descriptors:
        """What `CovertScorer.explain` takes."""
        return {name: rows[self.row] for name, rows in self.batch.items()}


class CovertScorer:
    def __init__(self, model: CovertModel, description: Description) -> None:
        self.model, self._description, self._inputs = model, description, model.inputs

    def describe(self, pixels: Pixels) -> Descriptors:
        """The part of the work that needs no levels, and so need not wait for a GPU."""
        canvas = to_canvas(pixels)
        descriptors = hand_made(canvas, self._inputs)
        if self.model.vocabulary is not None:
            found = sift.sift_descriptors(canvas)
            descriptors[sift.NAME] = sift.bag_of_features(found, self.model.vocabulary)
        return descriptors

    def score(self, described: Sequence[Descriptors], levels: Vector) -> list[CovertScore]:
        """For several views, each with a row of `levels`. A score is the same in any company."""
        stacked = {name: np.stack([one[name] for one in described]) for name in described[0]}
        descriptors = stacked | level_descriptors(levels, self._description)
        # NaN would be quantised to an ordinary value, and might pass as safe.
        if not all(np.isfinite(descriptors[name]).all() for name in self._inputs):
            raise ModelError("the model's levels are not all numbers")
        log_odds = self.model.log_odds(descriptors)
        pairs = zip(log_odds.tolist(), probability(log_odds).tolist(), strict=True)
        return [
            CovertScore(odds, round(chance, DECIMALS), descriptors, row)
            for row, (odds, chance) in enumerate(pairs)
        ]

    def explain(self, view: Descriptors) -> Explanation:
        model, shares = self.model, {}
        kernels = {name: float(share) for name, share in model.shares(view).items()}
        if model.attributes:
            values = model.attribute_vector(view)
            # Row n is the attribute vector with its nth value made average.
            average = model.coders[attributes.KERNEL].mean
            without = np.where(np.eye(len(values), dtype=bool), average, values)
            changes = kernels[attributes.KERNEL] - model.share(attributes.KERNEL, without)
            shares = {
                str(attribute): AttributeShare(_short(value), _short(change))
                for attribute, value, change in zip(model.attributes, values, changes, strict=True)
            }
        kernels = {name: _short(share) for name, share in kernels.items()}
        return Explanation(_short(model.base), kernels, shares)


def load_scorer(path: Path | None, backend: Backend) -> CovertScorer | None:
    """None if the model was trained on another network's levels."""
    path = path or storage.DEFAULT
    model, description = storage.load(path), backend.description
    if model.network is not None and model.network != network_of(backend):
        return None
    try:
        scorer = CovertScorer(model, description)
        levels = np.zeros(BINS * sum(level.channels for level in description.levels), np.float32)
        blank = scorer.describe(np.zeros((SIDE, SIDE, 3), np.uint8))
        if not model.kernels or np.isnan(scorer.score([blank], levels[None])[0].log_odds):
            raise ValueError("it gives no score")
    except Exception as error:  # Arrays of the wrong shape can raise almost anything.
        cause = f"it is damaged ({one_line(error)})"
        raise ModelError(f"cannot use the covert model {path}: {cause}") from error
    return scorer


def _short(value: float) -> float:
    return round(float(value), 4)
