"""Whether a frame looks like an earlier one, by thumbnails of both."""

from operator import sub

SIDE = 32
# In levels of 255. Averaging has taken out noise and compression, which leave less than this.
_UNNOTICED = 6


class Changes:
    def __init__(self) -> None:
        self._last = b""

    def is_new(self, thumbnail: bytes) -> bool:
        """Beside the last one that was new, so that a slow change adds up."""
        differences = map(abs, map(sub, thumbnail, self._last))
        if len(thumbnail) == len(self._last) and not any(map(_UNNOTICED.__lt__, differences)):
            return False
        self._last = thumbnail
        return True
