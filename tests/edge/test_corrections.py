import io
import json
import os
import shutil
import threading
from pathlib import Path

import numpy as np
import pytest

from edge import Classifier, EdgeVeilError, Result, Scores
from edge.corrections import (
    MATCH_BITS,
    SURE_BITS,
    Correction,
    Corrections,
    CorrectionsFile,
    Identity,
)
from edge.media import preview
from edge.policy import Policy
from edge.redact import Redactor
from tests.support.clips import cat, clip, coffee, pdf
from tests.support.commands import STORED
from tests.support.corrections import correction_for, inset_pair
from tests.support.photos import BETWEEN, HIGHER, LOWER, SAMPLES, encoded, photo

POLICY = Policy("strict", 0.5, 0.9, flags_covert=True)


@pytest.fixture(scope="module")
def corrected(tmp_path_factory, cache):
    (path := tmp_path_factory.mktemp("corrections") / "file.json").write_text(
        '{"format": "edgeveil-corrections", "version": 1}'
    )
    return Classifier(threshold=BETWEEN, covert=False, corrections=path)


@pytest.fixture
def correct(corrected, finder):
    """Through a second reader of the file, as edge-review is."""
    file = CorrectionsFile(corrected.corrections.path)

    def correct(content, cover):
        correction = correction_for(finder, content, cover)
        file.change({correction.identity.sha256: correction})

    yield correct
    file.change(dict.fromkeys(file.current().by_content))


def test_they_hold_for_copies(corrected, correct):
    correct((SAMPLES / HIGHER).read_bytes(), cover=False)
    correct((SAMPLES / LOWER).read_bytes(), cover=True)
    copies = [encoded(photo(name).reduce(2), "JPEG", quality=90) for name in (HIGHER, LOWER)]
    fine, flagged, other = corrected.classify_many([*copies, photo("motorcycle_left.png")])
    assert (fine.verdict, fine.flagged, fine.decided_by) == ("safe", False, "correction")
    assert (flagged.verdict, flagged.flagged, flagged.decided_by) == (
        "explicit",
        True,
        "correction",
    )
    assert other.decided_by == "model"


def test_fine_does_not_clear_the_same_photo_with_an_inset(corrected, correct, finder):
    plain, with_inset = inset_pair(finder)
    correct(plain, cover=False)
    assert [corrected.classify(one).flagged for one in (plain, with_inset)] == [False, True]
    correct(with_inset, cover=False)
    assert not corrected.classify(with_inset).flagged


def test_videos_and_documents_go_by_their_whole_content(corrected, correct, tmp_path):
    video, document = clip(1, (0, 1)), pdf([cat(), coffee()])
    for content in (video, document):
        correct(content, cover=False)
    (tmp_path / "video").write_bytes(video)
    reading, writing = os.pipe()
    threading.Thread(target=lambda: [os.write(writing, video), os.close(writing)]).start()
    with open(reading, "rb") as pipe:
        for source in (video, tmp_path / "video", io.BytesIO(video), pipe, document):
            result = corrected.classify(source)
            assert (result.flagged, result.segments or None) == (False, None)
    assert corrected.classify(pdf([cat(), cat()])).flagged


def test_a_video_that_a_person_flagged_is_blurred_throughout(corrected, correct, tmp_path):
    (path := tmp_path / "cup.mp4").write_bytes(content := clip(1))
    correct(content, cover=True)
    copy = Redactor(tmp_path / "out", [str(path)], corrected).copy(corrected.classify(path))
    for time in (0, 0.9):
        before, after = (
            np.diff(preview(one, 256, time=time).image, axis=1) for one in (path, copy)
        )
        assert np.abs(after.astype(np.int8)).mean() < np.abs(before.astype(np.int8)).mean() / 4


def identity(bits=0, sha256=None):
    return Identity(sha256, "f1", f"{(1 << bits) - 1:0256x}")


def outcome(entries, scores, bits=0, sha256=None, error=None):
    result = Result(None, *POLICY.decide(scores), scores, error)
    corrected = Corrections(entries).corrected(result, identity(bits, sha256), POLICY)
    return corrected and corrected.flagged


