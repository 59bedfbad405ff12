"""The first-run page, and what all of the extension's own pages have in common."""

import json
import re

import pytest

from server.extension_folder import EXTENSION_FOLDER
from tests.support.extension import free_port
from tests.support.looks import PAIR, expect_looks


def test_the_first_run_page_shows_the_command_until_it_finds_the_server(extension, server):
    extension.change(address=str(free_port()))
    welcome = extension.visit(f"{extension.url}/ui/welcome.html")
    welcome.wait_for_selector("pre:has-text('edge-serve')")
    welcome.wait_for_selector("text=Private windows are not filtered.")
    extension.change(address=server.url)
    welcome.wait_for_selector("text=The server is running")
    assert not welcome.is_visible("pre")


@pytest.mark.parametrize("name", ["popup", "options", "picture", "welcome"])
def test_labels_keyboard_and_dark_mode(extension, show, name):
    tab = show(PAIR)
    expect_looks(tab, "blurred", "fine")
    page = {
        "popup": lambda: extension.popup(tab),
        "options": extension.options,
        "picture": lambda: extension.choose(tab),
        "welcome": lambda: extension.visit(f"{extension.url}/ui/welcome.html"),
    }[name]()
    controls = page.locator(":is(button, input, select, textarea):enabled:visible")
    controls.first.wait_for()

    tree = page.context.new_cdp_session(page).send("Accessibility.getFullAXTree")["nodes"]
    roles = {"button", "checkbox", "combobox", "textbox", "heading"}
    names = [node["name"]["value"] for node in tree if node["role"]["value"] in roles]
    assert len(names) > controls.count()
    assert all(label.strip() for label in names)

    controls.first.focus()
    for control in controls.all():
        assert control.evaluate("(control) => control === document.activeElement")
        page.keyboard.press("Tab")

    page.emulate_media(color_scheme="dark")
    assert page.evaluate("getComputedStyle(document.body).color") == "rgb(255, 255, 255)"
    assert page.page_errors() == []


def test_every_string_that_is_named_is_in_the_locale_and_none_is_unused():
    known = set(json.loads((EXTENSION_FOLDER / "_locales/en/messages.json").read_bytes()))
    files = [*EXTENSION_FOLDER.rglob("*.js"), *EXTENSION_FOLDER.rglob("*.html")]
    code = "".join(file.read_text() for file in [*files, EXTENSION_FOLDER / "manifest.json"])
    assert set(re.findall(r'(?:\btext\(|data-text=|ServerError\()"(\w+)"', code)) <= known
    families = tuple(re.findall(r"`(\w+_)\$\{", code))
    unused = {key for key in known if f'"{key}"' not in code and f"__MSG_{key}__" not in code}
    assert {key for key in unused if not key.startswith(families)} == set()
