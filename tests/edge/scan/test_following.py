"""A scan follows its archive, and judges again only what it must."""

import json
import shutil
import time
from dataclasses import replace

import pytest

from edge import Classifier
from edge.corrections import Correction, CorrectionsFile, Identity
from tests.support.clips import cat, clip, coffee, zipped
from tests.support.photos import BETWEEN, encoded, photo
from tests.support.scans import rescan

CAT, COFFEE = encoded(cat()), encoded(coffee())
BIKE = encoded(photo("motorcycle_left.png").resize((256, 160)))


@pytest.fixture
def album(tmp_path):
    (tmp_path / "album" / "2019").mkdir(parents=True)
    for name, content in {"2019/cat": CAT, "2019/cup": COFFEE, "other": BIKE}.items():
        (tmp_path / "album" / name).write_bytes(content)
    time.sleep(0.03)  # Until then their time stamps are not trusted.
    return tmp_path / "album"


@pytest.fixture(params=["jsonl", "csv"])
def file(request, tmp_path):
    return tmp_path / f"scan.{request.param}"


def test_unchanged_nothing_is_judged_or_written(finder, file, album):
    (album / "empty.jpg").touch()
    (album / ".DS_Store").write_bytes(b"\0\0\0\x01Bud1")
    assert rescan(finder, file, album).changes == {"new": 4, "flagged": 1}
    before = file.stat()
    assert rescan(finder, file, album)[:2] == ([], {})
    assert (file.stat().st_mtime_ns, file.stat().st_ino) == (before.st_mtime_ns, before.st_ino)


def test_new_changed_and_removed_files(finder, file, album):
    rescan(finder, file, album)
    (album / "2019" / "cat").unlink()
    (album / "other").write_bytes(encoded(cat(), "BMP"))
    (album / "new").write_bytes(encoded(coffee(), "BMP"))
    judged, changes, records = rescan(finder, file, album)
    assert judged == ["new", "other"]
    assert changes == {"new": 1, "changed": 1, "removed": 1, "flagged": 1}
    assert sorted(records) == ["album/2019/cup", "album/new", "album/other"]


def test_what_is_renamed_or_copied_is_not_judged_or_counted_again(finder, file, album):
    first = rescan(finder, file, album).records["album/2019/cat"]
    (album / "2019").rename(album / "holiday")
    (album / "other").rename(album / "launch")
    shutil.copy(album / "launch", album / "launch 2")
    judged, changes, records = rescan(finder, file, album.rename(album.with_name("photos")))
    assert (judged, changes) == ([], {"moved": 3, "new": 1})
    assert len(records) == 4
    assert replace(records["photos/holiday/cat"], path=first.path) == first


def test_an_emptied_folder_no_longer_counts(finder, file, album):
    rescan(finder, file, album / "2019")
    for path in (album / "2019").iterdir():
        path.unlink()
    assert rescan(finder, file, album / "2019")[1:] == ({"removed": 2}, {})


def test_the_records_of_a_drive_that_is_not_there_are_kept(finder, tmp_path, album):
    rescan(finder, file := tmp_path / "scan", album)
    records = [json.loads(line) for line in file.read_text().splitlines()]
    for record in records[:2]:  # As if 2019 were where another drive is mounted.
        record["provenance"]["stat"] += "1"
    file.write_text("".join(f"{json.dumps(record)}\n" for record in records))
    for path in (album / "2019").iterdir():
        path.unlink()
    assert rescan(finder, file, album).changes == {"away": 2}
    shutil.rmtree(album)
    _, changes, kept = rescan(finder, file, album)
    assert (changes["away"], kept["album"].status) == (3, "error")


def test_what_is_excluded_no_longer_counts(finder, file, album):
    rescan(finder, file, album)
    assert list(rescan(finder, file, album, exclude=["2019"]).records) == ["album/other"]


def test_another_threshold_gives_what_a_new_scan_would(finder, file, album):
    (album / "both.zip").write_bytes(zipped({"a": COFFEE, "b": CAT}))
    (album / "cup.zip").write_bytes(zipped({"a": COFFEE, "b": COFFEE}))
    (album / "cat.mp4").write_bytes(clip(1.5, (0.5, 1)))
    lax, options = Classifier(covert=False), {"provenance": None, "since": None}
    rescan(lax, file, album)
    for classifier, change in ((finder, "flagged"), (lax, "cleared")):
        judged, changes, records = rescan(classifier, file, album)
        assert (judged, changes) == (["both.zip", "cat.mp4"], {change: 3})
        fresh = rescan(classifier, file.with_stem(change), album).records
        for name, record in records.items():
            assert replace(record, **options) == replace(fresh[name], **options)
    assert rescan(lax, file, album).judged == []


def test_corrections_are_applied_to_stored_records_and_taken_back(finder, file, album):
    records = rescan(finder, file, album).records
    corrections = CorrectionsFile(file.with_name("corrections.json"), may_be_new=True)
    decided = {"album/2019/cat": False, "album/2019/cup": True}
    changes = {
        (identity := Identity.of(records[name])).sha256: Correction.made_now(
            identity, cover, records[name]
        )
        for name, cover in decided.items()
    }
    corrections.change(changes)
    corrected = Classifier(threshold=BETWEEN, covert=False, corrections=corrections.path)
    for _ in range(2):
        judged, _, now = rescan(corrected, file, album)
        assert judged == []
        assert {n: r.flagged for n, r in now.items() if r.decided_by == "correction"} == decided
    corrections.change(dict.fromkeys(changes))
    judged, _, now = rescan(corrected, file, album)
    assert judged == ["cat", "cup"]
    assert [now[name].flagged for name in decided] == [True, False]
