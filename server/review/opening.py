"""Opening the page in the person's browser."""

import html
import os
import sys
import tempfile
import threading
import time
import webbrowser
from contextlib import suppress
from pathlib import Path

_SECONDS_TO_OPEN = 60


def open_in_browser(address: str) -> Path | None:
    """Gives a file that is to be removed at the end, if it is still there.

    Other users can read a browser's command line, so the token goes in a file that they cannot.
    That is in the home folder, since a browser that is a Snap cannot see the temporary one.
    """
    has_screen = sys.platform != "linux" or {"DISPLAY", "WAYLAND_DISPLAY"} & os.environ.keys()
    if not (has_screen or "BROWSER" in os.environ):
        return None  # A text browser would take over the terminal.
    try:
        descriptor, name = tempfile.mkstemp(".html", "edgeveil-review-", Path.home())
    except OSError:
        return None
    with open(descriptor, "w", encoding="utf-8") as file:
        file.write(f'<meta http-equiv="refresh" content="0; url={html.escape(address)}">')
    path = Path(name)

    def run() -> None:
        with suppress(webbrowser.Error):
            webbrowser.open(path.as_uri())
        time.sleep(_SECONDS_TO_OPEN)
        path.unlink(missing_ok=True)

    threading.Thread(target=run, daemon=True).start()
    return path
