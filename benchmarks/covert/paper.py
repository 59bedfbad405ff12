"""The paper's table 3, and its comparison of kernels, norms and combinations."""

import itertools
from collections import defaultdict
from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import get_args

import numpy as np

from benchmarks.covert.stand_in import SEED, Photo
from edge import Classifier
from edge.covert import attributes, levels
from edge.terminal.progress import with_progress
from export.evaluate.roc import Roc
from export.train.covert.describing import Described
from export.train.covert.extraction import Extractor
from export.train.covert.kernels import BaseKernel, Kind, Matrix, average, combined, product
from export.train.covert.mkl import Numbers, Svm, learn_weights
from export.train.covert.recipes import Recipe
from export.train.covert.rows import Rows
from harness.measures import print_table

_NORMS = (1, 2)
_COMBINATIONS = ("average", "product", "learned")
_BEST = ("chi2", 2)  # By the paper.
_WITHOUT, _WITH = "without the CNN", "with the CNN"

Key = tuple[object, ...]


def repeat_paper(photos: Sequence[Photo], cache: Path) -> None:
    """With one altered copy of each photo, so that all kernels' matrices fit in memory."""
    recipe, backend = Recipe("paper"), Classifier(covert=False).backend
    rows = Extractor(backend, recipe.hand_made, cache, 1).rows([p.example for p in photos])
    scores: dict[Key, Numbers] = defaultdict(lambda: np.zeros(len(rows)))
    weights: dict[Key, list[float]] = defaultdict(list)
    folds = list(rows.folds(SEED))
    for fold in with_progress(folds, len(folds), "Folds"):
        tested = fold & rows.unaltered
        for key, decisions in _experiments(rows[~fold], rows[tested], recipe, weights):
            scores[key][tested] = decisions

    def figures(*key: object) -> list[str]:
        plain = rows.unaltered
        roc = Roc(scores[key][plain], rows.labels[plain], rows.groups[plain])
        return [f"{roc.auc():.3f}", f"{roc.one_minus_eer():.3f}"]

    def weight(*key: object) -> str:
        return f"{np.mean(weights[key]):.2f}" if key in weights else ""

    singles = sorted((key[0] for key in scores if len(key) == 1), key=figures)
    print_table(
        ["Kernel", "AUC", "1-EER", f"Weight {_WITHOUT}", "With it"],
        [[name, *figures(name), weight(name, _WITHOUT), weight(name, _WITH)] for name in singles]
        + [[f"MKL {s}", *figures(*_BEST, "learned", s), "", ""] for s in (_WITHOUT, _WITH)],
    )
    print_table(
        ["Kernel", "Norm", "Combination", f"AUC {_WITHOUT}", "1-EER", "AUC with it", "1-EER"],
        (
            [
                kind,
                f"L{norm}",
                way,
                *(f for s in (_WITHOUT, _WITH) for f in figures(kind, norm, way, s)),
            ]
            for kind, norm, way in itertools.product(get_args(Kind), _NORMS, _COMBINATIONS)
        ),
    )


def _experiments(
    rows: Rows, tested: Rows, recipe: Recipe, weights: dict[Key, list[float]]
) -> Iterator[tuple[Key, Numbers]]:
    """Each experiment's decision values. The learned weights are added to `weights`."""
    names = recipe.kernels_among(rows.values)
    described = Described.fit(rows, names).with_attributes(rows, names)
    others, penalties = described.of_others(tested), rows.penalties()
    names = sorted([*names, attributes.KERNEL], key=lambda name: name.startswith(levels.PREFIX))
    counts = {_WITHOUT: sum(not n.startswith(levels.PREFIX) for n in names), _WITH: len(names)}

    def decide(among: Matrix, across: Matrix) -> Numbers:
        return Svm.fit(among, rows.labels, penalties).decide(across)

    among, across = (np.empty((len(names), len(r), len(rows)), np.float32) for r in (rows, tested))
    for kind, norm in itertools.product(get_args(Kind), _NORMS):
        for index, name in enumerate(names):
            points = described.normalised(name, norm)
            kernel = BaseKernel.fit(kind, points)
            among[index] = kernel(points, points)
            across[index] = kernel(others.normalised(name, norm), points)
            if (kind, norm) == _BEST:
                yield (name,), decide(among[index], across[index])
        for side, count in counts.items():
            pair = among[:count], across[:count]
            learned = learn_weights(pair[0], rows.labels, penalties)
            yield (kind, norm, "average", side), decide(*map(average, pair))
            yield (kind, norm, "product", side), decide(*map(product, pair))
            yield (kind, norm, "learned", side), decide(*(combined(K, learned) for K in pair))
            if (kind, norm) == _BEST:
                for name, weight in zip(names[:count], learned, strict=True):
                    weights[name, side].append(weight)
