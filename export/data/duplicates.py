"""Keeping copies of one picture from lying on both sides of a split."""

from collections import defaultdict
from collections.abc import Callable, Iterator, Sequence

import numpy as np
from numpy.typing import NDArray
from scipy.cluster.hierarchy import DisjointSet

from export.data.hashing import Hashes, near_pairs
from export.data.labelled import SPLITS, Labelled

Faults = Iterator[tuple[int, str]]
"""Pictures to leave out, and why."""


def deduplicate(
    pictures: Sequence[Labelled], hashes: Hashes, tell: Callable[[str], None]
) -> tuple[list[int], NDArray[np.intp]]:
    """The indices of the pictures to use, and for each a group that holds all its copies."""
    readable = np.flatnonzero(hashes.any(axis=1)).tolist()
    dropped: set[int] = set()
    adopted: dict[int, str] = {}
    for members in _copies(readable, hashes):
        for check in (_in_two_classes, _across_splits, _repeats, _across_groups):
            faults = dict(check(pictures, hashes, members)) if members else {}
            for index, cause in faults.items():
                tell(f"Left out {pictures[index].path}: {cause}")
            dropped.update(faults)
            members = [index for index in members if index not in faults]
        if len({pictures[index].group for index in members}) > 1:
            if not adopted:
                example = " and ".join(pictures[index].path for index in members[:2])
                tell(f"Copies and near copies, such as {example}, are kept in one split")
            adopted |= dict.fromkeys(members, _host(pictures, members).group)

    kept = [index for index in readable if index not in dropped]
    numbers: dict[str, int] = {}
    names = (adopted.get(index, pictures[index].group) for index in kept)
    return kept, np.array([numbers.setdefault(name, len(numbers)) for name in names], np.intp)


def _copies(readable: list[int], hashes: Hashes) -> list[list[int]]:
    sets = DisjointSet()
    for pair in near_pairs(hashes[readable, 1]):
        for place in pair:
            sets.add(readable[place])
        sets.merge(*(readable[place] for place in pair))
    return sorted(map(sorted, sets.subsets()))


def _same_files(hashes: Hashes, members: list[int]) -> list[list[int]]:
    by_content = defaultdict(list)
    for index in members:
        by_content[int(hashes[index, 0])].append(index)
    return list(by_content.values())


def _host(pictures: Sequence[Labelled], members: list[int]) -> Labelled:
    """The first that is in a named group, if any is."""
    return pictures[max(members, key=lambda index: bool(pictures[index].group_name))]


def _in_two_classes(pictures: Sequence[Labelled], hashes: Hashes, members: list[int]) -> Faults:
    for same in _same_files(hashes, members):
        if len(labels := sorted({pictures[index].label for index in same})) > 1:
            yield from (
                (i, f"the same file is in the classes {' and '.join(labels)}") for i in same
            )


def _across_splits(pictures: Sequence[Labelled], hashes: Hashes, members: list[int]) -> Faults:
    """Copies are kept in test before validation, and in validation before train."""
    last = pictures[max(members, key=lambda i: ("", *SPLITS).index(pictures[i].split))]
    cause = f"it has a copy in {last.split}, {last.path}"
    return ((index, cause) for index in members if pictures[index].split != last.split)


def _repeats(pictures: Sequence[Labelled], hashes: Hashes, members: list[int]) -> Faults:
    for first, *others in _same_files(hashes, members):
        yield from ((index, f"it repeats {pictures[first].path}") for index in others)


def _across_groups(pictures: Sequence[Labelled], hashes: Hashes, members: list[int]) -> Faults:
    """Joining the groups instead would let one placeholder or black frame join them all."""
    host = _host(pictures, members)
    cause = f"it has a copy in another group, {host.path}"
    return ((i, cause) for i in members if pictures[i].group_name not in ("", host.group_name))
