"""One source's way through: frames, views, scores, aggregate, policy, result."""

from collections.abc import Callable
from contextlib import closing
from dataclasses import dataclass

from edge.backends import Pending
from edge.errors import PictureError
from edge.media.limits import NO_MEMORY
from edge.media.memory import Reservation
from edge.media.sources import Source, path_of
from edge.media.views import View
from edge.pipeline.aggregate import Aggregate, aggregate
from edge.pipeline.fingerprint import Fingerprinter
from edge.pipeline.provenance import ScannedFile, watch
from edge.pipeline.scheduler import Core
from edge.pipeline.scorer import ScoredView, Scorer
from edge.policy import Policy
from edge.result import Provenance, Result

_VIEWS_IN_A_BATCH = 16


@dataclass(frozen=True)
class Pipeline:
    """The parts that all sources go through. It holds no state, and starts no thread."""

    scorer: Scorer
    policy: Policy
    model_id: Callable[[], str]
    covert_off: str | None = None
    second_opinion_off: str | None = None
    explain: bool = False
    fingerprinter: Fingerprinter | None = None

    def read(self, source: Source, core: Core) -> Callable[[], Pending[Result]]:
        """A scheduler's task. The source is no longer needed once this returns.

        Views are scored in batches as they come. The last batch, which is all of a photo, is left
        to the function returned, so that the scheduler may decode several photos in a row.
        """
        path, progress = path_of(source), _Progress(self, core)
        with closing(Reservation(core.released)) as memory:
            try:
                core.check_wanted()
                provenance = self._watch(source)
                with closing(self.scorer.read_views(source, memory)) as views:
                    for view in views:
                        progress.add(view)
                made_from = provenance()
            except PictureError as error:
                return finished(Result(path, error=str(error)))
            except MemoryError:
                return finished(Result(path, error=NO_MEMORY))

        def score() -> Pending[Result]:
            progress.start_batch()
            return lambda: progress.result(path, made_from)

        return score

    def _watch(self, source: Source) -> Callable[[], Provenance | None]:
        return (
            watch(source.path, self.model_id()) if isinstance(source, ScannedFile) else lambda: None
        )


def finished(result: Result) -> Callable[[], Pending[Result]]:
    """What `Pipeline.read` returns when there is nothing to score."""
    return lambda: lambda: result


class _Progress:
    """One source's views: those that wait, the batch that is running, and the worst so far."""

    def __init__(self, pipeline: Pipeline, core: Core) -> None:
        self._pipeline, self._core = pipeline, core
        self._waiting: list[View] = []
        self._running: Pending[list[ScoredView]] = list
        self._worst: Aggregate | None = None
        self._fingerprint: Pending[str | None] | None = None

    def add(self, view: View) -> None:
        if len(self._waiting) == _VIEWS_IN_A_BATCH:
            self._core.check_wanted()
            self.start_batch()
        self._waiting.append(view)

    def start_batch(self) -> None:
        views, self._waiting = self._waiting, []
        running = self._pipeline.scorer.start(views, alone=self._core.is_alone())
        if self._pipeline.fingerprinter and not self._fingerprint:
            self._fingerprint = self._pipeline.fingerprinter.start(views[0].pixels)
        self._collect()
        self._running = running

    def result(self, path: str | None, provenance: Provenance | None) -> Result:
        self._collect()
        pipeline, worst, explanation = self._pipeline, self._worst, None
        assert worst is not None
        if pipeline.explain and pipeline.scorer.covert and worst.covert:
            explanation = pipeline.scorer.covert.explain(worst.covert.descriptors)
        scores, box = worst.scores, worst.deciding.place.box
        return Result(
            path,
            *pipeline.policy.decide(scores),
            scores,
            covert_off=pipeline.covert_off,
            explanation=explanation,
            classes=worst.deciding.classes,
            provenance=provenance,
            fingerprint=self._fingerprint() if self._fingerprint else None,
            decided_by=worst.deciding.decided_by,
            region=box and (round(box[0]), round(box[1]), round(box[2]), round(box[3])),
            second_opinion_off=pipeline.second_opinion_off,
        )

    def _collect(self) -> None:
        for view in self._running():
            self._worst = aggregate(self._worst, view, self._pipeline.policy)
