"""A newly started Chromium or Firefox, of which it is checked whether it filters."""

import io
import socket
import time
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from itertools import count
from pathlib import Path
from tempfile import TemporaryDirectory

import numpy as np
from PIL import Image
from skimage.data import coffee

from benchmarks.extension.bare_chromium import Tab, bare_chromium
from benchmarks.extension.session import control_tab
from harness import firefox as gecko
from harness.chromium import CHANGE_SETTINGS
from harness.encoding import encoded
from harness.site import Reply, Site, page

_turns = count()


@dataclass(frozen=True)
class FreshBrowser:
    tab: Tab | gecko.Tab
    control: Tab | gecko.Tab | None
    """On a page that has the extension's API, if there is an extension."""

    def check(self, site: Site, address: str) -> None:
        """With the extension, a photo must be shown only if the server at `address` answers.

        A browser without it gets the same pages, so that both are equally warm.
        """
        with socket.socket() as closed:
            closed.bind(("127.0.0.1", 0))
            self._use_server(f"http://127.0.0.1:{closed.getsockname()[1]}")
            if self._shows_a_photo(site, seconds=2 if self.control else 30) == bool(self.control):
                raise RuntimeError("only the extension may hide an unjudged photo, and it must")
        self._use_server(address)
        if not self._shows_a_photo(site, seconds=30):
            raise RuntimeError("a harmless photo stays hidden, so it is not being judged")

    def _use_server(self, address: str) -> None:
        if self.control:
            self.control.evaluate(CHANGE_SETTINGS, {"address": address})

    def _shows_a_photo(self, site: Site, seconds: float) -> bool:
        turn = next(_turns)  # A new crop each time, for which there is no stored verdict.
        pixels = np.roll(coffee(), turn, axis=1)[:, :400]  # type: ignore[no-untyped-call]
        site.routes[f"/check/{turn}.png"] = Reply(encoded(Image.fromarray(pixels)))
        site.routes["/check/"] = page(f"<body style='margin: 0'><img src={turn}.png>")
        self.tab.goto(f"{site.url}/check/?{turn}")
        deadline = time.monotonic() + seconds
        while True:
            seen = np.asarray(Image.open(io.BytesIO(self.tab.screenshot())).convert("RGB"), int)
            if (shown := abs(seen[:400, :400] - pixels).mean() < 2) or time.monotonic() > deadline:
                return bool(shown)
            time.sleep(0.2)


@contextmanager
def _chromium(folder: Path, extension: Path | None) -> Iterator[FreshBrowser]:
    with bare_chromium(folder, extension) as browser:
        control = control_tab(browser) if extension else None
        yield FreshBrowser(Tab(browser), control)


@contextmanager
def _firefox(folder: Path, extension: Path | None) -> Iterator[FreshBrowser]:
    with gecko.firefox(folder, extension) as driver:
        control = gecko.Tab(driver) if extension else None
        if control:
            control.goto(f"{gecko.EXTENSION_URL}/ui/options.html")
        yield FreshBrowser(gecko.Tab(driver), control)


@contextmanager
def fresh_browser(extension: Path | None, firefox: bool) -> Iterator[FreshBrowser]:
    with (
        TemporaryDirectory(ignore_cleanup_errors=True) as folder,
        (_firefox if firefox else _chromium)(Path(folder), extension) as browser,
    ):
        yield browser
