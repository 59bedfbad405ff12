"""A picture that no cache keeps is not asked for again without need, nor judged by another."""

import pytest

from harness.site import Reply
from harness.site import page as html
from tests.support.looks import GRID, PAIR, eventually, expect_covers, expect_looks, picture
from tests.support.photos import encoded

UNSTORED = {"Cache-Control": "no-store"}
FORM = "<form style='width: 400px; display: flex'>{}<input name=code style='height: 20px'></form>"
SAVED = """async (port) => ((await chrome.storage.session.get("uncached")).uncached ?? [])
  .filter(([key]) => key.endsWith(port + "/verifycode"))"""
SHOWING = {
    "img": "<img src={}>",
    "background": "<p style='margin: 0; width: 192px; flex: none; background: url({})'></p>",
}


def puzzle(site, path):
    """Each request makes a new code, which the picture holds in its first pixel."""
    codes = []

    def reply(_):
        codes.append(len(codes))
        image = picture("fine").copy()
        image.putpixel((0, 0), (codes[-1], 0, 0))
        return Reply(encoded(image), headers=UNSTORED)

    site.routes[path.partition("?")[0]] = reply
    return codes


@pytest.mark.parametrize(
    ("whose", "path", "surface"),
    [
        ("site", "/captcha?id=7", "img"),
        ("site", "/verifycode", "background"),
        ("other_site", "/verifycode", "img"),
        ("other_site", "/captcha?id=7", "background"),
    ],
)
def test_a_captcha_is_shown_and_keeps_its_code(request, either_tab, publish, whose, path, surface):
    home = request.getfixturevalue(whose)
    codes = puzzle(home, path)
    either_tab.goto(publish(FORM.format(SHOWING[surface].format(home.url + path))))
    expect_looks(either_tab, "fine")
    either_tab.evaluate("() => new Promise((resolve) => setTimeout(resolve, 300))")
    assert codes == [0]


@pytest.mark.parametrize(("whose", "kind"), [("site", "GIF"), ("other_site", "PNG")])
def test_a_captcha_in_a_closed_dialog_keeps_its_code(request, show, whose, kind):
    home = request.getfixturevalue(whose)
    content = [encoded(picture("fine"), kind)]
    home.routes["/verifycode"] = Reply(content, f"image/{kind.lower()}", UNSTORED)
    page = show(f"<div id=it hidden>{FORM.format(f'<img src={home.url}/verifycode>')}</div>")
    page.wait_for_timeout(700)
    page.evaluate("it.hidden = false")
    expect_looks(page, "fine")
    assert home.requests.count("/verifycode") == 1


def test_a_hidden_picture_is_not_taken_for_a_captcha(show, other_site):
    image = f"<img hidden src={other_site.url}/unstored/flagged.png>"
    page = show(f"<form>{image}<input></form>")
    page.wait_for_timeout(700)
    page.evaluate("document.forms[0][0].remove(); document.images[0].hidden = false")
    expect_looks(page, "blurred")


def test_a_captcha_that_a_service_worker_fetches_keeps_its_code(show, site):
    worker = b"""onactivate = (event) => event.waitUntil(clients.claim());
      onfetch = (event) => event.respondWith(fetch(event.request))"""
    site.routes["/worker.js"] = Reply(worker, "text/javascript")
    codes, page, failures = puzzle(site, "/verifycode"), show(""), []
    page.evaluate("() => navigator.serviceWorker.register('worker.js').then(() => {})")
    page.wait_for_function("navigator.serviceWorker.controller")
    page.on("requestfailed", lambda request: failures.append(request.url))
    page.evaluate("(html) => document.body.innerHTML = html", FORM.format("<img src=verifycode>"))
    expect_looks(page, "fine")
    assert (codes, failures) == ([0], [])


def test_a_flagged_picture_in_a_form_is_covered_where_it_can_be_read(either_tab, publish):
    either_tab.goto(publish(FORM.format("<img src=unstored/flagged.png>")))
    expect_looks(either_tab, "blurred")


def test_uncacheable_pictures_are_requested_once_and_log_no_error(extension, site):
    page, messages = extension.browser.new_page(), []
    page.on("console", lambda message: messages.append(message.text))
    head = "<link rel=icon href=data:,>" + GRID
    site.routes["/"] = html(head + PAIR.replace("src=", "src=unstored/"))
    page.goto(site.url)
    expect_looks(page, "blurred", "fine")
    assert sorted(site.requests) == ["/", "/unstored/fine.png", "/unstored/flagged.png"]
    assert messages == []


@pytest.mark.parametrize(("name", "look"), [("flagged", "blurred"), ("fine", "fine")])
def test_an_uncacheable_animation_is_judged_whole(either_tab, publish, site, routes, name, look):
    site.routes["/moving"] = routes[f"/{name}.webp"]._replace(headers=UNSTORED)
    either_tab.goto(publish("<img src=moving>"))
    expect_looks(either_tab, look)


@pytest.mark.parametrize("surface", SHOWING)
@pytest.mark.parametrize("told", ["length", "nothing"])
def test_a_second_picture_of_the_same_size_does_not_vouch(show, other_site, surface, told):
    names = ["flagged", "fine", "first"] * 20

    def next_picture(_):
        content = encoded(picture(names.pop(0)))
        return Reply(content if told == "length" else [content], headers=UNSTORED)

    other_site.routes["/random"] = next_picture
    page = show(SHOWING[surface].format(f"{other_site.url}/random"))
    expect_looks(page, "grey")
    page.wait_for_timeout(500)
    expect_looks(page, "grey")


def test_another_sites_picture_of_unknown_length_is_shown(show, other_site, routes):
    content = routes["/fine.png"].body
    other_site.routes["/chunked"] = lambda _: Reply([content], headers=UNSTORED)
    expect_covers(show(f"<img src={other_site.url}/chunked>"), "img", "shown")


def test_what_was_loaded_is_known_after_the_worker_has_slept(extension, show, site):
    codes = puzzle(site, "/verifycode")
    page = show("<script>var early = Object.assign(new Image(), { src: 'verifycode' })</script>")
    eventually(lambda: len(extension.control.evaluate(SAVED, site.server_port)), 1)
    extension.stop_worker()
    page.evaluate("document.body.append(early)")
    expect_looks(page, "fine")
    page.wait_for_timeout(300)
    assert codes == [0]
