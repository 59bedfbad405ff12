"""From the command line's paths to the pictures to judge."""

import os
import stat
import sys
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, replace
from functools import partial
from pathlib import Path
from typing import IO, NamedTuple

from edge.pipeline.provenance import ScannedFile
from edge.result import Result
from edge.scan.exclusions import NOTHING_EXCLUDED, Exclusions
from edge.scan.on_disk import in_order

STDIN = "-"

Input = ScannedFile | IO[bytes] | Result


class _Folder(NamedTuple):
    path: str
    real_path: str
    names: Iterator[str]


@dataclass(frozen=True)
class Listing:
    """Nothing is passed over for its name unless it is `excluded`."""

    arguments: Sequence[str]
    excluded: Exclusions = NOTHING_EXCLUDED
    needs_fingerprints: bool = False

    def __iter__(self) -> Iterator[Input]:
        """Paths, standard input, and an error for whatever cannot be listed."""
        for argument in self.arguments:
            if argument == STDIN:
                yield standard_input()
            elif os.path.isdir(argument):
                for found in _walk(argument, partial(self.excluded.has, argument)):
                    if isinstance(found, str):
                        yield ScannedFile(found, True, self.needs_fingerprints)
                    else:
                        yield found
            elif not self.excluded.has(os.path.dirname(argument), argument):
                yield ScannedFile(argument, False, self.needs_fingerprints)

    def count(self) -> int:
        files = [one for one in self.arguments if one != STDIN]
        return len(self.arguments) - len(files) + sum(1 for _ in replace(self, arguments=files))


def standard_input() -> IO[bytes]:
    """Unbuffered: Python aborts at exit if another thread is waiting in `sys.stdin.buffer`."""
    return open(sys.stdin.fileno(), "rb", 0, closefd=False)


def list_files(folder: Path) -> Iterator[str | Result]:
    """Absolute paths, and an error for whatever cannot be listed."""
    return _walk(str(folder.absolute()), lambda path: False)


def _walk(top: str, is_excluded: Callable[[str], bool]) -> Iterator[str | Result]:
    """Depth first, in name order. It holds only the folders above the current file."""
    above: list[_Folder] = []
    # Folders that all link to one another would otherwise be walked in every possible order.
    linked: set[str] = set()
    path: str | None = top
    while path is not None:
        try:
            status = os.stat(path)
        except OSError:  # The error is reported when the file is opened.
            status = None
        if status is None or stat.S_ISREG(status.st_mode):
            yield path
        elif not stat.S_ISDIR(status.st_mode):
            yield Result(path, error="it is a pipe, socket or device, not a file")
        else:
            real, is_link = os.path.realpath(path), os.path.islink(path)
            leads_back = any(real == folder.real_path for folder in above)
            if not leads_back and not (is_link and real in linked):
                if is_link:
                    linked.add(real)
                try:
                    with os.scandir(path) as entries:
                        above.append(_Folder(path, real, in_order(e.name for e in entries)))
                except OSError as error:
                    cause = str(error.strerror).lower()
                    yield Result(path, error=f"the folder cannot be read: {cause}")
        path = _next_path(above, is_excluded)


def _next_path(above: list[_Folder], is_excluded: Callable[[str], bool]) -> str | None:
    while above:
        if (name := next(above[-1].names, None)) is None:
            above.pop()
        elif not is_excluded(path := os.path.join(above[-1].path, name)):
            return path
    return None
