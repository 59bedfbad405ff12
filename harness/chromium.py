"""Chromium, through Playwright."""

import atexit
import shutil
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from functools import cache
from pathlib import Path

from playwright.sync_api import BrowserContext, Page, Playwright, sync_playwright

_FLAGS = [
    "--disable-background-networking",
    "--disable-component-update",
    "--disable-sync",
    "--no-proxy-server",
    "--host-resolver-rules=MAP *.test 127.0.0.1, MAP * ~NOTFOUND, EXCLUDE localhost, EXCLUDE 127.*",
]


@cache
def _playwright() -> Playwright:
    """A thread can have only one."""
    playwright = sync_playwright().start()
    atexit.register(playwright.stop)
    return playwright


def executable() -> str:
    return shutil.which("chromium") or _playwright().chromium.executable_path


def flags_for(extension: Path | None) -> list[str]:
    loading = [f"--disable-extensions-except={extension}", f"--load-extension={extension}"]
    return [*_FLAGS, *(loading if extension else [])]


@contextmanager
def chromium(
    profile: Path,
    extension: Path | None = None,
    flags: Sequence[str] = (),
    program: Path | None = None,
) -> Iterator[BrowserContext]:
    context = _playwright().chromium.launch_persistent_context(
        profile,
        executable_path=program or executable(),
        ignore_default_args=["--disable-extensions"],
        args=[*flags_for(extension), *flags],
        viewport={"width": 1200, "height": 800},
    )
    context.set_default_timeout(20_000)
    try:
        yield context
    finally:
        context.close()


def extension_page(browser: BrowserContext) -> Page:
    """A page that has the extension's API and runs none of its code. The first-run page closes."""
    worker = (browser.service_workers or [browser.wait_for_event("serviceworker")])[0]
    page = browser.new_page()
    page.goto(worker.url.replace("background/main.js", "manifest.json"))
    page.evaluate("""async () => {
      const url = chrome.runtime.getURL("ui/welcome.html");
      for (let tries = 0; tries < 40; tries++) {
        const [tab] = await chrome.tabs.query({ url });
        if (tab) return chrome.tabs.remove(tab.id);
        await new Promise((resolve) => setTimeout(resolve, 50));
      }
    }""")
    return page


CHANGE_SETTINGS = """async (changes) => {
  await (await import("/shared/settings.js")).changeSettings(changes);
  await chrome.runtime.sendMessage("server-state");
}"""
