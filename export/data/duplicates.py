"""Keeping copies of one picture from lying on both sides of a split."""

from collections import defaultdict
from collections.abc import Callable, Iterable, Sequence

import numpy as np
from numpy.typing import NDArray
from scipy.cluster.hierarchy import DisjointSet

from export.data.labelled import SPLITS, Labelled
from export.data.survey import Hashes, lookalike_pairs

Tell = Callable[[str], None]


def sort_out(
    pictures: Sequence[Labelled], hashes: Hashes, tell: Tell
) -> tuple[list[int], NDArray[np.intp]]:
    """The indices of the pictures to use, and for each a group that holds all its copies.

    Where the user's own splits part two copies, the one that is further from training stays.
    """
    readable = np.flatnonzero(hashes.any(axis=1)).tolist()
    pairs = [(readable[a], readable[b]) for a, b in lookalike_pairs(hashes[readable, 1])]
    copies = _joined(pairs)
    dropped: set[int] = set()
    for members in sorted(map(sorted, copies.subsets())):
        dropped |= _across_splits(pictures, members, tell)
        dropped |= _repeats(pictures, hashes, [i for i in members if i not in dropped], tell)

    between = [(pictures[a], pictures[b]) for a, b in pairs]
    between = [(a, b) for a, b in between if a.group != b.group and a.split == b.split]
    if between:
        example = f"{between[0][0].path} and {between[0][1].path}"
        tell(f"Copies and near copies, such as {example}, are kept in one split")
    groups = _joined((a.group, b.group) for a, b in between)
    kept = [index for index in readable if index not in dropped]
    numbers: dict[str, int] = {}
    names = (groups[g] if (g := pictures[index].group) in groups else g for index in kept)
    return kept, np.array([numbers.setdefault(name, len(numbers)) for name in names], np.intp)


def _joined(pairs: Iterable[tuple[object, object]]) -> DisjointSet:
    sets = DisjointSet()
    for a, b in pairs:
        sets.add(a)
        sets.add(b)
        sets.merge(a, b)
    return sets


def _across_splits(pictures: Sequence[Labelled], members: list[int], tell: Tell) -> set[int]:
    last = pictures[max(members, key=lambda i: ("", *SPLITS).index(pictures[i].split))]
    dropped = [index for index in members if pictures[index].split != last.split]
    for index in dropped:
        tell(f"Left out {pictures[index].path}: it has a copy in {last.split}, {last.path}")
    return set(dropped)


def _repeats(
    pictures: Sequence[Labelled], hashes: Hashes, members: list[int], tell: Tell
) -> set[int]:
    by_content = defaultdict(list)
    for index in members:
        by_content[int(hashes[index, 0])].append(index)
    dropped: set[int] = set()
    for same in by_content.values():
        first, labels = pictures[same[0]], sorted({pictures[index].label for index in same})
        if len(labels) > 1:
            repeats, cause = same, f"the same file is in the classes {' and '.join(labels)}"
        else:
            repeats, cause = same[1:], f"it repeats {first.path}"
        for index in repeats:
            tell(f"Left out {pictures[index].path}: {cause}")
        dropped.update(repeats)
    return dropped
