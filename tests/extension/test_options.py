import json
from datetime import datetime, timedelta, timezone

import pytest

from harness.chromium import chromium, extension_page
from harness.site import Reply
from server.extension_folder import EXTENSION_FOLDER
from tests.support.certificates import make_certificate, trusting
from tests.support.commands import STORED, serving
from tests.support.covert import flagging_the_higher
from tests.support.extension import Extension
from tests.support.looks import PAIR, eventually, expect_looks, picture
from tests.support.models import suggestive_model
from tests.support.photos import BETWEEN

CORRECTION = {"network": "f1-another", "hex": "0123abcd" * 32, "cover": True}


def submit(options, form, **fields):
    for name, value in fields.items():
        options.fill(f"#{name}", value)
    options.evaluate(f"document.getElementById('{form}-result').textContent = ''")
    options.click(f"#save-{form}")
    return options.wait_for_selector(f"#{form}-result:not(:empty)").inner_text()


def import_file(options, content):
    options.evaluate("document.getElementById('backup-result').textContent = ''")
    file = {"name": "<b>.json", "mimeType": "application/json", "buffer": content}
    options.set_input_files("#file", file)
    return options.wait_for_selector("#backup-result:not(:empty)").inner_text()


def test_sites_as_people_type_them(extension, show):
    options = extension.options()
    typed = " HTTPS://Home.test/page?a=1\r\n\r\n*.home.test  bücher.test:8080;http://test\n"
    assert submit(options, "sites", allowedSites=typed) == "Saved."
    saved = ["home.test", "xn--bcher-kva.test", "test"]
    assert extension.stored()["settings"]["allowedSites"] == saved
    expect_looks(show(PAIR, host="www.home.test"), "flagged", "fine")
    expect_looks(show(PAIR, host="nothome.test"), "blurred", "fine")

    assert "“Our school” is not a site" in submit(
        options, "sites", allowedSites="a.test, Our school"
    )
    assert "“<b>x” is not a site" in submit(options, "sites", allowedSites="a.test\n<b>x")
    assert extension.stored()["settings"]["allowedSites"] == saved
    assert options.input_value("#allowedSites") == "a.test\n<b>x"


def test_a_word_is_saved_as_a_site_only_if_it_is_meant_as_a_host(extension):
    extension.change(allowedSites=["intranet"])
    options = extension.options()
    for word in ("youtube", "YouTube/", "*.youtube", "youtube.", ".com", "chrome://settings"):
        assert f"“{word}” is only part of" in submit(options, "sites", allowedSites=word)
    for wrong in ("4399", "192.168.1", "me@home.test"):
        assert f"“{wrong}” is not a site" in submit(options, "sites", allowedSites=wrong)
    assert extension.stored()["settings"]["allowedSites"] == ["intranet"]

    typed = "intranet\nlocalhost:3000\nhttp://nas/photos\n[fd00::1]\n192.168.1.20"
    assert submit(options, "sites", allowedSites=typed) == "Saved."
    saved = ["intranet", "localhost", "nas", "[fd00::1]", "192.168.1.20"]
    assert extension.stored()["settings"]["allowedSites"] == saved
    exported = backup(settings={"allowedSites": ["wiki"]})
    assert import_file(options, exported.encode()) == "Imported."
    assert extension.stored()["settings"]["allowedSites"] == ["wiki"]


def test_words_are_not_saved_as_the_address(extension, server):
    answer = submit(extension.options(), "server", address="hello world")
    assert "“hello world” is not a server's address" in answer
    assert extension.stored()["settings"]["address"] == server.url


def test_addresses_as_people_type_them(extension):
    """Parsed only: saving one would have the extension call it."""
    answers = {
        " 9000 ": "http://127.0.0.1:9000",
        "localhost": "http://localhost:8477",
        "http://[::1]:81/": "http://[::1]:81",
        "Jetson.local": "https://jetson.local:8477",
        "192.168.1.20:443": "https://192.168.1.20",
        "http://192.168.1.20:8477": "needs an https address",
        "http://127.0.0.1.far.test": "needs an https address",
        "https://jetson.local/v1/health": "is not a server's address",
        "99999": "is not a server's address",
        "hello world": "is not a server's address",
        "https://hello%20world": "is not a server's address",
        "hello,world!": "is not a server's address",
        "jetson..local": "is not a server's address",
        "192.168.1": "is not a server's address",
        "localhost:0": "is not a server's address",
    }
    parse = """async (typed) => {
      const { parseServer } = await import("/shared/addresses.js");
      try { return parseServer(typed) } catch (error) { return error.message }
    }"""
    for typed, answer in answers.items():
        parsed = extension.control.evaluate(parse, typed)
        assert parsed == answer if "://" in answer else answer in parsed


