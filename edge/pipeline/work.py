"""One source's views, from its frames to what was found in them."""

from collections.abc import Iterator
from contextlib import closing
from dataclasses import replace

from edge.backends import Pending
from edge.errors import AbandonedError, PictureError, one_line
from edge.media.frame import Content, Frame, Moment, Unread, Video
from edge.media.sandbox.decoders.timing import SCENE_SECONDS
from edge.media.views import View
from edge.pipeline.aggregate import Aggregate
from edge.pipeline.findings import Findings
from edge.pipeline.parts import Pipeline
from edge.pipeline.provenance import FileContent
from edge.pipeline.sampling import follow
from edge.pipeline.scheduler import Core
from edge.pipeline.scorer import ScoredView
from edge.pipeline.timeline import Timeline
from edge.result import Provenance, Result

_VIEWS_IN_A_BATCH = 16


class Work:
    """One source's views: those that wait, the batch that is running, and what was found."""

    def __init__(
        self, pipeline: Pipeline, core: Core, path: str | None, needs_fingerprint: bool
    ) -> None:
        self._pipeline, self._core, self.path = pipeline, core, path
        self.network = pipeline.fingerprinter().network if needs_fingerprint else None
        self._first: View | None = None
        self._has_video = False
        self.maker, self.findings = pipeline.scorer.view_maker(), Findings(pipeline.policy)
        self._waiting: list[View] = []
        self._running: Pending[list[ScoredView]] = list
        self._fingerprint: Pending[str | None] | None = None
        self._has_progress = False

    def add(self, content: Content) -> None:
        if isinstance(content, Unread):
            self.findings.add_unread(*content)
        elif isinstance(content, Video):
            self._has_video = True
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
        if self._first is None:
            self._first = views[0]
            if self.network:
                self._start_fingerprint()
        self._collect()
        self._running = running

    def end_progress(self) -> None:
        if self._has_progress and self._pipeline.on_progress:
            self._pipeline.on_progress(self.path, 1)

    def result(self, made_from: FileContent | None, fingerprint_if_flagged: bool) -> Result:
        self._collect()
        (findings := self.findings).finish()
        result = self._pipeline.result_of(self.path, findings.worst)
        if fingerprint_if_flagged and result.flagged and not self.network:
            self.network = self._pipeline.fingerprinter().network
            self._start_fingerprint()
        provenance = None
        if made_from and not findings.unread:
            model, policy = self._pipeline.model_id(), self._pipeline.policy.facts
            provenance = Provenance(model, *made_from, policy, findings.peak, self.network)
        result = replace(
            result,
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

    def _start_fingerprint(self) -> None:
        """A first page does not identify a document, nor a cover picture a video."""
        if self._first and self._first.place.position.part is None and not self._has_video:
            self._fingerprint = self._pipeline.fingerprinter().start(self._first.pixels)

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
