import re
import time

from harness.site import page
from tests.support.looks import PAIR, eventually, expect_looks

IN_A_ROOT = "<div><template shadowrootmode=closed><img src=flagged.png></template></div>"
BACKED = "<div style='background: url(flagged.png)'></div>"


def framed(other_site):
    return f"<iframe src={other_site.url_as('far.test')}/flagged.html style='border: 0'></iframe>"


def test_off_and_on_without_a_reload(extension, show, other_site):
    tab = show(PAIR + framed(other_site) + IN_A_ROOT + BACKED)
    covered = ("blurred", "fine", "blurred", "blurred", "grey")
    expect_looks(tab, *covered)
    popup = extension.popup(tab)
    popup.wait_for_selector("text=On this page: 4 flagged, 1 shown, 0 not judged.")
    assert "The server is running: mlff" in popup.inner_text("#server")

    popup.get_by_label("Filter pictures").click()
    expect_looks(tab, "flagged", "fine", "flagged", "flagged", "flagged")
    assert popup.inner_text("#heading") == "EdgeVeil is off"
    assert extension.icon(tab)[0] == "off"
    popup.get_by_label("Filter pictures").click()
    expect_looks(tab, *covered)


def test_a_pause_ends_by_itself_even_if_the_worker_sleeps(extension, show):
    tab = show(PAIR)
    popup = extension.popup(tab)
    popup.get_by_label("Take a break").select_option("15 minutes")
    popup.click("#pause")
    expect_looks(tab, "flagged", "fine")
    assert 890 < extension.stored()["settings"]["pausedUntil"] / 1000 - time.time() <= 900
    popup.click("text=Resume now")
    expect_looks(tab, "blurred", "fine")
    popup.close()

    extension.change(pausedUntil=time.time() * 1000 + 2500)
    expect_looks(tab, "flagged", "fine")
    extension.stop_worker()
    expect_looks(tab, "blurred", "fine")


def test_an_allowed_site_takes_its_frames_along_and_nothing_else(extension, show, other_site):
    tab = show(PAIR + framed(other_site), host="www.home.test")
    elsewhere = show(PAIR + f"<iframe src={tab.url}flagged.html style='border: 0'></iframe>")
    extension.popup(tab).get_by_label("Allow www.home.test").click()
    expect_looks(tab, "flagged", "fine", "flagged")
    assert extension.icon(tab) == ["off", "EdgeVeil: this site is allowed"]
    expect_looks(elsewhere, "blurred", "fine", "blurred")

    tab.goto(elsewhere.url)
    expect_looks(tab, "blurred", "fine", "blurred")
    eventually(lambda: extension.icon(tab)[0], "")


def test_strictness_replaces_the_servers_threshold(extension, show):
    tab = show(PAIR)
    expect_looks(tab, "blurred", "fine")
    choice = extension.popup(tab).get_by_label("Strictness")
    choice.select_option("Relaxed")
    expect_looks(tab, "flagged", "fine")
    choice.select_option("server")
    expect_looks(tab, "blurred", "fine")


def test_named_captcha_frames_are_shown_and_their_lookalikes_are_not(extension, publish, routes):
    """The addresses are answered inside the browser: no request leaves it."""
    addresses = {
        "https://www.google.com/recaptcha/api2/bframe": "flagged",
        "https://newassets.hcaptcha.com/captcha/v1/": "flagged",
        "https://www.google.com/search?q=/recaptcha/": "blurred",
        "https://hcaptcha.com.far.test/": "blurred",
    }
    tab = extension.browser.new_page()
    picture = routes["/flagged.png"].body
    inside = page("<body style=margin:0><img src=/flagged.png>").body
    tab.route(
        re.compile("^https:"), lambda route: route.fulfill(body=inside, content_type="text/html")
    )
    tab.route("https://*/flagged.png", lambda route: route.fulfill(body=picture))
    tab.goto(publish("".join(f"<iframe src='{a}' style='border: 0'></iframe>" for a in addresses)))
    expect_looks(tab, *addresses.values())


def test_it_says_when_the_browser_closes_a_page_to_it(extension):
    popup = extension.popup(extension.visit("chrome://version"))
    popup.wait_for_selector("text=This page cannot be filtered")