@pytest.mark.thorough
def test_a_server_on_another_machine(tmp_path, classifier, publish, other_site):
    cert, key = make_certificate(tmp_path, "jetson.test")
    token = tmp_path / "token"
    token.write_text("a-token-of-some-length\n")
    files = ("--cert", cert, "--key", key, "--token-file", token)
    with (
        serving("--threshold", BETWEEN, *files) as server,
        chromium(tmp_path / "profile", EXTENSION_FOLDER, [trusting(cert)]) as browser,
    ):
        extension = Extension(extension_page(browser))
        options = extension.options()
        in_clear = other_site.url_as("jetson.test")
        assert "needs an https address" in submit(options, "server", address=in_clear)
        submit(options, "server", address=f"jetson.test:{server.port}", token="wrong")
        options.wait_for_selector("text=wants another token")
        tab = extension.visit(publish(PAIR))
        expect_looks(tab, "grey", "grey")
        submit(options, "server", token=token.read_text().strip() + " ")
        expect_looks(tab, "blurred", "fine")
    assert other_site.requests == []


def test_an_untrusted_certificate_is_refused(tmp_path, extension, show):
    cert, key = make_certificate(tmp_path, "localhost")
    with serving("--cert", cert, "--key", key) as server:
        extension.change(address=f"https://localhost:{server.port}")
        tab = show(PAIR)
        extension.popup(tab).wait_for_selector("text=does not trust its certificate")
        expect_looks(tab, "grey", "grey")


def test_suggestive_pictures_are_covered_until_the_person_says_otherwise(extension, show, tmp_path):
    model = suggestive_model(tmp_path / "model.onnx")
    with serving("--model", model, "--threshold", BETWEEN, "--allow-suggestive") as server:
        earlier = {"version": 2, "address": server.url, "coverSuggestive": False}
        extension.store(settings=earlier)
        tab = show(PAIR)
        expect_looks(tab, "blurred", "fine")
        window = extension.choose(tab)
        assert "It looks suggestive" in window.inner_text("#reason")
        window.close()
        options = extension.options()
        options.get_by_label("Cover suggestive pictures").click()
        options.wait_for_selector(".warning:has-text('lets nudity through')")
        expect_looks(tab, "flagged", "fine")


def test_a_server_that_would_pass_suggestive_pictures_unasked_is_not_used(extension, relay, show):
    """The answer is a fake, in the form that 0.6.0 gives."""
    result = {"status": "ok", "verdict": "suggestive", "flagged": False}
    result["scores"] = {"explicit": 0, "suggestive": 0.9, "covert": 0}
    relay.answer_batches_with(Reply(json.dumps({"status": "ok", "results": [result]}).encode()))
    tab = show("<img src=fine.png>")
    eventually(lambda: "older than this extension" in extension.icon(tab)[1], True)
    expect_looks(tab, "grey")


@pytest.mark.thorough
def test_the_covert_category(extension, show, classifier, tmp_path):
    model = flagging_the_higher(
        tmp_path / "moved.npz", classifier, *map(picture, ["first", "fine"])
    )
    with serving("--covert-model", model) as server:
        extension.change(address=server.url)
        tab = show("<img src=first.png><img src=fine.png>")
        expect_looks(tab, "first", "fine")
        options = extension.options()
        options.get_by_label("Cover covert pictures").click()
        expect_looks(tab, "blurred", "fine")
        assert options.is_hidden("#covert-off")
        window = extension.choose(tab)
        assert "looks like hidden-camera or surveillance footage" in window.inner_text("#reason")
        window.close()
        extension.change(coverCovert=False)
        expect_looks(tab, "first", "fine")
        extension.change(strictness="strict")
        expect_looks(tab, "blurred", "fine")
    with serving("--no-covert") as server:
        assert "There is no covert score: it was switched off." in server.banner
        extension.change(address=server.url)
        options.bring_to_front()
        options.wait_for_selector("text=This server gives no covert score")


def test_export_and_import(extension, server):
    chosen = {"cover": "solid", "strictness": "strict", "allowedSites": ["home.test"]}
    chosen |= {"coverCovert": True, "allowSuggestive": True}
    extension.change(**chosen, token="a-secret")
    corrections = [CORRECTION, CORRECTION | {"hex": "f" * 256, "date": "2026-03-01T10:00:00.000Z"}]
    extension.store(corrections={"version": 2, "entries": corrections})
    options = extension.options()
    with options.expect_download() as download:
        options.click("text='Export'")
    exported = download.value.path().read_text()
    assert "a-secret" not in exported
    assert json.loads(exported)["version"] == 3

    on_windows = exported.replace("\n", "\r\n").encode("utf-8-sig")
    for content in (exported.encode(), on_windows):
        extension.reset(address=server.url)
        assert import_file(options, content) == "Imported."
        assert extension.stored()["settings"].items() >= chosen.items()
        assert extension.stored()["corrections"]["entries"] == corrections
    assert options.input_value("#allowedSites") == "home.test"


def backup(**changes):
    whole = {"format": "edgeveil-backup", "version": 1, "settings": {"cover": "solid"}}
    return json.dumps(whole | {"corrections": [CORRECTION]} | changes)


