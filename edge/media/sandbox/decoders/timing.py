"""When frames are shown, and how far behind a live stream its reader is."""

import math
import time

SCENE_SECONDS = 0.47
"""No stretch this long goes unjudged. Half a second may be 12 frames of 25 a second."""

_LONGEST_JITTER = 1
_USUAL_STEP = 1 / 25


class Clock:
    """Seconds that always rise, from time stamps that may be missing, or begin again."""

    def __init__(self, origin: float) -> None:
        self._offset, self._last = -origin, -math.inf
        self.step = _USUAL_STEP
        """Between the last two stamps."""

    def __call__(self, stamp: float | None) -> float:
        if stamp is not None and stamp + self._offset > self._last:
            if self._last > -math.inf:
                self.step = min(stamp + self._offset - self._last, 1)
            self._last = stamp + self._offset
            return self._last
        if stamp is not None and stamp + self._offset < self._last - _LONGEST_JITTER:
            # Not by `step`, which differs between a scan that skips frames and a copy of them all.
            self._last += _USUAL_STEP
            self._offset = self._last - stamp
        else:
            self._last = max(self._last + max(min(self.step, _USUAL_STEP), 0.001), 0)
        return self._last


class Lag:
    """It counts from the last frame that had to be waited for, since none was queued then."""

    def __init__(self) -> None:
        self._base, self._last = math.inf, 0.0

    def of(self, seconds: float, waited: float) -> float:
        """For a frame at that time in the stream."""
        behind = time.monotonic() - seconds
        step = seconds - self._last
        if waited > max(step / 2, 0.005) or step < -_LONGEST_JITTER or self._base == math.inf:
            self._base = behind
        self._last = seconds
        return behind - self._base
