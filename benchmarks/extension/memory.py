"""Whether memory stays flat over an endless feed and a long video. Linux only."""

import time
from collections.abc import Callable

import psutil

from benchmarks.extension.bare_chromium import Browser, Tab
from benchmarks.extension.session import Session
from harness.covers import COVER_OF
from harness.measures import print_table
from harness.site import page

STEPS = 5

# Like a real feed, it drops what has been scrolled past.
_FEED = """async ([from, to]) => {
  for (let next = from; next < to; ) {
    const images = Array.from({ length: 20 }, () =>
      Object.assign(new Image(236, 200), { src: `/photo?${next++}`, style: "float: left" }));
    document.body.append(...images);
    await Promise.all(images.map((image) => image.decode()));
    while (document.images.length > 100) document.images[0].remove();
    images.at(-1).scrollIntoView();
    do await new Promise(requestAnimationFrame);
    while (images.some((image) => COVER_OF(image) === "hidden"));
  }
}""".replace("COVER_OF", COVER_OF)

# A 720p stream in which no two frames are alike, so that every sample goes to the server.
_VIDEO = """async () => {
  const canvas = Object.assign(document.createElement("canvas"), { width: 1280, height: 720 });
  const context = canvas.getContext("2d"), photo = Object.assign(new Image(), { src: "/photo?0" });
  await photo.decode();
  let frame = 0;
  setInterval(() => {
    context.drawImage(photo, -(frame++ % 997), 0, 2300 + frame / 50, 720);
  }, 66);
  const video = Object.assign(document.createElement("video"), { muted: true, width: 1000 });
  video.srcObject = canvas.captureStream();
  document.body.append(video);
  await video.play();
}"""


def _megabytes(tab: Tab) -> float:
    """The private memory of all the browser's processes, after a collection in the page."""
    tab.send("HeapProfiler.collectGarbage")
    listed = tab.browser.send("SystemInfo.getProcessInfo")["processInfo"]
    return float(sum(psutil.Process(one["id"]).memory_full_info().uss for one in listed) / 1e6)


def _curve(session: Session, browser: Browser, step: Callable[[Tab, int], object]) -> list[str]:
    tab = Tab(browser)
    tab.goto(session.site.url)
    sizes = []
    for index in range(STEPS):
        step(tab, index)
        sizes.append(f"{_megabytes(tab):.0f}")
    tab.close()
    return sizes


def _compare(session: Session, header: list[str], step: Callable[[Tab, int], object]) -> None:
    session.site.routes["/"] = page("<body style='margin: 0'>")
    browsers = {"Without the extension": session.plain, "With it": session.filtered}
    print_table(header, [[name, *_curve(session, one, step)] for name, one in browsers.items()])


def feed(session: Session, pictures: int) -> None:
    share = pictures // STEPS

    def scroll(tab: Tab, index: int) -> None:
        tab.evaluate(_FEED, [index * share, (index + 1) * share])

    _compare(
        session, ["MB after pictures", *(f"{share * (i + 1):,}" for i in range(STEPS))], scroll
    )


def video(session: Session, minutes: float) -> None:
    share = minutes / STEPS

    def play(tab: Tab, index: int) -> None:
        if index == 0:
            tab.evaluate(_VIDEO)
        time.sleep(share * 60)
        cover = tab.evaluate(f"() => {COVER_OF}(document.querySelector('video'))")
        if cover == "hidden":
            raise RuntimeError("the video is not being judged")

    _compare(session, ["MB after minutes", *(f"{share * (i + 1):g}" for i in range(STEPS))], play)
