"""No file is lost or doubled, wherever a move is cut off."""

import errno
import itertools
import os
import signal
import sys
import tempfile
import traceback
from contextlib import closing
from functools import partial
from pathlib import Path

import pytest

from edge import EdgeVeilError, Result
from server.review import moving, quarantine
from server.review.quarantine import JOURNAL, Quarantine

CONTENT, DATE = os.urandom(100_000), 1_234_567_890_123_456_789
NAME = os.fsdecode(b"2019/caf\xe9 \n<b>.jpg")


@pytest.fixture
def photo(tmp_path):
    (path := tmp_path / "album" / NAME).parent.mkdir(parents=True)
    path.write_bytes(CONTENT)
    path.chmod(0o640)
    os.utime(path, ns=(DATE, DATE))
    return path


@pytest.fixture(params=["same drive", "another drive"])
def folder(request, tmp_path):
    if request.param == "same drive":
        yield tmp_path / "quarantine"
        return
    if not os.path.isdir("/dev/shm") or os.stat("/dev/shm").st_dev == tmp_path.stat().st_dev:
        pytest.skip("needs a second file system at /dev/shm")
    with tempfile.TemporaryDirectory(dir="/dev/shm") as other:
        yield Path(other, "quarantine")


def take(folder, photo):
    with closing(Quarantine(folder)) as held:
        return held.path_of(held.take(Result(str(photo), error="x"), photo.parents[1]))


def restore_all(folder):
    with closing(Quarantine(folder)) as held:
        for one in list(held.held.values()):
            held.restore(one)


def files_in(*folders):
    found = (path for folder in folders for path in folder.rglob("*"))
    return [path for path in found if path.is_file() and path.name != JOURNAL]


def is_killed_at(step, work):
    """In a child, which dies before that line of the code that moves files."""
    if not (child := os.fork()):
        lines = itertools.count()

        def trace(frame, event, argument):
            if frame.f_code.co_filename not in (moving.__file__, quarantine.__file__):
                return None
            if event == "line" and next(lines) == step:
                os.kill(os.getpid(), signal.SIGKILL)
            return trace

        try:
            sys.settrace(trace)
            work()
            os._exit(0)
        except BaseException:
            traceback.print_exc()
            os._exit(1)
    status = os.waitstatus_to_exitcode(os.waitpid(child, 0)[1])
    assert status != 1
    return status != 0


@pytest.mark.parametrize(
    "is_back", [False, pytest.param(True, marks=pytest.mark.thorough)], ids=["taking", "restoring"]
)
def test_killed_at_each_step(photo, folder, is_back):
    album, places = photo.parents[1], set()
    for step in itertools.count():
        (folder / JOURNAL).unlink(missing_ok=True)
        if is_back:
            take(folder, photo)
        work = partial(restore_all, folder) if is_back else partial(take, folder, photo)
        was_killed = is_killed_at(step, work)
        assert CONTENT in [path.read_bytes() for path in files_in(album, folder)]
        Quarantine(folder).close()
        (only,) = files_in(album, folder)
        places.add(only)
        restore_all(folder)
        assert files_in(album, folder) == [photo]
        status = photo.stat()
        assert (photo.read_bytes(), status.st_mtime_ns) == (CONTENT, DATE)
        assert status.st_mode & 0o777 == 0o640
        if not was_killed:
            break
    assert places == {photo, folder / "files" / "album" / NAME}


def test_nothing_is_written_over(photo, folder):
    first = take(folder, photo)
    photo.write_bytes(b"second")
    second = take(folder, photo)
    assert (first.read_bytes(), second.read_bytes()) == (CONTENT, b"second")
    with pytest.raises(OSError, match="another file has taken its name"):
        restore_all(folder)
    assert (photo.read_bytes(), second.read_bytes()) == (CONTENT, b"second")


def test_from_a_quarantine_that_was_moved_into_a_folder_that_has_gone(photo, folder):
    held = take(folder, photo)
    if held.stat().st_dev != photo.parent.stat().st_dev:
        os.utime(held, (0, 0))  # Another drive may round its dates.
    photo.parent.rmdir()
    restore_all(folder.rename(folder.with_name("moved")))
    assert photo.stat().st_mtime_ns == DATE


def test_a_file_that_cannot_be_removed_is_not_doubled(photo, folder, monkeypatch):
    def refusing(real):  # No permission stops root, who may be running this.
        def call(path, *others):
            if str(path) == str(photo):
                code = errno.EXDEV if others and "shm" in str(folder) else errno.EROFS
                raise OSError(code, os.strerror(code))
            return real(path, *others)

        return call

    monkeypatch.setattr(os, "rename", refusing(os.rename))
    monkeypatch.setattr(
        moving.Move, "_remove_source", lambda move: refusing(os.unlink)(move.source)
    )
    with pytest.raises(OSError, match="Read-only"):
        take(folder, photo)
    assert files_in(photo.parent, folder) == [photo]


def test_a_link_is_not_taken_for_its_file(photo, tmp_path):
    (link := photo.with_name("link")).symlink_to(photo)
    with pytest.raises(OSError, match="it is a link"):
        take(tmp_path / "quarantine", link)


def test_a_torn_journal_and_a_second_review(photo, tmp_path):
    take(folder := tmp_path / "quarantine", photo)
    with open(folder / JOURNAL, "ab") as journal:
        journal.write(b'{"format_ver')
    with closing(Quarantine(folder)), pytest.raises(EdgeVeilError, match="another edge-review"):
        Quarantine(folder)
    restore_all(folder)
    restore_all(folder)
    assert photo.read_bytes() == CONTENT


def test_a_name_that_is_too_long_does_not_block_the_quarantine(photo, tmp_path):
    photo = photo.rename(photo.with_name("a" * 255))
    take(folder := tmp_path / "quarantine", photo)
    photo.write_bytes(b"second")
    with pytest.raises(OSError, match="too long"):
        take(folder, photo)
    photo.rename(photo.with_name("second"))
    restore_all(folder)
    assert photo.read_bytes() == CONTENT
