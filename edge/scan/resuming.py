"""Bringing a scan's records up to date with its archive. See docs/review.md."""

import os
import threading
from collections import Counter
from collections.abc import Iterator
from dataclasses import replace
from datetime import datetime, timezone
from pathlib import Path
from typing import Literal

from edge.corrections import Identity
from edge.pipeline.provenance import FileContent, ScannedFile, content_of, size_and_device
from edge.result import Result
from edge.scan.absence import has_been_removed
from edge.scan.inputs import Input, Listing
from edge.scan.scan_file import ScanFile
from edge.scan.standard import Standard

Change = Literal["new", "changed", "moved", "removed", "flagged", "cleared", "away", "outdated"]


class Rescan:
    """One thread may go through `remaining` while another calls `add`."""

    def __init__(self, file: ScanFile, listing: Listing, standard: Standard) -> None:
        if not file.has_relative_paths:  # So that the file means the same in any folder.
            paths = [str(Path(one).absolute()) for one in listing.arguments]
            listing = replace(listing, arguments=paths)
        self._file, self._store = file, file.store
        self._listing, self._standard = listing, standard
        self._roots = [Path(os.path.abspath(one)) for one in listing.arguments]
        self._began = datetime.now(timezone.utc).strftime("%Y-%m-%dT%H:%M:%SZ")
        self._lock = threading.Lock()
        self.earlier_count = self._store.outcomes().total()
        self.kept = 0
        """How many files have been passed over so far, since their scores are known."""
        self.changes = Counter[Change]()

    def remaining(self, also_flagged: bool = False) -> Iterator[Input]:
        """The files that must be judged. The others' records are updated on the way."""
        for found in self._listing:
            assert isinstance(found, ScannedFile | Result)
            self._store.note_seen(str(found.path))
            known = self._known(found.path) if isinstance(found, ScannedFile) else None
            if known and not (also_flagged and known.flagged):
                self.kept += 1
            else:
                yield found

    def add(self, result: Result) -> None:
        earlier = self._store.get(str(result.path))
        if (dated := self._noted(earlier, result)) != earlier:
            self._file.append(dated)

    def finish(self) -> None:
        """After a whole walk: the records of files that it did not meet."""
        missing = {root for root in self._roots if not root.exists()}
        folders = {root for root in self._roots if root.is_dir()}
        for record in self._store.records("unseen"):
            earlier = Result.from_dict(record)
            path = Path(os.path.abspath(str(earlier.path)))
            if missing.isdisjoint(path.parents) and self._no_longer_counts(earlier, path, folders):
                self._file.remove(str(earlier.path))
                self._count("removed", earlier.status != "skipped")
            elif now := self._standard.applied_to(earlier):
                self._count("away", not os.path.lexists(path))
                self._keep(earlier, now)
            else:
                self._count("outdated", earlier.status == "ok")

    def _known(self, path: str) -> Result | None:
        earlier = self._store.get(path)
        if earlier and earlier.provenance:
            now = self._standard.applied_to(earlier)
            if now and (content := content_of(path, earlier.provenance)):
                is_same = content.sha256 == earlier.provenance.sha256
                return self._keep(earlier, _with(now, content)) if is_same else None
        return None if earlier or not self.earlier_count else self._known_elsewhere(path)

    def _known_elsewhere(self, path: str) -> Result | None:
        """By the record of the same content under another name."""
        try:
            size = os.path.getsize(path)
        except (OSError, ValueError):
            return None
        if not (self._store.has_size(size) and (content := content_of(path))):
            return None
        copy = None
        for other in self._store.with_content(size, content.sha256):
            if not (now := self._standard.applied_to(other)):
                continue
            copy = replace(_with(now, content), path=path)
            if not os.path.lexists(str(other.path)):
                self._file.remove(str(other.path))
                self._count("moved")
                return self._keep(other, copy)
        return self._keep(None, copy) if copy else None

    def _keep(self, earlier: Result | None, result: Result) -> Result:
        if result is not earlier and (result := self._noted(earlier, result)) != earlier:
            self._file.put(result)
        return result

    def _noted(self, earlier: Result | None, result: Result) -> Result:
        """Counts what is different, and gives the result its date."""
        if result.status == "skipped":
            return result
        if earlier is None or earlier.status == "skipped":
            self._count("new")
            self._count("flagged", _has_flagged_verdict(result))
            return replace(result, since=self._began)
        before, now = Identity.of(earlier).sha256, Identity.of(result).sha256
        has_changed = bool(before and before != now) or earlier.status != result.status
        is_newly_flagged = _has_flagged_verdict(result) and (
            has_changed or not _has_flagged_verdict(earlier)
        )
        self._count("changed", has_changed)
        self._count("flagged", is_newly_flagged)
        self._count("cleared", _has_flagged_verdict(earlier) and not result.flagged)
        is_new = has_changed or (is_newly_flagged and result.decided_by != "correction")
        return replace(result, since=self._began if is_new else earlier.since)

    def _no_longer_counts(self, earlier: Result, path: Path, folders: set[Path]) -> bool:
        for top in folders.intersection(path.parents):
            below = [path, *path.parents[: len(path.parents) - len(top.parts)]]
            if any(self._listing.excluded.has(str(top), str(one)) for one in below):
                return True
        if earlier.status != "ok" and path.parent.is_dir():
            # Its file has gone, or it was a folder's error and the folder has now been listed.
            is_walked = not folders.isdisjoint([path, *path.parents])
            return not os.path.lexists(path) or (is_walked and path.is_dir())
        return has_been_removed(
            str(earlier.path),
            size_and_device(earlier.provenance)[1],
            lambda above: not folders.isdisjoint([above, *above.parents]),
        )

    def _count(self, change: Change, applies: bool = True) -> None:
        with self._lock:
            self.changes[change] += applies


def _has_flagged_verdict(result: Result) -> bool:
    return result.flagged and result.verdict is not None


def _with(result: Result, content: FileContent) -> Result:
    assert result.provenance
    if content.stat == result.provenance.stat:
        return result
    return replace(result, provenance=replace(result.provenance, stat=content.stat))
