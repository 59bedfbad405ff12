"""A review that comes after other reviews, rescans, and changes made by hand."""

import json
import shutil
from contextlib import closing, contextmanager

import pytest

from edge import EdgeVeilError
from edge.corrections import CorrectionsFile
from server.review.labels import training_sheet
from server.review.quarantine import Quarantine
from server.review.scanned import read_scan
from server.review.session import Session
from tests.support.clips import cat
from tests.support.photos import encoded
from tests.support.scans import rescan


@pytest.fixture
def photo(tmp_path):
    (path := tmp_path / "album" / "cat.png").parent.mkdir()
    path.write_bytes(encoded(cat()))
    return path


@pytest.fixture
def scan(tmp_path, photo, finder):
    rescan(finder, tmp_path / "scan", photo.parent)
    return tmp_path / "scan"


@contextmanager
def review(scan, quarantine="quarantine"):
    corrections = CorrectionsFile(scan.with_name("corrections.json"), may_be_new=True)
    with closing(Quarantine(scan.parent / quarantine)) as held:
        yield Session(read_scan(scan), corrections, held)


def write_with_paths(scan, *paths):
    record = json.loads(scan.read_text())
    scan.write_text("".join(f"{json.dumps(record | {'path': path})}\n" for path in paths))


def test_relative_paths_that_are_all_in_quarantine(scan, photo, monkeypatch):
    write_with_paths(scan, "album/cat.png")
    monkeypatch.chdir(scan.parent)
    with review(scan) as session:
        assert session.move_to_quarantine([0]) == {}
    monkeypatch.chdir(photo.parent)
    with pytest.raises(EdgeVeilError, match="Run this from the folder"), review(scan):
        pass
    monkeypatch.chdir(scan.parent)
    with review(scan) as session:
        assert (len(session.items), session.restore([0])) == (1, {})
    assert photo.exists()


def test_a_file_counts_once_however_its_path_is_spelled(scan, photo, monkeypatch):
    write_with_paths(scan, "album/cat.png", "./album/cat.png", str(photo))
    monkeypatch.chdir(scan.parent)
    with review(scan) as session:
        assert (session.scan.total, len(session.items)) == (1, 1)


def test_a_quarantine_that_the_next_scan_walked_into(scan, photo, finder):
    with review(scan, "album/held") as session:
        session.move_to_quarantine([0])
    assert "album/held/files/album/cat.png" in rescan(finder, scan, photo.parent).records
    with review(scan, "album/held") as session:
        assert [bool(item.held) for item in session.items] == [True]


def test_a_file_that_was_put_back_by_hand_is_held_once(scan, photo):
    with review(scan) as session:
        session.move_to_quarantine([0])
        shutil.move(session.path_of(session.items[0]), photo)
    with review(scan) as session:
        session.move_to_quarantine([0])
    with review(scan) as session:
        assert [bool(item.held) for item in session.items] == [True]


def test_a_file_that_has_changed_is_not_exported_under_its_old_label(scan, photo):
    with review(scan) as session:
        session.decide({0: "fine"})
        assert str(photo) in training_sheet(session)[0]
        photo.write_bytes(b"another")
        text, left_out = training_sheet(session)
    assert (str(photo) in text, left_out) == (False, 1)


@pytest.mark.parametrize("name", ["scan.jsonl", "scan.csv"])
def test_no_record_is_lost_to_an_editors_line_breaks(tmp_path, photo, finder, name):
    shutil.copy(photo, photo.with_name("copy.png"))
    rescan(finder, scan := tmp_path / name, photo.parent)
    whole = scan.read_bytes()
    for cut, count in ((0, 2), (1, 2), (2, 1), (40, 1)):
        scan.write_bytes(whole[: len(whole) - cut])
        assert len(read_scan(scan).records) == count
    scan.write_bytes(whole.replace(b"\n", b"\r"))
    with pytest.raises(EdgeVeilError, match="line 1"):
        read_scan(scan)
