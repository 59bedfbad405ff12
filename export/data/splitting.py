"""Sharing whole groups out among training, validation and testing."""

from collections import Counter, defaultdict
from collections.abc import Callable, Mapping, Sequence
from random import Random

from edge.errors import EdgeVeilError
from export.data.labelled import SPLITS, TEST, TRAIN, VALIDATION, Labelled
from export.data.names import some_of

_HELD_OUT = 0.15
# For each class, as in section 3.2.
_MOST = {VALIDATION: 25_000, TEST: 10_000}
_MOST_TO_TEACH = 20_000

Splitter = Callable[[Sequence[Labelled], Sequence[int], int], list[str]]
"""From pictures, their groups and a seed to each picture's split."""


def check_classes(pictures: Sequence[Labelled], groups: Sequence[object] | None = None) -> None:
    """That each class can be in every split."""
    groups = [picture.group for picture in pictures] if groups is None else groups
    given = _given(pictures)
    # The splits that are missing are drawn from the training pictures.
    least = dict.fromkeys(given, 1) | {TRAIN if TRAIN in given else "": 1 + len(_free(given))}
    places = {(p.label, p.split, group) for p, group in zip(pictures, groups, strict=True)}
    counts = Counter((label, split) for label, split, _ in places)
    labels = sorted({picture.label for picture in pictures})
    for split, needed in sorted(least.items()):
        if few := [label for label in labels if counts[label, split] < needed]:
            where = f" in {split}" if split else ""
            raise EdgeVeilError(
                f"each class needs {needed} or more different pictures or groups{where}, and these "
                f"have fewer: {some_of(few)}. Is the class column right? A folder within a class's "
                "folder counts as one group"
            )


def choose_splits(pictures: Sequence[Labelled], groups: Sequence[int], seed: int) -> list[str]:
    """Each picture's split. Every class gets about the same share of each."""
    check_classes(pictures, groups)
    free = _free({picture.split for picture in pictures})
    members: dict[int, Counter[str]] = defaultdict(Counter)
    for picture, group in zip(pictures, groups, strict=True):
        if picture.split in ("", TRAIN):
            members[group][picture.label] += 1
    chosen = _share_out(members, free, Random(seed))
    return [chosen.get(group, p.split) for p, group in zip(pictures, groups, strict=True)]


def teaching_splits(pictures: Sequence[Labelled], groups: Sequence[int], seed: int) -> list[str]:
    """Every example should be mended, so only the user's splits and a limit hold any out."""
    _given(pictures)
    sizes = Counter(g for p, g in zip(pictures, groups, strict=True) if p.split in ("", TRAIN))
    chosen, taught = {}, 0
    for group in Random(seed).sample(sorted(sizes), len(sizes)):
        chosen[group] = TRAIN if taught < _MOST_TO_TEACH else TEST
        taught += sizes[group]
    return [chosen.get(group, p.split) for p, group in zip(pictures, groups, strict=True)]


def _given(pictures: Sequence[Labelled]) -> set[str]:
    given = {picture.split for picture in pictures}
    if given != {""} and TRAIN not in given:
        raise EdgeVeilError("no picture is in the train split")
    return given


def _free(given: set[str]) -> list[str]:
    return [split for split in SPLITS[1:] if split not in given]


def _share_out(
    members: Mapping[int, Counter[str]], free: Sequence[str], random: Random
) -> dict[int, str]:
    totals: Counter[str] = Counter()
    for counts in members.values():
        totals.update(counts)
    wanted = {(s, c): min(_HELD_OUT * n, _MOST[s]) for s in free for c, n in totals.items()}
    wanted |= {(TRAIN, c): n - sum(wanted[s, c] for s in free) for c, n in totals.items()}
    left = Counter(label for counts in members.values() for label in counts)
    filled: Counter[tuple[str, str]] = Counter()

    def share(group: int) -> float:
        return max(count / totals[label] for label, count in members[group].items())

    def fullness(split: str, counts: Counter[str]) -> tuple[bool, float]:
        # A class's last groups go to the splits that have none of it yet.
        urgent = any(
            not filled[split, c] and left[c] <= sum(not filled[s, c] for s in (TRAIN, *free))
            for c in counts
        )
        return not urgent, max((filled[split, c] + n) / wanted[split, c] for c, n in counts.items())

    order = random.sample(sorted(members), len(members))
    # Large groups are placed first, while every split still has room.
    order.sort(key=lambda group: -max(share(group), _HELD_OUT / 2))
    chosen = {}
    for group in order:
        counts = members[group]
        split = chosen[group] = min((TRAIN, *free), key=lambda s: fullness(s, counts))
        filled.update({(split, label): count for label, count in counts.items()})
        left.subtract(counts.keys())
    for split, label in wanted:
        if not filled[split, label]:
            raise EdgeVeilError(
                f"the groups leave no {split} picture of the class {label}; give it more groups, "
                "or choose the splits yourself"
            )
    return chosen
