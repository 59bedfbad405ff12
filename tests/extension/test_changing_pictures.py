"""A verdict speaks for one picture, however the page comes to show another."""

import pytest

from harness.covers import COVER_OF
from harness.site import Reply
from tests.support.looks import PAIR, eventually, expect_looks, looks_in, recording
from tests.support.media import data_url
from tests.support.photos import LOWER, encoded, photo


def test_the_recording_catches_a_flash_of_one_frame(extension, show):
    extension.change(enabled=False)
    page = show("<img src=flagged.png style='visibility: hidden'><img src=fine.png>")
    expect_looks(page, "empty", "fine")
    with recording(page) as frames:
        page.wait_for_timeout(300)
        page.evaluate("""async () => {
          for (const visibility of ["visible", "hidden"]) {
            await new Promise(requestAnimationFrame);
            document.images[0].style.visibility = visibility;
          }
        }""")
        page.wait_for_timeout(500)
    assert looks_in(frames) == {"empty", "flagged"}


def test_a_late_verdict_for_the_old_picture_is_dropped(relay, show):
    relay.open.clear()
    page = show("<img src=fine.png>")
    eventually(lambda: len(relay.results), 1)
    with recording(page) as frames:
        page.evaluate("() => Object.assign(document.images[0], { src: 'flagged.png' }).decode()")
        relay.open.set()
        page.wait_for_timeout(500)
        expect_looks(page, "blurred")
    assert looks_in(frames) <= {"grey", "empty", "blurred"}


@pytest.mark.parametrize(
    "reload",
    [
        "first.src = 'changing.png'",
        "first.remove(); first.src += ''; await first.decode(); body.append(first)",
        "next.src = 'changing.png'; await next.decode(); first.replaceWith(next)",
        "first.src = 'fine.png'; await first.decode(); first.src = 'changing.png'",
    ],
)
def test_an_address_that_gives_a_new_picture_loses_its_verdict(show, site, routes, reload):
    site.routes["/changing.png"] = routes["/unstored/fine.png"]
    page = show("<img src=changing.png>")
    expect_looks(page, "fine")
    site.routes["/changing.png"] = routes["/unstored/flagged.png"]
    names = "const { body, images: [first] } = document, next = new Image()"
    # Otherwise Chromium gives a page the picture that it already has for that address.
    forget = "await (await fetch('changing.png')).blob()"
    page.evaluate(f"async () => {{ {names}; {forget}; {reload} }}")
    expect_looks(page, "blurred")


def test_a_newer_file_in_the_cache_does_not_vouch_for_the_picture_on_the_page(show, site, routes):
    site.routes["/changing.png"] = routes["/flagged.png"]
    page = show("<img src=changing.png hidden>")
    site.routes["/changing.png"] = routes["/fine.png"]
    page.evaluate("async () => (await fetch('changing.png', { cache: 'reload' })).blob()")
    page.evaluate("document.images[0].hidden = false")
    expect_looks(page, "blurred")


@pytest.mark.parametrize("headers", [{"Cache-Control": "no-store"}, {"Vary": "Origin"}], ids=str)
def test_a_placeholder_does_not_vouch_for_another_sites_picture(show, other_site, routes, headers):
    placeholder = Reply(encoded(photo(LOWER)), headers=headers)
    answers = iter([Reply(routes["/flagged.png"].body, headers=headers)])
    other_site.routes["/once.png"] = lambda _: next(answers, placeholder)
    page = show(f"<img src={other_site.url}/once.png>")
    expect_looks(page, "grey")


def test_another_source_for_a_narrower_window(show):
    page = show("""<picture><source media="(width < 1000px)" srcset=flagged.png>
        <img src=fine.png></picture>""")
    expect_looks(page, "fine")
    with recording(page) as frames:
        page.set_viewport_size({"width": 900, "height": 800})
        page.wait_for_timeout(500)
        expect_looks(page, "blurred")
    assert "flagged" not in looks_in(frames)


