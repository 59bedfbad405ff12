import hashlib

import pytest

from tests.support.looks import PAIR, expect_looks, looks

PASSWORD = "caf\u00e9 au lait"


def set_password(extension):
    options = extension.options()
    options.get_by_label("New password").fill(PASSWORD)
    options.get_by_label("The same again").fill(PASSWORD)
    options.click("text=Set the password")
    options.wait_for_selector("text=The password is set.")
    options.close()


def answer(page, password):
    page.fill("#lock-password", password)
    page.keyboard.press("Enter")


@pytest.fixture
def tab(extension, show):
    set_password(extension)
    tab = show(PAIR)
    expect_looks(tab, "blurred", "fine")
    return tab


def test_only_a_salted_slow_hash_is_stored(extension):
    set_password(extension)
    stored = extension.stored()["password"]
    salt = bytes.fromhex(stored["salt"])
    digest = hashlib.pbkdf2_hmac("sha256", PASSWORD.encode(), salt, 600_000).hex()
    assert stored == {"version": 1, "iterations": 600_000, "salt": salt.hex(), "hash": digest}
    extension.control.evaluate("chrome.storage.local.remove('password')")
    set_password(extension)
    assert extension.stored()["password"]["hash"] != digest


def test_it_guards_everything_in_the_popup(extension, tab):
    before = extension.stored()
    popup = extension.popup(tab)
    clicks = [popup.locator(control).click for control in ("#enabled", "#allowed", "#pause")]
    for attempt in (*clicks, lambda: popup.select_option("#strictness", "Relaxed")):
        attempt()
        answer(popup, "a guess")
        popup.wait_for_selector("text=That is not the password.")
        popup.keyboard.press("Escape")
        popup.wait_for_selector("dialog", state="detached")
    popup.wait_for_selector("#enabled:checked")
    assert extension.stored() == before

    popup.click("#enabled")
    answer(popup, "cafe\u0301 au lait")
    expect_looks(tab, "flagged", "fine")
    extension.popup(tab).click("#enabled")  # Switching on needs none.
    expect_looks(tab, "blurred", "fine")


def test_it_guards_revealing_and_corrections(extension, tab):
    window = extension.choose(tab, at=(90, 60))
    for button in ("#reveal", "#fine", "#cover"):
        window.click(button)
        window.click("text=Cancel")
    assert looks(tab.screenshot(), 1) != ["flagged"]
    assert "corrections" not in extension.stored()
    window.click("#reveal")
    window.fill("#lock-password", PASSWORD)
    window.click("text='Unlock'")
    expect_looks(tab, "flagged", "fine")
    window.click("text=Lock now")
    window.click("text=Cover again")  # This needs none.
    window.click("#reveal")
    window.click("text=Cancel")
    window.close()
    expect_looks(tab, "blurred", "fine")


def test_it_guards_the_settings_and_the_token(extension):
    extension.change(token="a-secret")
    set_password(extension)
    options = extension.options()
    usable = options.locator(":is(button, input, select, textarea):enabled:visible")
    assert usable.all_inner_texts() == ["Unlock"]
    assert options.input_value("#token") == ""
    options.click("#unlock")
    answer(options, PASSWORD)
    options.click("text=Remove the password")
    options.wait_for_selector("text=The password is removed.")
    assert options.input_value("#token") == "a-secret"
    assert "password" not in extension.stored()


def test_the_lock_says_what_to_do_about_a_forgotten_password(extension):
    set_password(extension)
    options = extension.options()
    options.click("#unlock")
    assert "Remove the extension and add it again" in options.inner_text("dialog")


def test_lock_now_locks_every_window(extension, tab):
    options = extension.options()
    assert options.is_hidden("#lock-now")
    options.click("#unlock")
    answer(options, PASSWORD)
    options.wait_for_selector("#remove-password:enabled")
    popup = extension.popup(tab)
    popup.select_option("#strictness", "Strict")
    answer(popup, PASSWORD)
    popup.click("text=Lock now")
    options.wait_for_selector("#remove-password:disabled")
    options.wait_for_selector("#lock-now", state="hidden")
    popup.click("#enabled")
    popup.wait_for_selector("dialog")

    options.click("#unlock")
    answer(options, PASSWORD)
    options.click("text=Lock now")
    options.wait_for_selector("#remove-password:disabled")


def test_the_settings_lock_again_after_the_computer_has_slept(extension):
    set_password(extension)
    options = extension.options()
    options.click("#unlock")
    answer(options, PASSWORD)
    options.wait_for_selector("#remove-password:enabled")
    # A fake sleep: the date moves on, and timers do not.
    options.evaluate("() => { const { now } = Date; Date.now = () => now() + 3_600_000 }")
    options.wait_for_selector("#remove-password:disabled")
