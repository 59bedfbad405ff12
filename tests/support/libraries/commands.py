"""A person's commands, which Playwright and Marionette give in different ways."""

import base64

from marionette_driver.keys import Keys

from harness import firefox as gecko

_CENTIMETRES_A_PIXEL = 2.54 / 96


def press_with_control(tab, key):
    if not isinstance(tab, gecko.Tab):
        tab.keyboard.press(f"ControlOrMeta+{key}")
        return
    tab.bring_to_front()
    control = (
        Keys.META if tab.driver.session_capabilities["platformName"] == "mac" else Keys.CONTROL
    )
    keyboard = tab.driver.actions.sequence("key", "keyboard")
    keyboard.key_down(control).send_keys(key).key_up(control).perform()


def print_to_pdf(tab, width, height):
    """With backgrounds, and with no margins."""
    if not isinstance(tab, gecko.Tab):
        return tab.pdf(width=f"{width}px", height=f"{height}px", print_background=True)
    tab.bring_to_front()
    options = {
        "page": {"width": width * _CENTIMETRES_A_PIXEL, "height": height * _CENTIMETRES_A_PIXEL},
        "margin": dict.fromkeys(("top", "right", "bottom", "left"), 0),
        "background": True,
    }
    # Marionette's Python client has no method for this command.
    return base64.b64decode(tab.driver._send_message("WebDriver:Print", options, key="value"))
