"""From a stored picture to each way in which viewers show it."""

from collections.abc import Iterator
from functools import partial
from itertools import islice

from PIL import Image

from edge.media.failures import as_picture_errors
from edge.media.frame import Frame
from edge.media.images.colours import renderings
from edge.media.images.orientation import upright, upright_box, upright_size
from edge.media.images.picture import Looks, Picture
from edge.media.images.strict import strict_decoding


def as_shown(picture: Picture) -> Iterator[Frame]:
    """First as a browser shows it on a white page."""
    index = 0
    for orientation in picture.looks.orientations:
        size = upright_size(picture.size, orientation)
        box = picture.reduced_box and upright_box(picture.reduced_box, orientation)
        for shown in _on_pages(upright(picture.pixels, orientation), picture.looks):
            finer = partial(_finer, picture, index) if picture.finer else None
            yield Frame(shown, size, picture.position, box, finer)
            index += 1


def _finer(picture: Picture, index: int, side: int) -> Frame:
    assert picture.finer
    with strict_decoding(), as_picture_errors():
        return next(islice(as_shown(picture.finer(side)), index, None))


def _on_pages(pixels: Image.Image, looks: Looks) -> Iterator[Image.Image]:
    """In sRGB: on a white page and then on a black one, unless it is opaque."""
    alpha = pixels.getchannel("A") if pixels.mode == "RGBA" else None
    for colours in renderings(pixels, looks):
        if alpha is None or alpha.getextrema() == (255, 255):
            yield colours
            continue
        page = Image.new("RGB", pixels.size)
        for colour in ("white", "black"):
            page.paste(colour, (0, 0, *page.size))
            page.paste(colours, mask=alpha)
            yield page
