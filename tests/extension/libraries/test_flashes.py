"""No frame has a hole or a grey box where a harmless picture has been, or is about to be."""

import base64
import threading
from itertools import dropwhile

import numpy as np
import pytest
from PIL import Image, ImageDraw

from harness.site import Reply, page
from tests.support.libraries.files import KEPT, jpeg, resized
from tests.support.libraries.finding import pixels_of, shows, strength
from tests.support.libraries.patience import after_a_while
from tests.support.libraries.visit import Case, Visit
from tests.support.looks import GRID, HEIGHT, WIDTH, eventually, expect_looks, looks, recording
from tests.support.photos import encoded


def distinct(frames):
    return list(dict.fromkeys(frames))


@pytest.mark.parametrize("thumbnail", ["large", pytest.param("small", marks=pytest.mark.thorough)])
def test_opening_and_zooming_a_judged_photo(harmless_tabs, sites, thumbnail):
    visit = Visit(harmless_tabs.filtered, sites, Case("photoswipe"), "fine", thumbnail=thumbnail)
    visit.call("start")
    eventually(lambda: strength("fine", visit.screenshot()) > 0.7, True)
    with recording(visit.tab) as frames:
        eventually(lambda: bool(visit.screenshot() and frames), True)
        visit.call("use")
        visit.call("zoom")
        visit.steady_screenshot()
    # The thumbnail stays behind the darkening backdrop, so to find the photo is not enough.
    strengths = [round(float(strength("fine", frame)), 2) for frame in distinct(frames)]
    assert len(strengths) >= 3
    assert min(strengths) > 0.6, strengths


def blank_columns(frame):
    return int(np.count_nonzero(pixels_of(frame)[:400, :600].std(axis=0).max(axis=1) < 3))


def test_slides_come_in_with_their_photos(harmless_tabs, sites):
    def slide(wait, turn):
        visit = Visit(harmless_tabs.filtered, sites, Case("swiper"), "fine", turn=turn, before=8)
        visit.call("start")
        eventually(lambda: shows("first", visit.screenshot()), True)
        wait()
        with recording(visit.tab) as frames:
            visit.call("use")
            eventually(lambda: shows("fine", visit.screenshot()), True)
        blanks = [blank_columns(frame) for frame in distinct(frames)]
        assert len(blanks) >= 2
        assert max(blanks) <= 2, blanks  # There may be a seam between two slides.

    after_a_while(slide)


@pytest.fixture
def held_photo(other_site):
    """An address, and an event until which only the file's first third is sent."""
    release = threading.Event()
    content = jpeg("fine")

    def pieces():
        yield content[: len(content) // 3]
        release.wait(60)
        yield content[len(content) // 3 :]

    headers = KEPT | {"Content-Length": str(len(content))}
    other_site.routes["/held.jpg"] = lambda _: Reply(pieces(), "image/jpeg", headers)
    yield f"{other_site.url_as('far.test')}/held.jpg", release
    release.set()


TINY = encoded(resized("fine", (15, 10)), "JPEG")
PLACEHOLDER = f"data:image/jpeg;base64,{base64.b64encode(TINY).decode()}"
BLUR_UPS = {
    "replaced": f"<img src={PLACEHOLDER}>",
    "as its background": f"<img style='background: url({PLACEHOLDER}) 0 / cover'>",
}


@pytest.mark.parametrize("way", BLUR_UPS)
def test_a_blur_up_placeholder_stays_while_its_photo_loads(
    harmless_tabs, site, other_site, held_photo, way
):
    tab, (address, release) = harmless_tabs.filtered, held_photo
    site.routes["/"] = page(GRID + BLUR_UPS[way])
    tab.goto(site.url)
    expect_looks(tab, "blurred")
    with recording(tab) as frames:
        eventually(lambda: bool(tab.screenshot() and frames), True)
        tab.evaluate("(src) => { document.images[0].src = src }", address)
        eventually(lambda: "/held.jpg" in other_site.requests, True)
        for _ in range(3):
            tab.screenshot()
        release.set()
        expect_looks(tab, "fine")
    seen = [looks(frame, 1)[0] for frame in distinct(frames)]
    assert set(seen) <= {"blurred", "fine"}, seen


def ring():
    image = Image.new("RGBA", (WIDTH, HEIGHT))
    ImageDraw.Draw(image).ellipse((46, 14, 146, 114), outline="blue", width=16)
    return image


LOGOS = {"img": "<img src={}>", "background": "<div style='background: url({})'></div>"}


@pytest.mark.parametrize("way", LOGOS)
def test_a_transparent_logo_is_never_a_slab(harmless_tabs, site, other_site, way):
    tab, backdrop = harmless_tabs.filtered, [255, 215, 0]
    other_site.routes["/logo.png"] = Reply(encoded(ring()), headers=KEPT)
    logo = LOGOS[way].format(f"{other_site.url_as('far.test')}/logo.png")
    site.routes["/"] = page(f"{GRID}<style>body {{ background: gold }}</style>{logo}")
    with recording(tab) as frames:
        tab.goto(site.url)
        eventually(
            lambda: tab.screenshot() and frames and pixels_of(frames[-1])[64, 54].tolist(),
            [0, 0, 255],
        )
    screens = map(pixels_of, distinct(frames))
    clear = np.asarray(ring())[..., 3] == 0
    for screen in dropwhile(lambda screen: screen[-1, -1].tolist() != backdrop, screens):
        assert np.unique(screen[:HEIGHT, :WIDTH][clear], axis=0).tolist() == [backdrop]
