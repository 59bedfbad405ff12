"""From a source to its frames, lazily. A new kind of file is added here."""

import itertools
from collections.abc import Generator
from contextlib import ExitStack, closing

from PIL import Image

from edge.errors import PictureError
from edge.media.failures import as_picture_errors
from edge.media.frame import Frame
from edge.media.images.decoding import image_frames
from edge.media.images.strict import strict_decoding
from edge.media.memory import Reservation
from edge.media.sources import Source, openable


def read_frames(
    source: Source,
    reduce_to: int | None = None,
    memory: Reservation | None = None,
    *,
    full_size: bool = False,
) -> Generator[Frame, None, None]:
    """Those that are to be judged, of which there is at least one. Raises `PictureError`.

    With `reduce_to`, a frame may be made smaller on the way, while both sides stay that long.
    A caller that gives `memory` closes it, once it has dropped the last frame.
    """
    with ExitStack() as stack:
        memory = memory or stack.enter_context(closing(Reservation()))
        found = image_frames(openable(source), reduce_to, full_size, memory)
        stack.callback(found.close)
        for count in itertools.count():
            with strict_decoding(), as_picture_errors():
                frame = next(found, None)
            if frame is None and not count:
                raise PictureError("the picture has no pixels")
            if frame is None:
                return
            yield frame


def open_image(source: Source) -> Image.Image:
    """The picture, or its first frame, in RGB as a browser shows it on a white page.

    Raises `PictureError` if it cannot be read.
    """
    with closing(read_frames(source, full_size=True)) as found:
        shown = next(found).image.copy()
    shown.info.clear()  # With its EXIF and its profile, it would be changed a second time.
    return shown
