"""An archive of harmless pictures in which the cats are flagged, and edge-review on its scan."""

import os
import re
import signal
import subprocess
from contextlib import contextmanager

from PIL import Image

from tests.support.clips import cat, clip, coffee, pdf
from tests.support.commands import BIN
from tests.support.photos import HIGHER, encoded, photo

MARKUP = "<img src=x onerror=alert(1)>.png"


def archive(folder):
    screenshot = Image.new("RGB", (900, 700), "white")
    screenshot.paste(photo(HIGHER), (300, 200))
    files = {
        "2019/cat.png": encoded(photo(HIGHER)),
        "2019/cup.png": encoded(coffee()),
        "2019/.DS_Store": b"\0\0\0\x01Bud1",
        "2020/cat copy.jpg": encoded(photo(HIGHER), "JPEG", quality=95),
        f"2020/{MARKUP}": encoded(screenshot),
        "2020/clip.mp4": clip(3, (1, 1.6)),
        "cut.jpg": encoded(coffee(), "JPEG")[:900],
        "report.pdf": pdf([coffee(), cat()]),
    }
    for name, content in files.items():
        (folder / name).parent.mkdir(parents=True, exist_ok=True)
        (folder / name).write_bytes(content)
    return folder


@contextmanager
def reviewing(scan, *options, env=None, folder=BIN):
    """Gives the page's address."""
    command = [folder / "edge-review", scan, *([] if env else ["--no-browser"]), *options]
    pipes = {"stdout": subprocess.PIPE, "stderr": subprocess.PIPE, "text": True}
    with subprocess.Popen(command, env=os.environ | (env or {}), **pipes) as process:
        try:
            line = process.stdout.readline()
            assert line, process.stderr.read()
            yield re.search(r"http\S+", line)[0]
        finally:
            for number in (signal.SIGINT, signal.SIGTERM):  # An impatient person's two.
                process.send_signal(number)
            _, errors = process.communicate(timeout=30)
        assert (process.returncode, errors) == (0, ""), errors
