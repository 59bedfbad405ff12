"""From the scores of a source's views to those of the source."""

from typing import TYPE_CHECKING, NamedTuple

from edge.pipeline.scorer import ScoredView
from edge.policy import Policy
from edge.result import Scores

if TYPE_CHECKING:
    from edge.covert.scorer import CovertScore


class Aggregate(NamedTuple):
    """The worst of the views so far. Its size does not grow with their number."""

    deciding: ScoredView
    """The view whose scores and classes are given."""
    covert: "CovertScore | None"
    """The highest, which may be another view's."""

    @classmethod
    def of(cls, view: ScoredView) -> "Aggregate":
        return cls(view, view.covert)

    @property
    def scores(self) -> Scores:
        scores = self.deciding.scores
        return Scores(
            scores.explicit, scores.suggestive, self.covert.probability if self.covert else None
        )


def worse(first: Aggregate | None, second: Aggregate, policy: Policy) -> Aggregate:
    """Of equal views, the first decides."""
    if first is None:
        return second
    deciding = max(first.deciding, second.deciding, key=lambda one: policy.severity(one.scores))
    coverts = filter(None, (first.covert, second.covert))
    return Aggregate(deciding, max(coverts, key=lambda one: one.log_odds, default=None))
