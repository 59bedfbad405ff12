"""Driving the extension, and telling from screenshots what a person would see."""

import io
import time

import numpy as np
from PIL import Image

WIDTH, HEIGHT = 300, 200


def worker_of(browser):
    workers = browser.service_workers
    return workers[0] if workers else browser.wait_for_event("serviceworker")


def set_port(browser, port):
    """As a person does: in the popup, which is returned."""
    popup = browser.new_page()
    popup.goto(worker_of(browser).url.replace("background/main.js", "ui/popup.html"))
    popup.wait_for_selector("p:not(:empty)")
    popup.fill("input", str(port))
    popup.click("button")
    return popup


def look(screenshot, slot):
    """Whether the picture in the page's `slot` is clear, blurred, or under a grey cover."""
    # The margin leaves out the edges, where a blur fades into the page.
    box = (slot * WIDTH + 50, 50, (slot + 1) * WIDTH - 50, HEIGHT - 50)
    region = np.asarray(Image.open(io.BytesIO(screenshot)).convert("RGB").crop(box)).astype(int)
    if np.abs(np.diff(region, axis=1)).mean() > 2:
        return "clear"
    if region.min() > 250:
        return "empty"
    return "blurred" if np.ptp(region, axis=2).mean() > 5 else "covered"


def expect_looks(page, *expected):
    deadline = time.monotonic() + 20
    while True:
        screenshot = page.screenshot()
        seen = tuple(look(screenshot, slot) for slot in range(len(expected)))
        if seen == expected or time.monotonic() > deadline:
            break
        page.wait_for_timeout(100)
    assert seen == expected
