import io
from dataclasses import replace

import imagecodecs
import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from PIL import ExifTags, Image

from edge import PictureError, open_image
from edge.media.frames import read_frames
from edge.media.panels.tiles import tiles
from edge.media.views import read_view, read_views
from edge.models.description import Size
from tests.support.formats import heic
from tests.support.photos import HIGHER, LOWER, all_views, encoded, photo, strip


def greys(count):
    return [Image.new("RGB", (16, 16), (8 * level % 256,) * 3) for level in range(count)]


def together(frames, format, **options):
    if format == "JXL":
        return imagecodecs.jpegxl_encode(np.stack(frames), lossless=True, effort=1)
    return encoded(
        frames[0], format, save_all=True, append_images=frames[1:], lossless=True, **options
    )


def levels_seen(file):
    return [view.image.getpixel((0, 0))[0] // 8 for view in read_frames(file)]


@pytest.mark.parametrize("format", ["PNG", "WEBP", "TIFF", "JXL"])
def test_the_worst_frame_counts(classifier, format):
    first, second = (photo(name).resize((300, 200)) for name in (LOWER, HIGHER))
    file = together([first, second, first], format)
    assert classifier.classify(file).scores.explicit == classifier.classify(second).scores.explicit


@pytest.mark.parametrize("format", ["GIF", "PNG", "WEBP", "TIFF", "JXL"])
def test_every_frame_and_page_is_given(format):
    assert levels_seen(together(greys(100), format)) == [index % 32 for index in range(100)]


@pytest.mark.parametrize("format", ["GIF", "PNG", "WEBP"])
def test_frames_that_look_alike_are_one_and_a_slow_fade_adds_up(format):
    fade = [Image.new("RGB", (16, 16), (level,) * 3) for level in range(20)]
    spans = [frame.position.span for frame in read_frames(together(fade, format, duration=100))]
    assert np.array(spans) == pytest.approx(np.array([(0, 0.7), (0.7, 1.4), (1.4, 2)]))


def test_an_apngs_fallback_is_judged_but_not_shown():
    file = together(greys(3), "PNG", default_image=True)
    assert levels_seen(file) == [1, 2, 0]
    assert open_image(file).getpixel((0, 0)) == (8, 8, 8)


def test_a_heics_main_picture_comes_first():
    file = heic(*(Image.new("RGB", (64, 64), one) for one in ("black", "white")), primary_index=1)
    assert levels_seen(file) == [31, 0]


def test_each_size_of_an_icon_is_judged():
    large, small = Image.new("RGB", (128, 128), "white"), Image.new("RGB", (64, 64))
    file = encoded(large, "ICO", sizes=[(128, 128), (64, 64)], append_images=[small])
    assert levels_seen(file) == [31, 0]


def test_a_callers_image_is_judged_on_its_frame_first_and_left_there():
    image = Image.open(io.BytesIO(together(greys(5), "GIF")))
    image.seek(2)
    assert levels_seen(image) == [2, 0, 1, 2, 3, 4]
    assert open_image(image).getpixel((0, 0)) == (16, 16, 16)
    assert image.tell() == 2


@pytest.mark.parametrize("format", ["PNG", "JPEG"])
@pytest.mark.parametrize("upright", [True, False])
def test_a_photo_in_a_long_strip_is_found(classifier, upright, format):
    file = encoded(strip(HIGHER, upright), format, quality=95, compress_level=1)
    squashed = classifier.classify(Image.fromarray(read_view(file, classifier.description)))
    assert classifier.classify(file).scores.explicit > 3 * squashed.scores.explicit


@pytest.mark.parametrize("format", ["JPEG", "TIFF"])
def test_the_first_view_alone_is_the_same(classifier, format):
    file = encoded(strip(HIGHER, upright=True), format)
    every = all_views(file, classifier.description)
    assert len(every) > 1
    assert np.array_equal(read_view(file, classifier.description), every[0])


@given(st.integers(224, 3000), st.floats(2.51, 200), st.booleans())
def test_square_tiles_cover_it_all_and_overlap(short, ratio, upright):
    long = round(short * ratio)
    boxes = np.array(tiles((0, 0, short, long) if upright else (0, 0, long, short), Size(224, 224)))
    starts, ends = boxes[:, int(upright)], boxes[:, 2 + upright]
    assert (starts[0], ends[-1]) == pytest.approx((0, long))
    assert boxes[:, 2:] - boxes[:, :2] == pytest.approx(short)
    assert (ends[:-1] - starts[1:] > 0.333 * short).all()


def test_a_banners_tiles_are_not_enlarged_along_it():
    boxes = np.array(tiles((0, 0, 728, 90), Size(224, 224)))
    assert boxes[:, 2] - boxes[:, 0] == pytest.approx([224] * 5)


@pytest.mark.parametrize("size", [(1080, 2400), (2560, 1080), (2000, 4)])
def test_screenshots_and_rules_are_not_tiled(size):
    assert tiles((0, 0, *size), Size(224, 224)) == []


def test_an_image_whose_file_is_closed_is_judged_on_its_pixels(tmp_path):
    for format in ("GIF", "ICO", "TIFF"):
        Image.new("RGB", (64, 64), "white").save(tmp_path / format, format)
        with Image.open(tmp_path / format) as image:
            image.load()
        assert levels_seen(image) == [31]


def test_frames_know_their_time_or_page():
    animation = together(greys(3), "GIF", duration=[100, 250, 100])
    assert [frame.position.span[0] for frame in read_frames(animation)] == [0, 0.1, 0.35]
    pages = [frame.position.part for frame in read_frames(together(greys(2), "TIFF"))]
    assert pages == ["page 1", "page 2"]


def test_views_come_one_at_a_time(classifier):
    first, *others = (photo(name).resize((300, 200)) for name in (LOWER, HIGHER, LOWER))
    file = together([first, *others], "PNG")
    views = read_views(file[:-9000], classifier.description)
    assert np.array_equal(next(views).pixels, read_view(first, classifier.description))
    with pytest.raises(PictureError, match="truncated"):
        list(views)


@pytest.mark.parametrize("orientation", [1, 6])
def test_a_view_knows_its_box_and_can_be_read_again_at_another_size(classifier, orientation):
    exif = Image.Exif()
    exif[ExifTags.Base.Orientation] = orientation
    file = encoded(strip(HIGHER, upright=True, side=457), "JPEG", quality=95, exif=exif)
    larger = replace(classifier.description, height=299, width=299)
    views = list(read_views(file, classifier.description, second=larger))
    view, shown = max(views[1:], key=lambda one: one.pixels.std()), open_image(file)
    assert views[0].place.box is None
    inner = {1: (0, 13, 1, 14), 6: (6, 0, 7, 1)}[orientation]
    assert view.place.box == pytest.approx([457 * at for at in inner], abs=2)
    expected = np.asarray(shown.resize((299, 299), Image.Resampling.BILINEAR, view.place.box), int)
    assert np.abs(view.for_second() - expected).mean() < 2
