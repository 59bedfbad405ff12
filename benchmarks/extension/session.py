"""A server, a site with the photos, and Chromium both with the extension and without."""

from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from dataclasses import dataclass
from pathlib import Path
from tempfile import TemporaryDirectory

from benchmarks.extension.bare_chromium import Browser, Tab, bare_chromium
from harness.chromium import CHANGE_SETTINGS
from harness.programs import BIN, serving
from harness.site import Reply, Site, web_site
from server.extension_folder import EXTENSION_FOLDER


@dataclass(frozen=True)
class Session:
    site: Site
    plain: Browser
    filtered: Browser
    control: Tab
    """On a page that has the extension's API."""

    def forget_verdicts(self, turn: int) -> None:
        """Any change of the settings does that."""
        self.control.evaluate(CHANGE_SETTINGS, {"pausedUntil": turn})

    def stop_worker(self) -> None:
        """As the browser does after 30 idle seconds."""
        for command in ("enable", "stopAllWorkers", "disable"):
            self.control.send(f"ServiceWorker.{command}")


def control_tab(browser: Browser) -> Tab:
    """On a page that has the extension's API. The first-run page closes."""
    welcome = browser.find("ui/welcome.html")
    browser.send("Target.closeTarget", targetId=welcome["targetId"])
    control = Tab(browser)
    control.goto(welcome["url"].replace("ui/welcome.html", "manifest.json"))
    return control


@contextmanager
def start(photos: list[Path]) -> Iterator[Session]:
    """`/photo?N` is the Nth photo, counting round."""
    with ExitStack() as stack:
        address = f"http://127.0.0.1:{stack.enter_context(serving([BIN / 'edge-serve'])).port}"

        site = stack.enter_context(web_site({}))
        site.routes["/photo"] = lambda request: Reply(
            photos[int(request.path.split("?")[1]) % len(photos)].read_bytes(),
            "image/jpeg",
            {"Cache-Control": "max-age=3600"},
        )
        folder = Path(stack.enter_context(TemporaryDirectory(ignore_cleanup_errors=True)))
        plain = stack.enter_context(bare_chromium(folder / "plain"))
        filtered = stack.enter_context(bare_chromium(folder / "with", EXTENSION_FOLDER))
        control = control_tab(filtered)
        control.evaluate(CHANGE_SETTINGS, {"address": address})
        yield Session(site, plain, filtered, control)
