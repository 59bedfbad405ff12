"""Revealing one picture, and corrections."""

import io
import time
from contextlib import suppress
from datetime import datetime

from PIL import Image
from playwright.sync_api import Error

from harness.site import Reply
from tests.support.commands import serving
from tests.support.extension import free_port
from tests.support.looks import PAIR, eventually, expect_looks
from tests.support.photos import HIGHER, LOWER, encoded, photo

FIRST, SECOND = (90, 60), (290, 60)
DATE = "%Y-%m-%dT%H:%M:%S.%f%z"


def buttons(window):
    return window.locator("button:visible").all_inner_texts()


def press(window, *labels):
    """The last of them closes the window."""
    with window.expect_event("close"):
        for label in labels:
            window.get_by_role("button", name=label).click()


def test_the_menu_reveals_one_picture_until_it_changes(extension, show):
    shield = "<a href=# style='position: absolute'></a>"
    tab = show(f"<img src=flagged.png><img src=flagged.png>{shield}")
    expect_looks(tab, "blurred", "blurred")
    window = extension.choose(tab, at=FIRST)
    assert window.inner_text("#reason").startswith("It looks explicit: its score is ")
    window.click("text=Reveal it once")
    window.close()
    expect_looks(tab, "flagged", "blurred")
    tab.evaluate("document.images[0].src = 'flagged.png?next'")
    expect_looks(tab, "blurred", "blurred")


def test_a_revealed_background_outlasts_scrolling(extension, show):
    tab = show("<p style='margin: 0; background: url(flagged.png)'><p style='height: 9000px'>")
    expect_looks(tab, "grey")
    extension.choose(tab, at=FIRST).click("text=Reveal it once")
    expect_looks(tab, "flagged")
    tab.evaluate("scrollTo(0, 5000)")
    tab.wait_for_timeout(500)
    tab.evaluate("scrollTo(0, 0)")
    expect_looks(tab, "flagged")


def test_the_keyboard_alone_reaches_each_picture(extension, show):
    frame = "<iframe src=flagged.html style='border: 0'></iframe>"
    tab = show(f"<img src=fine.png><div style='background: url(flagged.png)'></div>{frame}")
    tab.mouse.move(900, 700)
    expect_looks(tab, "fine", "grey", "blurred")
    for _ in range(2):
        window = extension.choose(tab)
        window.wait_for_selector("text=Picture 1 of 3")
        window.keyboard.press("Enter")
        window.wait_for_selector("text=This picture is revealed")
        # The window may close before the key is acknowledged.
        with window.expect_event("close"), suppress(Error):
            window.keyboard.down("Enter")
    expect_looks(tab, "fine", "flagged", "flagged")


def test_the_chosen_picture_is_outlined_and_stays_covered(extension, show):
    tab = show(PAIR)
    expect_looks(tab, "blurred", "fine")
    window = extension.choose(tab)
    expect_looks(tab, "grey", "fine")
    top_edge = Image.open(io.BytesIO(tab.screenshot())).convert("RGB").crop((0, 1, 192, 2))
    assert (0xF5, 0x9E, 0x0B) in [colour for _, colour in top_edge.getcolors()]
    window.close()
    expect_looks(tab, "blurred", "fine")


def test_a_picture_that_changes_while_the_window_is_open_is_not_revealed(extension, show):
    tab = show("<img src=flagged.png>")
    expect_looks(tab, "blurred")
    window = extension.choose(tab, at=FIRST)
    tab.evaluate("document.images[0].src = 'flagged.png?next'")
    window.wait_for_selector("text=The picture has changed or gone")
    assert "Reveal it once" not in buttons(window)
    expect_looks(tab, "blurred")
    window.click("text=Next picture")
    window.click("text=Reveal it once")
    expect_looks(tab, "flagged")


def test_an_unjudged_picture_says_so_and_takes_no_correction(extension, show):
    port = free_port()
    extension.change(address=str(port))
    window = extension.choose(show("<img src=fine.png>"), at=FIRST)
    window.wait_for_selector("#reason:has-text('the server cannot be used')")
    window.wait_for_selector(f"pre:has-text('--port {port}')")
    assert buttons(window) == ["Reveal it once", "Close"]
    with serving(port=port):
        window.wait_for_selector("text=This picture is shown")
        assert window.is_hidden("pre")
        assert buttons(window) == ["Always cover this", "Close"]


def test_a_revealed_picture_can_be_covered_again_or_called_fine(extension, show):
    tab = show("<img src=flagged.png>")
    expect_looks(tab, "blurred")
    window = extension.choose(tab, at=FIRST)
    window.dblclick("text=Reveal it once")
    window.wait_for_selector("text=This picture is revealed")
    expect_looks(tab, "flagged")
    assert buttons(window) == ["Cover again", "This is fine", "Always cover this", "Close"]
    window.click("text=Cover again")
    window.wait_for_selector("text=This picture is covered")
    window.close()
    expect_looks(tab, "blurred")

    press(extension.choose(tab, at=FIRST), "Reveal it once", "Close")
    press(extension.choose(tab, at=FIRST), "This is fine")
    expect_looks(show("<img src=flagged.png>"), "flagged")


def test_a_revealed_picture_that_is_always_covered_says_so(extension, show):
    tab = show("<img src=flagged.png>")
    expect_looks(tab, "blurred")
    press(extension.choose(tab, at=FIRST), "Reveal it once", "Always cover this")
    expect_looks(tab, "blurred")
    press(extension.choose(tab, at=FIRST), "Reveal it once", "Close")
    expect_looks(tab, "flagged")
    window = extension.choose(tab, at=FIRST)
    assert window.inner_text("#heading") == "This picture is revealed"
    assert window.inner_text("#reason") == "You chose to cover it always."
    assert buttons(window) == ["Cover again", "This is fine", "Forget this", "Close"]


