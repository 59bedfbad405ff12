"""Moving one file so that, whenever the process is killed, a whole copy has one of its names."""

import errno
import filecmp
import os
import shutil
import sys
from contextlib import suppress
from pathlib import Path
from typing import NamedTuple


class Metadata(NamedTuple):
    """What another file system may not keep."""

    mode: int
    atime_ns: int
    mtime_ns: int
    uid: int
    gid: int

    @classmethod
    def of(cls, status: os.stat_result) -> "Metadata":
        return cls(*(getattr(status, f"st_{name}") for name in cls._fields))

    def apply_to(self, path: Path) -> None:
        os.utime(path, ns=(self.atime_ns, self.mtime_ns))
        if sys.platform != "win32":
            with suppress(OSError):  # Only root may give a file away, and FAT has no owners.
                os.chown(path, self.uid, self.gid)
        with suppress(OSError):
            path.chmod(self.mode)


class Move(NamedTuple):
    source: Path
    target: Path
    metadata: Metadata
    token: str
    """Names the unfinished copy."""

    @property
    def _partial(self) -> Path:
        return self.target.with_name(f"{self.token}.part")

    def run(self) -> None:
        """Raises `OSError`. Call `settle` then, and after a kill."""
        self.target.parent.mkdir(parents=True, exist_ok=True)
        try:
            _rename(self.source, self.target)
        except OSError as error:
            if error.errno != errno.EXDEV:
                raise
            self._copy()
            self._remove_source()

    def settle(self) -> bool:
        """Leaves the file under one name, and says whether that is the target."""
        with suppress(OSError):
            self._partial.unlink()
        if not os.path.lexists(self.source) or not is_file(self.target):
            return is_file(self.target)
        if not _are_same(self.source, self.target):
            return False
        try:
            self._remove_source()
        except OSError:
            self.target.unlink()
            return False
        return True

    def _copy(self) -> None:
        shutil.copyfile(self.source, self._partial)
        with open(self._partial, "rb+") as copy:
            os.fsync(copy.fileno())
        if not _are_same(self.source, self._partial):
            raise OSError(errno.EIO, "the copy differs from the file")
        with suppress(OSError):  # Its extended attributes.
            shutil.copystat(self.source, self._partial)
        self.metadata.apply_to(self._partial)
        _rename(self._partial, self.target)

    def _remove_source(self) -> None:
        # After a power cut, the new name must be on its drive if the old one has gone.
        for folder in self.target.parents:
            with suppress(OSError):  # Windows cannot open a folder.
                descriptor = os.open(folder, os.O_RDONLY)
                try:
                    os.fsync(descriptor)
                finally:
                    os.close(descriptor)
        if sys.platform == "win32":  # It removes no file that is read-only.
            self.source.chmod(0o600)
        self.source.unlink()


def is_file(path: Path) -> bool:
    """False, and no error, for a name that its drive cannot hold."""
    try:
        return path.is_file()
    except OSError as error:
        if error.errno in (errno.ENAMETOOLONG, errno.EINVAL, errno.EILSEQ):
            return False
        raise


def _rename(source: Path, target: Path) -> None:
    if os.path.lexists(target):
        raise FileExistsError(errno.EEXIST, "another file has its name")
    os.rename(source, target)


def _are_same(one: Path, other: Path) -> bool:
    """Two files with one content. Two paths to one file are not, since neither may be removed."""
    filecmp.clear_cache()
    return not os.path.samefile(one, other) and filecmp.cmp(one, other, shallow=False)
