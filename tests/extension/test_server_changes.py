"""A server that stops, or comes back with other settings."""

import json
import shlex
import shutil
import subprocess
from contextlib import contextmanager

import pytest

from harness.chromium import CHANGE_SETTINGS
from harness.site import Reply, web_site
from tests.support.commands import BIN, serving
from tests.support.extension import free_port
from tests.support.looks import PAIR, eventually, expect_looks, looks_in, recording
from tests.support.models import suggestive_model
from tests.support.photos import BETWEEN

LONGER_THAN_THE_GRACE_MS = 5000


@contextmanager
def running_in_a_shell(command):
    with subprocess.Popen(
        ["/bin/sh", "-c", f"exec {command}"], cwd="/", stdout=subprocess.DEVNULL
    ) as process:
        try:
            yield
        finally:
            process.terminate()


def welcome_page(extension):
    return extension.visit(f"{extension.url}/ui/welcome.html")


def command_on(page):
    return page.wait_for_selector("#start-command").inner_text()


@pytest.mark.thorough
def test_the_command_that_is_shown_starts_the_same_server(extension, show, tmp_path):
    folder = tmp_path / "Zoë's $HOME <b>"
    folder.mkdir()
    shutil.copy(BIN / "edge-serve", folder)
    suggestive_model(folder / "my model.onnx")
    options = ("--model", "my model.onnx", "--threshold", BETWEEN, "--no-covert")
    with serving(*options, folder=folder, cwd=folder, port=free_port()) as server:
        extension.change(address=server.url)
    extension.stop_worker()
    tab = show(PAIR)
    command = command_on(extension.popup(tab))
    assert shlex.split(command) == [
        str(folder / "edge-serve"),
        *("--model", str(folder / "my model.onnx"), "--threshold", str(BETWEEN), "--no-covert"),
        *("--port", str(server.port)),
    ]
    assert command_on(welcome_page(extension)) == command_on(extension.options()) == command
    tab.bring_to_front()
    with running_in_a_shell(command):
        expect_looks(tab, "blurred", "fine")


def test_before_any_contact_it_is_the_readmes_command(extension):
    port = free_port()
    extension.change(address=str(port))
    extension.control.evaluate("chrome.storage.local.remove('startCommand')")
    welcome = welcome_page(extension)
    assert command_on(welcome) == f".venv/bin/edge-serve --port {port}"
    assert "in EdgeVeil's folder" in welcome.inner_text("#start")


@pytest.mark.parametrize(
    ("told", "shown"),
    [
        (["/a b/edge-serve", "--model", "$(x); y"], "'/a b/edge-serve' --model '$(x); y'"),
        ([r"C:\Zoë’s\edge-serve.EXE", "$x"], r"& 'C:\Zoë’’s\edge-serve.EXE' '$x'"),  # noqa: RUF001
        ([r"C:\edgeveil\edge-serve.exe"], r"C:\edgeveil\edge-serve.exe"),
        (["/bin/echo", "/edge-serve"], ".venv/bin/edge-serve"),
        (["/a/edge-serve", "one\ntwo"], ".venv/bin/edge-serve"),
        (["/a/edge-serve", "\\'"], ".venv/bin/edge-serve"),
        ([r"\\far\share\edge-serve.exe"], ".venv/bin/edge-serve"),
        ("/a/edge-serve", ".venv/bin/edge-serve"),
    ],
)
def test_what_a_server_tells_is_checked_and_quoted(extension, told, shown):
    """The server is a fake, and no command is run."""
    health = {"status": "ok", "model": "fake", "allow_suggestive": False, "command": told}
    with web_site({"/v1/health": Reply(json.dumps(health).encode(), "application/json")}) as fake:
        extension.change(address=fake.url)
    port = free_port()
    extension.change(address=str(port))
    assert command_on(welcome_page(extension)) == f"{shown} --port {port}"


