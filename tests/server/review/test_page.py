"""From a scan through review, correction, quarantine and undo to a second scan, in Chromium."""

import time

import pytest
from playwright.sync_api import expect

from export.data.labelled import read_labelled
from harness.chromium import chromium
from tests.support.commands import run
from tests.support.photos import BETWEEN, HIGHER, encoded, photo
from tests.support.review import MARKUP, archive, reviewing
from tests.support.scans import read, rescan

expect.set_options(timeout=20_000)
DETAIL = """(canvas) => {
  if (!canvas.width) return null;
  const { data } = canvas.getContext("2d").getImageData(0, 0, canvas.width, canvas.height);
  const isJump = (value, at) => at % (4 * canvas.width) > 3 && Math.abs(value - data[at - 4]) > 24;
  const jumps = data.filter(isJump);
  return jumps.length / data.length;
}"""


@pytest.fixture(scope="module")
def browser(tmp_path_factory):
    with chromium(tmp_path_factory.mktemp("profile")) as running:
        yield running


@pytest.fixture
def page(browser):
    page, errors = browser.new_page(), []
    page.on("pageerror", lambda error: errors.append(error))
    page.on("dialog", lambda dialog: errors.append(dialog))
    yield page
    page.close()
    assert errors == []


def card(page, name):
    return page.locator("#grid").get_by_role("option", name=name)


def press(page, key, message):
    page.keyboard.press(key)
    expect(page.locator("#message")).to_contain_text(message)


def tab(page, name):
    page.get_by_role("tab", name=name).click()


def detail_of(canvas):
    expect(canvas).not_to_have_attribute("width", "0")
    return canvas.evaluate(DETAIL)


def test_from_one_scan_to_the_next(tmp_path, page, classifier):
    album, scan = archive(tmp_path / "album"), tmp_path / "scan.jsonl"
    command = ("edge-infer", album, "--resume", scan, "--threshold", BETWEEN, "--only-flagged")
    assert run(*command).stderr.endswith("5 flagged, 1 passed, 1 unreadable, 1 skipped\n")
    held, video = tmp_path / "scan.quarantine/files/album/2020/clip.mp4", album / "2020/clip.mp4"
    before = (video.read_bytes(), video.stat().st_mtime_ns)

    with reviewing(scan) as address:
        page.goto(address)
        expect(card(page, "")).to_have_count(4)
        assert "#" not in page.url
        expect(card(page, "2 copies")).to_have_count(1)
        assert detail_of(card(page, "2 copies").locator("canvas")) == 0

        card(page, MARKUP).click()
        assert detail_of(page.locator("#picture")) == 0
        page.keyboard.press("v")
        assert detail_of(page.get_by_role("img", name="not blurred")) > 0.001
        page.get_by_text("What made up the covert score").click()
        expect(page.locator("#reasons")).to_contain_text("a regular photo")
        card(page, "report.pdf").click()
        expect(page.locator("#reasons")).to_contain_text("page 2")
        expect(page.locator("#region")).to_be_visible()
        assert detail_of(page.locator("#picture")) == 0

        card(page, "2 copies").click()
        press(page, "f", "Marked fine: 2 files")
        press(page, "u", "Undone: 2 files")
        press(page, "f", "Marked fine: 2 files")
        card(page, "report.pdf").click()
        press(page, "x", "Flagged: 1 file")
        card(page, "clip.mp4").click()
        expect(page.get_by_role("button", name="0:01.")).to_be_visible()
        press(page, "Control+a", "")
        press(page, "q", "Moved to quarantine: 3 files")
        expect(page.get_by_text("Nothing is flagged.")).to_be_visible()
        press(page, "Control+z", "Undone: 3 files")
        card(page, "clip.mp4").click()
        page.get_by_role("button", name="Move to quarantine").click()
        expect(page.get_by_role("tab", name="Quarantine 1")).to_be_visible()
        assert (held.exists(), video.exists()) == (True, False)
        tab(page, "Unreadable 1")
        expect(card(page, "cut.jpg")).to_contain_text("truncated")
        expect(page.get_by_role("button", name="Fine")).to_be_disabled()

        with page.expect_download() as download:
            page.get_by_role("button", name="Export").click()
        download.value.save_as(sheet := tmp_path / "decisions.csv")
        expect(page.locator("#message")).to_contain_text("Left out: 1 decision")
    assert {(one.path, one.label) for one in read_labelled(sheet)} == {
        (str(album / name), "safe") for name in ("2019/cat.png", "2020/cat copy.jpg")
    }

    time.sleep(1)  # Scans are dated to the second.
    (album / "small.jpg").write_bytes(encoded(photo(HIGHER).reduce(2), "JPEG", quality=90))
    (album / "new.png").write_bytes(encoded(photo(HIGHER).crop((60, 0, 400, 300))))
    second = run(*command)
    assert "2 new, 1 removed, 1 newly flagged, 2 no longer flagged" in second.stderr
    assert second.stderr.endswith("3 flagged, 4 passed, 1 unreadable, 1 skipped\n")
    assert "report.pdf (by a correction)" in second.stdout
    assert sum(one.decided_by == "correction" for one in read(scan)) == 4

    with reviewing(scan) as address:
        page.goto(address)
        page.get_by_label("Found").select_option(index=1)
        expect(card(page, "")).to_contain_text(["new.png"])
        expect(card(page, "")).to_have_count(1)
        page.get_by_label("Found").select_option(index=0)
        tab(page, "Quarantine 1")
        card(page, "clip.mp4").click()
        press(page, "r", "Restored: 1 file")
        expect(page.get_by_role("tab", name="Quarantine 0")).to_be_focused()
        tab(page, "Fine 3")
        press(page, "Control+a", "")
        press(page, "c", "Decision cleared: 2 files")
        expect(page.get_by_role("tab", name="Flagged 7")).to_be_visible()
        press(page, "u", "Undone: 2 files")
        expect(page.get_by_role("tab", name="Fine 3")).to_be_visible()
    assert (video.read_bytes(), video.stat().st_mtime_ns, held.exists()) == (*before, False)