@pytest.mark.parametrize(
    ("content", "cause"),
    [
        (backup().encode()[:-9], "<b>.json is not JSON"),
        (backup().encode("utf-16"), "is not JSON in UTF-8"),
        (b"[]", "is not EdgeVeil's export"),
        (backup(version=4).encode(), "has format version 4"),
        (backup(settings={"enabled": False}).encode(), "“enabled” is not a setting"),
        (backup(settings={"address": "http://far.test"}).encode(), "needs an https address"),
        (backup(corrections=[{"hex": "xyz"}]).encode(), "corrections are damaged"),
        (backup(corrections=[CORRECTION | {"date": "May"}]).encode(), "corrections are damaged"),
        (b" " * (9 << 20), "is over 8 MiB"),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_a_wrong_file_changes_nothing(extension, content, cause):
    before = extension.stored()
    assert cause in import_file(extension.options(), content)
    assert extension.stored() == before


def test_an_import_overturns_only_an_older_correction(extension, show):
    tab = show(PAIR)
    expect_looks(tab, "blurred", "fine")
    extension.choose(tab).click("text=This is fine")
    expect_looks(tab, "flagged", "fine")
    [made] = extension.stored()["corrections"]["entries"]
    undated = {"network": made["network"], "hex": made["hex"], "cover": False}
    near = f"{int(made['hex'], 16) ^ 0b111:0256x}"
    options = extension.options()

    def after_importing(mine, version, **theirs):
        extension.store(corrections={"version": 2, "entries": [mine]})
        file = backup(
            version=version, settings={}, corrections=[undated | {"cover": True} | theirs]
        )
        assert import_file(options, file.encode()) == "Imported."
        return show(PAIR)

    mine = undated | {"date": "2026-03-01T10:00:00.000Z"}
    for hex_ in (made["hex"], near):
        for date in ("2026-02-01T10:00:00.000Z", mine["date"], "2999-01-01T00:00:00.000Z"):
            expect_looks(after_importing(mine, 3, hex=hex_, date=date), "flagged")
        expect_looks(after_importing(mine, 2, hex=hex_), "flagged")
        expect_looks(after_importing(undated, 1, hex=hex_), "flagged")
        expect_looks(after_importing(mine, 3, hex=hex_, date=made["date"]), "blurred")
        assert len(extension.stored()["corrections"]["entries"]) == (2 if hex_ == near else 1)


def test_thousands_of_corrections_are_listed_by_date(extension):
    noon = datetime(2020, 1, 1, 12).astimezone(timezone.utc)
    dates = [f"{noon + timedelta(hours=8 * n):%Y-%m-%dT%H:%M:%S}.000Z" for n in range(5000)]
    dated = [CORRECTION | {"hex": f"{n:0256x}", "date": date} for n, date in enumerate(dates)]
    extension.store(corrections={"version": 2, "entries": [CORRECTION, *dated]})
    options = extension.options()
    rows = options.locator("#corrections-list li")
    options.wait_for_selector("text=1 to 10 of 5,001")
    assert rows.count() == 10
    assert "Jul 24, 2024" in rows.first.inner_text()
    options.click("#older")
    options.wait_for_selector("text=11 to 20 of 5,001")

    options.get_by_label("Go to a date").fill("2020-01-02")
    options.wait_for_selector("text=4,996 to 5,001 of 5,001")
    assert "No date" in rows.last.inner_text()
    rows.first.get_by_role("button").press("Enter")
    options.wait_for_selector("text=of 5,000")
    options.keyboard.press("Enter")  # The focus has moved to the next row.
    options.wait_for_selector("text=of 4,999")
    assert extension.stored()["corrections"]["entries"] == [CORRECTION, *dated[:3], *dated[5:]]


def test_what_0_6_0_stored_opens_whole(extension, server, show):
    stored = json.loads((STORED / "storage.json").read_text("utf-8"))
    stored["settings"]["address"] = server.url
    extension.store(**stored)
    expect_looks(show(PAIR), "grey", "grey")  # The cover is solid, and the second is corrected.
    expect_looks(show(PAIR, host="home.test"), "flagged", "fine")
    options = extension.options()
    options.click("#unlock")
    options.fill("#lock-password", "café au lait")
    options.keyboard.press("Enter")
    options.get_by_label("Flagged pictures get").select_option("A blur")
    expect_looks(show(PAIR), "blurred", "blurred")
    del stored["settings"]["coverSuggestive"]
    stored["settings"] |= {"version": 3, "cover": "blur", "allowSuggestive": False}
    assert extension.stored() == stored


def test_what_0_6_0_exported_is_imported_whole(extension, server):
    exported = json.loads((STORED / "edgeveil.json").read_text("utf-8"))
    exported["settings"]["address"] = server.url
    extension.change(allowSuggestive=True)
    assert import_file(extension.options(), json.dumps(exported).encode()) == "Imported."
    del exported["settings"]["coverSuggestive"]
    expected = exported["settings"] | {"version": 3, "allowSuggestive": False}
    assert extension.stored()["settings"] == expected
    assert extension.stored()["corrections"]["entries"] == exported["corrections"]
