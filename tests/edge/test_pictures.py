import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from PIL import ExifTags, Image

from edge import PictureError, open_image
from edge.pictures import views
from edge.preprocessing import preprocess
from tests.support.photos import HIGHER, LOWER, encoded, photo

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


@pytest.mark.parametrize("format", ["PNG", "WEBP", "TIFF"])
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
        monkeypatch.setattr("edge.preprocessing._HAS_SIMD_RESIZE", False)
    # One pixel over a multiple of eight leaves the largest part pixel.
    file = turned(photo().resize((1801, 1809)), orientation, "JPEG", quality=95)
    assert next(views(file, 224)).image.size == (226, 227)
    fast, exact = (preprocess(file, c.description).astype(int) for c in (classifier, reference))
    assert np.abs(fast - exact).mean() < 1.5


@given(st.integers(1, 900), st.integers(1, 900))
def test_the_fast_resize_gives_pillows_pixels(classifier, reference, width, height):
    noise = np.random.default_rng(0).integers(0, 256, (height, width, 3), np.uint8)
    image = Image.fromarray(noise)
    fast, exact = (preprocess(image, c.description).astype(int) for c in (classifier, reference))
    assert np.abs(fast - exact).max() <= 1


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
    assert np.array_equal(list(views(ghost))[1].image, grey.convert("RGB"))


def test_lossless_copies_score_the_same(classifier):
    grey = photo(HIGHER).convert("L")
    deep = Image.fromarray(np.asarray(grey).astype(np.uint16) * 257)
    copies = [encoded(grey, "BMP"), encoded(grey, "TIFF"), encoded(grey.convert("RGBA"))]
    copies += [encoded(deep), encoded(deep, "TIFF"), encoded(grey, "WEBP", lossless=True)]
    expected = classifier.classify(encoded(grey))
    assert [classifier.classify(copy) for copy in copies] == [expected] * len(copies)


@pytest.mark.parametrize("format", ["PNG", "WEBP", "TIFF"])
def test_the_worst_frame_counts(classifier, format):
    first, second = (photo(name).resize((300, 200)) for name in (LOWER, HIGHER))
    file = encoded(first, format, save_all=True, append_images=[second, first], lossless=True)
    assert classifier.classify(file).scores.explicit == classifier.classify(second).scores.explicit


@pytest.mark.parametrize(
    ("content", "cause"),
    [
        (b"", "is empty"),
        (b"<html>Not found</html>", "not a JPEG"),
        (encoded(photo(), "JPEG")[:9000], "truncated"),
        (encoded(photo())[:9000], "truncated"),
        (encoded(photo(), "EPS"), "not a JPEG"),
        (encoded(photo().convert("F"), "TIFF"), "32-bit"),
        (encoded(photo().convert("I"), "TIFF"), "32-bit"),
        (encoded(Image.new("1", (20_000, 20_000))), "too many pixels"),
    ],
    ids=["empty", "html", "jpeg", "png", "eps", "float", "integer", "huge"],
)
def test_an_unreadable_file_names_its_cause(content, cause):
    with pytest.raises(PictureError, match=cause):
        open_image(content)


SMALL = [encoded(photo().resize((40, 30)), f) for f in ("JPEG", "PNG", "GIF", "WEBP", "BMP")]


@pytest.mark.filterwarnings("ignore::PIL.Image.DecompressionBombWarning")
@given(st.sampled_from(SMALL), st.integers(0, 600), st.binary(max_size=4))
def test_a_damaged_file_gives_a_verdict_or_a_flagged_error(classifier, file, place, junk):
    result = classifier.classify(file[:place] + junk + file[place + 2 :])
    assert result.status == "ok" or (result.error and result.flagged and result.verdict is None)
