"""From a view to its scores."""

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

    def start(self, view: View, *, alone: bool = False) -> Pending[ScoredView]:
        """Returns once the caller's core is free, as `Backend.start` does."""
        covert, place = self.covert, view.place
        running = self.backend.start(view.pixels[None], alone=alone)
        described = covert.describe(view.pixels) if covert else {}

        def finish() -> ScoredView:
            probabilities, levels = running()
            scores, classes = scores_of(probabilities[0], self.backend.description)
            return ScoredView(
                place, scores, classes, covert.score(described, levels[0]) if covert else None
            )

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
