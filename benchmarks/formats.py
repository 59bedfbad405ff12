"""Each picture format beside its bare decoder: python -m benchmarks.formats PHOTO"""

import io
import timeit
from collections.abc import Callable
from functools import partial
from pathlib import Path

import cv2
import numpy as np
import pillow_heif
import pypdfium2
import pyvips
import typer
from PIL import Image
from pillow_jxl import Decoder
from resvg_py import svg_to_bytes

from edge import Classifier, open_image
from edge.media import read_frames
from harness.encoding import encoded
from harness.measures import print_table

_SIZES = ((1152, 864), (4000, 3000))
_SVG = '<svg xmlns="http://www.w3.org/2000/svg" viewBox="0 0 9 9"><circle r="6" fill="teal"/></svg>'


def _pillow(file: bytes) -> object:
    return Image.open(io.BytesIO(file)).load()


def _vips(file: bytes) -> object:
    source = pyvips.Source.new_from_memory(file)
    image = pyvips.Image.new_from_source(source, "", access="sequential")
    region = pyvips.Region.new(image)
    for top in range(0, image.height, 32):
        region.fetch(0, top, image.width, min(32, image.height - top))
    return None


def _opencv(file: bytes) -> object:
    return cv2.imdecode(np.frombuffer(file, np.uint8), cv2.IMREAD_COLOR)


def _pdfium(file: bytes) -> object:
    page = pypdfium2.PdfDocument(file)[0]
    return page.render(800 / page.get_width())


# Pillow's name and options for writing each, and the library that EdgeVeil reads it with.
_FORMATS: dict[str, tuple[dict[str, object], Callable[[bytes], object]]] = {
    "JPEG": ({"quality": 90}, _pillow),
    "PNG": ({}, _vips),
    "GIF": ({}, _vips),
    "TIFF": ({"compression": "tiff_lzw"}, _vips),
    "WEBP": ({"quality": 85}, _opencv),
    "AVIF": ({"speed": 10}, _pillow),
    "HEIF": ({"quality": 60, "enc_params": {"preset": "ultrafast"}}, _pillow),
    "JXL": ({"quality": 85, "effort": 3}, lambda file: Decoder(num_threads=0)(file)),
    "BMP": ({}, _pillow),
    "PDF": ({}, _pdfium),
}


def main(photo: Path, rounds: int = 5) -> None:
    """The best of some rounds, on one core, from memory."""
    pillow_heif.register_heif_opener()
    classifier, image = Classifier(threads=1), open_image(photo)
    side = classifier.scorer.view_maker().side

    def cell(file: bytes, bare: Callable[[bytes], object], is_picture: bool = True) -> str:
        works: list[Callable[[], object]] = [
            partial(classifier.classify, file),
            partial(bare, file),
        ]
        works += [lambda: list(read_frames(file, side))] * is_picture
        verdict, decoding, *reading = (
            1000 * min(timeit.repeat(work, number=1, repeat=rounds)) for work in works
        )
        return f"{decoding:.0f}, {f'{reading[0]:.0f}' if reading else '-'}, {verdict:.0f}"

    sized = [image.resize(size, Image.Resampling.LANCZOS) for size in _SIZES]
    rows = [
        [name, *(cell(encoded(one, name, **options), bare, name != "PDF") for one in sized)]
        for name, (options, bare) in _FORMATS.items()
    ]
    draw = partial(
        svg_to_bytes,
        _SVG,
        width=2 * (side or 448),
        height=2 * (side or 448),
        skip_system_fonts=True,
    )
    rows.append(["A tiny SVG", cell(_SVG.encode(), lambda file: draw()), "-"])
    print_table(["Ms: bare decoder, our reading, verdict", "1 megapixel", "12 megapixels"], rows)


if __name__ == "__main__":
    typer.run(main)
