"""A sorted list and a set of file names that may outgrow memory.

They use SQLite's temporary database, which stays in memory up to 2 MB and then in a file that
has no name and ends with the process.
"""

import hashlib
import os
import sqlite3
from collections.abc import Iterable, Iterator
from contextlib import closing, contextmanager
from itertools import chain, islice

from edge.errors import EdgeVeilError

NAMES_IN_MEMORY = 10_000


def in_order(names: Iterable[str]) -> Iterator[str]:
    """As `sorted`. All of `names` are read before it returns."""
    remaining = iter(names)
    first = list(islice(remaining, NAMES_IN_MEMORY))
    if len(first) < NAMES_IN_MEMORY:
        return iter(sorted(first))
    database = _new_set()
    # UTF-8 sorts as the characters do.
    keys = ((name.encode(errors="surrogatepass"),) for name in chain(first, remaining))
    with _explaining():
        database.executemany("insert or ignore into items values (?)", keys)
    return _read_back(database)


def _read_back(database: sqlite3.Connection) -> Iterator[str]:
    with closing(database), _explaining():
        for (key,) in database.execute("select key from items order by key"):
            yield key.decode(errors="surrogatepass")


class PathSet:
    """`a.jpg`, `./a.jpg` and its absolute path are the same."""

    def __init__(self) -> None:
        self._database = _new_set()

    def add(self, path: str) -> None:
        with _explaining():
            self._database.execute("insert or ignore into items values (?)", _key(path))

    def __contains__(self, path: str) -> bool:
        with _explaining():
            found = self._database.execute("select 1 from items where key = ?", _key(path))
            return found.fetchone() is not None

    def close(self) -> None:
        self._database.close()


def _key(path: str) -> tuple[bytes]:
    whole = os.path.normcase(os.path.abspath(path))
    return (hashlib.blake2b(whole.encode(errors="surrogatepass"), digest_size=16).digest(),)


def _new_set() -> sqlite3.Connection:
    # An unfinished listing may be collected in any thread.
    database = sqlite3.connect("", check_same_thread=False)
    database.execute("create table items (key blob primary key) without rowid")
    return database


@contextmanager
def _explaining() -> Iterator[None]:
    try:
        yield
    except sqlite3.OperationalError as error:
        raise EdgeVeilError(f"cannot keep a list in the temporary folder: {error}") from error
