import io
import threading
import time

import numpy as np
import pytest
from PIL import Image

from harness.site import Reply
from tests.support.looks import (
    eventually,
    expect_covers,
    expect_looks,
    looks,
    looks_in,
    picture,
    recording,
)
from tests.support.media import video
from tests.support.photos import LOWER, encoded, pixels


@pytest.fixture(scope="module")
def turning():
    """The fine frames among the flagged ones must not uncover it."""
    mixed = [("flagged", 0.6), ("fine", 0.4)] * 2
    return video(("first", 1), *mixed, ("flagged", 0.6), ("fine", 3))


@pytest.mark.parametrize("whose", ["site", "other_site"])
def test_it_is_covered_and_uncovered_once_each(show, request, turning, whose):
    home = request.getfixturevalue(whose)
    home.routes["/turning.webm"] = turning
    page = show(f"<video src={home.url}/turning.webm muted></video>")
    expect_looks(page, "first")
    with recording(page) as frames:
        page.evaluate("document.querySelector('video').play()")
        page.wait_for_function("document.querySelector('video').ended", polling=200)
    covered = "".join("x" if looks(frame, 1) == ["grey"] else "-" for frame in frames)
    assert covered.strip("-").replace("x", "") == ""
    assert "x" in covered
    assert looks(frames[-1], 1) == ["fine"]


@pytest.mark.parametrize("scale", [3, 11])
def test_the_server_gets_the_frame_halved_while_it_is_large(relay, show, site, scale):
    site.routes["/large.webm"] = video(("fine", 0.2), scale=scale)
    expect_covers(show("<video src=large.webm></video>"), "video", "shown")
    sent = Image.open(io.BytesIO(relay.bodies[0])).convert("RGB")
    assert 336 <= sent.height < 2 * 336
    resized = np.asarray(sent.resize((224, 224), Image.Resampling.BILINEAR), dtype=int)
    assert abs(resized - pixels(LOWER)).mean() < 2


def test_a_video_is_covered_when_its_samples_go_unanswered(relay, show, site):
    site.routes["/two.webm"] = video(("fine", 1), ("first", 20))
    page = show("<video src=two.webm muted></video>")
    expect_looks(page, "fine")
    relay.open.clear()
    page.evaluate("document.querySelector('video').play()")
    expect_looks(page, "empty")
    relay.open.set()
    expect_looks(page, "first")


@pytest.mark.parametrize("start", ["play()", "play(); it.pause()", "autoplay = true; it.load()"])
def test_a_poster_does_not_vouch_for_frames_on_their_way(show, site, routes, start):
    arrive = threading.Event()
    site.routes["/late.webm"] = lambda request: arrive.wait(60) and routes["/fine.webm"](request)
    page = show("<video id=it poster=first.png src=late.webm preload=none muted loop></video>")
    expect_looks(page, "first")
    page.evaluate(f"() => {{ it.{start} }}")
    page.wait_for_timeout(1000)
    assert looks(page.screenshot(), 1) == ["empty"]
    arrive.set()
    expect_covers(page, "video", "shown")


@pytest.mark.parametrize(
    "browser", ["chromium", pytest.param("firefox", marks=pytest.mark.thorough)]
)
def test_a_fine_poster_shows_while_no_frame_is_coming(request, publish, browser):
    cases = [
        "src=fine.webm preload=metadata",
        "src=fine.webm preload=none",
        "src=missing.webm autoplay muted",
        "autoplay muted",
    ]
    url = publish("".join(f"<video poster=first.png {case}></video>" for case in cases))
    if browser == "firefox":
        tab = request.getfixturevalue("firefox_tab")
        tab.goto(url)
    else:
        tab = request.getfixturevalue("extension").visit(url)
    expect_looks(tab, *["first"] * len(cases))
    tab.evaluate("() => new Promise((resolve) => setTimeout(resolve, 3000))")
    assert looks(tab.screenshot(), len(cases)) == ["first"] * len(cases)


def test_a_poster_does_not_vouch_for_frames_that_cannot_be_read(show, other_site, routes):
    other_site.routes["/once.webm"] = lambda request: (
        routes["/flagged.webm"](request)
        if request.headers["Sec-Fetch-Dest"] == "video"
        else Reply(b"", status=403)
    )
    page = show(f"<video id=it poster=first.png src={other_site.url}/once.webm preload muted>")
    expect_covers(page, "video", "grey")
    with recording(page) as frames:
        page.wait_for_timeout(300)
        # The next paint then comes before the play event.
        page.evaluate("requestAnimationFrame(() => it.play())")
        page.wait_for_timeout(800)
    assert looks_in(frames) == {"grey"}


def test_it_stays_covered_on_the_whole_screen(show):
    page = show("<video src=flagged.webm autoplay muted loop onclick=requestFullscreen()></video>")
    page.set_viewport_size({"width": 192, "height": 128})
    expect_covers(page, "video", "grey")
    page.click("video")
    page.wait_for_selector("video:fullscreen")
    assert looks(page.screenshot(), 1) == ["grey"]


def test_protected_video_stays_covered_until_the_site_is_allowed(extension, show):
    page = show("<video muted loop autoplay></video>")
    page.evaluate("""async () => {
      const videoCapabilities = [{ contentType: 'video/webm; codecs="vp9"' }];
      const system = await navigator.requestMediaKeySystemAccess("org.w3.clearkey", [
        { initDataTypes: ["webm"], videoCapabilities },
      ]);
      const video = document.querySelector("video");
      await video.setMediaKeys(await system.createMediaKeys());
      video.src = "fine.webm";
    }""")
    eventually(lambda: extension.icon(page)[0], "?")
    expect_looks(page, "grey")
    window = extension.choose(page, at=(50, 50))
    assert "does not let its pixels be read" in window.inner_text("#reason")
    window.click("text=Allow 127.0.0.1")
    expect_looks(page, "fine")


def test_a_motion_jpeg_stream_is_followed(show, site):
    showing = ["fine"]

    def stream():
        while showing:
            frame = encoded(picture(showing[0]), "JPEG", quality=95)
            yield b"--next\r\nContent-Type: image/jpeg\r\n\r\n%b\r\n" % frame
            time.sleep(0.1)

    site.routes["/camera"] = lambda _: Reply(stream(), "multipart/x-mixed-replace; boundary=next")
    page = show("")
    page.evaluate("document.body.innerHTML = '<img src=camera>'")
    expect_looks(page, "fine")
    showing[0] = "flagged"
    expect_looks(page, "blurred")
