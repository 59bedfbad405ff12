"""From views to their scores."""

from collections.abc import Sequence
from typing import TYPE_CHECKING, NamedTuple

import numpy as np
from numpy.typing import NDArray

from edge.backends import Backend, Pending
from edge.errors import ModelError
from edge.media.views import Place, View
from edge.models.description import Description
from edge.result import DECIMALS, Scores

if TYPE_CHECKING:
    from edge.covert.scorer import CovertScore, CovertScorer

Classes = dict[str, float]


class ScoredView(NamedTuple):
    """Facts about one view, whatever the policy. It holds no pixels."""

    place: Place
    scores: Scores
    """Without the covert score."""
    classes: Classes
    covert: "CovertScore | None"


class Scorer:
    def __init__(self, backend: Backend, covert: "CovertScorer | None" = None) -> None:
        self.backend, self.covert = backend, covert

    def start(self, views: Sequence[View], *, alone: bool = False) -> Pending[list[ScoredView]]:
        """The views are of one size. It returns once the core is free, as `Backend.start` does."""
        covert, places = self.covert, [view.place for view in views]
        running = self.backend.start(np.stack([view.pixels for view in views]), alone=alone)
        described = [covert.describe(view.pixels) if covert else {} for view in views]

        def finish() -> list[ScoredView]:
            rows = zip(places, described, *running(), strict=True)
            return [
                ScoredView(
                    place,
                    *scores_of(probabilities, self.backend.description),
                    covert.score(descriptors, levels) if covert else None,
                )
                for place, descriptors, probabilities, levels in rows
            ]

        return finish


def scores_of(
    probabilities: NDArray[np.float32], description: Description
) -> tuple[Scores, Classes]:
    # NaN is above no threshold, so it would pass as safe.
    if probabilities.shape != (len(description.labels),) or not np.isfinite(probabilities).all():
        raise ModelError("the model does not give one probability for each of its labels")
    classes = dict(zip(description.labels, probabilities.tolist(), strict=True))
    explicit, suggestive = (
        round(min(float(sum(classes[label] for label in group)), 1.0), DECIMALS)
        for group in (description.explicit_labels, description.suggestive_labels)
    )
    rounded = {label: round(value, DECIMALS) for label, value in classes.items()}
    return Scores(explicit, suggestive), rounded
