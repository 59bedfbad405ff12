"""Rectangles that four straight edges enclose, whatever lies around them."""

import numpy as np

from edge.media.panels.edges import Edges, Lines
from edge.media.panels.rects import Pixels, Rect

_MOST_UPRIGHT, _MOST_LEVEL = 40, 80
_ON_EDGE = 0.83


def outlines(edges: Edges, least: int) -> list[Rect]:
    """The frame's border may be one of the sides."""
    xs, down = _longest(edges.lines[0], least, _MOST_UPRIGHT)
    ys, across = _longest(edges.lines[1], least, _MOST_LEVEL)
    across, down = across[:, xs].T, down[:, ys]
    lefts, rights = np.nonzero(xs - xs[:, None] >= least)
    widths = (xs[rights] - xs[lefts])[:, None]
    pair, line = np.nonzero(across[rights] - across[lefts] > _ON_EDGE * widths)
    found: list[Rect] = []
    # Between two upright lines, a top's bottom is the next level line, or the one after a horizon.
    for step in (1, 2):
        same = pair[step:] == pair[:-step]
        left, right = lefts[pair[step:][same]], rights[pair[step:][same]]
        top, bottom = line[:-step][same], line[step:][same]
        height = ys[bottom] - ys[top]
        on_edge = np.minimum(*(down[side, bottom] - down[side, top] for side in (left, right)))
        rects = np.stack([xs[left], ys[top], xs[right], ys[bottom]], axis=1)
        borders = (rects == edges.whole).sum(axis=1)
        found += map(
            tuple, rects[(on_edge > _ON_EDGE * height) & (height >= least) & (borders < 2)].tolist()
        )
    return found


def _longest(lines: Lines, least: int, most: int) -> tuple[Pixels, Pixels]:
    """The rows of the longest edges and of both borders, and the running sum of edge along each."""
    runs, edge = lines.runs(least), lines.edge
    runs[1:-1] *= (runs[1:-1] >= runs[:-2]) & (runs[1:-1] > runs[2:])
    rows = np.argsort(-runs, kind="stable")[:most]
    rows = np.sort(rows[runs[rows] > 0])
    on_edge = np.ones((len(rows) + 2, edge.shape[1] + 1), np.uint8)
    on_edge[1:-1, 1:] = edge[rows - 1] | edge[rows] | edge[rows + 1]
    return np.r_[0, rows, len(edge)], on_edge.cumsum(axis=1, dtype=np.int32)
