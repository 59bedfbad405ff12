"""What an evaluation found, as tables of text."""

import math
from collections import defaultdict
from collections.abc import Iterator, Sequence
from functools import partial
from typing import NamedTuple

import numpy as np
from scipy.stats import binomtest

from edge.policy import Policy
from export.data.names import some_of
from export.evaluate.roc import Estimate, Groups, Mask, Roc, rate
from export.evaluate.scored import Scored

_FALSE_ALARMS = (0.001, 0.01, 0.05)
_NO_GROUP = "(no group)"


class Table(NamedTuple):
    title: str
    header: Sequence[str]
    rows: Sequence[Sequence[str]]


def nsfw_roc(scored: Scored) -> Roc:
    return Roc(scored.nsfw, scored.positives, scored.groups)


def rocs_by_role(scored: Scored) -> dict[str, Roc]:
    """If there are both explicit and suggestive pictures, each kind against the harmless ones."""
    if "suggestive" not in scored.roles:
        return {}
    among = {role: np.isin(scored.roles, [role, "harmless"]) for role in ("explicit", "suggestive")}
    return {
        role: Roc(scored.nsfw[its], scored.positives[its], scored.groups[its])
        for role, its in among.items()
    }


def tables(scored: Scored, policy: Policy, by_group: bool = False) -> list[Table]:
    """Explicit and suggestive pictures against harmless ones."""
    above = scored.nsfw > policy.threshold
    found = [
        Table("Figures", (), list(_figures(scored, above, policy))),
        Table("By class", ("Class", "Role", "Pictures", "Flagged"), _classes(scored, above)),
    ]
    if by_group:
        header = ("Group", "Pictures", "Accuracy", "Recall", "False alarms", "AUC")
        found.append(Table("By group", header, _groups(scored, above)))
    return found


def _figures(scored: Scored, above: Mask, policy: Policy) -> Iterator[tuple[str, str]]:
    labels, groups, roc = scored.positives, scored.groups, nsfw_roc(scored)
    bounded = partial(_with_rule_of_three, positives=groups[labels])
    auc = bounded(roc.auc())
    yield "AUC", f"{auc:.3f}"
    yield "1-EER", f"{bounded(roc.one_minus_eer()):.3f}"
    for share in _FALSE_ALARMS:
        needed = math.ceil(1 / share)
        caveat = f", optimistic: it needs {needed:,} harmless pictures"
        figure = f"{bounded(roc.recall_at(share)):.1%}{caveat * int((~labels).sum() < needed)}"
        yield f"Recall at {100 * share:g}% false alarms", figure
    yield "Threshold", f"{policy.threshold:.4g}"
    yield "Accuracy at it", f"{rate(above == labels, groups):.1%}"
    yield "Recall at it", f"{rate(above[labels], groups[labels]):.1%}"
    yield "False alarms at it", f"{rate(above[~labels], groups[~labels]):.1%}"
    for role, part in rocs_by_role(scored).items():
        area = _with_rule_of_three(part.auc(), groups[scored.roles == role])
        yield f"AUC for {role} pictures", f"{area:.3f}"
    if auc.low <= 0.5 or not above[labels].any():
        cause = "it may be no better than chance" if auc.low <= 0.5 else "it finds nothing"
        yield "Do not rely on this model", f"on these pictures, {cause}"
    if scored.ungrouped:
        cause = f"{some_of(scored.ungrouped)}: too few groups, so single pictures were resampled"
        yield "The intervals may be too narrow", cause


def _with_rule_of_three(estimate: Estimate, positives: Groups) -> Estimate:
    """Where every resample is perfect, or finds nothing, use the rule of three's bound."""
    margin = min(1.0, 3 / len(np.unique(positives)))
    if estimate.high == 0:
        return estimate._replace(high=margin)
    return estimate._replace(low=1 - margin) if estimate.low > 1 - 1e-9 else estimate


def _classes(scored: Scored, above: Mask) -> list[Sequence[str]]:
    members = defaultdict(list)
    for index, picture in enumerate(scored.pictures):
        members[picture.label].append(index)
    return [
        (
            name,
            str(scored.roles[its[0]]),
            f"{len(its):,}",
            f"{rate(above[its], scored.groups[its]):.1%}",
        )
        for name, its in sorted(members.items())
    ]


def _groups(scored: Scored, above: Mask) -> list[Sequence[str]]:
    members = defaultdict(list)
    for index, picture in enumerate(scored.pictures):
        members[picture.group_name or _NO_GROUP].append(index)
    rows: list[Sequence[str]] = []
    for name, its in sorted(members.items()):
        labels, called = scored.positives[its], above[its]
        auc = "-"
        if labels.any() and not labels.all():
            area = Roc(scored.nsfw[its], labels, np.arange(len(its))).auc()
            auc = f"{_with_rule_of_three(area, np.flatnonzero(labels)):.3f}"
        shares = map(_share, (called == labels, called[labels], called[~labels]))
        rows.append((name, f"{len(its):,}", *shares, auc))
    return rows


def _share(hits: Mask) -> str:
    """Within a group there is nothing to resample but pictures, so this is Wilson's interval."""
    if not len(hits):
        return "-"
    interval = binomtest(int(hits.sum()), len(hits)).proportion_ci(method="wilson")
    return f"{Estimate(float(hits.mean()), *interval):.0%}"
