import csv
import os
import re

import imagecodecs
import numpy as np
import pytest
from PIL import Image

from edge import PictureError, open_image
from edge.media.images.jpeg_xl import read_header
from tests.support.commands import ROOT
from tests.support.formats import address, heic, in_each_format, small, svg
from tests.support.photos import HIGHER, encoded, photo

PUBLIC = ROOT.parent / "shared" / "formats"


def difference(image, expected):
    resized = image.resize(expected.size, Image.Resampling.BILINEAR)
    return np.abs(np.asarray(resized, int) - np.asarray(expected.convert("RGB"))).mean()


@pytest.mark.parametrize("format", in_each_format())
def test_each_is_told_by_its_content(format, tmp_path, classifier):
    file = tmp_path / os.fsdecode("Фото 猫 ".encode() + b"\xff.TXT")
    file.write_bytes(in_each_format()[format])
    assert difference(open_image(file), small()) < 5
    assert classifier.classify(file).status == "ok"


@pytest.mark.skipif(not PUBLIC.is_dir(), reason="needs the public files in ../shared/formats")
def test_all_but_the_documented_files_look_as_in_chromium():
    unlike = set()
    with open(PUBLIC / "MANIFEST.tsv") as manifest:
        names = [row["file"] for row in csv.DictReader(manifest, delimiter="\t")]
    for name in names:
        if name.startswith("heic/"):
            assert min(open_image(PUBLIC / name).size) >= 64
        elif (shown := PUBLIC / "as-shown" / f"{name}.png").exists():
            try:
                if difference(open_image(PUBLIC / name), Image.open(shown)) > 6:
                    unlike.add(name)
            except PictureError:
                unlike.add(name)
    manual = (ROOT / "docs" / "files.md").read_text()
    documented = set(re.findall(r"`(\w+/[^`]+)`", manual)) & set(names)
    assert unlike == documented - (set() if Image.__version__ < "13" else {"bmp/pal4rle.bmp"})
    assert len(unlike) <= 10


@pytest.mark.parametrize(
    ("content", "cause"),
    [
        (b"", "is empty"),
        (b"<!DOCTYPE html><svg></svg>", "not a picture"),
        (b"\0\0\1\0ftypisom" + bytes(99), "not a picture"),
        (encoded(photo(), "JPEG")[:9000], "truncated"),
        (encoded(photo())[:9000], "truncated"),
        (encoded(photo())[:20], "truncated|PNG header"),
        (encoded(photo(), "EPS"), "not a picture"),
        (encoded(photo().convert("F"), "TIFF"), "32-bit"),
        (encoded(photo().convert("I"), "TIFF"), "32-bit"),
        (encoded(small(), "TIFF", tiffinfo={254: 1, 330: 8}), "only a preview"),
        (svg("<g>"), r"SVG cannot be read \(mismatched tag"),
    ],
    ids=[
        "empty",
        "html",
        "video",
        "jpeg",
        "png",
        "header",
        "eps",
        "float",
        "integer",
        "raw",
        "svg",
    ],
)
def test_an_unreadable_file_names_its_cause(content, cause):
    with pytest.raises(PictureError, match=cause):
        open_image(content)


def test_a_heics_thumbnail_is_not_judged_in_its_place(classifier):
    image = photo(HIGHER).resize((900, 600))
    with_one, without = heic(image, thumbnails=[450]), heic(image)
    assert len(with_one) > len(without)
    assert classifier.classify(with_one) == classifier.classify(without)


@pytest.mark.parametrize("container", [False, True])
@pytest.mark.parametrize("shape", [(64, 64), (90, 160), (3, 700), (9000, 5), (2, 40, 56)])
def test_a_jpeg_xl_header(shape, container):
    file = imagecodecs.jpegxl_encode(
        np.zeros((*shape, 3), np.uint8), effort=1, usecontainer=container
    )
    assert read_header(file) == (shape[-1], shape[-2], len(shape) == 3)


def test_an_svg_loads_nothing(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    red = encoded(Image.new("RGB", (96, 64), "red"))
    for name in ("red.png", "#red", "data:red"):
        (tmp_path / name).write_bytes(red)
    whole = tmp_path / "red.png"
    nested = address(svg(f'<image href="{whole}"/>'), "image/svg+xml")
    places = ["red.png", "#red", "data:red", whole, whole.as_uri(), nested]
    inside = "".join(f'<image href="{one}"/><image xlink:href="{one}"/>' for one in places)
    for index, one in enumerate(places):
        inside += f'<filter id="f{index}"><feImage href="{one}"/></filter>'
        inside += f'<rect width="96" height="64" fill="white" filter="url(#f{index})"/>'
    assert open_image(svg(inside)).getextrema() == ((255, 255),) * 3
    assert open_image(svg(f'<image href="{address(red)}"/>')).getpixel((99, 99)) == (255, 0, 0)
    with pytest.raises(PictureError, match="entity"):
        open_image(f'<!DOCTYPE svg [<!ENTITY e SYSTEM "{whole}">]>'.encode() + svg("&e;"))


@pytest.mark.parametrize(
    "hiding",
    [
        '<image opacity="0" href="{}"><set attributeName="opacity" to="1" begin="1s"/></image>',
        "<foreignObject><p style='background: url(\"{}\")'/></foreignObject>",
        '<desc>data:image/png;base64,xxxxx</desc><image href="{}"/>',
        "<style>svg {{ background: url({}) }}</style>",
    ],
)
def test_a_picture_that_an_svg_carries_is_judged_even_if_it_is_not_drawn(classifier, hiding):
    cat = encoded(photo(HIGHER))
    found = classifier.classify(svg(hiding.format(address(cat).replace("data:", "da&#9;ta:"))))
    assert found.scores.explicit >= classifier.classify(cat).scores.explicit > 0.01


@pytest.mark.parametrize("encoding", ["utf-8-sig", "utf-16", "latin-1"])
def test_an_svg_as_editors_save_it(encoding):
    declared = "ISO-8859-1" if encoding == "latin-1" else encoding.removesuffix("-sig")
    head = f'<?xml version="1.0" encoding="{declared}"?>\r\n<!-- Café -->\r\n'
    head += '<!DOCTYPE svg [<!ENTITY ink "blue">]>'
    body = '<svg width="3cm" height="2cm"><rect width="100%" height="100%" fill="&ink;"/></svg>'
    shown = open_image((head + body).encode(encoding))
    assert shown.getpixel((99, 99)) == (0, 0, 255)
    assert shown.width / shown.height == pytest.approx(1.5, 0.02)
