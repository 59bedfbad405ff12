"""False segments per hour, in harmless footage."""

from pathlib import Path
from unittest.mock import patch

import av

from edge import Classifier
from harness.measures import print_table


def count_alarms(files: list[Path]) -> None:
    classifier, rows = Classifier(), []
    for file in files:
        with av.open(file, "r") as container:
            minutes = (container.duration or 0) / av.time_base / 60
        called = classifier.classify(file).segments or ()
        with patch("edge.pipeline.work.SCENE_SECONDS", 0):
            hits = classifier.classify(file).segments or ()
        flagged = sum((one.end or 0) - one.start for one in called) / minutes / 60
        rates = (f"{len(one)} ({60 * len(one) / minutes:.0f})" for one in (called, hits))
        rows.append([file.name, f"{minutes:.1f}", *rates, f"{flagged:.1%}"])
    header = ["Video", "Minutes", "Segments (an hour)", "If every hit were called", "Time flagged"]
    print_table(header, rows)
