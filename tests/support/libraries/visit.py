"""One of the pages in pages/, open in a tab of either browser."""

import json
import re
from collections import Counter
from difflib import context_diff
from typing import NamedTuple
from urllib.parse import urlencode

import numpy as np
import pytest

from harness import firefox as gecko
from tests.support.libraries.finding import pixels_of
from tests.support.looks import eventually

VIEWPORT = {"width": 800, "height": 600}


class Case(NamedTuple):
    page: str
    cors: bool = False
    """Whether the photos have CORS headers, and their elements ask for them."""

    def __str__(self):
        return self.page + " with CORS" * self.cors


EDITORS = [Case("tinymce"), Case("quill"), Case("contenteditable")]
CANVASES = [Case("pdfjs"), Case("konva"), Case("konva", cors=True)]
OTHERS = [*map(Case, ("hydration", "photoswipe", "swiper", "videojs", "leaflet", "feed"))]
USUAL = EDITORS + CANVASES + OTHERS
# Quill drops the attribute, and PhotoSwipe does not copy it.
FURTHER = [Case(name, cors=True) for name in ("tinymce", "hydration", "swiper", "leaflet", "feed")]
CASES = [*USUAL, *(pytest.param(case, marks=pytest.mark.thorough) for case in FURTHER)]

# A page's own script does the import: Marionette's scripts cannot.
_LOAD = """(name) => new Promise((resolve, reject) => {
  Object.assign(window, { resolve, reject });
  const script = document.createElement("script");
  script.textContent = `import("/${name}.js")
    .then((module) => { window.library = module; resolve() }, reject)`;
  document.head.append(script);
})"""


class Visit:
    def __init__(self, tab, sites, case, name, **options):
        self.tab, self._sites = tab, sites
        own, other = sites
        files = f"{other.url_as('far.test')}/{'cors' if case.cors else 'plain'}"
        query = {"files": files, "name": name, **options, **({"cors": ""} if case.cors else {})}
        for site in sites:
            site.requests.clear()
        tab.goto(f"{own.url}/{case.page}?{urlencode(query)}")
        tab.evaluate(_LOAD, case.page)

    def call(self, function, argument=None):
        """Does nothing if the page has no such function."""
        return self.tab.evaluate(
            """([name, argument]) => Promise.race([window.library[name]?.(argument),
              new Promise((_, fail) => setTimeout(fail, 25_000, new Error(`${name} hangs`)))])""",
            [function, argument],
        )

    def screenshot(self):
        if isinstance(self.tab, gecko.Tab):
            return self.tab.screenshot()
        return self.tab.screenshot(caret="initial")  # To hide it, Playwright would edit the page.

    def steady_screenshot(self):
        """Once the page's animations have ended, and two in a row are the same."""
        self.tab.evaluate("""() => Promise.allSettled(document.getAnimations()
          .filter((one) => one.effect.getTiming().iterations < Infinity).map((one) => one.finished))
          .then(() => {})""")
        taken = [self.screenshot()]
        eventually(lambda: taken.append(self.screenshot()) or taken[-1] == taken[-2], True)
        return taken[-1]

    def expect_saved_as(self, other):
        eventually(lambda: list(context_diff(other._saved(), self._saved(), n=0)), [])

    def _saved(self):
        """What the library would save, and the whole page, a tag to a line."""
        html = self.tab.evaluate("() => document.documentElement.outerHTML")
        # TinyMCE's ids and a stream's address are random.
        html = re.sub(r'_\d{9,}|blob:[^"]+', "RANDOM", html)
        # Chromium adds a style attribute only when it is first read, which our selectors do.
        html = re.sub(r'( style="[^"]*")([^>]*)', r"\2\1", html)
        return (json.dumps(self.call("saved"), sort_keys=True) + html).split("<")

    def requests(self):
        return [Counter(site.requests) for site in self._sites]


def differing_pixels(one, other):
    difference = abs(pixels_of(one).astype(int) - pixels_of(other)).max(axis=2)
    return np.count_nonzero(difference > 32)


def listen_to_console(tab):
    """Chromium only. The list grows as messages come."""
    messages = []
    tab.on("console", lambda message: messages.append(f"{message.type}: {message.text}"))
    tab.on("pageerror", lambda error: messages.append(f"uncaught: {error}"))
    return messages
