"""From the command line's paths to the pictures to judge."""

import os
import sys
from collections.abc import Iterable, Iterator

from edge.result import Result

STDIN = "-"


def list_inputs(arguments: Iterable[str]) -> Iterator[str | bytes | Result]:
    """Paths, the bytes of standard input, and an error for whatever cannot be listed.

    Nothing is passed over for its name: a picture with another extension is still a picture.
    """
    for argument in arguments:
        if argument == STDIN:
            yield sys.stdin.buffer.read()
        elif os.path.isdir(argument):
            yield from _walk(argument, frozenset())
        else:
            yield argument


def _walk(folder: str, ancestors: frozenset[str]) -> Iterator[str | Result]:
    real = os.path.realpath(folder)
    if real in ancestors:  # A link back up: its files are being listed already.
        return
    try:
        names = sorted(os.listdir(folder))
    except OSError as error:
        yield Result(folder, error=f"the folder cannot be read: {str(error.strerror).lower()}")
        return
    for name in names:
        path = os.path.join(folder, name)
        if os.path.isdir(path):
            yield from _walk(path, ancestors | {real})
        elif os.path.isfile(path) or not os.path.exists(path):
            yield path
        else:  # Opening a pipe would wait for ever.
            yield Result(path, error="it is a pipe, socket or device, not a file")
