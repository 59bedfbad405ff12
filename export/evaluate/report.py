"""An evaluation as lines for the terminal and as one HTML page."""

import base64
import io
from collections.abc import Iterator, Sequence

import numpy as np

from edge import open_image
from edge.policy import Policy
from edge.terminal import printable
from export.evaluate.figures import Table, nsfw_roc, rocs_by_role
from export.evaluate.page import Markup, roc_section, section, text, whole_page
from export.evaluate.scored import Scored

_WORST = 20
_THUMBNAIL = (128, 128)


def lines(tables: Sequence[Table]) -> Iterator[str]:
    for table in tables:
        rows = [list(map(printable, row)) for row in (table.header, *table.rows) if row]
        widths = [max(map(len, column)) for column in zip(*rows, strict=True)]
        yield from ("  ".join(map(str.ljust, row, widths)).rstrip() for row in rows)
        yield ""


def page(
    title: str, scored: Scored, policy: Policy, tables: Sequence[Table], thumbnails: bool = False
) -> str:
    labels, above = scored.positives, scored.nsfw > policy.threshold
    curves = {"nsfw": nsfw_roc(scored), **rocs_by_role(scored)}
    point = (float(above[~labels].mean()), float(above[labels].mean()))
    left_out = f" {scored.unreadable:,} could not be read, and are left out."
    groups = len({picture.group for picture in scored.pictures})
    summary = (
        f"{labels.sum():,} explicit or suggestive and {(~labels).sum():,} harmless pictures, in "
        f"{groups:,} groups.{left_out * bool(scored.unreadable)} "
        "The intervals are 95%, by resampling whole groups."
    )

    def worst(title: str, errors: Sequence[int]) -> str:
        rows = [
            [scored.pictures[i].path, scored.pictures[i].label, f"{scored.nsfw[i]:.3f}"]
            for i in errors[:_WORST]
        ]
        rows = [[*row, _thumbnail(row[0])] for row in rows] if thumbnails else rows
        header = ("File", "Class", "Score") if rows else ()
        return section(f"{title} ({len(rows)} of {len(errors):,})", rows, header)

    rising = np.argsort(scored.nsfw, kind="stable")
    first, *others = (section(table.title, table.rows, table.header) for table in tables)
    parts = [
        f"<p>{text(summary)}</p>",
        first,
        roc_section(curves, point),
        *others,
        worst("The worst false alarms", rising[(above & ~labels)[rising]][::-1].tolist()),
        worst("The worst misses", rising[(labels & ~above)[rising]].tolist()),
    ]
    return whole_page(title, parts)


def _thumbnail(path: str) -> Markup:
    image, file = open_image(path), io.BytesIO()
    image.thumbnail(_THUMBNAIL)
    image.save(file, "JPEG")
    return Markup(
        f'<img alt="" src="data:image/jpeg;base64,{base64.b64encode(file.getvalue()).decode()}">'
    )
