"""`edge-infer --live`."""

import json
import signal
import threading
from contextlib import closing
from datetime import datetime

from edge.classifier import Classifier
from edge.cli.reports import clock_time
from edge.result import Result
from edge.scan.inputs import STDIN, standard_input
from edge.terminal.progress import say
from edge.terminal.text import printable


def watch(classifier: Classifier, source: str, jsonl: bool, fail_on_flagged: bool) -> int:
    """Prints each event until the stream ends or a signal comes. Gives the exit status."""
    stop, was_flagged, is_lost = threading.Event(), False, False
    for number in (signal.SIGINT, signal.SIGTERM):
        # The interrupted thread may hold the event's lock.
        signal.signal(number, lambda *_: threading.Thread(target=stop.set).start())
    events = classifier.classify_stream(
        standard_input() if source == STDIN else source,
        stop=stop,
        on_connect=lambda name: say(f"Watching {name}. Ctrl-C stops."),
    )
    with closing(events):
        for result in events:
            now = datetime.now().astimezone().isoformat(timespec="milliseconds")
            line = (
                json.dumps(result.to_dict() | {"at": now}) if jsonl else f"{now}  {_said(result)}"
            )
            print(line, flush=True)
            was_flagged |= result.event == "start"
            is_lost = result.event == "lost"
    return 3 if fail_on_flagged and was_flagged else int(is_lost)


def _said(result: Result) -> str:
    if not result.segments:
        return printable(
            f"{result.event:<7}  {clock_time(result.time or 0)}  {result.error or ''}"
        ).rstrip()
    (segment,) = result.segments
    when = clock_time(segment.start if segment.end is None else segment.end)
    return f"{result.event:<7}  {when}  {segment.verdict} {segment.score:.3f}"
