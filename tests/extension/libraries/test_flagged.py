"""A flagged photo on a page made with a real library is covered, and the page cannot save that."""

import pytest

from tests.support.libraries.finding import cell_at, cover_at, place_of, shows
from tests.support.libraries.visit import CANVASES, CASES, FURTHER, USUAL, Visit
from tests.support.looks import eventually, look, recording


def visit_without_it(tab, sites, case):
    """Also gives where the photo is at first, if it is on the screen yet, and in the end."""
    plain = Visit(tab, sites, case, "flagged")
    plain.call("start")
    at_first = place_of("flagged", plain.steady_screenshot())
    plain.call("use")
    eventually(lambda: shows("flagged", plain.screenshot()), True)
    return plain, [at_first, place_of("flagged", plain.steady_screenshot())]


def cover_for(case):
    """Grey is also the look of a picture that could not be judged, so it will not do for all."""
    return "grey" if case.page == "videojs" else "blurred"


def expect_covered(filtered, case, places):
    for step, place in zip(("start", "use"), places, strict=True):
        filtered.call(step)
        if place is not None:
            eventually(lambda place=place: cover_at(place, filtered.screenshot()), cover_for(case))


def leaks(frame, places):
    """Where its place is known, a photo is seen even if it is too faint to be found."""
    cells = (cell_at(place, frame) for place in places if place is not None)
    return any(look(cell) == "flagged" for cell in cells) or shows("flagged", frame)


@pytest.mark.parametrize("case", CASES, ids=str)
def test_no_frame_shows_it_and_nothing_of_ours_is_saved(tabs, sites, case):
    with recording(tabs.plain) as control:
        plain, places = visit_without_it(tabs.plain, sites, case)
    assert any(shows("flagged", frame) for frame in reversed(control))

    filtered = Visit(tabs.filtered, sites, case, "flagged")
    with recording(tabs.filtered) as frames:
        expect_covered(filtered, case, places)
        eventually(
            lambda: filtered.screenshot() and cover_at(places[-1], frames[-1]), cover_for(case)
        )
    assert [n for n, frame in enumerate(dict.fromkeys(frames)) if leaks(frame, places)] == []
    filtered.expect_saved_as(plain)


@pytest.mark.parametrize("case", CANVASES, ids=str)
def test_it_is_the_small_photo_that_covers_a_canvas(tabs, sites, case):
    """Under the moved threshold, the rest of the canvas might have been flagged by chance."""
    filtered = Visit(tabs.filtered, sites, case, "fine")
    filtered.call("start")
    filtered.call("use")
    eventually(lambda: shows("fine", filtered.screenshot()), True)


@pytest.mark.thorough
@pytest.mark.parametrize("case", USUAL + FURTHER, ids=str)
def test_in_firefox_it_is_covered_and_nothing_of_ours_is_saved(firefox_tabs, sites, case):
    plain, places = visit_without_it(firefox_tabs.plain, sites, case)
    filtered = Visit(firefox_tabs.filtered, sites, case, "flagged")
    expect_covered(filtered, case, places)
    filtered.expect_saved_as(plain)
    assert not leaks(filtered.steady_screenshot(), places)
