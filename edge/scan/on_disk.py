"""A sorted list of file names and a scan's records, which may outgrow memory.

They use SQLite's temporary database, which stays in memory up to 2 MB and then in a file that
has no name and ends with the process.
"""

import hashlib
import json
import os
import sqlite3
import threading
from collections import Counter
from collections.abc import Iterable, Iterator
from contextlib import closing, contextmanager
from itertools import chain, islice
from pathlib import PurePath
from typing import Any, Literal

from edge.corrections import Identity
from edge.errors import EdgeVeilError
from edge.pipeline.provenance import size_and_device
from edge.result import Outcome, Outcomes, Result
from edge.scan.records import Record

NAMES_IN_MEMORY = 10_000
_PAGE, _MOST_COPIES = 500, 20


def in_order(names: Iterable[str]) -> Iterator[str]:
    """As `sorted`. All of `names` are read before it returns."""
    remaining = iter(names)
    first = list(islice(remaining, NAMES_IN_MEMORY))
    if len(first) < NAMES_IN_MEMORY:
        return iter(sorted(first))
    database = _new_database("create table items (key blob primary key) without rowid")
    # UTF-8 sorts as the characters do.
    keys = ((name.encode(errors="surrogatepass"),) for name in chain(first, remaining))
    with _explaining():
        database.executemany("insert or ignore into items values (?)", keys)
    return _read_back(database)


def _read_back(database: sqlite3.Connection) -> Iterator[str]:
    with closing(database), _explaining():
        for (key,) in database.execute("select key from items order by key"):
            yield key.decode(errors="surrogatepass")


class RecordStore:
    """Each path's last record. `a.jpg`, `./a.jpg` and its absolute path are the same.

    The thread that lists files and the thread that writes records may share it.
    """

    def __init__(self) -> None:
        self._database = _new_database(
            "create table records (key unique, record, verdict, flagged, status, size, sha256)",
            "create index by_content on records (size, sha256)",
            "create table seen (key blob primary key) without rowid",
        )
        self._lock = threading.Lock()

    def put(self, result: Result, record: Record | None = None) -> None:
        """It goes last. `record` is the result as a file had it."""
        size, sha256 = size_and_device(result.provenance)[0], Identity.of(result).sha256
        text = json.dumps(record or result.to_dict())
        values = (_key(str(result.path)), text, *result.outcome, size, sha256)
        self._run("replace into records values (?, ?, ?, ?, ?, ?, ?)", *values)

    def get(self, path: str) -> Result | None:
        return next(self._results("select record from records where key = ?", _key(path)), None)

    def has_size(self, size: int) -> bool:
        return bool(self._run("select 1 from records where size = ? limit 1", size))

    def with_content(self, size: int, sha256: str) -> Iterator[Result]:
        """A few of them, the oldest first."""
        query = "select record from records where size = ? and sha256 = ? order by rowid limit ?"
        return self._results(query, size, sha256, _MOST_COPIES)

    def remove(self, path: str) -> None:
        self._run("delete from records where key = ?", _key(path))

    def note_seen(self, path: str) -> None:
        self._run("insert or ignore into seen values (?)", _key(path))

    def records(self, which: Literal["all", "flagged", "unseen"] = "all") -> Iterator[Record]:
        """In order. The store may be changed meanwhile; what is put is not given."""
        condition = {"all": "true", "flagged": "flagged", "unseen": "key not in seen"}[which]
        query = f"select rowid, record from records where rowid > ? and rowid <= ? and {condition}"
        after, last = 0, self._run("select max(rowid) from records")[0][0]
        while rows := self._run(f"{query} order by rowid limit {_PAGE}", after, last):
            yield from (json.loads(text) for _, text in rows)
            after = rows[-1][0]

    def outcomes(self) -> Outcomes:
        rows = self._run("select verdict, flagged, status, count(*) from records group by 1, 2, 3")
        return Counter({Outcome(row[0], bool(row[1]), row[2]): row[3] for row in rows})

    def close(self) -> None:
        with self._lock:
            self._database.close()

    def _results(self, query: str, *values: object) -> Iterator[Result]:
        return (Result.from_dict(json.loads(text)) for (text,) in self._run(query, *values))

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


def _new_database(*statements: str) -> sqlite3.Connection:
    # It is used, or garbage-collected, in other threads than the one that made it.
    database = sqlite3.connect("", check_same_thread=False)
    database.executescript(";".join(["pragma journal_mode = off", *statements]))
    return database


@contextmanager
def _explaining() -> Iterator[None]:
    try:
        yield
    except sqlite3.OperationalError as error:
        raise EdgeVeilError(f"cannot keep a list in the temporary folder: {error}") from error
