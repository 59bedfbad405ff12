"""Which correction, if any, decides a file."""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np
from numpy.typing import NDArray

from edge.corrections.correction import Correction, Identity
from edge.policy import Policy
from edge.result import DECIMALS, Result, Scores

MATCH_BITS = 64
"""The most bits in which the fingerprints of two copies of a picture differ."""
SURE_BITS = 40
"""The same for a "fine" without scores, which has no other guard against a copy with an inset."""

_CLEARLY_HIGHER_ODDS = 2
_USUALLY_AT_MOST = 8


def scores_needed_to_clear(scores: Scores, policy: Policy) -> dict[str, float]:
    """The least that a picture marked "fine" must have scored, to clear a copy with `scores`."""
    thresholds = {"nsfw": policy.threshold, "explicit": policy.threshold}
    if policy.flags_covert:
        thresholds["covert"] = policy.covert_threshold
    own = {name: getattr(scores, name) or 0 for name in thresholds}
    return {name: _lowered(score) for name, score in own.items() if score > thresholds[name]}


def is_clearly_higher(score: float, than: float) -> bool:
    return _lowered(score) > than


def _lowered(score: float) -> float:
    return round(score / (score + (1 - score) * _CLEARLY_HIGHER_ODDS), DECIMALS)


def packed(fingerprints: Sequence[str]) -> NDArray[np.uint8]:
    """A row of bytes for each. They are of one length."""
    return np.frombuffer(bytes.fromhex("".join(fingerprints)), np.uint8).reshape(
        len(fingerprints), -1
    )


def matches(rows: NDArray[np.uint8], row: NDArray[np.uint8]) -> list[tuple[int, int]]:
    """The index of each of `rows` that matches, in order, and in how many bits it differs."""
    import cv2  # It is slow to import. NumPy counts bits only from version 2.

    for most in (_USUALLY_AT_MOST, len(rows)):
        (bits,), (indices,) = cv2.batchDistance(
            row[None], rows, cv2.CV_32S, normType=cv2.NORM_HAMMING, K=most
        )
        if bits[-1] > MATCH_BITS:
            break
    nearest = zip(indices.tolist(), bits.tolist(), strict=True)
    return sorted((index, apart) for index, apart in nearest if apart <= MATCH_BITS)


class Corrections:
    """`entries` are in order, the newest last."""

    def __init__(self, entries: Sequence[Correction] = ()) -> None:
        self.entries = entries
        self.by_content = {one.identity.sha256: one for one in entries if one.identity.sha256}
        self.has_covers = any(one.cover for one in entries)
        comparable: dict[tuple[str | None, int], list[Correction]] = {}
        for one in entries:
            if fingerprint := one.identity.fingerprint:
                comparable.setdefault((one.identity.network, len(fingerprint)), []).append(one)
        self._by_fingerprint = {
            kind: (group, packed([one.identity.fingerprint or "" for one in group]))
            for kind, group in comparable.items()
        }

    @property
    def has_fingerprints(self) -> bool:
        return bool(self._by_fingerprint)

    def corrected(self, result: Result, identity: Identity, policy: Policy) -> Result | None:
        """None if the model's verdict stands. An error always does, since not all was judged."""
        if result.error or not result.scores or not (result.flagged or self.has_covers):
            return None
        if (deciding := self._deciding(identity, result, policy)) is None:
            return None
        if deciding.cover:
            flagging = Policy(policy.strictness, -1) if result.verdict == "safe" else policy
            verdict = flagging.decide(result.scores)[0]
            return replace(result, verdict=verdict, flagged=True, decided_by="correction")
        if not result.flagged:
            return None
        segments = None if result.segments is None else ()
        return replace(
            result, verdict="safe", flagged=False, decided_by="correction", segments=segments
        )

    def _deciding(self, identity: Identity, result: Result, policy: Policy) -> Correction | None:
        """The one for this very file, or else the newest that holds for a copy."""
        if identity.sha256 in self.by_content:
            return self.by_content[identity.sha256]
        kind = (identity.network, len(identity.fingerprint or ""))
        if not identity.fingerprint or kind not in self._by_fingerprint:
            return None
        assert result.scores
        group, rows = self._by_fingerprint[kind]
        needed = scores_needed_to_clear(result.scores, policy)
        # An animation's fingerprint says nothing of the frames after its first.
        is_still = result.segments is None
        for index, bits in reversed(matches(rows, packed([identity.fingerprint])[0])):
            one = group[index]
            if one.cover or (is_still and _clears(one, bits, needed)):
                return one
        return None


def _clears(fine: Correction, bits: int, needed: dict[str, float]) -> bool:
    if fine.scores is None:
        return bits <= SURE_BITS or not needed
    return all(fine.scores.get(name, 0) >= least for name, least in needed.items())
