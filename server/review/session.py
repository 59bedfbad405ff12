"""What is under review, and what a person can do with it."""

import os
import threading
from collections.abc import Callable, Iterable, Mapping
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Literal

from edge import EdgeVeilError, PictureError, Result
from edge.corrections import Correction, Corrections, CorrectionsFile, Identity
from edge.pipeline import content_of
from edge.policy import Policy
from edge.scan import check_relative_paths
from server.review.copies import group_numbers
from server.review.quarantine import Held, Quarantine
from server.review.scanned import Scanned, highest_score

Decision = Literal["fine", "flag"]
Refusals = dict[int, str]
"""By the number of each item that stayed as it was, why."""


@dataclass
class Item:
    record: Result
    held: Held | None = None
    sha256: str | None = None
    group: int = 0


class Session:
    def __init__(self, scan: Scanned, corrections: CorrectionsFile, quarantine: Quarantine) -> None:
        self.scan, self.corrections, self.quarantine = scan, corrections, quarantine
        self._lock = threading.Lock()
        held = [one for one in quarantine.held.values() if quarantine.path_of(one).exists()]
        moved = {one.record.path for one in held if not os.path.lexists(str(one.record.path))}
        is_any_held = any(record.path in moved for record in scan.records)
        check_relative_paths(scan.file, scan.stray_path, is_any_held)
        # A scan may have walked into the quarantine.
        places = {os.path.realpath(quarantine.path_of(one)) for one in held}
        items = [
            Item(record)
            for record in scan.records
            if record.path not in moved and not _is_among(str(record.path), places)
        ]
        items += [Item(one.record, one) for one in held]
        self.items = sorted(items, key=lambda item: _severity(item.record), reverse=True)
        groups = group_numbers([item.record for item in self.items])
        for item, group in zip(self.items, groups, strict=True):
            item.group, item.sha256 = group, Identity.of(item.record).sha256

    def path_of(self, item: Item) -> Path:
        return self.quarantine.path_of(item.held) if item.held else Path(str(item.record.path))

    def checked_path(self, item: Item) -> str:
        """Raises `PictureError` unless it is still the file that was scanned."""
        path, made_from = str(self.path_of(item)), item.record.provenance
        if not os.path.lexists(path):
            raise PictureError("it is no longer there")
        if made_from:
            if (content := content_of(path, made_from)) is None:
                raise PictureError("it can no longer be read")
            if content.sha256 != made_from.sha256:
                raise PictureError("it has changed since the scan")
        return path

    def decisions(self) -> list[Decision | None]:
        """Those for these very files, by item."""
        corrections = self.corrections.current()
        return [_decision(item, corrections) for item in self.items]

    def standing(self, item: Item) -> Result:
        """Its record, unless a "fine" cleared that and has since been taken back."""
        record, made_from = item.record, item.record.provenance
        if record.flagged or record.decided_by != "correction" or not record.scores:
            return record
        facts = made_from and made_from.policy
        policy = Policy.from_facts(facts) if facts else self.scan.policy
        verdict, flagged = policy.decide(record.scores)
        own = replace(record, verdict=verdict, flagged=flagged, decided_by="model")
        return self.corrections.current().corrected(own, Identity.of(own), policy) or own

    def decide(self, decisions: Mapping[int, Decision | None]) -> Refusals:
        """None takes a decision back."""
        changes: dict[str, Correction | None] = {}

        def note(number: int, item: Item) -> None:
            if item.record.error:
                raise PictureError("not all of it was judged, so it takes no correction")
            if not item.sha256:  # A record from 0.6.0 has none.
                if (content := content_of(self.checked_path(item))) is None:
                    raise PictureError("it can no longer be read")
                item.sha256 = content.sha256
            identity = Identity.of(item.record)._replace(sha256=item.sha256)
            decision = decisions[number]
            correction = Correction.made_now(identity, decision == "flag", item.record)
            changes[item.sha256] = correction if decision else None

        refusals = self._each(decisions, note)
        if changes:
            self.corrections.change(changes)
        return refusals

    def move_to_quarantine(self, numbers: Iterable[int]) -> Refusals:
        def take(number: int, item: Item) -> None:
            if not item.held:
                self.checked_path(item)
                item.held = self.quarantine.take(item.record, self.scan.folder)

        return self._each(numbers, take)

    def restore(self, numbers: Iterable[int]) -> Refusals:
        def put_back(number: int, item: Item) -> None:
            if item.held:
                self.quarantine.restore(item.held)
                item.held = None

        return self._each(numbers, put_back)

    def close(self) -> None:
        with self._lock:
            self.quarantine.close()

    def _each(self, numbers: Iterable[int], action: Callable[[int, Item], None]) -> Refusals:
        refusals = {}
        for number in numbers:
            try:
                with self._lock:
                    action(number, self.items[number])
            except EdgeVeilError as error:
                refusals[number] = str(error)
            except OSError as error:
                cause = str(error.strerror or error)
                refusals[number] = cause[:1].lower() + cause[1:]
        return refusals


def _is_among(path: str, real_paths: set[str]) -> bool:
    return bool(real_paths) and "\0" not in path and os.path.realpath(path) in real_paths


def _severity(record: Result) -> tuple[bool, float]:
    """A covert verdict is only a hint, so it comes after the others."""
    if record.verdict == "covert" and record.scores:
        return False, record.scores.covert or 0
    return record.scores is not None, highest_score(record)


def _decision(item: Item, corrections: Corrections) -> Decision | None:
    correction = corrections.by_content.get(item.sha256 or "")
    return correction and ("flag" if correction.cover else "fine")
