"""Which records show one picture."""

from collections.abc import Sequence

from edge import Result
from edge.corrections import Identity, is_clearly_higher, matches, packed


def group_numbers(records: Sequence[Result]) -> list[int]:
    """For records in order of score, the highest first: the index of each one's first copy.

    A near copy that scores clearly higher, as one with an inset does, is another picture.
    """
    identities = [Identity.of(record) for record in records]
    first_with: dict[object, int] = {}
    groups = [first_with.setdefault(one.sha256 or at, at) for at, one in enumerate(identities)]
    comparable: dict[object, list[int]] = {}
    for at, (record, one) in enumerate(zip(records, identities, strict=True)):
        # An animation's fingerprint is only of its first frame.
        if groups[at] == at and one.fingerprint and record.segments is None:
            comparable.setdefault((one.network, len(one.fingerprint)), []).append(at)
    for places in comparable.values():
        rows = packed([identities[at].fingerprint or "" for at in places])
        for row, at in enumerate(places[:-1]):
            if groups[at] != at:
                continue
            for near, _ in matches(rows[row + 1 :], rows[row]):
                other = places[row + 1 + near]
                if groups[other] == other and _score_alike(records[at], records[other]):
                    groups[other] = at
    return [groups[first] for first in groups]


def _score_alike(one: Result, other: Result) -> bool:
    assert one.scores
    assert other.scores
    low, high = sorted((one.scores.nsfw, other.scores.nsfw))
    return not is_clearly_higher(high, low)
