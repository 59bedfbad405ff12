import os
import tracemalloc
from pathlib import Path

from hypothesis import given, settings
from hypothesis import strategies as st

from edge.scan import on_disk
from edge.scan.inputs import list_files


@settings(max_examples=30)
@given(st.sets(st.text(st.characters(), min_size=1), min_size=4))
def test_a_long_list_is_sorted_as_a_short_one(names):
    names |= {os.fsdecode(b"\xff"), "\ue000", "\U0001f408"}
    before, on_disk.NAMES_IN_MEMORY = on_disk.NAMES_IN_MEMORY, 3
    try:
        assert list(on_disk.in_order(names)) == sorted(names)
    finally:
        on_disk.NAMES_IN_MEMORY = before


def test_a_long_list_is_not_held_in_memory():
    def peak(count):
        tracemalloc.start()
        assert sum(1 for _ in on_disk.in_order(f"{n:040}" for n in range(count))) == count
        _, most = tracemalloc.get_traced_memory()
        tracemalloc.stop()
        return most

    assert peak(50_000) < 1.2 * peak(12_000)


def test_folders_that_all_link_to_one_another(tmp_path):
    for one in range(15):
        (tmp_path / str(one)).mkdir()
        (tmp_path / str(one) / "file").touch()
        for other in range(15):
            (tmp_path / str(one) / f"to {other}").symlink_to(f"../{other}")
    found = list(list_files(tmp_path))
    assert {f"{tmp_path}/{one}/file" for one in range(15)} <= set(found)
    assert len(found) <= 30


def test_folders_deeper_than_pythons_stack(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    monkeypatch.setattr(os.path, "realpath", os.path.abspath)  # It would only make this slow.
    path = "top"
    for _ in range(1100):
        os.mkdir(path)
        path += "/d"
    open(path, "w").close()
    try:
        assert list(list_files(Path("top"))) == [os.path.abspath(path)]
    finally:  # pytest's own clearing up is recursive.
        os.remove(path)
        os.removedirs(os.path.dirname(path))


def test_an_unreadable_folder_gets_an_error_and_the_rest_go_on(tmp_path, monkeypatch):
    (tmp_path / "a").mkdir()
    (tmp_path / "b").touch()
    real_scandir = os.scandir

    def refusing(path):  # No permission stops root, who may be running this.
        if path.endswith("a"):
            raise PermissionError(13, "Permission denied")
        return real_scandir(path)

    monkeypatch.setattr(os, "scandir", refusing)
    refused, file = list_files(tmp_path)
    assert (refused.error, refused.flagged) == (
        "the folder cannot be read: permission denied",
        True,
    )
    assert file == str(tmp_path / "b")
