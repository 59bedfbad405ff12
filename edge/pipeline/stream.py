"""From a live source to events: each segment's start and end, and each break in the stream."""

import time
from collections.abc import Callable, Generator, Iterator
from contextlib import closing
from dataclasses import replace
from functools import partial
from threading import Event

from edge.errors import PictureError
from edge.media.frame import Frame, Moment, Reading
from edge.media.memory import Reservation
from edge.media.video.addresses import Opening
from edge.media.video.live import live_moments
from edge.pipeline.aggregate import Aggregate
from edge.pipeline.parts import Pipeline
from edge.pipeline.scheduler import Core, Scheduler
from edge.pipeline.timeline import Run, Timeline
from edge.result import Result

# Two moments in a row, where a file takes a whole scene's length.
_LEAST_SECONDS = 0.1
_FIRST_RETRY_SECONDS, _LONGEST_RETRY_SECONDS = 0.25, 5


class Stream:
    def __init__(
        self,
        opening: Opening,
        pipeline: Pipeline,
        scheduler: Scheduler,
        on_connect: Callable[[str], None],
    ) -> None:
        self._opening, self._pipeline, self._scheduler = opening, pipeline, scheduler
        self._on_connect = on_connect
        self._timeline = Timeline(pipeline.policy, _LEAST_SECONDS)
        self._began: float | None = None
        self._until, self._is_lost = 0.0, False

    def events(self, stop: Event) -> Generator[Result, None, None]:
        """Raises `PictureError` if the source gives no first frame."""
        side, retry = self._pipeline.scorer.view_maker().side, _FIRST_RETRY_SECONDS
        reading = Reading(Reservation(), side, self._scheduler.cores.total)
        while True:
            try:
                with closing(live_moments(self._opening, reading, stop)) as moments:
                    yield from self._follow(moments)
                if self._began is None and not stop.is_set():
                    raise PictureError("no frame came")
            except PictureError as error:
                if self._began is None:
                    raise PictureError(f"{self._opening.name}: {error}") from None
                yield from self._ended(self._timeline.finish())
                if not self._is_lost:
                    name, seconds = self._opening.name, round(self._until, 3)
                    yield Result(name, error=str(error), event="lost", time=seconds)
                    self._is_lost, retry = True, _FIRST_RETRY_SECONDS
                if self._opening.file or stop.wait(retry):
                    return
                retry = min(2 * retry, _LONGEST_RETRY_SECONDS)
            else:
                yield from self._ended(self._timeline.finish())
                return

    def _follow(self, moments: Iterator[Moment]) -> Iterator[Result]:
        """One connection. Its times go on from those of the last, with the break between them."""
        found, offset, timeline = None, None, self._timeline
        for moment in moments:
            if self._began is None:
                self._began = time.monotonic() - moment.time
                self._on_connect(self._opening.name)
            if offset is None:
                since = time.monotonic() - self._began - moment.time if self._is_lost else 0
                offset = max(since, self._until)
                self._until = offset + moment.time
            if moment.frame:
                span = (offset + moment.time, offset + moment.until)
                frame = moment.frame()
                frame = frame._replace(position=frame.position._replace(span=span))
                found = self._scheduler.run(partial(self._judge, frame))
            assert found
            if self._is_lost:
                self._is_lost = False
                yield replace(self._pipeline.result_of(self._opening.name, found), event="resumed")
            was_called = timeline.run if timeline.run and timeline.run.is_called else None
            # Frames that were dropped count as hits, since nothing says that they were not.
            start, self._until = self._until, max(self._until, offset + moment.until)
            yield from self._ended(timeline.add(start, self._until, found))
            if (run := timeline.run) and run.is_called and run is not was_called:
                yield self._event(run, is_open=True)

    def _judge(self, frame: Frame, core: Core) -> Callable[[], Aggregate]:
        return partial(self._pipeline.judge, frame, core.is_alone())

    def _ended(self, run: Run | None) -> Iterator[Result]:
        if run:
            yield self._event(run, is_open=False)

    def _event(self, run: Run, is_open: bool) -> Result:
        return replace(
            self._pipeline.result_of(self._opening.name, run.worst),
            event="start" if is_open else "end",
            segments=(self._timeline.segment_of(run, is_open),),
        )
