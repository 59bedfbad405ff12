"""What a training run found, as lines for the terminal and as one HTML page."""

from collections.abc import Iterator, Sequence

import numpy as np

from edge.covert.attributes import LABELLED
from export.evaluate.page import roc_section, section, whole_page
from export.evaluate.roc import Roc, rate
from export.train.covert.examples import Example
from export.train.covert.mkl import Numbers
from export.train.covert.rows import FOLDS, UNALTERED, Rows
from export.train.covert.training import Trained

_WORST = 10

Table = list[tuple[str, str]]


def figures(trained: Trained) -> Table:
    rows, above = trained.rows, trained.scores > trained.model.threshold
    roc = _roc(trained.scores, rows)
    table = [
        ("AUC", f"{roc.auc():.3f}"),
        ("1-EER", f"{roc.one_minus_eer():.3f}"),
        ("Threshold", f"{trained.model.threshold:.3f}"),
    ]
    found = rows.unaltered & rows.labels
    table.append(("Covert photos above it", f"{rate(above[found], rows.groups[found]):.1%}"))
    for alteration in sorted(
        set(rows.alterations[~rows.labels]), key=lambda a: (a != UNALTERED, a)
    ):
        chosen = (rows.alterations == alteration) & ~rows.labels
        share = rate(above[chosen], rows.groups[chosen])
        table.append((f"Regular photos above it, {alteration}", f"{share:.1%}"))
    return table


def weights(trained: Trained) -> Table:
    kernels = sorted(trained.model.kernels.items(), key=lambda item: -item[1].weight)
    return [(name, f"{kernel.weight:.2f}") for name, kernel in kernels]


def remarks(trained: Trained) -> Iterator[str]:
    rows = trained.rows
    if rows.attribute_labels and not trained.model.attributes:
        yield "The attributes earned no weight, so the model does not use your labels for them."
    if trained.scores[rows.unaltered & rows.labels].max() <= trained.model.threshold:
        yield "No covert photo was above the threshold: this model will find next to nothing."


def page(trained: Trained, examples: Sequence[Example]) -> str:
    model, rows = trained.model, trained.rows
    counts = [
        f"{np.sum(rows.unaltered & side):,} {name} photos in {len(set(rows.groups[side])):,} groups"
        for name, side in (("covert", rows.labels), ("regular", ~rows.labels))
    ]
    used = {attribute.name for attribute in model.attributes}
    labels = [
        (
            name,
            "left out"
            if name not in used
            else "from the CSV"
            if name in rows.attribute_labels
            else "model-labelled",
        )
        for name in LABELLED
    ]

    def worst(covert: bool) -> Table:
        side = np.flatnonzero(rows.unaltered & (rows.labels == covert))
        side = side[np.argsort(trained.scores[side] * (1 if covert else -1))[:_WORST]]
        return [(str(examples[rows.photos[i]].path), f"{trained.scores[i]:.3f}") for i in side]

    above = trained.scores > model.threshold
    false_alarms, recall = (above[rows.unaltered & s].mean() for s in (~rows.labels, rows.labels))
    curves = {"the model": trained.scores, **trained.shares}
    parts = [
        f"<p>Trained on {' and '.join(counts)}. Each photo was scored here by one of {FOLDS} "
        "quantised models that had not seen its group. The intervals are 95%, by resampling "
        "groups. The threshold was set on these same scores.</p>",
        *(f"<p><strong>{remark}</strong></p>" for remark in remarks(trained)),
        section("Figures", figures(trained)),
        roc_section({name: _roc(s, rows) for name, s in curves.items()}, (false_alarms, recall)),
        section("Kernel weights", weights(trained)),
        section("Attribute labels", labels) if used else "",
        section("Regular photos with the highest scores", worst(False)),
        section("Covert photos with the lowest scores", worst(True)),
    ]
    return whole_page(model.name, parts)


def _roc(scores: Numbers, rows: Rows) -> Roc:
    return Roc(scores[rows.unaltered], rows.labels[rows.unaltered], rows.groups[rows.unaltered])
