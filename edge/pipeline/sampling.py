"""Which moments of a video file are judged."""

from collections.abc import Callable, Iterable, Iterator
from typing import NamedTuple

import numpy as np

from edge.errors import PictureError
from edge.media.frame import Frame, Moment
from edge.media.sandbox.decoders.changes import SIDE
from edge.media.sandbox.decoders.timing import SCENE_SECONDS
from edge.pipeline.aggregate import Aggregate
from edge.pipeline.timeline import Timeline

_LONGEST_SECONDS = 1.5
# A picture is another if this many of its 1,024 cells are this many levels from all their
# neighbours in the one before. So a small movement is no change, and a small new thing is.
_NEW_CELLS, _NEW_LEVELS = 8, 8


class _Sample(NamedTuple):
    """A moment with those after it that look the same."""

    frame: Callable[[], Frame]
    thumbnail: bytes
    until: float
    start: float
    end: float
    """These two take in the frames before and after it that were not kept."""


def follow(
    moments: Iterable[Moment], judge: Callable[[Frame], Aggregate], timeline: Timeline
) -> None:
    """Judges a sample in each scene's length of change, and all just before and after a hit."""
    passed: list[_Sample] = []
    last: tuple[_Sample, Aggregate] | None = None
    known_until = 0.0
    for sample, is_last in _samples(moments):
        if last and not is_last:
            if timeline.is_far_from_a_hit(last[1]) and _is_alike(
                sample.thumbnail, last[0].thumbnail
            ):
                known_until = sample.until
            is_due = sample.end - known_until >= SCENE_SECONDS
            is_after_a_hit = timeline.run and not timeline.is_hit(last[1])
            if not (is_due or is_after_a_hit or sample.end - last[0].until >= _LONGEST_SECONDS):
                passed.append(sample)
                continue
        found, start = judge(sample.frame()), sample.start
        if last and timeline.is_hit(found) != timeline.is_hit(last[1]):
            for earlier in passed:
                timeline.add(earlier.start, earlier.end, judge(earlier.frame()))
        elif passed:
            start = passed[0].start
        timeline.add(start, sample.end, found)
        passed, last, known_until = [], (sample, found), sample.until


def _is_alike(one: bytes, other: bytes) -> bool:
    cells = np.frombuffer(one + other, np.uint8).reshape(2, SIDE, -1, 4)[:, :, :SIDE, :3]
    padded = np.pad(cells.astype(np.int16), ((0, 0), (1, 1), (1, 1), (0, 0)), "edge")[::-1]
    near = np.stack([padded[:, y : y + SIDE, x : x + SIDE] for y in range(3) for x in range(3)])
    beyond = np.maximum(near.min(axis=0) - cells, cells - near.max(axis=0)).max(axis=(0, 3))
    return int(np.count_nonzero(beyond > _NEW_LEVELS)) < _NEW_CELLS


def _samples(moments: Iterable[Moment]) -> Iterator[tuple[_Sample, bool]]:
    """The last is given even if `moments` fails."""
    held = None
    try:
        for moment in moments:
            if moment.frame:
                if held:
                    yield held._replace(end=moment.time), False
                start = held.until if held else moment.time
                held = _Sample(moment.frame, moment.thumbnail, moment.until, start, moment.until)
            elif held:
                held = held._replace(until=moment.until, end=moment.until)
    except PictureError:
        if held:
            yield held, True
        raise
    if held:
        yield held, True
