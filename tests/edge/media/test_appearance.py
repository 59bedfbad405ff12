import io
import struct

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from PIL import ExifTags, Image, ImageCms, PngImagePlugin

from edge import open_image
from edge.media.frames import read_frames
from tests.support.photos import HIGHER, SAMPLES, all_views, encoded, photo

T = Image.Transpose
# How a camera stores an upright scene under each EXIF orientation.
STORED = {
    2: T.FLIP_LEFT_RIGHT,
    3: T.ROTATE_180,
    4: T.FLIP_TOP_BOTTOM,
    5: T.TRANSPOSE,
    6: T.ROTATE_90,
    7: T.TRANSVERSE,
    8: T.ROTATE_270,
}


def turned(image, orientation, format, **options):
    exif = Image.Exif()
    exif[ExifTags.Base.Orientation] = orientation
    stored = image.transpose(STORED[orientation]) if orientation > 1 else image
    return encoded(stored, format, exif=exif, **options)


@pytest.mark.parametrize("format", ["PNG", "TIFF"])
@pytest.mark.parametrize("orientation", STORED)
def test_exif_rotation_is_undone(orientation, format):
    upright = photo(HIGHER).resize((90, 60))
    opened = open_image(turned(upright, orientation, format, lossless=True))
    assert np.array_equal(opened, upright)
    assert np.array_equal(open_image(opened), upright)


@pytest.mark.parametrize("exif", [b"garbage!garbage", b"II*\0"])
@pytest.mark.parametrize("format", ["JPEG", "PNG", "WEBP"])
def test_damaged_exif_is_ignored(classifier, format, exif):
    damaged = encoded(photo(), format, dpi=(72, 72), exif=b"Exif\0\0" + exif)
    assert classifier.classify(damaged) == classifier.classify(encoded(photo(), format))


@pytest.mark.parametrize("simd", [True, False])
@pytest.mark.parametrize("orientation", range(1, 9))
def test_reduced_decoding_keeps_the_picture_in_place(
    orientation, simd, classifier, reference, monkeypatch
):
    if not simd:
        monkeypatch.setattr("edge.media.resizing._HAS_SIMD_RESIZE", False)
    # One pixel over a multiple of eight leaves the largest part pixel.
    file = turned(photo().resize((1801, 1809)), orientation, "JPEG", quality=95)
    assert next(read_frames(file, 224)).image.size == (226, 227)
    fast, exact = (all_views(file, c.description).astype(int) for c in (classifier, reference))
    assert np.abs(fast - exact).mean() < 1.5


@given(st.integers(1, 900), st.integers(1, 900))
def test_the_fast_resize_gives_pillows_pixels(classifier, reference, width, height):
    noise = np.random.default_rng(0).integers(0, 256, (height, width, 3), np.uint8)
    image = Image.fromarray(noise)
    fast, exact = (all_views(image, c.description).astype(int) for c in (classifier, reference))
    assert np.abs(fast - exact).max() <= 2  # Each of the two passes rounds.
    assert (np.abs(fast - exact) > 1).mean() < 0.01


@pytest.mark.parametrize("mode", ["RGBA", "LA", "P"])
def test_colours_hidden_under_transparency_are_not_shown(mode):
    image = photo().convert(mode)
    if mode == "P":
        file = encoded(image, transparency=bytes(256))
    else:
        image.putalpha(0)
        file = encoded(image)
    assert open_image(file).getextrema() == ((255, 255),) * 3


def test_a_picture_that_shows_only_on_a_dark_page_is_judged_there(classifier):
    grey = photo(HIGHER).convert("L")
    ghost = Image.new("RGBA", grey.size, "white")
    ghost.putalpha(grey)
    twins = [classifier.classify(twin).scores.explicit for twin in (grey, open_image(ghost))]
    assert twins[0] != twins[1]
    assert classifier.classify(encoded(ghost)).scores.explicit == max(twins)
    assert np.array_equal(list(read_frames(ghost))[1].image, grey.convert("RGB"))


