"""What a person copies holds nothing of ours."""

import pytest

from harness.site import page
from tests.support.libraries.commands import press_with_control
from tests.support.looks import GRID, eventually, expect_looks

PASTE = """() => addEventListener("paste", ({ clipboardData }) => {
  window.pasted = clipboardData.getData("text/html");
})"""


def copied(tab):
    tab.evaluate(PASTE)
    for key in "acv":
        press_with_control(tab, key)
    eventually(lambda: tab.evaluate("() => Boolean(window.pasted)"), True)
    return tab.evaluate("() => window.pasted")


@pytest.mark.parametrize("name", ["fine", "flagged"])
def test_the_clipboards_html_is_as_without_it(either_tabs, sites, name):
    tabs, (site, other_site) = either_tabs, sites
    photo = f"{other_site.url_as('far.test')}/plain/{name}.jpg"
    site.routes["/"] = page(f"""{GRID}<img src={photo}>
        <p style="margin: 0; background: url({photo}?1) 0 / cover">Over a photo</p>
        <div><a href=/more><img src={photo}?2 width=192></a></div>
        <p style="background: linear-gradient(red, blue)">Over a gradient</p>
        <p>Some <b>bold</b> text, and <img src={photo}?3 style="margin-top: 5000px"> far down""")
    for tab in tabs:
        tab.goto(site.url)
    expect_looks(tabs.plain, name, name, name)
    plain = copied(tabs.plain)
    assert plain.count(photo) == 4

    covered = ["blurred", "grey", "blurred"]
    expect_looks(tabs.filtered, *(covered if name == "flagged" else [name] * 3))
    assert copied(tabs.filtered) == plain
    tabs.filtered.evaluate("() => getSelection().removeAllRanges()")  # It tints the pictures.
    # Whatever was lifted for the copy is back.
    expect_looks(tabs.filtered, *(covered if name == "flagged" else [name] * 3))
