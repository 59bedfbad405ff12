"""One connection to a live source, as moments that are never far behind."""

import math
import time
from collections.abc import Generator
from threading import Event

from edge.errors import PictureError
from edge.media import sandbox
from edge.media.formats import require_extra
from edge.media.frame import Moment, Reading
from edge.media.sandbox.decoders.timing import Lag
from edge.media.video.addresses import Opening
from edge.media.video.moments import decoder_arguments, frame_side, job, moment_of

SILENCE_SECONDS = 10
_STEP_SECONDS = 0.06
_MOST_LAG_SECONDS = 0.1
_TICK_SECONDS = 0.15
_MOST_UNUSED_BYTES = 1 << 20


def live_moments(opening: Opening, reading: Reading, stop: Event) -> Generator[Moment, None, None]:
    """It ends with `stop`, a pipe or a recording. Any other end raises `PictureError`."""
    require_extra("video", "av")
    arguments = {name: getattr(opening, name) for name in ("address", "format", "options")}
    arguments |= {"seconds": SILENCE_SECONDS, "side": frame_side(reading)}
    arguments |= decoder_arguments(reading.threads)
    with sandbox.started(job("live", "stream"), opening.file, arguments) as answers:
        lag, may_end, silence = Lag(), opening.file is not None, 0.0
        newest, given = None, -math.inf
        while not stop.is_set() and not answers.finished:
            asked = time.monotonic()
            if (answer := answers.wait(_TICK_SECONDS)) is None:
                # A screen recorder sends nothing while the picture stays.
                if newest and not silence:
                    yield newest._replace(until=max(newest.until, newest.time + _TICK_SECONDS))
                    newest = newest._replace(frame=None)
                # A pipe may rest. The decoder has a limit of its own, which names the cause.
                is_resting = opening.file and answers.unanswered_bytes < _MOST_UNUSED_BYTES
                if (silence := silence + _TICK_SECONDS) > 1.2 * SILENCE_SECONDS and not is_resting:
                    raise PictureError(f"no frame came for {SILENCE_SECONDS} s")
            elif "is_recorded" in answer.facts:
                may_end |= answer.facts["is_recorded"]
            else:
                moment, silence = moment_of(*answer), 0
                newest = moment._replace(frame=moment.frame or (newest and newest.frame))
                is_late = lag.of(moment.time, time.monotonic() - asked) > _MOST_LAG_SECONDS
                if moment.time - given >= _STEP_SECONDS and not is_late:
                    yield newest
                    newest, given = newest._replace(frame=None), moment.time
        if not (may_end or stop.is_set()):
            raise PictureError("the stream has ended")
