"""One source's way through: frames, views, scores, aggregate, policy, result."""

from collections.abc import Callable, Iterator
from contextlib import closing
from dataclasses import dataclass, replace
from functools import reduce

from edge.backends import Pending
from edge.errors import AbandonedError, PictureError, one_line
from edge.media.frame import Content, Frame, Moment, Position, Reading, Unread, Video
from edge.media.frames import read_contents
from edge.media.limits import NO_MEMORY
from edge.media.memory import Reservation
from edge.media.sandbox.decoders.timing import SCENE_SECONDS
from edge.media.sources import Source, path_of
from edge.media.views import View
from edge.pipeline.aggregate import Aggregate, worse
from edge.pipeline.findings import Findings
from edge.pipeline.fingerprint import Fingerprinter
from edge.pipeline.provenance import ScannedFile, watch
from edge.pipeline.sampling import follow
from edge.pipeline.scheduler import Core
from edge.pipeline.scorer import ScoredView, Scorer
from edge.pipeline.timeline import Timeline
from edge.policy import Policy
from edge.result import Provenance, Result, Scores

OnProgress = Callable[[str | None, float], None]
"""Takes a file's path, and the share of it that has been judged."""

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
    on_progress: OnProgress | None = None

    def read(self, source: Source, core: Core) -> Callable[[], Pending[Result]]:
        """A scheduler's task. The source is no longer needed once this returns.

        Views are scored in batches as they come. The last batch, which is all of a photo, is left
        to the function returned, so that the scheduler may decode several photos in a row.
        """
        work, made_from = _Work(self, core, path_of(source)), None
        with closing(Reservation(core.released)) as memory:
            try:
                core.check_wanted()
                provenance = self._watch(source)
                reading = Reading(memory, work.maker.side, core.threads_for_decoder(), core.pause)
                with closing(read_contents(source, reading)) as contents:
                    for content in contents:
                        work.add(content)
                made_from = provenance()
            except PictureError as error:
                work.findings.add_unread(str(error), Position())
            except MemoryError:
                return finished(Result(work.path, error=NO_MEMORY))
            finally:
                work.end_progress()

        def score() -> Pending[Result]:
            work.start_batch()
            return lambda: work.result(made_from)

        return score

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

    def _watch(self, source: Source) -> Callable[[], Provenance | None]:
        return (
            watch(source.path, self.model_id()) if isinstance(source, ScannedFile) else lambda: None
        )


def finished(result: Result) -> Callable[[], Pending[Result]]:
    """What `Pipeline.read` returns when there is nothing to score."""
    return lambda: lambda: result


class _Work:
    """One source's views: those that wait, the batch that is running, and what was found."""

    def __init__(self, pipeline: Pipeline, core: Core, path: str | None) -> None:
        self._pipeline, self._core, self.path = pipeline, core, path
        self.maker, self.findings = pipeline.scorer.view_maker(), Findings(pipeline.policy)
        self._waiting: list[View] = []
        self._running: Pending[list[ScoredView]] = list
        self._fingerprint: Pending[str | None] | None = None
        self._has_progress = False

    def add(self, content: Content) -> None:
        if isinstance(content, Unread):
            self.findings.add_unread(*content)
        elif isinstance(content, Video):
            self._add_video(content)
        else:
            self._report(content.position.progress)
            for view in self.maker.views(content):
                is_full = len(self._waiting) == _VIEWS_IN_A_BATCH
                if is_full or (
                    self._waiting and self._waiting[0].pixels.shape != view.pixels.shape
                ):
                    self._core.check_wanted()
                    self.start_batch()
                self._waiting.append(view)

    def start_batch(self) -> None:
        views, self._waiting = self._waiting, []
        if not views:
            return
        running = self._pipeline.scorer.start(views, alone=self._core.is_alone(self._has_progress))
        if self._pipeline.fingerprinter and not self._fingerprint:
            self._fingerprint = self._pipeline.fingerprinter.start(views[0].pixels)
        self._collect()
        self._running = running

    def end_progress(self) -> None:
        if self._has_progress and self._pipeline.on_progress:
            self._pipeline.on_progress(self.path, 1)

    def result(self, provenance: Provenance | None) -> Result:
        self._collect()
        (findings := self.findings).finish()
        result = replace(
            self._pipeline.result_of(self.path, findings.worst),
            part=findings.part,
            segments=findings.segments,
            provenance=None if findings.unread else provenance,
            fingerprint=self._fingerprint() if self._fingerprint else None,
        )
        if not findings.unread:
            return result
        cause, part = findings.unread.cause, findings.unread.position.part
        error = f"its part {one_line(part)} was not judged: {cause}" if part else cause
        if result.flagged:
            return replace(result, error=error)
        return Result(self.path, error=error, part=part)

    def _add_video(self, video: Video) -> None:
        timeline = Timeline(self._pipeline.policy, SCENE_SECONDS)

        is_decoder_idle = False

        def judge(frame: Frame) -> Aggregate:
            return self._pipeline.judge(frame, is_decoder_idle and self._core.is_alone(True))

        def reported(moments: Iterator[Moment]) -> Iterator[Moment]:
            nonlocal is_decoder_idle
            for moment in moments:
                self._report((video.position.progress or 0) + video.share * moment.progress)
                is_decoder_idle = moment.is_decoder_idle
                yield moment

        try:
            with closing(video.moments):
                follow(reported(video.moments), judge, timeline)
        except AbandonedError:
            raise
        except PictureError as error:
            self.findings.add_unread(str(error), video.position)
        finally:
            self.findings.add_timeline(timeline, video.position.part)

    def _report(self, progress: float | None) -> None:
        """A file that has progress to report is long, so others get the core in between."""
        if progress is None:
            return
        self._core.pause()
        self._has_progress = True
        if self._pipeline.on_progress:
            self._pipeline.on_progress(self.path, min(progress, 0.999))

    def _collect(self) -> None:
        running, self._running = self._running, list
        for view in running():
            self.findings.add_view(view)
