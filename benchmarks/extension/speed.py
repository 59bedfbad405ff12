"""How soon the first screen is decided, and what the extension costs a page."""

import time
from itertools import count
from statistics import median
from urllib.request import urlopen

from benchmarks.extension.bare_chromium import Browser, Tab
from benchmarks.extension.session import Session
from harness.covers import COVER_OF
from harness.measures import print_table
from harness.site import page

PHOTOS, ON_SCREEN, AVATARS = 200, 20, 100
_BATCH = 32
_turns = count()

# It looks at one picture at a time, since looking at all would slow what it measures.
_GALLERY = f"""<style>body {{ margin: 0 }} img {{ float: left; width: 236px; height: 200px }}
  img[src*=avatar] {{ width: 64px; height: 64px }}</style>
<script>
  const loaded = new Map();
  document.addEventListener("load", ({{ target }}) => loaded.set(target, performance.now()), true);
  const afterLastLoad = async (count) => {{
    for (let next = 0; next < count; ) {{
      const image = document.images[next];
      if (loaded.has(image) && {COVER_OF}(image) !== "hidden") next++;
      else await new Promise((go) => setTimeout(go, 10));
    }}
    const loads = [...document.images].slice(0, count).map((image) => loaded.get(image));
    return performance.now() - Math.max(...loads);
  }};
</script><p style="position: fixed">Photos</p>"""
_SHADOW_ROOT = "<div><template shadowrootmode=open></template></div>"

_FIRST_PAINT = """async () => {
  const paint = () => performance.getEntriesByName("first-contentful-paint")[0];
  while (!paint()) await new Promise((go) => setTimeout(go, 50));
  return paint().startTime;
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
    session: Session,
    host: str = "127.0.0.1",
    loading: str = "eager",
    top: str = "",
    kind: str = "photo",
) -> str:
    """Each has addresses of its own, so nothing comes from the browser's cache."""
    home, first = session.site.url_as(host), next(_turns) * PHOTOS
    numbers = range(first, first + (PHOTOS if kind == "photo" else AVATARS))
    images = (f"<img loading={loading} src={home}/{kind}?{number}>" for number in numbers)
    session.site.routes["/"] = page(_GALLERY + top + "".join(images))
    return session.site.url


def _quiet_tab(browser: Browser) -> Tab:
    tab = Tab(browser)
    time.sleep(1)  # Until the last page's work has ended.
    return tab


def _server_alone(session: Session, kind: str, wanted: int) -> float:
    """Milliseconds for as many of these files in large batches, while the browser is idle."""
    first, files = next(_turns) * PHOTOS, []
    for number in range(first, first + wanted):
        with urlopen(f"{session.site.url}/{kind}?{number}") as response:
            files.append(response.read())
    time.sleep(1)
    start = time.perf_counter()
    for at in range(0, wanted, _BATCH):
        batch = files[at : at + _BATCH]
        lengths = ",".join(str(len(file)) for file in batch)
        with urlopen(f"{session.server}/v1/batch?lengths={lengths}", b"".join(batch)) as response:
            response.read()
    return 1000 * (time.perf_counter() - start)


def first_screen(session: Session, rounds: int) -> None:
    def milliseconds(host: str, loading: str, kind: str, wanted: int) -> float:
        session.forget_verdicts(next(_turns))
        tab = _quiet_tab(session.filtered)
        watch = f"<script>var answer = afterLastLoad({wanted})</script>"
        tab.goto(_gallery(session, host, loading, watch, kind))
        answer: float = tab.evaluate("() => answer")
        tab.close()
        return answer

    pages = {
        f"{ON_SCREEN} of {PHOTOS} photos, lazy": ("lazy", "photo", ON_SCREEN),
        f"{ON_SCREEN} of {PHOTOS} photos, eager": ("eager", "photo", ON_SCREEN),
        f"{AVATARS} avatars": ("eager", "avatar", AVATARS),
    }
    rows = []
    for name, how in pages.items():
        hosts = ["127.0.0.1", "far.test"]
        times = [[milliseconds(host, *how) for _ in range(rounds)] for host in hosts]
        times.append([_server_alone(session, *how[1:]) for _ in range(rounds)])
        rows.append([name, *(f"{median(one):.0f}" for one in times)])
    columns = ["Its own", "Another site's", "The server alone"]
    print_table(["From the last load, median ms", *columns], rows)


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