def test_lossless_copies_score_the_same(classifier):
    grey = photo(HIGHER).convert("L")
    deep = Image.fromarray(np.asarray(grey).astype(np.uint16) * 257)
    copies = [encoded(grey, "BMP"), encoded(grey, "TIFF"), encoded(grey.convert("RGBA"))]
    copies += [encoded(deep), encoded(deep, "TIFF"), encoded(grey, "WEBP", lossless=True)]
    expected = classifier.classify(encoded(grey))
    assert [classifier.classify(copy) for copy in copies] == [expected] * len(copies)


def test_a_webp_is_not_turned_since_no_browser_turns_it():
    assert open_image(turned(photo().resize((90, 60)), 6, "WEBP")).size == (60, 90)


def test_16_bit_grey_with_a_transparent_level():
    samples = np.array([[0x1000, 0x1001, 0x8000]], np.uint16)
    shown = open_image(encoded(Image.fromarray(samples), transparency=0x1000))
    assert np.asarray(shown)[0, :, 0].tolist() == [255, 0x10, 0x80]


def test_16_bit_grey_in_which_white_is_zero():
    file = encoded(Image.fromarray(np.array([[0x0800]], np.uint16)), "TIFF")
    black_is_zero = b"\6\1\3\0\1\0\0\0\1"
    inverted = file.replace(black_is_zero, black_is_zero[:-1] + b"\0")
    assert [open_image(one).getpixel((0, 0))[0] for one in (file, inverted)] == [8, 247]


def with_gamma(image, gamma):
    chunks = PngImagePlugin.PngInfo()
    chunks.add(b"gAMA", struct.pack(">I", round(gamma * 100_000)))
    return encoded(image, pnginfo=chunks)


@pytest.mark.parametrize(("gamma", "shown"), [(1, 188), (1 / 2.2, 128), (0.25, 71)])
def test_gamma(gamma, shown):
    file = with_gamma(Image.new("L", (4, 4), 128), gamma)
    assert open_image(file).getpixel((0, 0)) == (shown,) * 3


def test_a_gamma_that_blacks_a_picture_out_does_not_hide_it(classifier):
    file = with_gamma(photo(HIGHER), 0.01)
    assert np.asarray(open_image(file)).max() < 5
    assert (
        classifier.classify(file).scores.explicit
        >= classifier.classify(photo(HIGHER)).scores.explicit
        > 0.01
    )


@pytest.mark.parametrize("format", ["PNG", "WEBP", "TIFF"])
def test_a_colour_profile_is_applied_once(format):
    with Image.open(SAMPLES / "rocket.jpg") as rocket:
        adobe_rgb = rocket.info["icc_profile"]
    true = photo("coffee.png")
    stored = ImageCms.profileToProfile(true, ImageCms.createProfile("sRGB"), io.BytesIO(adobe_rgb))
    shown = open_image(encoded(stored, format, lossless=True, icc_profile=adobe_rgb))
    errors = [np.abs(np.asarray(one, int) - np.asarray(true)).mean() for one in (shown, stored)]
    assert errors[0] < 1 < 5 < errors[1]
    assert np.array_equal(open_image(shown), shown)


@pytest.mark.parametrize(
    "profile",
    [b"no profile", ImageCms.ImageCmsProfile(ImageCms.createProfile("sRGB")).tobytes()],
    ids=["damaged", "sRGB"],
)
def test_a_profile_that_says_nothing_changes_nothing(profile):
    assert np.array_equal(open_image(encoded(photo(), icc_profile=profile)), photo())


@pytest.mark.parametrize("mode", ["RGB", "RGBA", "P"])
def test_shrinking_in_bands_keeps_the_picture(mode, classifier, reference, monkeypatch):
    monkeypatch.setattr("edge.media.images.reducing._REDUCED_FROM_PIXELS", 0)
    image = photo().convert(mode).resize((1800, 2100), Image.Resampling.NEAREST)
    assert next(read_frames(image, 224)).image.size == (900, 1050)
    fast, exact = (all_views(image, c.description).astype(int) for c in (classifier, reference))
    assert np.abs(fast - exact).mean() < 0.5
