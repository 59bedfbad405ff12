"""A session as the page is told of it."""

import os
from pathlib import Path

import numpy as np

from edge.terminal import printable
from server.review.scanned import highest_score
from server.review.session import Item, Session

_SLIDER_STEPS = 1000
_FIELDS = ("verdict", "flagged", "decided_by", "scores", "region", "part", "time", "segments")


def overview(session: Session, scan_file: Path) -> dict[str, object]:
    scan = session.scan
    steps = np.arange(_SLIDER_STEPS + 1) / _SLIDER_STEPS
    passing = np.searchsorted(np.sort(scan.passing_thresholds), steps, "right")
    return {
        "name": printable(scan_file.name),
        "total": scan.total,
        "later_scans": scan.later_scans,
        "threshold": scan.policy.threshold,
        "flagged_by_threshold": (len(scan.passing_thresholds) - passing).tolist(),
        "quarantine": printable(str(session.quarantine.folder)),
        "items": [_facts(item, os.path.join(scan.folder, "")) for item in session.items],
        **states(session),
    }


def states(session: Session) -> dict[str, object]:
    held = [item.held is not None for item in session.items]
    corrected = [
        (number, {name: getattr(now, name) for name in ("verdict", "flagged", "decided_by")})
        for number, item in enumerate(session.items)
        if item.record.decided_by == "correction" and (now := session.standing(item))
    ]
    return {"decisions": session.decisions(), "held": held, "corrected": corrected}


def _facts(item: Item, top: str) -> dict[str, object]:
    record = item.record.to_dict()
    folder, name = os.path.split(str(item.record.path).removeprefix(top))
    facts = {key: record[key] for key in (*_FIELDS, "error", "since") if key in record}
    # Spelled out, a character that turns the text round cannot disguise a name.
    facts |= {key: printable(str(facts[key])) for key in ("part", "error") if key in facts}
    return facts | {
        "name": printable(name),
        "folder": printable(folder.replace(os.sep, "/")),
        "group": item.group,
        "highest": highest_score(item.record),
    }
