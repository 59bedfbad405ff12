"""Which moments of a video file are judged."""

from collections.abc import Callable, Iterable, Iterator
from typing import NamedTuple

from edge.errors import PictureError
from edge.media.frame import Frame, Moment
from edge.media.sandbox.decoders.timing import SCENE_SECONDS
from edge.pipeline.aggregate import Aggregate
from edge.pipeline.timeline import Timeline


class _Sample(NamedTuple):
    """A moment with those after it that look the same."""

    frame: Callable[[], Frame]
    until: float
    start: float
    end: float
    """These two take in the frames before and after it that were not kept."""


def follow(
    moments: Iterable[Moment], judge: Callable[[Frame], Aggregate], timeline: Timeline
) -> None:
    """Judges one sample in each scene's length, and every one just before and after a hit."""
    passed: list[_Sample] = []
    last: _Sample | None = None
    last_found: Aggregate | None = None

    def look_at(sample: _Sample) -> None:
        nonlocal last, last_found
        found, start = judge(sample.frame()), sample.start
        if last_found and timeline.is_hit(found) != timeline.is_hit(last_found):
            for earlier in passed:
                timeline.add(earlier.start, earlier.end, judge(earlier.frame()))
        elif passed:
            start = passed[0].start
        timeline.add(start, sample.end, found)
        passed.clear()
        last, last_found = sample, found

    for sample, is_last in _samples(moments):
        is_after_a_hit = timeline.run and last_found and not timeline.is_hit(last_found)
        if last and not (is_last or is_after_a_hit) and sample.end - last.until < SCENE_SECONDS:
            passed.append(sample)
        else:
            look_at(sample)


def _samples(moments: Iterable[Moment]) -> Iterator[tuple[_Sample, bool]]:
    """The last is given even if `moments` fails."""
    held = None
    try:
        for moment in moments:
            if moment.frame:
                if held:
                    yield held._replace(end=moment.time), False
                start = held.until if held else moment.time
                held = _Sample(moment.frame, moment.until, start, moment.until)
            elif held:
                held = held._replace(until=moment.until, end=moment.until)
    except PictureError:
        if held:
            yield held, True
        raise
    if held:
        yield held, True
