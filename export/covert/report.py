"""What a training run found, as lines for the terminal and as one HTML page."""

import io
from collections.abc import Iterable, Iterator, Mapping, Sequence
from html import escape

import numpy as np
from matplotlib.figure import Figure

from edge.cli.reports import printable
from edge.covert.attributes import LABELLED
from export.covert.examples import Example
from export.covert.mkl import Numbers
from export.covert.rows import FOLDS, UNALTERED, Rows
from export.covert.training import Trained
from export.roc import Roc, rate

START = '<!doctype html><html lang="en"><meta name="generator" content="edge-train">'

_WORST = 10
_STYLE = (
    "body{font:16px system-ui;max-width:60em;margin:2em auto;padding:0 1em}svg{width:100%}"
    "td{padding:.2em 2em .2em 0;border-bottom:1px solid #ddd;overflow-wrap:anywhere}"
    "table{border-collapse:collapse}"
)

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

    plot = _plot({"the model": trained.scores, **trained.shares}, trained)
    parts = [
        f'{START}<meta charset="utf-8"><style>{_STYLE}</style>',
        f"<title>{_text(model.name)}</title><h1>{_text(model.name)}</h1>",
        f"<p>Trained on {' and '.join(counts)}. Each photo was scored here by one of {FOLDS} "
        "quantised models that had not seen its group. The intervals are 95%, by resampling "
        "groups. The threshold was set on these same scores.</p>",
        *(f"<p><strong>{remark}</strong></p>" for remark in remarks(trained)),
        _section("Figures", figures(trained)),
        f"<h2>ROC curves</h2>{plot}",
        _section("Kernel weights", weights(trained)),
        _section("Attribute labels", labels) if used else "",
        _section("Regular photos with the highest scores", worst(False)),
        _section("Covert photos with the lowest scores", worst(True)),
    ]
    return "\n".join(parts) + "</html>\n"


def _text(text: str) -> str:
    return escape(printable(text))


def _section(title: str, table: Iterable[tuple[str, str]]) -> str:
    rows = "".join(f"<tr><td>{_text(name)}<td>{value}" for name, value in table)
    return f"<h2>{title}</h2><table>{rows}</table>"


def _roc(scores: Numbers, rows: Rows) -> Roc:
    return Roc(scores[rows.unaltered], rows.labels[rows.unaltered], rows.groups[rows.unaltered])


def _plot(curves: Mapping[str, Numbers], trained: Trained) -> str:
    rows, above = trained.rows, trained.scores > trained.model.threshold
    point = [above[rows.unaltered & side].mean() for side in (~rows.labels, rows.labels)]
    figure = Figure((10, 4.2), layout="constrained")
    whole, corner = figure.subplots(1, 2)
    for axes, title, reach in ((whole, "All thresholds", 1), (corner, "Few false alarms", 0.05)):
        for index, (name, scores) in enumerate(curves.items()):
            style = {"linewidth": 1} if index else {"linewidth": 2, "color": "black"}
            axes.plot(*_roc(scores, rows).curve(), label=name, **style)
        axes.plot(*point, "ko", label="its threshold")
        axes.set(title=title, xlabel="False alarms", ylabel="Recall", xlim=(-reach / 50, reach))
        axes.grid(alpha=0.3)
    whole.legend(loc="lower right", ncols=2)
    svg = io.StringIO()
    figure.savefig(svg, format="svg", metadata={"Date": None})
    return svg.getvalue()[svg.getvalue().index("<svg") :]
