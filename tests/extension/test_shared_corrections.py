"""Corrections that come from edge-review, or go to the server."""

import json

from edge import Classifier
from edge.corrections import Correction, CorrectionsFile, Identity
from harness.site import Reply
from tests.support.commands import serving
from tests.support.corrections import correction_for, inset_pair
from tests.support.looks import PAIR, expect_looks, picture
from tests.support.photos import BETWEEN, encoded


def test_fine_does_not_clear_a_near_copy_with_an_inset(extension, show, site, finder, tmp_path):
    plain, with_inset = inset_pair(finder)
    site.routes |= {"/plain.png": Reply(plain), "/inset.png": Reply(with_inset)}
    tab = show("<img src=plain.png><img src=inset.png><img src=fine.png>")
    expect_looks(tab, "blurred", "blurred", "fine")
    extension.choose(tab, at=(90, 60)).click("text=This is fine")
    expect_looks(tab, "flagged", "blurred", "fine")
    assert "explicit" in extension.choose(tab, at=(290, 60)).inner_text("#reason")

    with (options := extension.options()).expect_download() as download:
        options.click("#export")
    download.value.save_as(exported := tmp_path / "edgeveil.json")
    corrected = Classifier(threshold=BETWEEN, covert=False, corrections=exported)
    assert [corrected.classify(one).flagged for one in (plain, with_inset)] == [False, True]


def test_edge_reviews_file_is_imported_or_given_to_the_server(
    extension, show, finder, tmp_path, server
):
    file = CorrectionsFile(tmp_path / "scan.corrections.json", may_be_new=True)
    file.change({"0" * 64: Correction(Identity("0" * 64), True)})
    with serving("--threshold", BETWEEN, "--corrections", file.path) as obeying:
        extension.change(address=obeying.url)
        expect_looks(tab := show(PAIR), "blurred", "fine")
        for name, cover in (("flagged", False), ("fine", True)):
            correction = correction_for(finder, encoded(picture(name)), cover)
            file.change({correction.identity.sha256: correction})
        extension.worker()
        expect_looks(tab, "flagged", "blurred")
        assert not extension.choose(tab, at=(290, 60)).is_visible("#forget")

    extension.options().set_input_files("#file", file.path)
    extension.change(address=server.url)
    expect_looks(show(PAIR), "flagged", "blurred")
    stored = extension.stored()["corrections"]["entries"]
    assert stored == json.loads(file.path.read_text())["corrections"][1:]
