"""Firefox, through Marionette."""

import json
import os
import shutil
import socket
import subprocess
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from pathlib import Path
from typing import Any

from marionette_driver.addons import Addons
from marionette_driver.marionette import Marionette

FIREFOX = shutil.which("firefox-esr") or shutil.which("firefox")
ID = "{5b0f6a52-3f0e-4c61-9d57-e6c1d0a7b84e}"
_UUID = "0e1d6e0e-1111-4222-8333-944455556666"
EXTENSION_URL = f"moz-extension://{_UUID}"


class Tab:
    """The few things that are done with a tab, named as in Playwright."""

    def __init__(self, driver: Marionette) -> None:
        self.driver = driver
        self._handle = driver.open(type="tab", focus=True)["handle"]
        self.bring_to_front()

    def _select(self) -> Marionette:
        if self.driver.current_window_handle != self._handle:
            self.driver.switch_to_window(self._handle, focus=False)
        return self.driver

    def bring_to_front(self) -> None:
        self.driver.switch_to_window(self._handle, focus=True)

    def goto(self, url: str) -> None:
        self._select().navigate(url)

    def evaluate(self, function: str, argument: object = None) -> Any:  # noqa: ANN401
        script = f"return ({function})(arguments[0])"
        return self._select().execute_script(script, [argument], sandbox=None)

    def screenshot(self) -> bytes:
        return bytes(self._select().screenshot(format="binary", full=False))

    def close(self) -> None:
        self.driver.switch_to_window(self._select().close()[0])


@contextmanager
def firefox(
    home: Path, extension: Path | None, preferences: Mapping[str, object] | None = None
) -> Iterator[Marionette]:
    """`home` stands in for the person's home folder."""
    with socket.create_server(("127.0.0.1", 0)) as probe:
        port = probe.getsockname()[1]
    settings = {
        "marionette.port": port,
        "extensions.webextensions.uuids": json.dumps({ID: _UUID}),
        "network.dns.forceResolve": "127.0.0.1",
        "network.proxy.type": 0,
        "media.autoplay.default": 0,
        **(preferences or {}),
    }
    profile = home / "profile"
    profile.mkdir(exist_ok=True)
    lines = (f"user_pref({json.dumps(k)}, {json.dumps(v)});\n" for k, v in settings.items())
    (profile / "user.js").write_text("".join(lines))
    flags = [
        "--headless",
        "--marionette",
        "--remote-allow-system-access",
        "--profile",
        str(profile),
    ]
    environment = os.environ | {"HOME": str(home)}
    with (
        open(home / "firefox.log", "w") as log,
        subprocess.Popen(
            [str(FIREFOX), *flags], env=environment, stdout=log, stderr=log
        ) as process,
    ):
        try:
            driver = Marionette("127.0.0.1", port=port)
            driver.raise_for_port(timeout=60)
            driver.start_session()
            driver.set_window_rect(width=1200, height=900)
            if extension:
                Addons(driver).install(str(extension), temp=True)
            yield driver
            driver.delete_session()
        finally:
            process.terminate()
