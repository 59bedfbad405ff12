"""Driving the extension in Chromium."""

import socket

from playwright.sync_api import Error

from harness.chromium import CHANGE_SETTINGS

ACTIVE_TAB = "(await chrome.tabs.query({ active: true, lastFocusedWindow: true }))[0]"


def free_port():
    with socket.create_server(("127.0.0.1", 0)) as probe:
        return probe.getsockname()[1]


class Extension:
    def __init__(self, control):
        self.control, self.browser = control, control.context
        self.url = control.url.removesuffix("/manifest.json")

    def is_responsive(self):
        """Unlike `evaluate`, this has a time limit."""
        try:
            self.control.wait_for_function("true", polling=100)
        except Error:
            return False
        return True

    def reset(self, **settings):
        self.control.evaluate("chrome.storage.local.clear()")
        self.change(**settings)

    def change(self, **settings):
        self.control.evaluate(CHANGE_SETTINGS, settings)

    def store(self, **entries):
        self.control.evaluate("(entries) => chrome.storage.local.set(entries)", entries)

    def stop_worker(self):
        """As the browser does after 30 idle seconds."""
        session = self.browser.new_cdp_session(self.control)
        session.send("ServiceWorker.enable")
        session.send("ServiceWorker.stopAllWorkers")
        session.detach()

    def worker(self):
        self.control.evaluate("chrome.runtime.sendMessage('server-state')")  # Wakes it.
        return next(one for one in self.browser.service_workers if one.url.startswith(self.url))

    def stored(self):
        """What the person has stored: the worker adds the server's command in its own time."""
        entries = self.control.evaluate("chrome.storage.local.get(null)")
        return {name: entry for name, entry in entries.items() if name != "startCommand"}

    def notifications(self):
        return list(self.control.evaluate("chrome.notifications.getAll()"))

    def visit(self, url):
        page = self.browser.new_page()
        page.goto(url)
        return page

    def close_pages(self):
        for page in self.browser.pages:
            if page is not self.control:
                page.close()

    def options(self):
        page = self.visit(f"{self.url}/ui/options.html")
        page.wait_for_selector("#address[value]")
        return page

    def popup(self, over):
        """The toolbar cannot be clicked from here, so its page is opened behind its tab."""
        popup = self.browser.new_page()
        over.bring_to_front()
        popup.goto(f"{self.url}/ui/popup.html")
        popup.wait_for_selector("#server:not(:empty)")
        return popup

    def icon(self, over):
        """The toolbar icon's badge and tooltip."""
        over.bring_to_front()
        return self.control.evaluate(f"""async () => {{
          const tab = {{ tabId: {ACTIVE_TAB}.id }};
          return [await chrome.action.getBadgeText(tab), await chrome.action.getTitle(tab)];
        }}""")

    def choose(self, over, at=None, ready="#reason:not(:empty)"):
        """The window that the context menu opens for the point `at`, or else the shortcut.

        The browser's own menu and shortcuts are out of reach, so their events are dispatched.
        """
        over.bring_to_front()
        if at:
            over.mouse.click(*at, button="right")
        event = (
            "contextMenus.onClicked.dispatch({ frameId: 0 }"
            if at
            else "commands.onCommand.dispatch('choose'"
        )
        window = self.open_window(over, event)
        window.wait_for_selector(ready)
        return window

    def open_window(self, over, event):
        """`event` is a call of `dispatch`, up to its last argument, which is the tab."""
        over.bring_to_front()
        with self.browser.expect_page() as opened:
            self.worker().evaluate(f"async () => chrome.{event}, {ACTIVE_TAB})")
        return opened.value
