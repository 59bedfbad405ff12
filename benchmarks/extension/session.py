"""A server, a site with the photos, and Chromium both with the extension and without."""

from collections.abc import Callable, Iterator
from contextlib import ExitStack, contextmanager
from dataclasses import dataclass
from pathlib import Path
from tempfile import TemporaryDirectory

from PIL import Image, ImageOps

from benchmarks.extension.bare_chromium import Browser, Tab, bare_chromium
from harness.chromium import CHANGE_SETTINGS
from harness.encoding import encoded
from harness.programs import BIN, serving
from harness.site import Reply, Route, Site, web_site
from server.extension_folder import EXTENSION_FOLDER

_MOST_AVATARS = 500


@dataclass(frozen=True)
class Session:
    server: str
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


def _numbered(content: Callable[[int], bytes]) -> Route:
    return lambda request: Reply(
        content(int(request.path.split("?")[1])), "image/jpeg", {"Cache-Control": "max-age=3600"}
    )


def _avatar(photo: Path) -> bytes:
    with Image.open(photo) as image:
        return encoded(ImageOps.fit(image.convert("RGB"), (64, 64)), "JPEG", quality=85)


@contextmanager
def start(photos: list[Path]) -> Iterator[Session]:
    """`/photo?N` is the Nth photo, counting round, and `/avatar?N` that at 64 px."""
    with ExitStack() as stack:
        address = f"http://127.0.0.1:{stack.enter_context(serving([BIN / 'edge-serve'])).port}"

        site = stack.enter_context(web_site({}))
        site.routes["/photo"] = _numbered(lambda index: photos[index % len(photos)].read_bytes())
        avatars = [_avatar(photo) for photo in photos[:_MOST_AVATARS]]
        site.routes["/avatar"] = _numbered(lambda index: avatars[index % len(avatars)])
        folder = Path(stack.enter_context(TemporaryDirectory(ignore_cleanup_errors=True)))
        plain = stack.enter_context(bare_chromium(folder / "plain"))
        filtered = stack.enter_context(bare_chromium(folder / "with", EXTENSION_FOLDER))
        control = control_tab(filtered)
        control.evaluate(CHANGE_SETTINGS, {"address": address})
        yield Session(address, site, plain, filtered, control)
