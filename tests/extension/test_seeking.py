"""A video's verdict speaks for one moment of it, and another site's is judged as it streams."""

import struct
import time

import pytest

from harness.site import Reply
from tests.support.looks import expect_covers, expect_looks, looks, looks_in, recording
from tests.support.media import mp4, ranged, video

SEEK = """async (time) => {
  it.currentTime = time;
  await new Promise((resolve) => it.addEventListener("seeked", resolve, { once: true }));
}"""
# As a seek bar does: the next seek begins as the last one ends.
DRAG = f"async () => {{ for (let time = 5.2; time < 9.9; time += 0.1) await ({SEEK})(time) }}"


@pytest.fixture(scope="module")
def film():
    return mp4(("first", 5), ("flagged", 5), ("fine", 5), scale=5)


@pytest.fixture(params=["site", "other_site"])
def player(request, show, film):
    home = request.getfixturevalue(request.param)
    home.routes["/film.mp4"] = ranged(film, "video/mp4")
    page = show(f"<video id=it src={home.url}/film.mp4 muted></video>")
    expect_looks(page, "first")
    return page


def frames_of(page, script):
    with recording(page) as frames:
        page.wait_for_timeout(200)
        page.evaluate(script)
        page.wait_for_timeout(600)
    return looks_in(frames)


@pytest.mark.parametrize("script", [DRAG, f"({SEEK})(9)"], ids=["drag", "one seek"])
def test_no_frame_shows_a_flagged_scene_that_is_sought(player, script):
    assert "flagged" not in frames_of(player, script)
    expect_looks(player, "grey")
    player.evaluate(SEEK, 12)
    expect_looks(player, "fine")


@pytest.mark.thorough
def test_the_frame_from_before_a_seek_never_stands_for_the_new_one(player):
    """On busy cores, Chromium still holds it after about one seek in twenty."""
    for _ in range(30):
        assert "flagged" not in frames_of(player, f"({SEEK})(9)")
        expect_looks(player, "grey")
        player.evaluate(SEEK, 12)
        expect_looks(player, "fine")


def test_without_the_extension_the_drag_shows_it(extension, show, site, film):
    extension.change(enabled=False)
    site.routes["/film.mp4"] = ranged(film, "video/mp4")
    page = show("<video id=it src=film.mp4 muted></video>")
    expect_looks(page, "first")
    assert "flagged" in frames_of(page, DRAG)


def test_in_firefox_it_is_covered_throughout_a_drag(firefox_tab, publish, site):
    site.routes["/film.webm"] = video(("first", 5), ("flagged", 5))
    firefox_tab.goto(publish("<video id=it src=film.webm muted></video>"))
    expect_looks(firefox_tab, "first")
    firefox_tab.evaluate(f"() => {{ (async () => {{ for (;;) await ({DRAG})() }})() }}")
    assert {looks(firefox_tab.screenshot(), 1)[0] for _ in range(10)} <= {"empty", "grey"}


def test_a_loop_is_not_covered_as_it_begins_again(show):
    page = show("<video id=it src=fine.webm muted loop></video>")
    expect_looks(page, "fine")
    again = """async () => {
      await it.play();
      await new Promise((resolve) => it.addEventListener("seeked", resolve));
    }"""
    assert frames_of(page, again) == {"fine"}


def endless(film, size):
    """The film, followed by padding that arrives at 1 MB a second."""
    head = film + struct.pack(">I4s", size - len(film), b"free")

    def pieces(start):
        yield head[start:]
        for _ in range(max(start, len(head)), size, 100_000):
            yield bytes(100_000)
            time.sleep(0.1)

    def reply(request):
        start = int(request.headers["Range"].removeprefix("bytes=").partition("-")[0])
        span = {
            "Content-Range": f"bytes {start}-{size - 1}/{size}",
            "Content-Length": str(size - start),
        }
        return Reply(pieces(start), "video/mp4", span, 206)

    return reply


def test_another_sites_huge_video_is_judged_as_it_plays(show, other_site):
    film = mp4(("first", 5), ("flagged", 5))
    other_site.routes["/huge.mp4"] = endless(film, 2_000_000_000)
    page = show(f"<video id=it src={other_site.url}/huge.mp4 muted></video>")
    expect_looks(page, "first")
    page.evaluate("() => { it.currentTime = 4; it.play() }")
    expect_covers(page, "video", "grey")


def test_another_video_does_not_vouch_for_it(show, other_site, routes):
    notice = ranged(mp4(("fine", 1)), "video/mp4")
    other_site.routes["/once"] = lambda request: (
        routes["/flagged.webm"] if request.headers["Sec-Fetch-Dest"] == "video" else notice
    )(request)
    expect_looks(show(f"<video src={other_site.url}/once muted></video>"), "grey")


def test_the_page_does_not_learn_the_key_from_the_copy(show, other_site):
    page = show(f"<video src={other_site.url}/fine.webm muted></video>")
    expect_looks(page, "fine")
    assert len(other_site.requests) > 1
    names = page.evaluate("performance.getEntriesByType('resource').map(({ name }) => name)")
    assert [name for name in names if "#" in name] == []
