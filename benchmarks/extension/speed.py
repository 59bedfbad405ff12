"""How soon the first screen is decided, and what the extension costs a page."""

import time
from itertools import count, product
from statistics import median

from benchmarks.extension.bare_chromium import Browser, Tab
from benchmarks.extension.session import Session
from harness.measures import print_table
from harness.site import page

PHOTOS, ON_SCREEN = 200, 20
_turns = count()

_GALLERY = """<style>body { margin: 0 } img { float: left; width: 236px; height: 200px }</style>
<script>
  const loaded = new Map(), decided = new Map();
  let released = 0;
  document.addEventListener("load", ({ target }) => loaded.set(target, performance.now()), true);
  new MutationObserver((changes) => {
    const now = performance.now();
    for (const { target, attributeName } of changes) {
      if (attributeName === "data-edgeveil-page") released = now;
      else if (/passed|flagged/.test(target.dataset.edgeveil)) decided.set(target, now);
    }
  }).observe(document, { subtree: true, attributeFilter: ["data-edgeveil", "data-edgeveil-page"] });
</script><p style="position: fixed">Photos</p>"""
_SHADOW_ROOT = "<div><template shadowrootmode=open></template></div>"

_FIRST_SCREEN = """async (count) => {
  const first = [...document.images].slice(0, count);
  while (!first.every((one) => decided.has(one))) await new Promise((go) => setTimeout(go, 100));
  return [first.map((one) => loaded.get(one)), first.map((one) => decided.get(one))];
}"""

# A page that is held back is transparent, whatever the browser counts as painted.
_FIRST_PAINT = """async () => {
  const paint = () => performance.getEntriesByName("first-contentful-paint")[0];
  while (!paint() || document.documentElement.dataset.edgeveilPage) {
    await new Promise((go) => setTimeout(go, 50));
  }
  return Math.max(paint().startTime, released);
}"""

_BUSY_PAGE = """async () => {
  const row = "<p><a href=#>A link</a> <b style='background: linear-gradient(red, blue)'>text</b>";
  document.body.innerHTML = `<main>${row.repeat(3333)}</main>`;
  let frame = 0;
  for (const start = performance.now(); performance.now() - start < 3000; frame++) {
    scrollBy(0, 20);
    document.querySelectorAll("b")[frame].className = "changed";
    await new Promise(requestAnimationFrame);
  }
  return frame / 3;
}"""


def _gallery(
    session: Session, host: str = "127.0.0.1", loading: str = "eager", top: str = ""
) -> str:
    """Each has addresses of its own, so nothing comes from the browser's cache."""
    photos, first = session.site.url_as(host), next(_turns) * PHOTOS
    images = (f"<img loading={loading} src={photos}/photo?{first + i}>" for i in range(PHOTOS))
    session.site.routes["/"] = page(_GALLERY + top + "".join(images))
    return session.site.url


def _quiet_tab(browser: Browser) -> Tab:
    tab = Tab(browser)
    time.sleep(1)  # Until the last page's work has ended.
    return tab


def first_screen(session: Session, rounds: int) -> None:
    rows = []
    hosts = {"Its own": "127.0.0.1", "Another site's": "far.test"}
    for loading, (name, host) in product(["lazy", "eager"], hosts.items()):
        times = []
        for turn in range(rounds):
            session.forget_verdicts(turn)
            tab = _quiet_tab(session.filtered)
            tab.goto(_gallery(session, host, loading))
            loaded, decided = tab.evaluate(_FIRST_SCREEN, ON_SCREEN)
            each = median(end - start for start, end in zip(loaded, decided, strict=True))
            times.append((each, max(decided) - max(loaded)))
            tab.close()
        medians = (f"{median(column):.0f}" for column in zip(*times, strict=True))
        rows.append([f"{name}, {loading}", *medians])
    print_table(["Photos, median ms", "One, from its load", "All 20, from the last load"], rows)


def first_paint(session: Session, rounds: int) -> None:
    def paint(browser: Browser, top: str, asleep: bool = False) -> float:
        tab = _quiet_tab(browser)
        if asleep:
            session.stop_worker()
        tab.goto(_gallery(session, top=top))
        milliseconds: float = tab.evaluate(_FIRST_PAINT)
        tab.close()
        return milliseconds

    rows = []
    for name, top in {"Plain": "", "With a shadow root": _SHADOW_ROOT}.items():
        ways = [(session.plain, False), (session.filtered, False), (session.filtered, True)]
        times = [[paint(browser, top, asleep) for browser, asleep in ways] for _ in range(rounds)]
        plain, *others = (median(column) for column in zip(*times, strict=True))
        rows.append([name, f"{plain:.0f}", *(f"{other - plain:+.0f}" for other in others)])
    print_table(["First paint, median ms", "No extension", "With it", "Its worker asleep"], rows)


def busy_page(session: Session) -> None:
    """10,000 elements, a third with a gradient, scrolled and changed in every frame."""
    session.site.routes["/"] = page("<body>")
    rates = []
    for browser in (session.plain, session.filtered):
        tab = _quiet_tab(browser)
        tab.goto(session.site.url)
        rates.append(f"{tab.evaluate(_BUSY_PAGE):.0f}")
        tab.close()
    print_table(["A busy page", "No extension", "With it"], [["Frames a second", *rates]])
