"""A sorted list of file names and an index by path, which may outgrow memory.

They use SQLite's temporary database, which stays in memory up to 2 MB and then in a file that
has no name and ends with the process.
"""

import hashlib
import os
import sqlite3
import threading
from collections import Counter
from collections.abc import Iterable, Iterator
from contextlib import closing, contextmanager
from itertools import chain, islice
from pathlib import PurePath
from typing import Any, NamedTuple

from edge.errors import EdgeVeilError
from edge.result import Outcome, Outcomes, Provenance

NAMES_IN_MEMORY = 10_000


def in_order(names: Iterable[str]) -> Iterator[str]:
    """As `sorted`. All of `names` are read before it returns."""
    remaining = iter(names)
    first = list(islice(remaining, NAMES_IN_MEMORY))
    if len(first) < NAMES_IN_MEMORY:
        return iter(sorted(first))
    database = _new_table()
    # UTF-8 sorts as the characters do.
    keys = ((name.encode(errors="surrogatepass"),) for name in chain(first, remaining))
    with _explaining():
        database.executemany("insert or ignore into items values (?)", keys)
    return _read_back(database)


def _read_back(database: sqlite3.Connection) -> Iterator[str]:
    with closing(database), _explaining():
        for (key,) in database.execute("select key from items order by key"):
            yield key.decode(errors="surrogatepass")


class Entry(NamedTuple):
    number: int
    """The record's place in the file."""
    outcome: Outcome
    provenance: Provenance | None


class PathIndex:
    """Each path's last record. `a.jpg`, `./a.jpg` and its absolute path are the same.

    The thread that lists files and the thread that writes records may share it.
    """

    def __init__(self) -> None:
        self._database = _new_table("number, verdict, flagged, is_error, model, sha256, stat")
        self._lock = threading.Lock()

    def put(self, path: str, entry: Entry) -> None:
        made_from = tuple(vars(entry.provenance).values()) if entry.provenance else (None,) * 3
        values = (_key(path), entry.number, *entry.outcome, *made_from)
        self._run("replace into items values (?, ?, ?, ?, ?, ?, ?, ?)", *values)

    def get(self, path: str) -> Entry | None:
        if not (rows := self._run("select * from items where key = ?", _key(path))):
            return None
        _, number, verdict, flagged, is_error, *made_from = rows[0]
        outcome = Outcome(verdict, bool(flagged), bool(is_error))
        return Entry(number, outcome, Provenance(*made_from) if any(made_from) else None)

    def remove(self, path: str) -> None:
        self._run("delete from items where key = ?", _key(path))

    def outcomes(self) -> Outcomes:
        rows = self._run("select verdict, flagged, is_error, count(*) from items group by 1, 2, 3")
        return Counter({Outcome(row[0], bool(row[1]), bool(row[2])): row[3] for row in rows})

    def count_of_other_models(self, model: str) -> int:
        query = "select count(*) from items where not is_error and model is not ?"
        return int(self._run(query, model)[0][0])

    def close(self) -> None:
        with self._lock:
            self._database.close()

    def _run(self, statement: str, *values: object) -> list[Any]:
        with self._lock, _explaining():
            return self._database.execute(statement, values).fetchall()


def _key(path: str) -> bytes:
    # `link/..` is not the folder that the link is in, as `abspath` would have it.
    if os.pardir in path and os.pardir in (parts := PurePath(path).parts):
        last = len(parts) - parts[::-1].index(os.pardir)
        path = os.path.join(os.path.realpath(PurePath(*parts[:last])), *parts[last:])
    whole = os.path.normcase(os.path.abspath(path))
    return hashlib.blake2b(whole.encode(errors="surrogatepass"), digest_size=16).digest()


def _new_table(*columns: str) -> sqlite3.Connection:
    # It is used, or garbage-collected, in other threads than the one that made it.
    database = sqlite3.connect("", check_same_thread=False)
    names = ", ".join(["key blob primary key", *columns])
    database.execute(f"create table items ({names}) without rowid")
    return database


@contextmanager
def _explaining() -> Iterator[None]:
    try:
        yield
    except sqlite3.OperationalError as error:
        raise EdgeVeilError(f"cannot keep a list in the temporary folder: {error}") from error
