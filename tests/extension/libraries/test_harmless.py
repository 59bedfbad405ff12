"""With only harmless photos, a page made with a real library is as without the extension."""

from collections import Counter

import pytest

from tests.support.libraries.finding import shows
from tests.support.libraries.visit import (
    CASES,
    FURTHER,
    USUAL,
    Visit,
    differing_pixels,
    listen_to_console,
)
from tests.support.looks import eventually


def expect_same_requests(case, plain, filtered):
    """Another site's photo without CORS headers cannot be read, so it may be fetched once more."""
    (own, other), (own_filtered, other_filtered) = plain, filtered
    assert own_filtered == own
    assert other - other_filtered == Counter()
    allowed = Counter({path for path in other if ".jpg" in path and not case.cors})
    assert other_filtered - other - allowed == Counter()


def compare(tabs, sites, case):
    plain = Visit(tabs.plain, sites, case, "fine")
    plain.call("start")
    before = plain.steady_screenshot()
    plain.call("use")
    eventually(lambda: shows("fine", plain.screenshot()), True)
    plain.steady_screenshot()
    requests = plain.requests()

    filtered = Visit(tabs.filtered, sites, case, "fine")
    filtered.call("start")
    eventually(lambda: differing_pixels(filtered.screenshot(), before), 0)
    filtered.call("use")
    eventually(lambda: differing_pixels(filtered.screenshot(), plain.screenshot()), 0)
    filtered.expect_saved_as(plain)
    expect_same_requests(case, requests, filtered.requests())


@pytest.mark.parametrize("case", CASES, ids=str)
def test_it_looks_saves_requests_and_logs_the_same(harmless_tabs, sites, case):
    plain, filtered = map(listen_to_console, harmless_tabs)
    compare(harmless_tabs, sites, case)
    assert filtered == plain


@pytest.mark.thorough
@pytest.mark.parametrize("case", USUAL + FURTHER, ids=str)
def test_in_firefox_it_looks_saves_and_requests_the_same(harmless_firefox_tabs, sites, case):
    compare(harmless_firefox_tabs, sites, case)