def test_another_background_under_the_pointer(show):
    page = show("""<style>div { background: url(fine.png) }
        div:hover { background: url(flagged.png) }</style><div></div>
        <img src=flagged.png hidden>""")
    page.mouse.move(600, 600)
    expect_looks(page, "fine")
    with recording(page) as frames:
        page.mouse.move(50, 50)
        page.wait_for_timeout(500)
        expect_looks(page, "grey")
        page.mouse.move(600, 600)
        expect_looks(page, "fine")
    assert "flagged" not in looks_in(frames)


def test_a_background_that_fades_from_a_flagged_picture_is_uncovered(show):
    page = show("<div id=it style='transition: all .4s; background-image: url(flagged.png)'></div>")
    expect_looks(page, "grey")
    with recording(page) as frames:
        page.evaluate("it.style.backgroundImage = 'url(fine.png)'")
        page.wait_for_timeout(500)
        expect_looks(page, "fine")
    assert "flagged" not in looks_in(frames)


def test_a_late_verdict_for_a_background_that_has_gone_is_dropped(relay, show):
    page = show("""<style>div { background: url(fine.png) } .on { background: url(flagged.png) }
        </style><div id=it></div>""")
    expect_looks(page, "fine")
    relay.open.clear()
    page.evaluate("it.className = 'on'")
    eventually(lambda: len(relay.results), 2)
    page.evaluate("it.className = ''")
    page.wait_for_timeout(200)
    relay.open.set()
    page.wait_for_timeout(300)
    expect_looks(page, "fine")


def test_pictures_that_are_scrolled_to(show):
    backed = "<p style='margin: 0; width: 192px; background: url({}.png)'></p>"
    row = PAIR + backed.format("flagged") + backed.format("fine")
    page = show(f"""<div style="position: absolute; top: 5000px; width: auto; height: 900px">
        <div style="display: flex">{row}</div></div>""")
    with recording(page) as frames:
        page.evaluate("scrollTo(0, 5000)")
        page.wait_for_timeout(500)
        expect_looks(page, "blurred", "fine", "grey", "fine")
    assert "flagged" not in looks_in(frames, 0) | looks_in(frames, 2)


@pytest.mark.parametrize("file", ["flagged.png", "flagged.svg", "flagged.webm"])
def test_a_file_opened_in_its_own_tab(extension, site, file):
    def watch(name):
        page = extension.browser.new_page()
        # The browser centres it.
        page.set_viewport_size({"width": 192, "height": 128})
        with recording(page) as frames:
            page.goto(f"{site.url}/{name}")
            page.wait_for_timeout(500)
            if not name.endswith("svg"):
                page.wait_for_function(f"{COVER_OF}(document.body.firstChild) != 'hidden'")
            page.wait_for_timeout(500)
            if "fine" in name:
                expect_looks(page, "fine")
        return looks_in(frames)

    assert "flagged" not in watch(file)
    assert "fine" in watch(file.replace("flagged", "fine"))
    extension.change(enabled=False)
    page = extension.browser.new_page()
    page.set_viewport_size({"width": 192, "height": 128})
    page.goto(f"{site.url}/{file}")
    expect_looks(page, "flagged")


def test_a_slow_machine_finds_generated_content_before_it_is_painted(show):
    rule = f"b::before {{ display: block; content: url({data_url('flagged')}) }}"
    page = show(f"<style>{rule}</style><div id=it></div><img src=fine.png>")
    expect_looks(page, "empty", "fine")
    page.context.new_cdp_session(page).send("Emulation.setCPUThrottlingRate", {"rate": 20})
    with recording(page) as frames:
        page.wait_for_timeout(300)
        page.evaluate("it.innerHTML = '<span>' + '<i></i>'.repeat(200) + '<b></b></span>'")
        page.wait_for_timeout(1000)
        expect_looks(page, "grey")
    assert looks_in(frames) <= {"empty", "grey"}
