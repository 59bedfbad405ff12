"""From the command line's paths to the pictures to judge."""

import os
import stat
import sys
from collections.abc import Callable, Iterable, Iterator
from pathlib import Path
from typing import IO, NamedTuple

from edge.pipeline.provenance import ScannedFile
from edge.result import Result
from edge.scan.on_disk import in_order

STDIN = "-"

Input = ScannedFile | IO[bytes] | Result


class _Folder(NamedTuple):
    path: str
    real_path: str
    names: Iterator[str]


def list_inputs(
    arguments: Iterable[str], on_folder: Callable[[str], None] = lambda path: None
) -> Iterator[Input]:
    """Paths, standard input, and an error for whatever cannot be listed.

    Nothing is passed over for its name: a picture with another extension is still a picture.
    `on_folder` is told of each folder that has been listed.
    """
    for argument in arguments:
        if argument == STDIN:
            yield standard_input()
        elif os.path.isdir(argument):
            yield from _walk(argument, on_folder)
        else:
            yield ScannedFile(argument)


def standard_input() -> IO[bytes]:
    """Unbuffered: Python aborts at exit if another thread is waiting in `sys.stdin.buffer`."""
    return open(sys.stdin.fileno(), "rb", 0, closefd=False)


def list_files(folder: Path) -> Iterator[str | Result]:
    """Absolute paths, and an error for whatever cannot be listed."""
    for found in _walk(str(folder.absolute()), lambda path: None):
        yield found if isinstance(found, Result) else found.path


def count_inputs(arguments: Iterable[str]) -> int:
    return sum(1 if one == STDIN else sum(1 for _ in list_inputs([one])) for one in arguments)


def _walk(top: str, on_folder: Callable[[str], None]) -> Iterator[ScannedFile | Result]:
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
            yield ScannedFile(path)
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
                else:
                    on_folder(path)
        path = _next_path(above)


def _next_path(above: list[_Folder]) -> str | None:
    while above:
        if (name := next(above[-1].names, None)) is not None:
            return os.path.join(above[-1].path, name)
        above.pop()
    return None
