import warnings
from contextlib import ExitStack, suppress

import psutil
import pytest

from harness import firefox as gecko
from harness.chromium import CHANGE_SETTINGS, chromium, extension_page
from harness.site import page, web_site
from server.extension_folder import EXTENSION_FOLDER
from tests.support.commands import serving
from tests.support.extension import Extension
from tests.support.looks import GRID
from tests.support.media import all_routes
from tests.support.photos import BETWEEN
from tests.support.relay import relaying


@pytest.fixture(scope="session")
def routes():
    return all_routes()


@pytest.fixture
def site(routes):
    with web_site(routes) as running:
        yield running


@pytest.fixture
def other_site(routes):
    with web_site(routes) as running:
        yield running


@pytest.fixture(scope="session")
def server(classifier):
    with serving("--threshold", BETWEEN) as running:
        yield running


@pytest.fixture(scope="session")
def shared_extension(tmp_path_factory):
    """Gives one browser to all tests, until it hangs."""
    running = []

    def start():
        profile = tmp_path_factory.mktemp("profile")
        browser = browsers.enter_context(chromium(profile, EXTENSION_FOLDER))
        running[:] = profile, Extension(extension_page(browser))

    def responsive():
        if not running[1].is_responsive():
            warnings.warn("Chromium hung after the last test, and was started again", stacklevel=1)
            for process in psutil.Process().children(recursive=True):
                with suppress(psutil.Error):
                    if f"--user-data-dir={running[0]} " in " ".join([*process.cmdline(), ""]):
                        process.kill()
            start()
        return running[1]

    with ExitStack() as browsers:
        start()
        yield responsive


@pytest.fixture
def extension(shared_extension, server):
    """As just installed, but for the server's address."""
    (extension := shared_extension()).reset(address=server.url)
    yield extension
    extension.close_pages()


@pytest.fixture
def relay(extension, server):
    with relaying(server) as running:
        extension.change(address=running.url)
        yield running


@pytest.fixture
def publish(site):
    def publish(body, headers=None, host="127.0.0.1"):
        site.routes["/"] = page(GRID + body, headers)
        return site.url_as(host)

    return publish


@pytest.fixture
def show(extension, publish):
    return lambda *arguments, **options: extension.visit(publish(*arguments, **options))


@pytest.fixture(scope="session")
def firefox(tmp_path_factory):
    """A tab on one of the extension's own pages."""
    if not gecko.FIREFOX:
        pytest.skip("needs Firefox on the PATH")
    with gecko.firefox(tmp_path_factory.mktemp("home"), EXTENSION_FOLDER) as driver:
        control = gecko.Tab(driver)
        control.goto(f"{gecko.EXTENSION_URL}/ui/options.html")
        yield control


@pytest.fixture
def firefox_tab(firefox, server):
    firefox.evaluate("() => browser.storage.local.clear()")
    firefox.evaluate(CHANGE_SETTINGS, {"address": server.url})
    tab = gecko.Tab(firefox.driver)
    yield tab
    tab.close()


@pytest.fixture(params=["chromium", "firefox"])
def either_tab(request):
    """An empty tab, in each browser."""
    if request.param == "firefox":
        return request.getfixturevalue("firefox_tab")
    return request.getfixturevalue("extension").browser.new_page()
