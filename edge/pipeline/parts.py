"""The models, the policy and the corrections that a source goes through."""

from collections.abc import Callable
from dataclasses import dataclass
from functools import reduce

from edge.corrections import CorrectionsFile
from edge.media.frame import Frame
from edge.pipeline.aggregate import Aggregate, worse
from edge.pipeline.fingerprint import Fingerprinter
from edge.pipeline.scorer import Scorer
from edge.policy import Policy
from edge.result import Result, Scores

OnProgress = Callable[[str | None, float], None]
"""Takes a file's path, and the share of it that has been judged."""


@dataclass(frozen=True)
class Pipeline:
    """The parts that all sources go through. It holds no state, and starts no thread."""

    scorer: Scorer
    policy: Policy
    model_id: Callable[[], str]
    fingerprinter: Callable[[], Fingerprinter]
    covert_off: str | None = None
    second_opinion_off: str | None = None
    explain: bool = False
    corrections: CorrectionsFile | None = None
    always_fingerprints: bool = False
    on_progress: OnProgress | None = None

    def judge(self, frame: Frame, alone: bool = False) -> Aggregate:
        """One frame, at once."""
        scored = self.scorer.start(list(self.scorer.view_maker().views(frame)), alone=alone)()
        found = map(Aggregate.of, scored)
        return reduce(lambda first, second: worse(first, second, self.policy), found)

    def result_of(self, path: str | None, worst: Aggregate | None) -> Result:
        """Without `worst`, for a document that has no pictures."""
        covert, explanation = self.scorer.covert, None
        scores = worst.scores if worst else Scores(0.0, 0.0, 0.0 if covert else None)
        if self.explain and covert and worst and worst.covert:
            explanation = covert.explain(worst.covert.descriptors)
        place = worst and worst.deciding.place
        box, span = (place.box, place.position.span) if place else (None, None)
        return Result(
            path,
            *self.policy.decide(scores),
            scores,
            covert_off=self.covert_off,
            explanation=explanation,
            classes=worst.deciding.classes if worst else None,
            decided_by=worst.deciding.decided_by if worst else "model",
            region=box and (round(box[0]), round(box[1]), round(box[2]), round(box[3])),
            second_opinion_off=self.second_opinion_off,
            time=round(span[0], 3) if span else None,
        )
