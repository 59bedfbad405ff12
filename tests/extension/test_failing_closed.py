"""Whatever goes wrong, pictures stay covered, the person is told why, and no reload is needed."""

import json

import pytest

from harness.site import Reply
from tests.support.commands import serving
from tests.support.extension import free_port
from tests.support.looks import PAIR, eventually, expect_looks, looks_in, recording
from tests.support.photos import BETWEEN

FILTERING = ["", "EdgeVeil is filtering"]


def as_json(answer, status=200):
    return Reply(json.dumps(answer).encode(), "application/json", status=status)


def expect_problem(extension, page, words):
    eventually(lambda: words in extension.icon(page)[1], True)
    assert extension.icon(page)[0] == "!"
    popup = extension.popup(page)
    popup.wait_for_selector(f"#server:has-text({json.dumps(words)})")
    popup.wait_for_selector("#heading:text('Pictures stay covered')")
    popup.close()
    expect_looks(page, "grey", "grey")


def expect_recovery(extension, page):
    expect_looks(page, "blurred", "fine")
    eventually(lambda: extension.icon(page), FILTERING)


def test_a_server_that_is_down_then_started_then_restarted(extension, show):
    port = free_port()
    extension.change(address=str(port))
    page = show(PAIR)
    down = f"not running at http://127.0.0.1:{port}"
    expect_problem(extension, page, down)
    with serving("--threshold", BETWEEN, port=port):
        expect_recovery(extension, page)

    page.evaluate("for (const image of document.images) image.src = image.src.slice(0, -3) + 'gif'")
    expect_problem(extension, page, down)
    with serving(port=port):  # Its own threshold passes both.
        expect_looks(page, "flagged", "fine")


def test_a_server_that_is_too_slow(extension, relay, show):
    relay.open.clear()
    page = show(PAIR)
    expect_problem(extension, page, "not answering in time")
    relay.open.set()
    expect_recovery(extension, page)


@pytest.mark.parametrize(
    ("reply", "words"),
    [
        (as_json({"status": "error", "error": "no <b>memory"}, 500), "failed: no <b>memory"),
        (Reply(b"<h1>Bad gateway", "text/html", status=502), "is not EdgeVeil's server"),
        (as_json({"status": "ok", "results": [{"status": "ok"}]}), "is not EdgeVeil's server"),
    ],
    ids=["an error", "a proxy's page", "no verdict"],
)
def test_a_server_that_answers_without_verdicts(extension, relay, show, reply, words):
    relay.answer_batches_with(reply)
    page = show(PAIR)
    expect_problem(extension, page, words)
    relay.answer_batches_with(None)
    expect_recovery(extension, page)


@pytest.mark.parametrize(
    ("health", "words"),
    [
        ({"status": "ok"}, "is not EdgeVeil's server"),
        ({"status": "ok", "model": "mlff", "precision": "int8"}, "older than this extension"),
    ],
)
def test_another_program_on_the_port_gets_no_picture(extension, show, other_site, health, words):
    other_site.routes["/v1/health"] = as_json(health)
    extension.change(address=other_site.url)
    expect_problem(extension, show(PAIR), words)
    assert set(other_site.requests) == {"/v1/health"}


def test_a_worker_that_is_asleep_or_is_stopped_in_the_middle(extension, relay, publish):
    relay.open.clear()
    extension.stop_worker()
    page = extension.browser.new_page()
    with recording(page) as frames:
        page.goto(publish(PAIR))
        eventually(lambda: bool(relay.results), True)
        extension.stop_worker()
        expect_looks(page, "grey", "grey")
        relay.open.set()
        expect_recovery(extension, page)
    assert "flagged" not in looks_in(frames)


IMG = "<img src=flagged.png>"
FORCED = "<img src=flagged.png style='object-position: 0 0 !important'>"
LATE = "<script>requestAnimationFrame(() => requestAnimationFrame(() => {{ {} }}))</script>"
BEFORE_THE_WORKER = {
    "a layer": f"<style>@layer a {{ img {{ object-position: 0 0 !important }} }}</style>{IMG}",
    "an inline style": FORCED,
    "a late inline style": IMG
    + LATE.format("document.images[0].style.setProperty('object-position', '0 0', 'important')"),
    "a declared root": f"<div><template shadowrootmode=closed>{IMG}</template></div>",
    "a late root": "<div id=host></div>"
    + LATE.format(f"host.attachShadow({{ mode: 'closed' }}).innerHTML = '{IMG}'"),
    "a written frame": f"""<iframe src=/never style="border: 0"></iframe>
        <script>frames[0].document.write("<body style=margin:0>{IMG}"); frames[0].document.close()
        </script>""",
}


@pytest.mark.parametrize("case", BEFORE_THE_WORKER)
def test_nothing_shows_before_a_busy_worker_has_answered(extension, publish, case):
    url, page = (
        publish(BEFORE_THE_WORKER[case] + "<img src=fine.png>"),
        extension.browser.new_page(),
    )
    with recording(page) as frames:
        extension.worker().evaluate(
            "void setTimeout(() => { for (const end = Date.now() + 900; Date.now() < end; ); })"
        )
        page.goto(url)
        page.wait_for_timeout(700)
        expect_looks(page, "blurred", "fine")
    assert "flagged" not in looks_in(frames)


def test_a_picture_that_cannot_be_read(extension, show, other_site, routes):
    def only_for_the_page(request):
        asked_as_picture = request.headers["Sec-Fetch-Dest"] == "image"
        return routes["/unstored/fine.png"] if asked_as_picture else Reply(b"", status=403)

    other_site.routes["/guarded.png"] = only_for_the_page
    page = show(f"<img src={other_site.url}/guarded.png><img src=fine.png>")
    eventually(lambda: extension.icon(page)[0], "?")
    expect_looks(page, "grey", "fine")
    popup = extension.popup(page)
    popup.wait_for_selector("#unreadable:has-text('Cannot be read: 1')")

    other_site.routes["/guarded.png"] = routes["/unstored/fine.png"]
    expect_looks(page, "fine", "fine")
    eventually(lambda: extension.icon(page), FILTERING)