def test_filters_the_slider_the_keyboard_and_a_narrow_window(tmp_path, page, finder):
    album, scan = archive(tmp_path / "album"), tmp_path / "scan.csv"
    scores = [one.scores.nsfw for one in rescan(finder, scan, album).records.values() if one.scores]
    (album / "report.pdf").write_bytes(b"another")
    with reviewing(scan) as address:
        page.goto(address)
        expect(page.locator("#would-flag")).to_contain_text("0.005 would flag 5 files")
        page.get_by_label("Threshold").fill("0.02")
        expect(page.locator("#would-flag")).to_contain_text(f"{sum(s > 0.02 for s in scores)} file")
        expect(card(page, "report.pdf")).to_contain_text("changed since the scan")
        card(page, "report.pdf").click()
        press(page, "q", "report.pdf: it has changed since the scan")

        press(page, "Home", "")
        press(page, "Shift+End", "")
        expect(page.locator("#chosen")).to_have_text("5 files selected")
        page.get_by_label("Folder").select_option("2019")
        expect(card(page, "")).to_have_count(1)

        page.set_viewport_size({"width": 380, "height": 640})
        page.get_by_role("button", name="Close").click()
        assert page.evaluate("document.documentElement.scrollWidth") == 380
        press(page, "Enter", "")
        expect(page.get_by_role("button", name="Show picture")).to_be_in_viewport()
        press(page, "Escape", "")
        expect(card(page, "cat.png")).to_be_focused()
        press(page, "v", "")
        expect(page.get_by_role("button", name="Blur again")).to_be_focused()
        page.locator("#flag").press("Enter")
        expect(page.get_by_role("button", name="Close")).to_be_focused()

        page.goto(address.partition("#")[0] + "#wrong")
        expect(page.get_by_role("alert")).to_contain_text("needs the whole address")
