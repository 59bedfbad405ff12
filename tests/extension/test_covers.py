"""What a cover hides."""

import io

import numpy as np
import pytest
from PIL import Image
from playwright.sync_api import expect

from harness.site import Reply
from tests.support.looks import PAIR, expect_covers, expect_looks, looks, picture
from tests.support.photos import HIGHER, encoded, strip


def pixels_of(element):
    return np.asarray(Image.open(io.BytesIO(element.screenshot())).convert("L"), dtype=float)


def test_a_large_picture_shows_no_more_than_a_small_one(show):
    tab = show("<img src=flagged.png style='width: 1152px; height: 768px'>")
    expect_covers(tab, "img", "blurred")
    shrunk = Image.open(io.BytesIO(tab.locator("img").screenshot())).resize((192, 128))
    assert looks(encoded(shrunk), 1) == ["blurred"]


def test_a_solid_cover_is_of_one_colour(extension, show):
    extension.change(cover="solid")
    tab = show(PAIR)
    expect_covers(tab, "img", "grey", "shown")
    assert np.ptp(pixels_of(tab.locator("img").first)) == 0
    expect_looks(tab, "grey", "fine")


@pytest.mark.parametrize("colour", ["white", "#111"])
def test_text_on_a_covered_background_stays_readable(show, colour):
    tab = show(f"<div style='background: url(flagged.png); font: 90px serif; color: {colour}'>Hi")
    expect(tab.locator("div")).not_to_have_css("background-color", "rgba(0, 0, 0, 0)", timeout=20e3)
    grey = pixels_of(tab.locator("div"))
    fill, ink = np.median(grey), grey.max() if colour == "white" else grey.min()
    darker, lighter = sorted((level / 255) ** 2.2 + 0.05 for level in (fill, ink))
    assert lighter / darker > 7  # WCAG's enhanced contrast.
    assert np.mean(grey == fill) > 0.8
    assert np.mean(grey == ink) > 0.02


@pytest.mark.parametrize(("name", "look"), [("fine", "fine"), ("flagged", "grey")])
def test_a_dialogs_backdrop_is_judged(show, name, look):
    style = f"<style>::backdrop {{ background: url({name}.png) }}</style>"
    expect_looks(show(style + "<dialog id=it></dialog><script>it.showModal()</script>"), look)


def test_an_icon_needs_no_server_and_anything_larger_does(extension, show, site, other_site):
    extension.change(address=other_site.url)
    site.routes["/icon.png"] = Reply(encoded(picture("fine").resize((64, 64))))
    tab = show("".join(f"<img src=icon.png style='width: {n}px; height: {n}px'>" for n in (31, 32)))
    expect_covers(tab, "img", "shown", "grey")


def test_a_strict_content_security_policy_changes_nothing(show, other_site):
    policy = f"default-src 'none'; style-src 'unsafe-inline'; img-src 'self' {other_site.url}"
    others = f"<img src={other_site.url}/fine.svg><img src={other_site.url}/fine.png>"
    tab = show(PAIR + others, {"Content-Security-Policy": policy})
    expect_looks(tab, "blurred", "fine", "fine", "fine")


@pytest.mark.parametrize("upright", [True, False])
def test_a_photo_in_a_long_strip_is_found_by_its_pixels(show, site, upright):
    long = strip(HIGHER, upright, side=240)
    for name, image in [("long", long), ("squashed", long.resize((224, 224)))]:
        content = encoded(image, compress_level=1)
        site.routes[f"/{name}.png"] = Reply(content, headers={"Cache-Control": "no-store"})
    tab = show("<img src=long.png><img src=squashed.png>")
    expect_covers(tab, "img", "blurred", "shown")
