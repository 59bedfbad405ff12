"""The stores' zips, installed in a browser that already has a page open."""

import shutil
import subprocess
import sys
from pathlib import Path

import pytest
from marionette_driver.addons import Addons

from harness import firefox as gecko
from harness.chromium import CHANGE_SETTINGS, chromium, extension_page
from server.extension_folder import EXTENSION_FOLDER
from tests.support.commands import ROOT
from tests.support.extension import Extension
from tests.support.looks import PAIR, expect_looks

PAGE = PAIR + "<div><template shadowrootmode=closed><img src=flagged.png></template></div>"


@pytest.fixture(scope="module")
def zips(tmp_path_factory):
    command = [sys.executable, ROOT / "scripts/pack_extension.py", tmp_path_factory.mktemp("dist")]
    return [Path(line) for line in subprocess.check_output(command, text=True).splitlines()]


def test_chromiums_zip(tmp_path, zips, server, publish):
    shutil.unpack_archive(zips[0], tmp_path / "unpacked")
    with chromium(tmp_path / "profile", flags=["--enable-unsafe-extension-debugging"]) as browser:
        tab = browser.new_page()
        tab.goto(publish(PAGE))
        expect_looks(tab, "flagged", "fine", "flagged")
        session = browser.browser.new_browser_cdp_session()
        loaded = session.send("Extensions.loadUnpacked", {"path": str(tmp_path / "unpacked")})
        Extension(extension_page(browser)).change(address=server.url)
        expect_looks(tab, "blurred", "fine", "blurred")

        manager = browser.new_page()
        manager.goto("chrome://extensions")
        details = manager.evaluate(
            """async (id) => {
              await chrome.developerPrivate.updateProfileConfiguration({ inDeveloperMode: true });
              return chrome.developerPrivate.getExtensionInfo(id);
            }""",
            loaded["id"],
        )
        assert details["installWarnings"] + details["manifestErrors"] == []


def test_firefoxs_zip(tmp_path, zips, server, publish):
    if not gecko.FIREFOX:
        pytest.skip("needs Firefox on the PATH")
    with gecko.firefox(tmp_path, None, {"xpinstall.signatures.required": False}) as driver:
        tab = gecko.Tab(driver)
        tab.goto(publish(PAGE))
        expect_looks(tab, "flagged", "fine", "flagged")
        Addons(driver).install(str(zips[1]), temp="esr" not in gecko.FIREFOX)
        options = gecko.Tab(driver)
        options.goto(f"{gecko.EXTENSION_URL}/ui/options.html")
        options.evaluate(CHANGE_SETTINGS, {"address": server.url})
        tab.bring_to_front()
        expect_looks(tab, "blurred", "fine", "blurred")


def test_the_bundles_are_fresh(tmp_path):
    command = ["npm", "run", "--silent", "bundle", "--", f"--outdir={tmp_path}"]
    subprocess.run(command, cwd=ROOT, check=True)
    fresh, committed = (
        {file.name: file.read_text("utf-8") for file in folder.iterdir()}
        for folder in (tmp_path, EXTENSION_FOLDER / "bundles")
    )
    is_fresh = fresh == committed
    assert is_fresh, "run `npm run bundle`, and commit the result"