def test_correcting_one_picture_leaves_another_revealed(extension, show):
    tab = show(PAIR)
    expect_looks(tab, "blurred", "fine")
    press(extension.choose(tab, at=FIRST), "Reveal it once", "Close")
    press(extension.choose(tab, at=SECOND), "Always cover this")
    expect_looks(tab, "flagged", "blurred")


def test_forgetting_leaves_a_picture_to_the_filter_and_others_as_they_are(extension, show):
    tab = show(PAIR)
    expect_looks(tab, "blurred", "fine")
    press(extension.choose(tab, at=FIRST), "This is fine")
    press(extension.choose(tab, at=SECOND), "Always cover this")
    expect_looks(tab, "flagged", "blurred")
    fine, covered = extension.stored()["corrections"]["entries"]
    assert abs(datetime.strptime(fine["date"], DATE).timestamp() - time.time()) < 120
    near_copy = fine | {"hex": f"{int(fine['hex'], 16) ^ 1:0256x}"}
    extension.store(corrections={"version": 2, "entries": [near_copy, fine, covered]})
    tab.reload()
    expect_looks(tab, "flagged", "blurred")
    press(extension.choose(tab, at=FIRST), "Forget this")
    expect_looks(tab, "blurred", "blurred")
    assert extension.stored()["corrections"] == {"version": 2, "entries": [covered]}

    extension.options().locator("li:has-text('Always covered')").get_by_role("button").click()
    tab.bring_to_front()
    expect_looks(tab, "blurred", "fine")


def test_the_window_follows_the_settings(extension, show):
    tab = show("<img src=flagged.png>", host="home.test")
    expect_looks(tab, "blurred")
    window = extension.choose(tab, at=FIRST)
    for changes, heading in [
        ({"strictness": "relaxed"}, "This picture is shown"),
        ({"strictness": "server"}, "This picture is covered"),
        ({"enabled": False}, "EdgeVeil is off"),
        ({"enabled": True, "allowedSites": ["home.test"]}, "This site is allowed"),
        ({"allowedSites": []}, "This picture is covered"),
    ]:
        extension.change(**changes)
        window.wait_for_selector(f"#heading:text('{heading}')")
    window.click("text=Reveal it once")
    expect_looks(tab, "flagged")


def test_a_window_opened_during_a_pause_says_so_until_it_ends(extension, show):
    extension.change(pausedUntil=time.time() * 1000 + 6000)
    window = extension.choose(show(PAIR), at=FIRST, ready="text=Paused until")
    assert buttons(window) == ["Close"]
    window.wait_for_selector("text=It looks explicit")


def test_the_toolbar_buttons_menu_offers_every_picture(extension, show):
    tab = show(PAIR)
    expect_looks(tab, "blurred", "fine")
    window = extension.open_window(tab, "contextMenus.onClicked.dispatch({}")
    window.wait_for_selector("text=Picture 1 of 2")


def test_corrections_hold_for_copies_on_any_site(extension, show, site, other_site):
    for name, file in {"cat": HIGHER, "cup": LOWER}.items():
        original = photo(file)
        site.routes[f"/{name}.png"] = Reply(encoded(original))
        copy = encoded(original.reduce(2), "JPEG", quality=60)
        other_site.routes[f"/{name}.jpg"] = Reply(copy, "image/jpeg")
    tab = show("<img src=cat.png><img src=cup.png>")
    expect_looks(tab, "blurred", "fine")
    extension.choose(tab, at=FIRST).click("text=This is fine")
    expect_looks(tab, "flagged", "fine")
    extension.choose(tab, at=SECOND).click("text=Always cover this")
    expect_looks(tab, "flagged", "blurred")

    copies = "".join(f"<img src={other_site.url}/{name}.jpg>" for name in ("cat", "cup"))
    tab = show(copies + "<img src=first.png>", host="far.test")
    expect_looks(tab, "flagged", "blurred", "first")
    assert extension.choose(tab, at=SECOND).inner_text("#reason") == "You chose to cover it always."
    entries = extension.stored()["corrections"]["entries"]
    assert [sorted(entry) for entry in entries] == [
        ["cover", "date", "hex", "network", "scores"]
    ] * 2

    options = extension.options()
    options.wait_for_selector("text=/1 fine, 1 always covered, for the model f1-\\w+\\. Active/")
    options.on("dialog", lambda dialog: dialog.accept())
    options.click("text='Clear'")
    expect_looks(tab, "blurred", "fine", "first")
    assert extension.stored()["corrections"]["entries"] == []


def test_another_networks_correction_is_kept_and_inactive(extension, show):
    tab = show(PAIR)
    expect_looks(tab, "blurred", "fine")
    extension.choose(tab, at=FIRST).click("text=This is fine")
    expect_looks(tab, "flagged", "fine")
    older = extension.stored()["corrections"]["entries"][0] | {"network": "f1-older"}
    extension.store(corrections={"version": 1, "entries": [older]})
    expect_looks(tab, "blurred", "fine")
    extension.options().wait_for_selector("text=f1-older. Inactive: the server runs another")
    extension.choose(tab, at=FIRST).click("text=This is fine")
    eventually(lambda: len(extension.stored()["corrections"]["entries"]), 2)
    assert older in extension.stored()["corrections"]["entries"]
