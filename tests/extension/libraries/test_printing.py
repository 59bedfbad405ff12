"""Printing a long page without having scrolled through it."""

import base64

import numpy as np
import pytest

from harness.site import page
from tests.support.libraries.commands import print_to_pdf
from tests.support.libraries.finding import pixels_of
from tests.support.libraries.patience import after_a_while
from tests.support.libraries.visit import Case, Visit
from tests.support.looks import HEIGHT, WIDTH, expect_looks, look

SHEET = 2000
STYLE = f"""<style>
  body {{ margin: 0 }}
  section {{ height: {SHEET - 10}px; break-inside: avoid }}
  section > * {{ display: block; margin: 0; width: {WIDTH}px; height: {HEIGHT}px }}
</style>"""
GRADIENT = "<p style='background: linear-gradient(navy, teal); color: white'>White text</p>"
NAMES = ["fine", "first", "flagged", "fine", "fine", "flagged", "first", "fine"]
WAYS = {
    "eager": "<img src={}>",
    "lazy": "<img loading=lazy src={}>",
    "background": "<p style='background: url({}) 0 / cover'></p>",
}


@pytest.fixture
def printed(plain_chromium, sites):
    """Gives the corner of each sheet that a tab prints: a photo on each, and last a gradient."""
    site, other_site = sites
    reader = Visit(plain_chromium.new_page(), sites, Case("pdfjs"), "")

    def printed(tab, way, wait=lambda: None, turn=0):
        folder = f"{other_site.url_as('far.test')}/plain"
        photos = (f"{folder}/{name}.jpg?{turn * 10 + n}" for n, name in enumerate(NAMES))
        parts = [*map(WAYS[way].format, photos), GRADIENT]
        site.routes["/"] = page(STYLE + "".join(f"<section>{part}</section>" for part in parts))
        tab.goto(site.url)
        expect_looks(tab, "fine")
        wait()
        file = print_to_pdf(tab, 800, SHEET)
        corner = {"file": base64.b64encode(file).decode(), "width": WIDTH, "height": HEIGHT}
        return [pixels_of(base64.b64decode(one)) for one in reader.call("corners", corner)]

    yield printed
    reader.tab.close()


@pytest.mark.parametrize("way", WAYS)
def test_harmless_photos_and_gradients_print_and_flagged_photos_do_not(
    either_tabs, printed, way, request
):
    # Firefox loads lazy pictures only in its own copy of the page, in which no script runs.
    wanted = 1 if request.node.callspec.id == "firefox_tabs-lazy" else len(NAMES)
    *photos, gradient = printed(either_tabs.plain, way)
    assert [*map(look, photos)] == NAMES
    assert gradient[HEIGHT // 2 :, :, 0].max() < 50
    attempts = []

    def attempt(wait, turn):
        attempts.append(printed(either_tabs.filtered, way, wait, turn))
        seen = [*map(look, attempts[-1][:-1])]
        assert [one if one in NAMES else "flagged" for one in seen][:wanted] == NAMES[:wanted], seen

    try:
        after_a_while(attempt)
    finally:
        # These do not depend on the wait, so they hold for every printout.
        for *photos, printed_gradient in attempts:
            assert "flagged" not in map(look, photos)
            assert np.array_equal(printed_gradient, gradient)
