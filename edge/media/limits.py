"""How much one file may cost. docs/files.md states each limit."""

import time
from collections.abc import Iterator
from contextlib import contextmanager

from edge.errors import AbandonedError, PictureError

MAX_BYTES = 512 << 20
MAX_PIXELS = 178_956_970  # Pillow's own limit, which some of its readers apply in any case.
MAX_CAMERA_PIXELS = 250_000_000
MAX_RATIO = 600
ALWAYS_READ_SIDE = 65_535
MAX_FRAMES = 10_000
MAX_TOTAL_PIXELS = 4_000_000_000
MAX_FRAME_VIEWS = 1_000
MAX_VIEWS = 20_000
MAX_SECONDS = 60
MAX_SVG_BYTES = 50 << 20
MAX_SVG_SECONDS = 10
MAX_PAGE_SECONDS = 20
MAX_VIDEO_PIXELS = 8192 * 4608
MAX_VIDEO_SECONDS = 20
"""Between two frames. A video may be of any length."""
MAX_TRACKS = 8
MAX_PARTS = 50_000
MAX_DEPTH = 4
MAX_EXPANSION, ALWAYS_UNPACKED_BYTES = 100, 1 << 30

TOO_MANY_BYTES = f"the file is larger than the limit of {MAX_BYTES >> 20} MiB"
TOO_MANY_PIXELS = (
    f"the picture has too many pixels: the limit is {MAX_PIXELS / 1e6:.0f} million, "
    f"or {MAX_CAMERA_PIXELS / 1e6:.0f} million for JPEG and HEIC"
)
NO_MEMORY = "there is not enough memory to read the picture"
ENDS_EARLY = "the file ends early: it is truncated"
ENCRYPTED = "it is encrypted"


def check_pixels(width: int, height: int, format: str | None = None) -> None:
    if width <= 0 or height <= 0:
        raise PictureError("the picture has no pixels")
    if width * height > (MAX_CAMERA_PIXELS if format in ("JPEG", "MPO", "HEIF") else MAX_PIXELS):
        raise PictureError(TOO_MANY_PIXELS)
    if max(width, height) > max(MAX_RATIO * min(width, height), ALWAYS_READ_SIDE):
        raise PictureError(f"the picture is too long: the limit is {MAX_RATIO} times its breadth")


def check_frames(count: int, total_pixels: int = 0) -> None:
    if count > MAX_FRAMES:
        raise PictureError(f"the picture has too many frames: the limit is {MAX_FRAMES:,}")
    if total_pixels > MAX_TOTAL_PIXELS:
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

    @contextmanager
    def stopped(self) -> Iterator[None]:
        """While a frame is judged."""
        start = time.thread_time()
        yield
        self._ends += time.thread_time() - start


class PartBudget:
    """The limits of one document, which all the documents inside it share."""

    def __init__(self, size: int) -> None:
        self._parts, self._bytes = MAX_PARTS, max(MAX_EXPANSION * size, ALWAYS_UNPACKED_BYTES)

    def check_parts(self, count: int) -> None:
        if count > self._parts:
            raise AbandonedError(f"it has too many pages and members: the limit is {MAX_PARTS:,}")

    def count_part(self) -> None:
        self.check_parts(1)
        self._parts -= 1

    def count_bytes(self, count: int) -> None:
        self._bytes -= count
        if self._bytes < 0:
            raise AbandonedError(
                f"it unpacks to too much: the limit is {MAX_EXPANSION} times its size, "
                f"or {ALWAYS_UNPACKED_BYTES >> 30} GiB if that is more"
            )
