"""Revealing one picture, and corrections."""

import io

from PIL import Image

from harness.site import Reply
from tests.support.looks import PAIR, eventually, expect_looks
from tests.support.photos import HIGHER, LOWER, encoded, photo

FIRST, SECOND = (90, 60), (290, 60)


def test_the_menu_reveals_one_picture_until_it_changes(extension, show):
    shield = "<a href=# style='position: absolute'></a>"
    tab = show(f"<img src=flagged.png><img src=flagged.png>{shield}")
    expect_looks(tab, "blurred", "blurred")
    window = extension.choose(tab, at=FIRST)
    assert window.inner_text("#reason").startswith("It looks explicit: its score is ")
    window.click("text=Reveal it once")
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
        with window.expect_event("close"):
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
    with window.expect_event("close"):
        window.click("text=Reveal it once")
    tab.wait_for_timeout(500)
    expect_looks(tab, "blurred")


def test_an_unjudged_picture_says_so_and_takes_no_correction(extension, show, other_site):
    extension.change(address=other_site.url)
    tab = show("<img src=fine.png>")
    expect_looks(tab, "grey")
    window = extension.choose(tab, at=FIRST)
    assert "the server cannot be used" in window.inner_text("#reason")
    assert window.locator("button:visible").all_inner_texts() == ["Reveal it once", "Close"]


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
    assert [sorted(entry) for entry in entries] == [["cover", "hex", "network"]] * 2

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
