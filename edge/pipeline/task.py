"""One source's way through: frames, views, scores, aggregate, policy, result."""

from collections import deque
from collections.abc import Callable
from contextlib import closing
from dataclasses import dataclass

from edge.backends import Pending
from edge.errors import PictureError
from edge.media.limits import NO_MEMORY
from edge.media.memory import Reservation
from edge.media.sources import Source, path_of
from edge.media.views import View, read_views
from edge.pipeline.aggregate import Aggregate, aggregate
from edge.pipeline.fingerprint import Fingerprinter
from edge.pipeline.provenance import ScannedFile, watch
from edge.pipeline.scheduler import Core
from edge.pipeline.scorer import ScoredView, Scorer
from edge.policy import Policy
from edge.result import Provenance, Result

# So many views may wait for a GPU, which batches them.
_VIEWS_IN_FLIGHT = 16


@dataclass(frozen=True)
class Pipeline:
    """The parts that all sources go through. It holds no state, and starts no thread."""

    scorer: Scorer
    policy: Policy
    model_id: Callable[[], str]
    covert_off: str | None = None
    explain: bool = False
    fingerprinter: Fingerprinter | None = None

    def read(self, source: Source, core: Core) -> Callable[[], Pending[Result]]:
        """A scheduler's task. The source is no longer needed once this returns.

        Each view but the last is scored as it comes. For a photo, that leaves all of the scoring to
        the function returned, so that the scheduler may decode several photos in a row.
        """
        path, progress = path_of(source), _Progress(self, core)
        with closing(Reservation(core.released)) as memory:
            try:
                core.check_wanted()
                provenance = self._watch(source)
                with closing(read_views(source, self.scorer.backend.description, memory)) as views:
                    last = next(views)
                    for view in views:
                        core.check_wanted()
                        progress.start(last)
                        last = view
                made_from = provenance()
            except PictureError as error:
                return finished(Result(path, error=str(error)))
            except MemoryError:
                return finished(Result(path, error=NO_MEMORY))

        def score() -> Pending[Result]:
            progress.start(last)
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
    """The views of one source that have been started."""

    def __init__(self, pipeline: Pipeline, core: Core) -> None:
        self._pipeline, self._core = pipeline, core
        self._in_flight: deque[Pending[ScoredView]] = deque()
        self._worst: Aggregate | None = None
        self._fingerprint: Pending[str | None] | None = None

    def start(self, view: View) -> None:
        scorer, fingerprinter = self._pipeline.scorer, self._pipeline.fingerprinter
        self._in_flight.append(scorer.start(view, alone=self._core.is_alone()))
        if fingerprinter and not self._fingerprint:
            self._fingerprint = fingerprinter.start(view.pixels)
        self._collect(leave=_VIEWS_IN_FLIGHT)

    def result(self, path: str | None, provenance: Provenance | None) -> Result:
        self._collect(leave=0)
        pipeline, worst, explanation = self._pipeline, self._worst, None
        assert worst is not None
        if pipeline.explain and pipeline.scorer.covert and worst.covert:
            explanation = pipeline.scorer.covert.explain(worst.covert.descriptors)
        scores = worst.scores
        return Result(
            path,
            *pipeline.policy.decide(scores),
            scores,
            covert_off=pipeline.covert_off,
            explanation=explanation,
            classes=worst.deciding.classes,
            provenance=provenance,
            fingerprint=self._fingerprint() if self._fingerprint else None,
        )

    def _collect(self, leave: int) -> None:
        while len(self._in_flight) > leave:
            self._worst = aggregate(self._worst, self._in_flight.popleft()(), self._pipeline.policy)
