import json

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
    typed = " HTTPS://Home.test/page?a=1\r\n\r\n*.home.test  bücher.test:8080;test\n"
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
    }
    parse = """async (typed) => {
      const { parseServer } = await import("/shared/addresses.js");
      try { return parseServer(typed) } catch (error) { return error.message }
    }"""
    for typed, answer in answers.items():
        parsed = extension.control.evaluate(parse, typed)
        assert parsed == answer if "://" in answer else answer in parsed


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
        reason = extension.choose(tab).inner_text("#reason")
        assert "looks like hidden-camera or surveillance footage" in reason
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
    extension.store(corrections={"version": 1, "entries": [CORRECTION]})
    options = extension.options()
    with options.expect_download() as download:
        options.click("text='Export'")
    exported = download.value.path().read_text()
    assert "a-secret" not in exported

    on_windows = exported.replace("\n", "\r\n").encode("utf-8-sig")
    for content in (exported.encode(), on_windows):
        extension.reset(address=server.url)
        assert import_file(options, content) == "Imported."
        assert extension.stored()["settings"].items() >= chosen.items()
        assert extension.stored()["corrections"]["entries"] == [CORRECTION]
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
        (backup(version=3).encode(), "has format version 3"),
        (backup(settings={"enabled": False}).encode(), "“enabled” is not a setting"),
        (backup(settings={"address": "http://far.test"}).encode(), "needs an https address"),
        (backup(corrections=[{"hex": "xyz"}]).encode(), "corrections are damaged"),
        (b" " * (9 << 20), "is over 8 MiB"),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_a_wrong_file_changes_nothing(extension, content, cause):
    before = extension.stored()
    assert cause in import_file(extension.options(), content)
    assert extension.stored() == before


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
