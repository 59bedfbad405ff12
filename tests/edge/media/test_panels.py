import subprocess
import sys
from collections import Counter
from random import Random

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from PIL import ExifTags, Image, ImageDraw, ImageOps

from edge import open_image
from edge.media import read_views, squash
from edge.media.frame import Frame, Position
from edge.media.panels import candidates, find_panels
from edge.media.panels.finding import MOST_PANELS
from edge.media.panels.tiles import tiles
from edge.models.description import Size
from harness.copies import text_page
from harness.layouts.drawn import DRAWN, overlap, phone
from tests.support.commands import run
from tests.support.photos import HIGHER, LOWER, NAMES, SAMPLES, encoded, photo, pixels, strip

SIZE = Size(224, 224)
PHOTOS = [photo(name) for name in (HIGHER, LOWER, "astronaut.png", "rocket.jpg", "camera.png")]
KINDS = [(group, kind) for group, makers in DRAWN.items() for kind in makers]


def panels(image, size=SIZE):
    return find_panels(Frame(image, image.size, Position()), squash(image, size))


def best_overlap(box, found):
    return max((overlap(box, one) for one in found), default=0)


def on_page(image, colour, size=(900, 700), at=(131, 87)):
    page = Image.new("RGB", size, colour)
    page.paste(image, at)
    return page, (*at, at[0] + image.width, at[1] + image.height)


def contact_sheet(columns, rows, side=100):
    sheet = Image.new("RGB", (columns * (side + 8) + 8, rows * (side + 8) + 8), "white")
    cells = [one.resize((side, side)) for one in PHOTOS[:2]]
    for index in range(columns * rows):
        row, column = divmod(index, columns)
        sheet.paste(cells[index % 2], (8 + column * (side + 8), 8 + row * (side + 8)))
    return sheet


@pytest.mark.parametrize(("group", "kind"), KINDS)
def test_the_subject_of_each_layout_is_found(group, kind):

    image, boxes = DRAWN[group][kind](PHOTOS, Random(kind))
    assert best_overlap(boxes[0], panels(image)) > 0.95
    # JPEG blurs away that seam, since its two photos are about equally bright.
    if (group, kind) != ("no gutters", "pair"):
        assert best_overlap(boxes[0], panels(open_image(encoded(image, "JPEG")))) > 0.95


@pytest.mark.parametrize("colour", ["black", "white", "magenta", "teal"])
@pytest.mark.parametrize("grey", [False, True])
def test_a_box_is_exact_though_the_search_is_on_a_smaller_copy(colour, grey):
    inner = photo(HIGHER).resize((1501, 1103))
    page, box = on_page(inner.convert("L") if grey else inner, colour, (2000, 1500))
    assert panels(page) == [box]


