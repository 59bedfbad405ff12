"""The records of a scan that are worth a look."""

import os
from dataclasses import dataclass, replace
from pathlib import Path

from edge import EdgeVeilError, Result
from edge.policy import Policy
from edge.scan import RecordReader

NEAR_SHARE = 0.4
"""A picture that passed is a near miss if its nsfw score is above this share of the threshold."""
# Records from 0.6.0 do not say what they were judged by.
_USUAL_POLICY = Policy("balanced", 0.5)


@dataclass(frozen=True)
class Scanned:
    records: list[Result]
    """Those that are flagged, corrected, unreadable or near misses, with absolute paths."""
    passing_thresholds: list[float]
    """For every judged file, the lowest threshold that would let it pass."""
    policy: Policy
    total: int
    later_scans: list[str]
    """The dates of the scans that found something, after the first. The newest is first."""
    folder: Path
    """The one that holds all files, or that of the first."""
    file: Path
    stray_path: str | None
    """One of the relative paths, if none of them leads to a file."""


def read_scan(path: Path) -> Scanned:
    # Each path's last record counts.
    last: dict[str, tuple[Result | None, float | None]] = {}
    policy, relative, is_any_here = _USUAL_POLICY, None, False
    dates: set[str] = set()
    try:
        with open(path, "rb") as file:
            for record in RecordReader(file, path, None).results():
                if (name := str(record.path)) == "-":
                    continue
                if not os.path.isabs(name):
                    relative, is_any_here = name, is_any_here or os.path.lexists(name)
                    name = str(Path(name).absolute())
                if record.status != "skipped":
                    dates.add(record.since or "")
                facts = record.provenance and record.provenance.policy
                if facts and facts != policy.facts:
                    policy = Policy.from_facts(facts)
                passing = policy.lowest_passing_threshold(record.scores) if record.scores else None
                last[name] = (record if _is_worth_a_look(record, policy) else None, passing)
    except OSError as error:
        raise EdgeVeilError(f"cannot read {path}: {str(error.strerror).lower()}") from error
    return Scanned(
        [_with_absolute_path(record) for record, _ in last.values() if record],
        [passing for _, passing in last.values() if passing is not None],
        policy,
        len(last),
        sorted(dates, reverse=True)[:-1],
        _common_folder({os.path.dirname(name) for name in last} or {"."}),
        path,
        None if is_any_here else relative,
    )


def _is_worth_a_look(record: Result, policy: Policy) -> bool:
    if record.flagged or record.decided_by == "correction":
        return True
    if not record.scores:
        return False
    return record.verdict != "safe" or highest_score(record) > NEAR_SHARE * policy.threshold


def highest_score(record: Result) -> float:
    """A video's dismissed hit counts."""
    peak = record.provenance and record.provenance.peak
    return max(peak or 0, record.scores.nsfw if record.scores else 0)


def _with_absolute_path(record: Result) -> Result:
    return replace(record, path=str(Path(str(record.path)).absolute()))


def _common_folder(folders: set[str]) -> Path:
    whole = sorted(Path(os.path.abspath(folder)) for folder in folders)
    return Path(os.path.commonpath([one for one in whole if one.drive == whole[0].drive]))
