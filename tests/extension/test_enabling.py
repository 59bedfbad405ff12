"""Tabs that were opened before the extension was disabled, and while it was."""

from harness import firefox as gecko
from harness.chromium import CHANGE_SETTINGS, chromium, extension_page
from server.extension_folder import EXTENSION_FOLDER
from tests.support.extension import Extension
from tests.support.looks import PAIR, expect_looks

PAGE = PAIR + "<style>p { margin: 0; background: url(flagged.png) }</style><p></p>"
COVERED, BARE = ("blurred", "fine", "grey"), ("flagged", "fine", "flagged")


def expect_both_to_obey(older, newer, change):
    for enabled, looks in ((True, COVERED), (False, BARE), (True, COVERED)):
        change(enabled=enabled)
        for tab in (older, newer):
            tab.bring_to_front()
            expect_looks(tab, *looks)


def test_in_chromium(tmp_path, server, publish):
    with chromium(tmp_path, EXTENSION_FOLDER) as browser:
        extension = Extension(extension_page(browser))
        extension.change(address=server.url)
        older = extension.visit(publish(PAGE))
        expect_looks(older, *COVERED)
        manager = extension.visit("chrome://extensions")
        switch = """async ([id, on]) => {
          await chrome.developerPrivate.updateProfileConfiguration({ inDeveloperMode: true });
          await chrome.management.setEnabled(id, on);
        }"""
        identity = extension.url.rpartition("/")[2]
        manager.evaluate(switch, [identity, False])
        newer = extension.visit(publish(PAGE))
        expect_looks(newer, *BARE)
        manager.evaluate(switch, [identity, True])
        newer.bring_to_front()
        expect_looks(newer, *COVERED)
        extension = Extension(extension.visit(f"{extension.url}/manifest.json"))
        expect_both_to_obey(older, newer, extension.change)


SWITCH = """const [id, action] = arguments;
const { AddonManager } = ChromeUtils.importESModule("resource://gre/modules/AddonManager.sys.mjs");
return AddonManager.getAddonByID(id).then((addon) => addon[action]()).then(() => null);"""


def test_in_firefox(firefox, firefox_tab, publish):
    driver, older = firefox.driver, firefox_tab

    def switch(action):
        with driver.using_context("chrome"):
            driver.execute_script(SWITCH, [gecko.ID, action])

    older.goto(publish(PAGE))
    expect_looks(older, *COVERED)
    firefox.goto("about:blank")  # Disabling would close its tab.
    switch("disable")
    newer = gecko.Tab(driver)
    newer.goto(publish(PAGE))
    expect_looks(newer, *BARE)
    switch("enable")
    expect_looks(newer, *COVERED)
    firefox.goto(f"{gecko.EXTENSION_URL}/ui/options.html")
    expect_both_to_obey(older, newer, lambda **changes: firefox.evaluate(CHANGE_SETTINGS, changes))
    newer.close()
