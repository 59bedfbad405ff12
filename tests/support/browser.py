import shutil
from contextlib import contextmanager

from playwright.sync_api import sync_playwright

QUIET = ["--disable-background-networking", "--disable-component-update", "--disable-sync"]


@contextmanager
def chromium(profile, extension=None, arguments=()):
    if extension:
        loading = [f"--disable-extensions-except={extension}", f"--load-extension={extension}"]
        arguments = [*arguments, *loading]
    installed = shutil.which("chromium")
    with sync_playwright() as playwright:
        context = playwright.chromium.launch_persistent_context(
            profile,
            executable_path=installed,
            channel=None if installed else "chromium",
            args=[*QUIET, *arguments],
            viewport={"width": 900, "height": 600},
        )
        context.set_default_timeout(20_000)
        try:
            yield context
        finally:
            context.close()
