"""Two hundred files of the kinds that a server meets, made from a folder of photos."""

import random
from collections.abc import Callable
from importlib import import_module
from pathlib import Path

from edge import open_image
from harness.encoding import encoded
from harness.oversized import png
from harness.videos import frame_of, panning, video

_SVG = b'<svg xmlns="http://www.w3.org/2000/svg" viewBox="0 0 9 9"><circle r="7"/></svg>'


def _converted(format: str, size: tuple[int, int] | None = None) -> Callable[[Path], bytes]:
    def convert(photo: Path) -> bytes:
        image = open_image(photo)
        return encoded(image.resize(size) if size else image, format)

    return convert


def _animated(photo: Path) -> bytes:
    first, *rest = (open_image(photo).resize((320, 240)).rotate(turn) for turn in range(12))
    return encoded(first, "GIF", save_all=True, append_images=rest, duration=50)


def _filmed(photo: Path) -> bytes:
    """A second of H.264."""
    frames = enumerate(panning(open_image(photo), (640, 360), 30))
    return video((number / 30, frame_of(image)) for number, image in frames)


def _transparent(photo: Path) -> bytes:
    return encoded(open_image(photo).convert("RGBA").rotate(20), "PNG")


_KINDS: list[tuple[int, Callable[[Path], bytes]]] = [
    (128, Path.read_bytes),
    (2, _filmed),
    (16, _converted("BMP", (224, 224))),
    (12, _converted("WEBP")),
    (10, _converted("PNG")),
    (4, _converted("AVIF")),
    (2, _converted("JPEG", (4000, 3000))),
    (2, _converted("HEIF")),
    (1, _converted("JXL")),
    (1, _converted("JPEG", (600, 3000))),
    (1, lambda photo: _SVG),
    (2, _animated),
    (3, _transparent),
    (8, lambda photo: photo.read_bytes()[:9000]),
    (6, lambda photo: b"no picture"),
    (2, lambda photo: png(20_000, 20_000)),
]


def mixture(photos: list[Path]) -> list[bytes]:
    import_module("pillow_heif").register_heif_opener()
    import_module("pillow_jxl")
    chance = random.Random(0)
    files = [make(chance.choice(photos)) for count, make in _KINDS for _ in range(count)]
    chance.shuffle(files)
    return files
