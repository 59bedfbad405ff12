import numpy as np
import pytest

from edge import PictureError
from edge.media import preview
from tests.support.clips import cat, clip, coffee, pdf, zipped
from tests.support.photos import encoded

GIF = encoded(coffee(), "GIF", save_all=True, append_images=[cat(), coffee()], duration=500)
FILES = {
    "photo": lambda: encoded(cat().resize((3000, 2000)), "JPEG"),
    "animation": lambda: GIF,
    "pages": lambda: encoded(coffee(), "TIFF", save_all=True, append_images=[cat()]),
    "PDF": lambda: pdf([coffee(), None, cat()]),
    "mp4": lambda: clip(3, (2, 2.5)),
    "TS": lambda: clip(3, (2, 2.5), format="mpegts"),
    "nested": lambda: zipped(
        {"a": encoded(coffee()), "a b/c.zip": zipped({"d": clip(2, (1, 1.5), format="matroska")})}
    ),
}


@pytest.mark.parametrize("kind", FILES)
def test_it_shows_what_was_flagged(finder, kind):
    result = finder.classify(content := FILES[kind]())
    image, size, *_ = preview(content, 600, result.part, result.time or 0)
    assert max(image.size) <= 600
    if result.region:
        image = image.crop([edge * image.width / size[0] for edge in result.region])
    shown, known = (np.ravel(one.resize((8, 8))) for one in (image, cat()))
    cup = np.ravel(coffee().resize((8, 8)))
    assert np.abs(shown - known.astype(int)).mean() < np.abs(shown - cup.astype(int)).mean()


def test_a_part_that_it_does_not_have():
    with pytest.raises(PictureError, match="no picture to show"):
        preview(pdf([cat()]), 600, "page 2")