@pytest.mark.thorough
def test_one_notification_for_each_outage_in_which_pictures_wait(extension, show):
    expect_looks(show(PAIR), "blurred", "fine")  # Ends any earlier outage.
    extension.close_pages()
    port = free_port()
    extension.change(address=str(port))
    show("<p>Only text").wait_for_timeout(LONGER_THAN_THE_GRACE_MS)
    assert extension.notifications() == []

    # The browser does not tell a notification's text, so the call is watched.
    extension.worker().evaluate("""() => {
      const { create } = chrome.notifications;
      chrome.notifications.create = (id, notice) => create(id, (globalThis.notice = notice));
    }""")
    tab = show(PAIR)
    eventually(extension.notifications, ["outage"])
    message = extension.worker().evaluate("notice.message")
    assert extension.worker().evaluate("notice.title") == "EdgeVeil's server is not running"
    with extension.browser.expect_page() as opened:
        extension.worker().evaluate("chrome.notifications.onClicked.dispatch('outage')")
    assert message.endswith(f"\n{command_on(opened.value)}")

    extension.control.evaluate("chrome.notifications.clear('outage')")
    extension.stop_worker()
    tab = show(PAIR)
    tab.wait_for_timeout(LONGER_THAN_THE_GRACE_MS)
    assert extension.notifications() == []

    with serving("--threshold", BETWEEN, port=port):
        expect_looks(tab, "blurred", "fine")
    tab = show("<img src=first.png>")
    eventually(extension.notifications, ["outage"])
    with serving(port=port):
        expect_looks(tab, "first")
        eventually(extension.notifications, [])


def test_the_servers_own_strictness_is_shown(extension, show):
    tab = show(PAIR)
    extension.popup(tab).wait_for_selector("#strictness:has-text(': above 0.5%')")
    with serving("--strictness", "strict") as server:
        extension.change(address=server.url, allowSuggestive=True)
        options = extension.options()
        for page in (options, extension.popup(tab)):
            page.wait_for_selector("#strictness:has-text(': strict')")
        assert "own strictness is strict" in options.inner_text("#strictness-help")
        assert options.is_checked("#suggestive")
        assert options.is_checked("#coverCovert")


def test_open_pages_follow_a_restart_only_if_it_changes_something(extension, show):
    def come_back():
        extension.control.bring_to_front()
        tab.bring_to_front()

    with serving(port=free_port()) as server:  # Its own threshold passes both.
        extension.change(address=server.url)
        tab = show(PAIR)
        expect_looks(tab, "flagged", "fine")
    with recording(tab) as frames:
        come_back()
        eventually(lambda: extension.icon(tab)[0], "!")
        with serving(port=server.port):
            extension.stop_worker()
            come_back()
            eventually(lambda: extension.icon(tab)[0], "")
            tab.wait_for_timeout(1000)
    assert looks_in(frames) == {"flagged"}

    with serving("--threshold", BETWEEN, port=server.port):
        extension.stop_worker()
        come_back()
        expect_looks(tab, "blurred", "fine")


@pytest.mark.thorough
def test_firefox_notifies_too_and_follows_the_servers_strictness(firefox, firefox_tab, publish):
    # Without a desktop a notification closes at once, so either event counts.
    firefox.evaluate("""() => {
      for (const event of [browser.notifications.onShown, browser.notifications.onClosed]) {
        event.addListener((id) => { window.notified = id });
      }
    }""")
    firefox_tab.goto(publish(PAIR))
    expect_looks(firefox_tab, "blurred", "fine")  # Ends any earlier outage.
    port = free_port()
    firefox.evaluate(CHANGE_SETTINGS, {"address": str(port)})
    firefox.evaluate("() => { window.notified = null }")
    eventually(lambda: firefox.evaluate("() => window.notified"), "outage")
    with serving(port=port):
        expect_looks(firefox_tab, "flagged", "fine")
    with serving("--threshold", BETWEEN, port=port):
        firefox.bring_to_front()
        firefox_tab.bring_to_front()
        expect_looks(firefox_tab, "blurred", "fine")
