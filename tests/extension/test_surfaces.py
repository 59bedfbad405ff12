"""No frame shows a flagged picture, on any surface; and each fine one is shown in the end."""

from collections import Counter

import pytest

from harness.chromium import chromium
from tests.support.looks import eventually, looks, recording
from tests.support.surfaces import PAGES, cells, surface_page


@pytest.fixture(scope="module")
def plain_browser(tmp_path_factory):
    with chromium(tmp_path_factory.mktemp("plain")) as browser:
        yield browser


def load_and_change(tab, url, layout, flagged_looks, pause=lambda: None):
    """Waits until every cell looks as it should, both before and after the page's changes."""

    def wrong_cells(changed):
        wanted = [name if changed or not changes else "first" for _, name, changes in layout]
        seen = looks(tab.screenshot(), len(layout))
        return {
            label: look
            for (label, *_), name, look in zip(layout, wanted, seen, strict=True)
            if look not in (flagged_looks if name == "flagged" else [name])
        }

    tab.goto(url)
    pause()
    eventually(lambda: wrong_cells(changed=False), {})
    tab.evaluate("() => changes.forEach((change) => change())")
    pause()
    eventually(lambda: wrong_cells(changed=True), {})


def frames_showing_flagged(browser, url, layout, flagged_looks):
    page = browser.new_page()
    with recording(page) as frames:
        # Frames are taken in only while the test waits for the browser.
        load_and_change(page, url, layout, flagged_looks, lambda: page.wait_for_timeout(800))
    page.close()
    labels = [label for label, *_ in layout]
    seen = (zip(labels, looks(frame, len(labels)), strict=True) for frame in set(frames))
    return Counter(label for frame in seen for label, look in frame if look == "flagged")


COVERED = ["blurred", "grey", "empty"]


@pytest.fixture(params=PAGES)
def surface(request, site, other_site):
    site.routes["/"] = surface_page(request.param, other_site)
    return site.url, cells(request.param)


def test_no_frame_shows_a_flagged_picture(extension, surface):
    assert frames_showing_flagged(extension.browser, *surface, COVERED) == {}


@pytest.mark.parametrize(
    "surface",
    [one if one == "img" else pytest.param(one, marks=pytest.mark.thorough) for one in PAGES],
    indirect=True,
)
def test_without_the_extension_the_recording_finds_every_one(plain_browser, surface):
    found = frames_showing_flagged(plain_browser, *surface, ["flagged"])
    assert set(found) == {label for label, name, _ in surface[1] if name == "flagged"}


def test_the_same_pages_in_firefox(firefox_tab, surface, request):
    has_webgl = "() => Boolean(document.createElement('canvas').getContext('webgl2'))"
    if request.node.callspec.id == "webgl" and not firefox_tab.evaluate(has_webgl):
        pytest.skip("this Firefox has no WebGL")
    load_and_change(firefox_tab, *surface, COVERED)
