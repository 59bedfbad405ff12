"""From views to their scores."""

from collections.abc import Generator, Sequence
from functools import partial
from typing import TYPE_CHECKING, NamedTuple

import numpy as np
from numpy.typing import NDArray

from edge.backends import Backend, Pending
from edge.backends.second import SecondBackend
from edge.errors import ModelError
from edge.media.sources import Source
from edge.media.views import LazyPixels, Place, View, ViewMaker, read_views
from edge.models.description import Description
from edge.pipeline.covert_batches import CovertBatches
from edge.pipeline.second_opinion import is_in_doubt, joined
from edge.result import DECIMALS, DecidedBy, Scores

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
    decided_by: DecidedBy = "model"


class Scorer:
    def __init__(
        self,
        backend: Backend,
        covert: "CovertScorer | None" = None,
        second: SecondBackend | None = None,
    ) -> None:
        self.backend, self.covert, self.second = backend, covert, second
        self._batches = CovertBatches(covert) if covert else None

    def read_views(self, source: Source) -> Generator[View, None, None]:
        return read_views(source, self.backend.description, self._second_description)

    def view_maker(self) -> ViewMaker:
        return ViewMaker(self.backend.description, self._second_description)

    @property
    def _second_description(self) -> Description | None:
        return self.second.description if self.second else None

    def start(self, views: Sequence[View], *, alone: bool = False) -> Pending[list[ScoredView]]:
        """The views are of one size. It returns once the core is free, as `Backend.start` does."""
        covert, description = self.covert, self.backend.description
        running = self.backend.start(np.stack([view.pixels for view in views]), alone=alone)
        coverts: Pending[Sequence[CovertScore | None]] = partial(list, [None] * len(views))
        if covert and self._batches:
            coverts = self._batches.start([covert.describe(view.pixels) for view in views], running)
        places, for_second = [view.place for view in views], [view.for_second for view in views]

        def finish() -> list[ScoredView]:
            first = [_classes(row, description) for row in running().probabilities]
            asked = list(map(partial(self._ask_if_in_doubt, alone=alone), first, for_second))
            return [
                ScoredView(
                    place,
                    *_rounded(second() if second else classes, description),
                    covert_score,
                    "second_opinion" if second else "model",
                )
                for place, classes, second, covert_score in zip(
                    places, first, asked, coverts(), strict=True
                )
            ]

        if self.second and not self.second.on_gpu:  # Its work needs the core that is held now.
            scored = finish()
            return lambda: scored
        return finish

    def _ask_if_in_doubt(
        self, first: Classes, pixels: LazyPixels | None, alone: bool
    ) -> Pending[Classes] | None:
        description = self.backend.description
        if not (self.second and pixels and is_in_doubt(_rounded(first, description)[0].nsfw)):
            return None
        backend = self.second.loaded()
        running, models = (
            backend.start(pixels()[None], alone=alone),
            (description, backend.description),
        )
        return lambda: joined(first, _classes(running().probabilities[0], models[1]), models)


def scores_of(
    probabilities: NDArray[np.float32], description: Description
) -> tuple[Scores, Classes]:
    return _rounded(_classes(probabilities, description), description)


def _classes(probabilities: NDArray[np.float32], description: Description) -> Classes:
    # NaN is above no threshold, so it would pass as safe.
    if probabilities.shape != (len(description.labels),) or not np.isfinite(probabilities).all():
        raise ModelError("the model does not give one probability for each of its labels")
    return dict(zip(description.labels, probabilities.tolist(), strict=True))


def _rounded(classes: Classes, description: Description) -> tuple[Scores, Classes]:
    explicit, suggestive = (
        round(min(float(sum(classes[label] for label in group)), 1.0), DECIMALS)
        for group in (description.explicit_labels, description.suggestive_labels)
    )
    rounded = {label: round(value, DECIMALS) for label, value in classes.items()}
    return Scores(explicit, suggestive), rounded
