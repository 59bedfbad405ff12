"""A zip file's members, which are never written to disk."""

import zipfile
from collections.abc import Generator
from contextlib import suppress
from functools import partial
from typing import IO

from edge.errors import PictureError
from edge.media.documents import Member, shortened
from edge.media.files import WatchedFile, open_file
from edge.media.limits import ENCRYPTED, ENDS_EARLY, PartBudget
from edge.media.sandbox.decoders.raw_files import FetchedFile

_LARGEST_HELD = 32 << 20
_LONGEST_USUAL_ENTRY = 400
_IS_ENCRYPTED, _IS_UTF8 = 1, 1 << 11


def members(file: WatchedFile, budget: PartBudget) -> Generator[Member, None, None]:
    end = file.read_at(max(file.size - (1 << 17), 0), 1 << 17)
    if (record := end.rfind(b"PK\5\6")) < 0:
        raise PictureError(ENDS_EARLY)
    budget.check_parts(_count(end, record))  # `zipfile` makes an object of each entry at once.
    with zipfile.ZipFile(file) as archive:
        entries = [entry for entry in archive.infolist() if entry.file_size]
        entries.sort(key=lambda entry: entry.header_offset)
        total, before = sum(entry.file_size for entry in entries), 0
        budget.check_parts(len(entries))
        budget.count_bytes(total)
        for entry in entries:
            opener = partial(_open, archive, entry, budget)
            yield Member(_name(entry), opener, before / total, entry.file_size / total)
            before += entry.file_size


def _count(end: bytes, record: int) -> int:
    """At least how many entries there are, by the directory's size, which `zipfile` goes by."""
    size = end[record + 12 : record + 16]
    if end[record - 20 : record - 16] == b"PK\6\7":
        size = end[record - 36 : record - 28]
    return int.from_bytes(size, "little") // _LONGEST_USUAL_ENTRY


def _name(entry: zipfile.ZipInfo) -> str:
    name = entry.filename
    if not entry.flag_bits & _IS_UTF8:
        with suppress(UnicodeError):  # macOS writes UTF-8 without saying so.
            name = name.encode("cp437").decode()
    return shortened(name)


def _open(archive: zipfile.ZipFile, entry: zipfile.ZipInfo, budget: PartBudget) -> WatchedFile:
    if entry.flag_bits & _IS_ENCRYPTED:
        raise PictureError(ENCRYPTED)
    # With the other methods, `zipfile` unpacks any amount at once.
    if entry.compress_type not in (zipfile.ZIP_STORED, zipfile.ZIP_DEFLATED):
        raise PictureError("it is compressed by another method than Deflate")
    if entry.file_size > _LARGEST_HELD:
        return WatchedFile(
            _Unpacking(archive.open(entry), entry.file_size, budget), entry.file_size
        )
    with archive.open(entry) as member:
        return open_file(member.read(entry.file_size))


class _Unpacking(FetchedFile):
    """A large member. Going back in it means unpacking it again, which counts toward the limit."""

    def __init__(self, member: IO[bytes], size: int, budget: PartBudget) -> None:
        super().__init__(size)
        self._member, self._budget = member, budget

    def fetch(self, start: int, count: int) -> bytes:
        if start < self._member.tell():
            self._budget.count_bytes(self._member.tell())
        self._member.seek(start)
        return self._member.read(count)

    def close(self) -> None:
        self._member.close()
        super().close()
