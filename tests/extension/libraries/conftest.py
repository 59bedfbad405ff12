from typing import NamedTuple

import pytest

from harness import firefox as gecko
from harness.chromium import CHANGE_SETTINGS, chromium
from tests.support.commands import serving
from tests.support.libraries.files import file_routes
from tests.support.libraries.scripts import script_routes
from tests.support.libraries.visit import VIEWPORT


class Tabs(NamedTuple):
    plain: object
    """In a browser that does not have the extension."""
    filtered: object


@pytest.fixture(scope="session")
def library_routes(tmp_path_factory):
    return script_routes(tmp_path_factory.mktemp("js")), file_routes(tmp_path_factory.mktemp("hls"))


@pytest.fixture
def sites(site, other_site, library_routes):
    for one, routes in zip((site, other_site), library_routes, strict=True):
        one.routes.update(routes)
    return site, other_site


@pytest.fixture(scope="session")
def usual_server(classifier):
    """Under the moved threshold, a harmless crop or drawing may be flagged by chance."""
    with serving() as running:
        yield running


@pytest.fixture(scope="session")
def plain_chromium(tmp_path_factory):
    with chromium(tmp_path_factory.mktemp("plain")) as browser:
        yield browser


@pytest.fixture
def tabs(plain_chromium, extension):
    tabs = Tabs(plain_chromium.new_page(), extension.browser.new_page())
    for tab in tabs:
        tab.set_viewport_size(VIEWPORT)
    yield tabs
    tabs.plain.close()


@pytest.fixture
def harmless_tabs(tabs, extension, usual_server):
    extension.change(address=usual_server.url)
    return tabs


@pytest.fixture(scope="session")
def plain_firefox(firefox, tmp_path_factory):
    with gecko.firefox(tmp_path_factory.mktemp("plain"), None) as driver:
        yield driver


@pytest.fixture
def firefox_tabs(plain_firefox, firefox_tab):
    tabs = Tabs(gecko.Tab(plain_firefox), firefox_tab)
    yield tabs
    tabs.plain.close()


@pytest.fixture(params=["tabs", pytest.param("firefox_tabs", marks=pytest.mark.thorough)])
def either_tabs(request):
    return request.getfixturevalue(request.param)


@pytest.fixture
def harmless_firefox_tabs(firefox_tabs, firefox, usual_server):
    firefox.evaluate(CHANGE_SETTINGS, {"address": usual_server.url})
    return firefox_tabs
