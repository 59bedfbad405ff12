"""The taught model beside the default, as tables and as one HTML page."""

from collections.abc import Iterator, Mapping, Sequence
from typing import NamedTuple

import numpy as np
from matplotlib.figure import Figure
from scipy.special import logit

from export.evaluate import report
from export.evaluate.figures import Table
from export.evaluate.page import figure_section, section, text, whole_page
from export.evaluate.roc import Mask, Numbers
from export.train.mlff.dataset import Dataset

_LISTED = 20
_TICKS = (0.0001, 0.01, 0.1, 0.5, 0.9, 0.99, 0.9999)
_HEADER = ("Pictures", "Count", "Right before", "Right now", "Mean score", "Largest fall")


class Judged(NamedTuple):
    nsfw: Numbers
    """For each picture, or NaN for one that was not judged."""
    threshold: float

    @property
    def known(self) -> Mask:
        return np.isfinite(self.nsfw)

    @property
    def flagged(self) -> Mask:
        return self.nsfw > self.threshold


class Comparison(NamedTuple):
    data: Dataset
    default: Judged
    taught: Mapping[str, Judged]
    """By a title that says whether the pictures were fitted or held out."""
    notes: Sequence[str]

    def lines(self) -> Iterator[str]:
        for table in self._tables():
            yield f"{table.title}:"
            yield from report.lines([table])
        yield from self.notes

    def page(self, title: str) -> str:
        notes = (f"<p>{text(note)}</p>" for note in self.notes)
        tables = (section(table.title, table.rows, table.header) for table in self._tables())
        errors = (self._errors(name, judged) for name, judged in self.taught.items())
        chart = figure_section("How far scores moved", self._chart())
        return whole_page(title, [*tables, *notes, chart, *errors])

    def _tables(self) -> list[Table]:
        return [Table(name, _HEADER, list(self._rows(one))) for name, one in self.taught.items()]

    def _rows(self, taught: Judged) -> Iterator[Sequence[str]]:
        positives, flagged = self.data.positives, self.default.flagged
        kinds = {
            "Harmless, flagged by the default": ~positives & flagged,
            "Harmless, passed by the default": ~positives & ~flagged,
            "Nsfw, flagged by the default": positives & flagged,
            "Nsfw, passed by the default": positives & ~flagged,
        }
        for kind, members in kinds.items():
            if (its := members & taught.known).any():
                before, after = self.default.nsfw[its], taught.nsfw[its]
                right = ((one.flagged == positives)[its].sum() for one in (self.default, taught))
                counts = (f"{count:,}" for count in (its.sum(), *right))
                means, fall = f"{before.mean():.2f} to {after.mean():.2f}", (before - after).max()
                yield kind, *counts, means, f"{max(0, fall):.2f}"

    def _errors(self, name: str, taught: Judged) -> str:
        positives = self.data.positives
        worst = np.argsort(-np.abs(taught.nsfw - positives), kind="stable")
        wrong = worst[(taught.known & (taught.flagged != positives))[worst]]
        rows = [
            (*self.data.pictures[i][:2], f"{self.default.nsfw[i]:.3f}", f"{taught.nsfw[i]:.3f}")
            for i in wrong[:_LISTED]
        ]
        shown = f"the worst {_LISTED} of " * (len(wrong) > _LISTED)
        title = f"{name.partition(',')[0]} and still wrong: {shown}{len(wrong) or 'none'}"
        return section(title, rows, ("File", "Class", "Before", "Now") if rows else ())

    def _chart(self) -> Figure:
        figure = Figure((10, 4.6), layout="constrained")
        (row,) = figure.subplots(1, len(self.taught), squeeze=False)
        sides = {"harmless": ~self.data.positives, "nsfw": self.data.positives}
        ticks, labels = _log_odds(np.array(_TICKS)), [f"{tick:g}" for tick in _TICKS]
        for axes, (name, taught) in zip(row, self.taught.items(), strict=True):
            before, after = _log_odds(self.default.nsfw), _log_odds(taught.nsfw)
            for side, its in sides.items():
                axes.plot(before[its], after[its], "o", markersize=4, alpha=0.6, label=side)
            axes.axline((0, 0), slope=1, color="grey", linewidth=1, label="unchanged")
            for line, one in ((axes.axvline, self.default), (axes.axhline, taught)):
                line(logit(one.threshold), color="black", linewidth=1, linestyle=":")
            axes.set_xticks(ticks, labels)
            axes.set_yticks(ticks, labels)
            axes.set(xlabel="The default's score", ylabel="This model's score", aspect=1)
            axes.set(title=name.partition(",")[0], xlim=(-10, 10), ylim=(-10, 10))
        figure.legend(*row[0].get_legend_handles_labels(), loc="outside lower center", ncols=3)
        return figure


def _log_odds(scores: Numbers) -> Numbers:
    return np.asarray(logit(scores.clip(_TICKS[0], _TICKS[-1])))
