"""The parts of a self-contained HTML report."""

import io
from collections.abc import Iterable, Mapping, Sequence
from html import escape
from pathlib import Path

from matplotlib.figure import Figure

from edge.errors import EdgeVeilError
from edge.terminal import printable
from export.evaluate.roc import Roc

_START = '<!doctype html><html lang="en"><meta name="generator" content="edge-train">'
_STYLE = (
    "body{font:16px system-ui;max-width:60em;margin:2em auto;padding:0 1em}svg{width:100%}"
    "td,th{padding:.2em 2em .2em 0;border-bottom:1px solid #ddd;text-align:left}"
    "td:first-child{overflow-wrap:anywhere}table{border-collapse:collapse}"
)


class Markup(str):
    """A cell that is not to be escaped."""


def check_replaceable(file: Path) -> None:
    if file.is_dir() or (file.exists() and not file.read_bytes().startswith(_START.encode())):
        raise EdgeVeilError(f"the report would replace {file}; move it, or name another output")


def whole_page(title: str, parts: Iterable[str]) -> str:
    head = f'{_START}<meta charset="utf-8"><style>{_STYLE}</style><title>{text(title)}</title>'
    return "\n".join([head, f"<h1>{text(title)}</h1>", *parts, "</html>\n"])


def text(words: str) -> str:
    return words if isinstance(words, Markup) else escape(printable(words))


def section(title: str, table: Iterable[Sequence[str]], header: Sequence[str] = ()) -> str:
    rows = ["".join(f"<th>{text(cell)}" for cell in header)] if header else []
    rows += ("".join(f"<td>{text(cell)}" for cell in row) for row in table)
    return f"<h2>{text(title)}</h2><table><tr>{'<tr>'.join(rows)}</table>"


def roc_section(curves: Mapping[str, Roc], threshold: tuple[float, float]) -> str:
    """The first curve is the main one, and `threshold` its false alarms and recall."""
    figure = Figure((10, 4.2), layout="constrained")
    whole, corner = figure.subplots(1, 2)
    for axes, title, reach in ((whole, "All thresholds", 1), (corner, "Few false alarms", 0.05)):
        for index, (name, roc) in enumerate(curves.items()):
            style = {"linewidth": 1} if index else {"linewidth": 2, "color": "black"}
            axes.plot(*roc.curve(), label=name, **style)
        axes.plot(*threshold, "ko", label="its threshold")
        axes.set(title=title, xlabel="False alarms", ylabel="Recall", xlim=(-reach / 50, reach))
        axes.grid(alpha=0.3)
    whole.legend(loc="lower right", ncols=2)
    return figure_section("ROC curves", figure)


def figure_section(title: str, figure: Figure) -> str:
    svg = io.StringIO()
    figure.savefig(svg, format="svg", metadata={"Date": None})
    return f"<h2>{text(title)}</h2>" + svg.getvalue()[svg.getvalue().index("<svg") :]
