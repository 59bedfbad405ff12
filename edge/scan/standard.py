"""Whether an earlier record can be brought up to date without judging its file again."""

from dataclasses import replace
from typing import NamedTuple

from edge.corrections import Corrections, Identity
from edge.policy import Policy
from edge.result import Provenance, Result, Scores


class Standard(NamedTuple):
    """What a scan judges by."""

    model: str
    policy: Policy
    corrections: Corrections

    def applied_to(self, earlier: Result) -> Result | None:
        """What judging the same content would give now, or None if the record cannot tell."""
        made_from, scores = earlier.provenance, earlier.scores
        if not (made_from and scores and made_from.model == self.model):
            return None
        if self.corrections.has_fingerprints and made_from.network is None:
            return None
        result = earlier
        if made_from.policy != self.policy.facts or earlier.decided_by == "correction":
            if not self._scores_hold(made_from, scores):
                return None
            verdict, flagged = self.policy.decide(scores)
            made_from = replace(made_from, policy=self.policy.facts)
            result = replace(earlier, verdict=verdict, flagged=flagged, provenance=made_from)
        corrected = self.corrections.corrected(result, Identity.of(result), self.policy)
        # A corrected record no longer says which network decided, nor what its segments were.
        return corrected or (None if earlier.decided_by == "correction" else result)

    def _scores_hold(self, made_from: Provenance, scores: Scores) -> bool:
        """Among several views, the policy chooses the deciding one, and a video's segments."""
        if made_from.peak is None or made_from.policy == self.policy.facts:
            return True
        if made_from.policy is None:
            return False
        worst = Scores(made_from.peak, 0, scores.covert)
        policies = (Policy.from_facts(made_from.policy), self.policy)
        return not any(policy.decide(worst)[1] for policy in policies)
