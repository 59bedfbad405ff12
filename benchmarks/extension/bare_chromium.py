"""Chromium with no instruments on it.

Playwright has every request reported to it and its body kept, which doubles the cost of a page of
photos and makes memory grow. This speaks the DevTools protocol with none of that switched on.
"""

import base64
import json
import os
import subprocess
import time
from collections.abc import Iterator
from contextlib import contextmanager
from itertools import count
from pathlib import Path
from typing import IO, Any

from harness.chromium import executable, flags_for

WIDTH, HEIGHT = 1200, 800


class Browser:
    def __init__(self, commands: IO[bytes], answers: IO[bytes]) -> None:
        self._commands, self._ids = commands, count(1)
        self._messages = self._read(answers)

    @staticmethod
    def _read(answers: IO[bytes]) -> Iterator[Any]:
        rest = b""
        while piece := os.read(answers.fileno(), 1 << 16):
            *whole, rest = (rest + piece).split(b"\0")
            yield from map(json.loads, whole)

    def send(self, method: str, session: str | None = None, **parameters: object) -> Any:  # noqa: ANN401
        command = {"id": next(self._ids), "method": method, "params": parameters}
        command |= {"sessionId": session} if session else {}
        self._commands.write(json.dumps(command).encode() + b"\0")
        self._commands.flush()
        answer = next(one for one in self._messages if one.get("id") == command["id"])
        if "error" in answer:
            raise RuntimeError(f"{method}: {answer['error']}")
        return answer["result"]

    def find(self, ending: str) -> dict[str, str]:
        """Waits for a tab or worker whose address has this ending."""
        for _ in range(200):
            for target in self.send("Target.getTargets")["targetInfos"]:
                if target["url"].endswith(ending):
                    return dict(target)
            time.sleep(0.1)
        raise TimeoutError(f"the browser has not opened {ending}")


class Tab:
    def __init__(self, browser: Browser) -> None:
        self.browser = browser
        self._target = browser.send("Target.createTarget", url="about:blank")["targetId"]
        attached = browser.send("Target.attachToTarget", targetId=self._target, flatten=True)
        self._session = attached["sessionId"]
        size = {"width": WIDTH, "height": HEIGHT, "deviceScaleFactor": 1, "mobile": False}
        self.send("Emulation.setDeviceMetricsOverride", **size)

    def send(self, method: str, **parameters: object) -> Any:  # noqa: ANN401
        return self.browser.send(method, self._session, **parameters)

    def goto(self, url: str) -> None:
        self.send("Page.navigate", url=url)
        self.evaluate("""() => document.readyState === "complete" ||
            new Promise((resolve) => addEventListener("load", () => resolve()))""")

    def evaluate(self, function: str, argument: object = None) -> Any:  # noqa: ANN401
        call = f"({function})({json.dumps(argument)})"
        answer = self.send(
            "Runtime.evaluate", expression=call, awaitPromise=True, returnByValue=True
        )
        if "exceptionDetails" in answer:
            raise RuntimeError(answer["exceptionDetails"])
        return answer["result"].get("value")

    def screenshot(self) -> bytes:
        return base64.b64decode(self.send("Page.captureScreenshot")["data"])

    def close(self) -> None:
        self.browser.send("Target.closeTarget", targetId=self._target)


@contextmanager
def bare_chromium(profile: Path, extension: Path | None = None) -> Iterator[Browser]:
    flags = [
        *flags_for(extension),
        *(["--no-sandbox"] if os.geteuid() == 0 else []),
        *("--headless", "--no-first-run", "--remote-debugging-pipe", f"--user-data-dir={profile}"),
    ]
    # It takes commands on file descriptor 3, and answers on 4.
    command = ["sh", "-c", 'exec "$@" 3<&0 4>&1 >/dev/null 2>&1', "sh", executable(), *flags]
    with subprocess.Popen(command, stdin=subprocess.PIPE, stdout=subprocess.PIPE) as process:
        assert process.stdin
        assert process.stdout
        try:
            yield Browser(process.stdin, process.stdout)
        finally:
            process.terminate()