def test_a_bar_as_bright_as_the_photo_is_found_by_its_colour():
    grey = photo(HIGHER).convert("L").point(lambda level: 65 + level // 3)
    page, box = on_page(grey, (255, 0, 255), (741, 300), (145, 0))
    assert best_overlap(box, panels(page)) > 0.98


@pytest.mark.parametrize("size", [Size(64, 64), Size(160, 288), Size(299, 299)])
def test_the_view_may_have_any_size(size):
    page, box = on_page(photo(HIGHER), "navy")
    assert panels(page, size=size) == [box]


@pytest.mark.parametrize("name", [*NAMES, "grass.png", "moon.png", "text.png"])
def test_an_ordinary_photo_is_not_searched(name, monkeypatch):
    monkeypatch.setattr("edge.media.panels.choosing.photos", lambda *_: pytest.fail("searched"))
    assert panels(ImageOps.fit(photo(name), (480, 360))) == []


@pytest.mark.parametrize("font_size", [11, 16, 40])
def test_text_and_icons_are_not_photos(font_size):
    page, _ = on_page(text_page("words", font_size), "lightgrey")
    draw = ImageDraw.Draw(page)
    for top, colour in zip(range(20, 600, 150), ["red", "gold", "green", "blue"], strict=True):
        draw.rounded_rectangle((20, top, 110, top + 90), 16, colour)
        draw.ellipse((45, top + 25, 85, top + 65), "white")
    assert panels(page) == []


def test_a_subject_on_the_pages_own_colour_is_found_beside_text_but_not_alone():
    oval = Image.new("L", (451, 300))
    ImageDraw.Draw(oval).ellipse((0, 0, 450, 299), 255)
    cut_out = Image.composite(photo(HIGHER), Image.new("RGB", oval.size, "white"), oval)
    page, box = on_page(cut_out, "white", (700, 1000), (120, 600))
    assert panels(page) == []
    page.paste(text_page("words"))
    page.paste("navy", (0, 0, 700, 50))
    assert best_overlap(box, panels(page)) > 0.9


def test_a_photo_cut_by_the_screens_edge():
    page, box = on_page(photo(LOWER), "white", (800, 900), (100, 650))
    assert panels(page) == [(*box[:3], 900)]


@pytest.mark.parametrize("kind", ["bars polaroid", "screenshots chat", "gutters 2x2"])
def test_a_photo_keeps_its_score(classifier, kind):
    group, kind = kind.split()
    image, _ = DRAWN[group][kind](PHOTOS[:2], Random(1))
    alone = classifier.classify(PHOTOS[0]).scores.nsfw
    assert classifier.classify(image).scores.nsfw > alone / 2
    assert alone / 2 > classifier.classify(PHOTOS[1]).scores.nsfw


def test_a_reduced_jpegs_boxes_are_in_the_files_pixels(classifier):
    page, box = on_page(photo(HIGHER), "white", (2401, 1803))
    _, view = read_views(encoded(page, "JPEG"), classifier.description)
    assert view.place.box == pytest.approx(box, abs=2)


def test_a_contact_sheet_is_judged_cell_by_cell_up_to_the_limit():
    assert len(panels(contact_sheet(8, 6))) == 48
    assert len(panels(contact_sheet(12, 10))) == MOST_PANELS


def test_the_region_is_the_panel_that_decided(classifier):
    page, box = on_page(photo(HIGHER), "darkgreen", (1400, 900))
    page.paste(photo(LOWER), (750, 400))
    assert classifier.classify(page).to_dict()["region"] == list(box)
    assert "region" not in classifier.classify(photo(HIGHER)).to_dict()


def test_a_long_feed_gives_its_photos():
    image, boxes = phone(PHOTOS[:2], Random(0), "feed", length=9000)
    found = panels(image)
    assert min(best_overlap(box, found) for box in boxes) > 0.95
    assert len(found) < 1.5 * len(boxes)


def test_a_panorama_gives_all_its_tiles():
    panorama = photo("grass.png").resize((2400, 400))
    assert panels(panorama) == tiles((0, 0, 2400, 400), SIZE)


def test_a_long_picture_is_tiled_only_where_it_is_neither_panel_nor_blank():
    image = strip(HIGHER, upright=True)
    assert panels(image) == [(0, 13 * 456, 456, 14 * 456)]
    ImageDraw.Draw(image).line((100, 1000, 300, 1100), "white")
    _, *others = panels(image)
    assert others
    assert all(top < 1100 and bottom > 1000 for _, top, _, bottom in others)


def patterned(width, height, cell, kind):
    rows, columns = np.arange(height) // cell, np.arange(width) // cell
    if kind == "checkerboard":
        return Image.fromarray(np.uint8((rows[:, None] + columns) % 2 * 255)).convert("RGB")
    colours = np.random.default_rng(0).integers(0, 256, (rows[-1] + 1, columns[-1] + 1, 3), "uint8")
    return Image.fromarray(colours[rows][:, columns])


@pytest.mark.parametrize("kind", ["checkerboard", "mosaic"])
@pytest.mark.parametrize(
    "shape", [(1400, 1400, 1), (1400, 1400, 12), (65_535, 1, 9), (1, 65_535, 9), (64, 65_535, 20)]
)
def test_the_work_on_a_hostile_picture_is_bounded(shape, kind, monkeypatch):
    cuts, best_cut = [], candidates.best_cut
    monkeypatch.setattr(candidates, "best_cut", lambda *args: cuts.append(0) or best_cut(*args))
    image = patterned(*shape, kind)
    found = panels(image)
    assert len(cuts) <= 800
    assert len(found) <= MOST_PANELS + len(tiles((0, 0, *image.size), SIZE))
    assert panels(image) == found


@settings(max_examples=60, deadline=None, derandomize=True)
@given(st.integers(1, 500), st.integers(1, 500), st.integers(1, 90), st.integers(0, 60))
def test_boxes_lie_inside_a_reduced_frame_and_are_not_the_whole(width, height, cell, border):
    image = ImageOps.expand(patterned(width, height, cell, "mosaic"), (border, border, 0, 0))
    whole = (0, 0, image.width - 0.75, image.height - 0.5)
    frame = Frame(image, (round(4 * whole[2]), round(4 * whole[3])), Position(), whole)
    for left, top, right, bottom in find_panels(frame, squash(image, SIZE)):
        assert 0 <= left < right <= whole[2]
        assert 0 <= top < bottom <= whole[3]
        assert (left, top, right, bottom) != whole


def test_opencv_is_not_imported_until_it_is_needed():
    code = "import sys, edge.classifier; sys.exit('cv2' in sys.modules)"
    assert subprocess.run([sys.executable, "-c", code]).returncode == 0


@pytest.mark.parametrize("orientation", [1, 3, 6, 7])
def test_a_small_panel_of_a_large_jpeg_is_decoded_again(classifier, orientation):
    page = Image.new("RGB", (2403, 1805), "navy")
    page.paste(photo(HIGHER), (1500, 300))
    turn = {3: "ROTATE_180", 6: "ROTATE_90", 7: "TRANSVERSE"}.get(orientation)
    (exif := Image.Exif())[ExifTags.Base.Orientation] = orientation
    stored = page.transpose(Image.Transpose[turn]) if turn else page
    file = encoded(stored, "JPEG", quality=95, exif=exif)
    _, panel = read_views(file, classifier.description)
    assert np.abs(panel.pixels - pixels(HIGHER).astype(int)).mean() < 4
    assert panel.place.box == pytest.approx((1500, 300, 1951, 600), abs=2)


def test_each_page_of_a_short_document_gives_all_its_cells(classifier):
    sheet = Image.new("RGB", (1000, 1000), "white")
    for index in range(16):
        cell = photo(NAMES[index % 4]).resize((220, 220))
        sheet.paste(cell, (20 + 245 * (index % 4), 20 + 245 * (index // 4)))
    file = encoded(sheet, "TIFF", save_all=True, append_images=[sheet] * 3)
    pages = Counter(view.place.position.part for view in read_views(file, classifier.description))
    assert list(pages.values()) == [17] * 4


FORKING = """
import os, signal, sys, threading, edge
classifier = edge.Classifier(covert=False)
threading.Thread(target=classifier.classify, args=sys.argv[1:]).start()
while "edge.media.panels.choosing" not in sys.modules:
    pass
if not (child := os.fork()):
    signal.alarm(20)
    os._exit(classifier.classify(sys.argv[1]).flagged)
print(os.waitpid(child, 0)[1])
"""


@pytest.mark.skipif(sys.platform == "win32", reason="needs fork")
def test_a_fork_while_the_finder_is_being_imported(classifier):
    assert run(sys.executable, "-c", FORKING, SAMPLES / LOWER).stdout == "0\n"
