"""Scans in this process, which spares starting the command for each."""

from collections import Counter
from contextlib import closing
from pathlib import Path
from typing import NamedTuple

from edge.corrections import Corrections
from edge.scan.exclusions import Exclusions
from edge.scan.inputs import Listing
from edge.scan.reading import RecordReader
from edge.scan.resuming import Rescan
from edge.scan.scan_file import opened
from edge.scan.standard import Standard


def read(file):
    with open(file, "rb") as content:
        return [result for _, result in RecordReader(content, file, None)]


class Rescanned(NamedTuple):
    judged: list[str]
    changes: dict[str, int]
    records: dict


def rescan(classifier, file, *paths, exclude=()):
    corrections = classifier.corrections.current() if classifier.corrections else Corrections()
    standard = Standard(classifier.model_id(), classifier.policy, corrections)
    listing, judged = Listing(list(map(str, paths)), Exclusions(exclude), True), []
    with opened(file, None) as scan:
        update = Rescan(scan, listing, standard)
        with closing(classifier.classify_many(update.remaining())) as results:
            for result in results:
                update.add(result)
                judged += [Path(result.path).name] * (result.status == "ok")
        update.finish()
    records = {Path(one.path).relative_to(file.parent).as_posix(): one for one in read(file)}
    return Rescanned(judged, dict(update.changes + Counter()), records)
