"""One decision, as the file and the extension keep it."""

import re
from collections.abc import Mapping
from datetime import datetime, timezone
from typing import Any, NamedTuple

from edge.result import SCORE_NAMES, Result


class Identity(NamedTuple):
    """What a file is known by. A video, a document and a nearly blank picture have only a hash."""

    sha256: str | None = None
    network: str | None = None
    fingerprint: str | None = None

    @classmethod
    def of(cls, record: Result) -> "Identity":
        made_from = record.provenance
        return cls(made_from.sha256, made_from.network, record.fingerprint) if made_from else cls()


class Correction(NamedTuple):
    identity: Identity
    cover: bool
    scores: Mapping[str, float] | None = None
    """Those that the person overruled."""
    date: str | None = None

    @classmethod
    def made_now(cls, identity: Identity, cover: bool, result: Result) -> "Correction":
        scores = {name: getattr(result.scores, name) for name in SCORE_NAMES}
        date = datetime.now(timezone.utc).isoformat(timespec="milliseconds").replace("+00:00", "Z")
        return cls(identity, cover, {n: s for n, s in scores.items() if s is not None}, date)

    def to_dict(self) -> dict[str, object]:
        sha256, network, fingerprint = self.identity
        entry = {"network": fingerprint and network, "hex": fingerprint, "sha256": sha256}
        entries = entry | {"cover": self.cover, "scores": self.scores, "date": self.date}
        return {name: value for name, value in entries.items() if value is not None}

    @classmethod
    def from_dict(cls, entry: Mapping[str, Any]) -> "Correction":
        """Raises `ValueError`, or what a value of the wrong type gives."""
        identity = Identity(entry.get("sha256"), entry.get("network"), entry.get("hex"))
        scores, date = entry.get("scores"), entry.get("date")
        is_whole = (
            isinstance(entry["cover"], bool)
            and (identity.sha256 or identity.fingerprint)
            and (identity.sha256 is None or re.fullmatch("[0-9a-f]{64}", identity.sha256))
            and (identity.fingerprint is None or re.fullmatch("([0-9a-f]{8})+", entry["hex"]))
            and (identity.fingerprint is None or isinstance(identity.network, str))
            and (scores is None or all(0 <= score <= 1 for score in scores.values()))
            and (date is None or isinstance(date, str))
        )
        if not is_whole:
            raise ValueError("it is not a correction")
        return cls(identity, entry["cover"], scores, date)
