"""Decoding a JPEG at a reduced size, also where its metadata or its end is damaged."""

from collections.abc import Iterator

from edge.errors import PictureError
from edge.media.frame import Reading
from edge.media.images import jpeg
from edge.media.images.picture import Looks, Picture
from edge.media.images.reducing import AMPLE_SIDE, least_side
from edge.media.images.with_pillow import (
    HeaderError,
    loaded,
    open_with_pillow,
    reserve,
)
from edge.media.limits import ENDS_EARLY, TimeBudget

_FILLER = bytes(range(1, 255, 2)) * 2


def read_jpeg(content: bytes, reading: Reading, budget: TimeBudget) -> Iterator[Picture]:
    looks = jpeg.looks_of(content)
    try:
        picture = _decoded(content, looks, reading, budget)
    except Exception as error:
        if isinstance(error, PictureError | MemoryError) and not isinstance(error, HeaderError):
            raise
        if jpeg.lacks_scans(content):
            raise PictureError(ENDS_EARLY) from error
        # libjpeg fills in missing pixels. Bytes after the last of them change nothing.
        bare, ample = jpeg.pixels_only(content), reading._replace(side=AMPLE_SIDE, full_size=False)
        try:
            plain, filled = (
                _decoded(bare + filler + jpeg.END, looks, ample, budget).pixels.tobytes()
                for filler in (b"", _FILLER)
            )
        except (OSError, HeaderError):
            raise error from None
        if plain != filled:
            raise PictureError(ENDS_EARLY) from error
        picture = _decoded(bare + jpeg.END, looks, reading, budget)
    yield picture


def _decoded(content: bytes, looks: Looks, reading: Reading, budget: TimeBudget) -> Picture:
    """At a half, a quarter or an eighth of its size, where that is enough."""
    image = open_with_pillow(content, "JPEG", budget)
    size, side = image.size, least_side(image.size, reading)
    draft = image.draft(None, (side, side)) if side else None
    if draft is None or image.size == size:
        return next(loaded(image, reading, looks))
    reserve(image, size, reading)
    image.load()

    def finer(side: int) -> Picture:
        return _decoded(content, looks, reading._replace(side=min(side, AMPLE_SIDE)), budget)

    return Picture(image, size, looks, reduced_box=draft[1], finer=finer)
