"""The file that `--resume` keeps.

New records are appended, so a path's last record is the one that counts, even after a kill. At the
end the file is written anew from the store if it holds anything else, whoever wrote that.
"""

import os
import sys
from collections.abc import Iterator
from contextlib import closing, contextmanager
from io import StringIO
from pathlib import Path

from edge.errors import EdgeVeilError
from edge.files import replacing
from edge.result import Result
from edge.scan.locks import try_lock
from edge.scan.on_disk import RecordStore
from edge.scan.reading import RecordReader
from edge.scan.records import Format, record_writer


def corrections_beside(scan: Path) -> Path:
    return scan.with_name(f"{scan.stem}.corrections.json")


def quarantine_beside(scan: Path) -> Path:
    return scan.with_name(f"{scan.stem}.quarantine")


def check_relative_paths(scan: Path, example: str | None, is_any_here: bool) -> None:
    if example and not is_any_here:
        raise EdgeVeilError(
            f"none of the relative paths in {scan}, such as {example}, is here. "
            "Run this from the folder in which the scan began"
        )


@contextmanager
def opened(path: Path, asked: Format | None) -> Iterator["ScanFile"]:
    """Nothing in the file is changed unless all of it is a scan's output."""
    if path.exists() and not path.is_file():
        raise EdgeVeilError(f"--resume takes the scan's output, and {path} is not a file")
    if not path.absolute().parent.is_dir():
        raise EdgeVeilError(f"cannot write {path}: there is no folder {path.parent}")
    with closing(RecordStore()) as store, closing(ScanFile(path, store)) as scan:
        scan.load(asked)
        try:
            yield scan
        finally:
            scan.bring_in_line()


class ScanFile:
    def __init__(self, path: Path, store: RecordStore) -> None:
        self.path, self.store = path, store
        self._output = open(path, "ab")  # noqa: SIM115
        is_locked = try_lock(self._output.fileno())
        if not (is_locked and self._is_still_there()):  # The other may just have replaced it.
            self.close()
            raise EdgeVeilError(f"another scan is writing to {path}")
        self.format: Format = "jsonl"
        self.has_relative_paths = False
        self._size = self._records = 0
        self._is_behind = False
        self._line = StringIO()

    def load(self, asked: Format | None) -> None:
        relative, is_any_here = None, False
        with open(self.path, "rb") as file:
            reader = RecordReader(file, self.path, asked)
            for record, result in reader:
                self.store.put(result, {**record, "flagged": result.flagged})
                self._records += 1
                if not is_any_here and not os.path.isabs(name := str(result.path)):
                    relative, is_any_here = name, os.path.lexists(name)
        check_relative_paths(self.path, relative, is_any_here)
        self.format, self.has_relative_paths = reader.format, bool(relative)
        if self.path.stat().st_size > reader.end:
            os.truncate(self.path, reader.end)
        self._size, self._is_behind = reader.end, reader.has_other_columns
        # Below other columns, the new records get a header of their own until it is rewritten.
        header = not reader.end or reader.has_other_columns
        self._format_record = record_writer(self.format, self._line, header=header)
        self._write_line()

    def append(self, result: Result) -> None:
        self.store.put(result)
        self._format_record(result.to_dict())
        self._write_line()
        self._records += 1

    def put(self, result: Result) -> None:
        """For a record that is quick to make again, should the scan be killed."""
        self._is_behind = True
        self.store.put(result)

    def remove(self, path: str) -> None:
        self._is_behind = True
        self.store.remove(path)

    def bring_in_line(self) -> None:
        is_as_written = self._is_still_there() and os.path.getsize(self.path) == self._size
        has_each_once = self._records == self.store.outcomes().total()
        if is_as_written and has_each_once and not self._is_behind:
            return
        with replacing(self.path.resolve()) as partial:
            with open(partial, "w", encoding="utf-8", newline="") as new:
                write = record_writer(self.format, new)
                for record in self.store.records():
                    write(record)
                os.fsync(new.fileno())
            if sys.platform == "win32":  # It cannot replace a file that is open.
                self.close()

    def close(self) -> None:
        self._output.close()

    def _write_line(self) -> None:
        content = self._line.getvalue().encode()
        self._line.seek(0)
        self._line.truncate()
        self._size += len(content)
        self._output.write(content)
        self._output.flush()

    def _is_still_there(self) -> bool:
        opened = os.fstat(self._output.fileno())
        return self.path.exists() and os.path.samestat(opened, self.path.stat())
