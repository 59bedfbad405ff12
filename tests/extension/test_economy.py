"""The server is asked first for what someone is about to see, and for nothing twice."""

import time

from harness.chromium import CHANGE_SETTINGS
from harness.covers import COVER_OF
from harness.site import Reply
from tests.support.looks import PAIR, eventually, expect_looks, picture
from tests.support.photos import encoded, photo
from tests.support.relay import relaying


def distinct(site):
    """/numbered?N is the fine photo, with a change that only a hash notices."""

    def numbered(request):
        image = picture("fine").copy()
        image.putpixel((0, 0), (int(request.path.split("?")[1]), 0, 0))
        return Reply(encoded(image), headers={"Cache-Control": "max-age=60"})

    site.routes["/numbered"] = numbered


def test_the_screen_comes_first_and_far_pictures_last(relay, show, site):
    distinct(site)
    below = "<img src=numbered?{} style='position: absolute; top: {}px'>"
    near, far = ([below.format(top // 100 + i, top) for i in range(12)] for top in (1000, 9000))
    page = show("")
    page.evaluate(
        """async (html) => {
          const pictures = Object.assign(document.createElement("p"), { innerHTML: html }).children;
          await Promise.all([...pictures].map((one) => one.decode()));
          document.body.append(...pictures);
        }""",
        "".join([*far, *near, "<img src=kept/flagged.png>"]),
    )
    eventually(lambda: len(relay.results), 25)
    assert [result["flagged"] for result in relay.results].index(True) < 3


def test_pictures_that_come_together_share_requests(relay, show, site):
    distinct(site)
    relay.open.clear()
    page = show("".join(f"<img src=numbered?{number}>" for number in range(18)))
    page.wait_for_timeout(1000)
    relay.open.set()
    expect_looks(page, *["fine"] * 18)
    assert len(relay.bodies) <= 6


def test_pictures_that_have_gone_are_not_sent(relay, show, site):
    distinct(site)
    relay.open.clear()
    page = show("".join(f"<img src=numbered?{number}>" for number in range(18)))
    page.wait_for_timeout(1000)
    page.evaluate("document.body.replaceChildren()")
    page.wait_for_timeout(500)
    on_their_way = len(relay.results)
    relay.open.set()
    page.wait_for_timeout(1000)
    assert len(relay.results) == on_their_way


def test_a_picture_is_sent_once_and_leaves_no_trace(extension, relay, show, site):
    site.routes["/big.png"] = Reply(encoded(photo("retina.jpg").resize((1000, 1000))))
    before = extension.stored()
    for host in ("127.0.0.1", "far.test"):
        page = show("<img src=big.png><img src=big.png?again>", host=host)
        page.wait_for_function(f"[...document.images].every((one) => {COVER_OF}(one) != 'hidden')")
    assert [len(body) for body in relay.bodies] == [124 + 1000 * 1000 * 4]
    assert extension.stored() == before


def test_an_idle_page_runs_no_script(show):
    page = show(f"{PAIR}<video src=fine.webm></video><p style='background: url(fine.png)'></p>")
    expect_looks(page, "blurred", "fine", "fine")
    session = page.context.new_cdp_session(page)
    session.send("Performance.enable")

    def script_seconds():
        page.wait_for_timeout(2000)
        metrics = session.send("Performance.getMetrics")["metrics"]
        return next(metric["value"] for metric in metrics if metric["name"] == "ScriptDuration")

    assert script_seconds() == script_seconds()


def test_nothing_is_judged_in_a_hidden_tab(firefox, firefox_tab, server, publish):
    """In Firefox, because Playwright keeps every tab visible."""
    with relaying(server) as relay:
        firefox.evaluate(CHANGE_SETTINGS, {"address": relay.url})
        firefox_tab.goto(publish(""))
        firefox.bring_to_front()
        eventually(lambda: firefox_tab.evaluate("() => document.hidden"), True)
        playing = "<video src=first.webm autoplay muted loop></video>"
        firefox_tab.evaluate("(html) => { document.body.innerHTML = html }", PAIR + playing)
        time.sleep(1.5)
        assert relay.results == []
        firefox_tab.bring_to_front()
        expect_looks(firefox_tab, "blurred", "fine", "first")
