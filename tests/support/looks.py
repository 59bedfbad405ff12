"""Telling from screenshots what a person would see. A page is a grid of cells, one picture each."""

import base64
import io
import time
from contextlib import contextmanager, suppress
from functools import cache

import numpy as np
from PIL import Image
from playwright.sync_api import Error

from harness.covers import COVER_OF
from tests.support.photos import HIGHER, LOWER, photo

WIDTH, HEIGHT, COLUMNS = 192, 128, 6
# The first is flagged under the tests' threshold. A cell that changes begins with the last.
PHOTOS = {"flagged": HIGHER, "fine": LOWER, "first": "motorcycle_left.png"}
PAIR = "<img src=flagged.png><img src=fine.png>"
GRID = f"""<style>
  body {{ margin: 0; display: grid; grid: auto-flow {HEIGHT}px / repeat({COLUMNS}, {WIDTH}px) }}
  body > * {{ width: {WIDTH}px; height: {HEIGHT}px; overflow: hidden }}
</style><body>"""


@cache
def picture(name):
    return photo(PHOTOS[name]).resize((WIDTH, HEIGHT))


def detail(pixels):
    """What a blur takes away: the differences between pixels near one another."""
    grey = np.asarray(pixels, dtype=float).mean(axis=2)[16:-32, 16:-16]
    edges = (grey[:, 3:] - grey[:, :-3]).ravel()
    return edges - edges.mean()


def look(cell):
    """The name of the photo that is in plain sight; else "blurred", "grey" or "empty"."""
    seen = detail(cell)
    for name in PHOTOS:
        known = detail(picture(name))
        # A picture that is fading in, or half loaded, counts.
        if seen @ known > 0.1 * (known @ known) and np.corrcoef(seen, known)[0, 1] > 0.5:
            return name
    middle = cell[32:-48, 48:-48].astype(int)
    if middle.min() > 250:
        return "empty"
    return "blurred" if np.ptp(middle, axis=2).mean() > 5 else "grey"


def looks(screenshot, count):
    pixels = np.asarray(Image.open(io.BytesIO(screenshot)).convert("RGB"))
    corners = ((index // COLUMNS * HEIGHT, index % COLUMNS * WIDTH) for index in range(count))
    return [look(pixels[top : top + HEIGHT, left : left + WIDTH]) for top, left in corners]


def eventually(read, expected, seconds=20):
    deadline = time.monotonic() + seconds
    while (seen := read()) != expected and time.monotonic() < deadline:
        time.sleep(0.05)
    assert seen == expected, seen


def expect_looks(page, *expected):
    eventually(lambda: looks(page.screenshot(), len(expected)), list(expected))


def expect_covers(page, selector, *expected):
    """For where a screenshot would not tell, or a picture is not one of the known photos."""
    covers = f"(selector) => [...document.querySelectorAll(selector)].map({COVER_OF})"
    eventually(lambda: page.evaluate(covers, selector), list(expected))


def looks_in(frames, cell=0):
    """Every look that one cell has in a recording."""
    return {looks(frame, cell + 1)[cell] for frame in set(frames)}


@contextmanager
def recording(page):
    """Gathers every frame that Chromium paints, as PNG files."""
    session = page.context.new_cdp_session(page)
    frames = []

    def keep(frame):
        frames.append(base64.b64decode(frame["data"]))
        with suppress(Error):  # The page may have closed.
            session.send("Page.screencastFrameAck", {"sessionId": frame["sessionId"]})

    session.on("Page.screencastFrame", keep)
    session.send("Page.startScreencast", {"format": "png"})
    yield frames
    session.remove_listener("Page.screencastFrame", keep)
    session.send("Page.stopScreencast")
