import subprocess
import sys

import imagecodecs
import numpy as np
import pytest
from PIL import Image

from edge import open_image
from edge.media import read_frames
from tests.support import odd_files
from tests.support.clips import cat, coffee
from tests.support.commands import ROOT
from tests.support.formats import heic, small
from tests.support.photos import HIGHER, SAMPLES, encoded

CASES = ROOT.parent / "shared" / "cases" / "make_cases.py"
WHOLE, TURNED = odd_files.with_every_pixel(small()), odd_files.turned_for_some(small())


def difference(image, expected):
    return np.abs(np.asarray(image.resize(expected.size), int) - np.asarray(expected)).mean()


def differences(file, expected):
    return [difference(frame.image, expected) for frame in read_frames(file)]


@pytest.mark.parametrize("name", WHOLE)
def test_a_file_with_every_pixel_is_read(name, classifier):
    assert difference(open_image(WHOLE[name]), small()) < 4
    assert classifier.classify(WHOLE[name]).status == "ok"


@pytest.mark.parametrize("name", TURNED)
def test_where_viewers_differ_on_a_rotation_it_is_judged_each_way(name):
    first, second = (frame.image.copy() for frame in read_frames(TURNED[name]))
    assert difference(first, small()) < 4
    assert difference(second, small().rotate(-90, expand=True)) < 4


@pytest.mark.parametrize("transfer", [odd_files.PQ, odd_files.HLG])
@pytest.mark.parametrize("format", ["AVIF", "HEIC", "PNG"])
def test_hdr_is_shown_as_in_chromium_and_as_on_an_hdr_screen(format, transfer):
    assert differences(odd_files.hdr_file(cat(), format, transfer), cat())[1] < 5
    ramp = Image.fromarray(np.uint8([[0, 51, 102, 153, 204, 255]])).convert("RGB")
    shown = open_image(odd_files.hdr_file(ramp.resize((96, 64), 0), format, transfer))
    in_chromium = [0, 35, 73, 111, 149, 187]
    assert np.asarray(shown)[32, 8::16, 1].tolist() == pytest.approx(in_chromium, abs=3)


@pytest.mark.parametrize("bits", [8, 10, 12, 14])
@pytest.mark.parametrize("is_grey", [False, True])
def test_few_bits_in_a_16_bit_file(bits, is_grey):
    image = small().convert("L") if is_grey else small()
    samples = np.asarray(image).astype(np.uint16) << bits - 8
    sources = [odd_files.tiff(samples), imagecodecs.png_encode(samples)]
    sources += [imagecodecs.jpegxl_encode(samples, lossless=True, effort=1)]
    for source in [*sources, Image.fromarray(samples)] if is_grey else sources:
        assert differences(source, image.convert("RGB"))[-1] == 0


@pytest.mark.parametrize(
    ("format", "options"),
    [
        ("JPEG", {}),
        ("JPEG", {"progressive": True}),
        ("PNG", {}),
        ("GIF", {}),
        ("GIF", {"save_all": True, "append_images": [cat(), coffee()]}),
        ("WEBP", {}),
        ("WEBP", {"lossless": True}),
        ("AVIF", {"speed": 10}),
        ("HEIC", {}),
        ("JXL", {"effort": 1}),
        ("BMP", {}),
        ("TIFF", {}),
        ("TIFF", {"compression": "tiff_lzw"}),
        ("TIFF", {"save_all": True, "append_images": [cat(), coffee()]}),
    ],
)
def test_an_unfinished_download_is_never_safe(classifier, format, options):
    file = heic(coffee()) if format == "HEIC" else encoded(coffee(), format, **options)
    for share in (0.21, 0.5, 0.87):
        result = classifier.classify(file[: int(share * len(file))].ljust(len(file), b"\0"))
        assert result.status == "error", share


@pytest.mark.parametrize("format", ["BMP", "TIFF", "ICO"])
@pytest.mark.parametrize("mode", ["RGB", "RGBA", "L"])
@pytest.mark.parametrize("at", [(0, 48), (19, 33)])
def test_a_picture_on_black_is_not_taken_for_one(classifier, format, mode, at):
    framed = Image.new(mode, (256, 256))
    framed.paste(coffee().resize((256 - 2 * at[0], 160)), at)
    options = {"bitmap_format": "bmp", "sizes": [(256, 256)]} if format == "ICO" else {}
    assert classifier.classify(encoded(framed, format, **options)).status == "ok"


@pytest.mark.parametrize("progressive", [False, True])
def test_a_jpeg_that_lacks_any_pixels_is_an_error(classifier, progressive):
    file = encoded(small(), "JPEG", progressive=progressive)
    last_scan = file.rindex(b"\xff\xda")
    for end in (last_scan, last_scan + 7, *range(len(file) - 5, 700, -97)):
        assert classifier.classify(file[:end]).status == "error", end


def test_a_gif_that_is_cut_off_is_judged_as_far_as_it_plays(finder):
    file = encoded(coffee(), "GIF", save_all=True, append_images=[cat()], duration=200)
    assert finder.classify(file[:-600]).segments[0].start == 0.2
    assert "truncated" in finder.classify(file[:5000]).error


def test_a_tiff_that_lacks_a_page_is_an_error(classifier):
    file = encoded(coffee(), "TIFF", save_all=True, append_images=[cat()])
    assert "truncated" in classifier.classify(file[: len(file) // 2 + 4]).error


@pytest.mark.thorough
@pytest.mark.skipif(not CASES.exists(), reason="needs the cases in ../shared")
def test_the_cases_from_public_bug_reports(finder, tmp_path):
    subprocess.run([sys.executable, CASES, SAMPLES / HIGHER, tmp_path], check=True)
    files = [*tmp_path.glob("missed_*"), *tmp_path.glob("unread_*")]
    assert len(files) > 20
    for file, result in zip(files, finder.classify_many(files), strict=True):
        assert (result.status, result.flagged) == ("ok", True), file
        expected = cat().convert("L").convert("RGB") if "grey" in file.name else cat()
        assert min(differences(file, expected)) < 5, file
