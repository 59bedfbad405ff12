"""One source's way through: frames, views, scores, aggregate, policy, result."""

from collections.abc import Callable, Iterator
from contextlib import closing
from dataclasses import dataclass, replace
from functools import reduce

from edge.backends import Pending
from edge.corrections import Corrections, CorrectionsFile, Identity
from edge.errors import AbandonedError, PictureError, one_line
from edge.media.frame import Content, Frame, Moment, Position, Reading, Unread, Video
from edge.media.frames import read_contents
from edge.media.limits import NO_MEMORY
from edge.media.memory import Reservation
from edge.media.other_files import is_skipped
from edge.media.sandbox.decoders.timing import SCENE_SECONDS
from edge.media.sources import Source, path_of, read_once
from edge.media.views import View
from edge.pipeline.aggregate import Aggregate, worse
from edge.pipeline.findings import Findings
from edge.pipeline.fingerprint import Fingerprinter
from edge.pipeline.provenance import FileContent, ScannedFile, sha256_of, watch
from edge.pipeline.sampling import follow
from edge.pipeline.scheduler import Core
from edge.pipeline.scorer import ScoredView, Scorer
from edge.pipeline.timeline import Timeline
from edge.policy import Policy
from edge.result import Provenance, Result, Scores

OnProgress = Callable[[str | None, float], None]
"""Takes a file's path, and the share of it that has been judged."""

_VIEWS_IN_A_BATCH = 16
_NO_CORRECTIONS = Corrections()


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

    def read(self, source: Source, core: Core) -> Callable[[], Pending[Result]]:
        """A scheduler's task. The source is no longer needed once this returns.

        Views are scored in batches as they come. The last batch, which is all of a photo, is left
        to the function returned, so that the scheduler may decode several photos in a row.
        """
        corrections = self.corrections.current() if self.corrections else _NO_CORRECTIONS
        scanned = source if isinstance(source, ScannedFile) else None
        is_asked = self.always_fingerprints or (scanned and scanned.needs_fingerprint)
        fingerprinter = self.fingerprinter() if is_asked or corrections.has_fingerprints else None
        work, made_from, sha256 = _Work(self, core, path_of(source), fingerprinter), None, None
        with closing(Reservation(core.released)) as memory:
            try:
                core.check_wanted()
                content_read = watch(scanned.path) if scanned else lambda: None
                if corrections.by_content and not scanned:  # A pipe can be read only once.
                    source = read_once(source)
                reading = Reading(memory, work.maker.side, core.threads_for_decoder(), core.pause)
                with closing(read_contents(source, reading)) as contents:
                    for content in contents:
                        work.add(content)
                if made_from := content_read():
                    sha256 = made_from.sha256
                elif corrections.by_content:
                    sha256 = sha256_of(source)
            except PictureError as error:
                if scanned and scanned.is_walked and is_skipped(scanned.path):
                    return finished(Result(work.path, flagged=False))
                work.findings.add_unread(str(error), Position())
            except MemoryError:
                return finished(Result(work.path, error=NO_MEMORY))
            finally:
                work.end_progress()

        def decide() -> Result:
            result = work.result(made_from)
            identity = Identity(sha256, work.network, result.fingerprint)
            return corrections.corrected(result, identity, self.policy) or result

        def score() -> Pending[Result]:
            work.start_batch()
            return decide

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


def finished(result: Result) -> Callable[[], Pending[Result]]:
    """What `Pipeline.read` returns when there is nothing to score."""
    return lambda: lambda: result


class _Work:
    """One source's views: those that wait, the batch that is running, and what was found."""

    def __init__(
        self, pipeline: Pipeline, core: Core, path: str | None, fingerprinter: Fingerprinter | None
    ) -> None:
        self._pipeline, self._core, self.path = pipeline, core, path
        self._fingerprinter = fingerprinter
        self.network = fingerprinter.network if fingerprinter else None
        self.maker, self.findings = pipeline.scorer.view_maker(), Findings(pipeline.policy)
        self._waiting: list[View] = []
        self._running: Pending[list[ScoredView]] = list
        self._fingerprint: Pending[str | None] | None = None
        self._has_progress = False

    def add(self, content: Content) -> None:
        if isinstance(content, Unread):
            self.findings.add_unread(*content)
        elif isinstance(content, Video):
            self._fingerprinter = None  # Its cover picture does not identify it.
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
        # A first page does not identify a document.
        if self._fingerprinter and views[0].place.position.part is None:
            self._fingerprint = self._fingerprinter.start(views[0].pixels)
        self._fingerprinter = None
        self._collect()
        self._running = running

    def end_progress(self) -> None:
        if self._has_progress and self._pipeline.on_progress:
            self._pipeline.on_progress(self.path, 1)

    def result(self, made_from: FileContent | None) -> Result:
        self._collect()
        (findings := self.findings).finish()
        provenance = None
        if made_from and not findings.unread:
            model, policy = self._pipeline.model_id(), self._pipeline.policy.facts
            provenance = Provenance(model, *made_from, policy, findings.peak, self.network)
        result = replace(
            self._pipeline.result_of(self.path, findings.worst),
            part=findings.part,
            segments=findings.segments,
            provenance=provenance,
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
            alone = is_decoder_idle and self._core.is_alone(True)
            return self.findings.note_score(self._pipeline.judge(frame, alone))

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
