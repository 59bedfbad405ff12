"""How much one picture may cost. docs/usage.md states each limit."""

import time

from edge.errors import PictureError

MAX_BYTES = 512 << 20
MAX_PIXELS = 178_956_970  # Pillow's own limit, which some of its readers apply in any case.
MAX_CAMERA_PIXELS = 250_000_000
MAX_RATIO = 600
ALWAYS_READ_SIDE = 65_535
MAX_FRAMES = 10_000
MAX_TOTAL_PIXELS = 4_000_000_000
MAX_VIEWS = 1_000
MAX_SECONDS = 60

TOO_MANY_BYTES = f"the file is larger than the limit of {MAX_BYTES >> 20} MiB"
TOO_MANY_PIXELS = (
    f"the picture has too many pixels: the limit is {MAX_PIXELS / 1e6:.0f} million, "
    f"or {MAX_CAMERA_PIXELS / 1e6:.0f} million for JPEG and HEIC"
)
NO_MEMORY = "there is not enough memory to read the picture"


def check_pixels(width: int, height: int, format: str | None = None) -> None:
    if width <= 0 or height <= 0:
        raise PictureError("the picture has no pixels")
    if width * height > (MAX_CAMERA_PIXELS if format in ("JPEG", "MPO", "HEIF") else MAX_PIXELS):
        raise PictureError(TOO_MANY_PIXELS)
    if max(width, height) > max(MAX_RATIO * min(width, height), ALWAYS_READ_SIDE):
        raise PictureError(f"the picture is too long: the limit is {MAX_RATIO} times its breadth")


def check_frames(count: int, pixels_each: int = 0) -> None:
    if count > MAX_FRAMES:
        raise PictureError(f"the picture has too many frames: the limit is {MAX_FRAMES:,}")
    if count * pixels_each > MAX_TOTAL_PIXELS:
        limit = f"{MAX_TOTAL_PIXELS / 1e9:.0f} billion"
        raise PictureError(f"the frames together have too many pixels: the limit is {limit}")


class TimeBudget:
    """One picture's time limit, in this thread's CPU time, so that other load does not count."""

    def __init__(self) -> None:
        self._ends = time.thread_time() + MAX_SECONDS
        self._not_before = time.monotonic() + MAX_SECONDS  # This clock is far cheaper to read.

    def check(self) -> None:
        if time.monotonic() > self._not_before and time.thread_time() > self._ends:
            raise PictureError(f"the picture takes too long to read: the limit is {MAX_SECONDS} s")

    def charge(self, seconds: float) -> None:
        """Count the time that a decoder in another process took."""
        self._ends -= seconds