FINE = Correction(identity(sha256="a"), False, {"nsfw": 0.6, "explicit": 0.1, "covert": 0.1})


@pytest.mark.parametrize(
    ("scores", "is_cleared"),
    [
        (Scores(0.1, 0.6, 0.1), True),
        (Scores(0.4, 0.3, 0.8), True),
        (Scores(0.1, 0.7, 0.1), False),
        (Scores(0.6, 0.0, 0.1), False),
        (Scores(0.1, 0.5, 0.95), False),
    ],
)
def test_each_score_that_would_flag_a_copy_must_not_be_clearly_higher(scores, is_cleared):
    assert outcome([FINE], scores, MATCH_BITS) is (False if is_cleared else None)
    assert outcome([FINE], scores, MATCH_BITS + 1) is None
    assert outcome([FINE], scores, sha256="a") is False
    assert outcome([FINE], scores, sha256="a", error="it is truncated") is None


def test_the_files_own_correction_wins_and_otherwise_the_newest():
    cover, scores = Correction(identity(10, "b"), True), Scores(0.1, 0.5)
    assert outcome([FINE, cover], scores) is True
    assert outcome([cover, FINE], scores) is False
    assert outcome([FINE, cover], scores, sha256="a") is False
    assert outcome([cover, FINE], Scores(0.9, 0.0)) is True


def test_a_fine_without_scores_holds_only_for_closer_copies():
    old = [Correction(identity(), False)]
    assert [outcome(old, Scores(0.9, 0), SURE_BITS + more) for more in (0, 1)] == [False, None]


def test_the_export_of_0_6_0_is_read_and_keeps_its_settings(tmp_path):
    path = shutil.copy(STORED / "edgeveil.json", tmp_path)
    before, file = json.loads(Path(path).read_text()), CorrectionsFile(path)
    file.change({"0" * 64: Correction(Identity("0" * 64), True)})
    after = json.loads(Path(path).read_text())
    assert after["corrections"][:-1] == before["corrections"] != []
    assert after["settings"] == before["settings"]


@pytest.mark.parametrize("encoding", ["utf-8-sig", "utf-16"])
def test_as_an_editor_saves_it(tmp_path, encoding):
    (tmp_path / "saved").write_text(
        (STORED / "edgeveil.json").read_text(), encoding, newline="\r\n"
    )
    entries = CorrectionsFile(tmp_path / "saved").current().entries
    assert entries == CorrectionsFile(STORED / "edgeveil.json").current().entries


@pytest.mark.parametrize(
    ("changes", "message"),
    [
        ({"format": "other"}, "neither corrections"),
        ({"version": 2}, "upgrade EdgeVeil"),
        ({"corrections": [{"cover": "false", "sha256": "0" * 64}]}, "damaged"),
        ({"corrections": [{"cover": False}]}, "damaged"),
        ({"corrections": [{"cover": False, "network": "f1", "hex": "xyz"}]}, "damaged"),
        ({"corrections": 3}, "damaged"),
        (None, "no such file"),
    ],
)
def test_a_wrong_file_is_refused(tmp_path, changes, message):
    if changes:
        document = {"format": "edgeveil-corrections", "version": 1} | changes
        (tmp_path / "file").write_text(json.dumps(document))
    with pytest.raises(EdgeVeilError, match=message):
        Classifier(corrections=tmp_path / "file")


def test_a_fine_does_not_clear_an_animation_by_its_first_frame(corrected, correct):
    first, second = coffee().resize((200, 200)), cat().resize((200, 200))
    one, other = (
        encoded(first, "PNG", save_all=True, append_images=[later], duration=800)
        for later in (second, second.rotate(2))
    )
    correct(one, cover=False)
    assert [result.flagged for result in corrected.classify_many([one, other])] == [False, True]


def test_a_flag_does_not_make_a_covert_picture_explicit():
    identity, result = Identity("0" * 64), Result("a", "covert", False, Scores(0.01, 0, 0.95))
    corrections = Corrections([Correction(identity, cover=True)])
    flagged = corrections.corrected(result, identity, Policy("balanced", 0.5, 0.9))
    assert (flagged.verdict, flagged.flagged) == ("covert", True)
