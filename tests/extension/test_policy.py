"""Each browser reads a real policy file: Chromium the system's, and Firefox the person's own."""

import json
import subprocess
from contextlib import contextmanager

import pytest

from harness import firefox as gecko
from harness.chromium import CHANGE_SETTINGS, chromium, executable, extension_page
from server.extension_folder import EXTENSION_FOLDER
from tests.support.extension import Extension
from tests.support.looks import PAIR, eventually, expect_looks

LOOSENED = {"enabled": False, "strictness": "relaxed", "allowedSites": ["127.0.0.1"]}


@pytest.fixture
def policy(server):
    return {
        "enabled": True,
        "strictness": "server",
        "cover": "solid",
        "allowedSites": ["school.test"],
        "address": server.url,
        "allowReveal": False,
        "allowCorrections": False,
    }


@contextmanager
def managed_chromium(folder, extension_id, policy):
    """A mount namespace gives this browser alone its /etc/chromium."""
    probe = "unshare -rm mount -t tmpfs none /etc/chromium"
    if subprocess.run(probe, shell=True, capture_output=True).returncode:
        pytest.skip("needs Debian's Chromium, and leave to make a mount namespace")
    managed = folder / "etc" / "policies" / "managed"
    managed.mkdir(parents=True)
    wrapped = {"3rdparty": {"extensions": {extension_id: policy}}}
    (managed / "edgeveil.json").write_text(json.dumps(wrapped))
    launcher = folder / "chromium"
    launcher.write_text(f"""#!/bin/sh
        exec unshare -rm sh -c 'mount --bind "$0" /etc/chromium && exec "$@"' \\
            "{folder}/etc" "{executable()}" "$@"
    """)
    launcher.chmod(0o700)
    with chromium(folder / "profile", EXTENSION_FOLDER, program=launcher) as browser:
        yield Extension(extension_page(browser))


def test_in_chromium_it_sets_and_locks(tmp_path, shared_extension, policy, publish):
    with managed_chromium(tmp_path, shared_extension().url.split("//")[1], policy) as extension:
        extension.change(**LOOSENED, pausedUntil=4e12)
        expect_looks(extension.visit(publish(PAIR, host="school.test")), "flagged", "fine")
        tab = extension.visit(publish(PAIR))
        expect_looks(tab, "grey", "fine")

        def usable(page):
            page.wait_for_selector("text=locked by a policy")
            controls = page.locator(":is(button, input, select, textarea):enabled:visible")
            return {control.get_attribute("id") for control in controls.all()}

        assert usable(extension.popup(tab)) == {"settings"}
        assert usable(extension.choose(tab, at=(90, 60))) == {"close"}
        assert not usable(extension.options()) & {*policy, "suggestive"}


def test_in_firefox_it_does_too_and_a_mistake_fails_closed(tmp_path, policy, publish):
    if not gecko.FIREFOX:
        pytest.skip("needs Firefox on the PATH")
    managed = tmp_path / ".mozilla" / "managed-storage"
    managed.mkdir(parents=True)
    data = policy | {"enabled": "false", "coverSuggestive": True}
    manifest = {"name": gecko.ID, "description": "EdgeVeil", "type": "storage", "data": data}
    (managed / f"{gecko.ID}.json").write_text(json.dumps(manifest))
    with gecko.firefox(tmp_path, EXTENSION_FOLDER) as driver:
        options = gecko.Tab(driver)
        options.goto(f"{gecko.EXTENSION_URL}/ui/options.html")
        options.evaluate(CHANGE_SETTINGS, LOOSENED)
        text = "() => document.body.innerText"
        eventually(lambda: "The policy has a mistake. “enabled”" in options.evaluate(text), True)
        assert "coverSuggestive" not in options.evaluate(text)
        tab = gecko.Tab(driver)
        tab.goto(publish(PAIR))
        expect_looks(tab, "grey", "fine")
