import os
import signal
import sys

import psutil
import pytest

from edge import Classifier
from tests.support.clips import clip, pdf, zipped
from tests.support.formats import in_each_format
from tests.support.photos import encoded, photo

pytestmark = pytest.mark.skipif(sys.platform == "win32", reason="needs signals")


def decoders():
    children = psutil.Process().children()
    alive = [one for one in children if one.status() != psutil.STATUS_ZOMBIE]
    return [one for one in alive if one.cmdline()[-1].endswith("sandbox/main.py")]


def test_one_process_does_job_after_job(classifier):
    files = [
        in_each_format()["SVG"],
        in_each_format()["JPEG XL"],
        pdf([None]),
        clip(0.2),
        b"%PDF-1",
    ]
    first = [classifier.classify(file) for file in files]
    before = decoders()
    assert [classifier.classify(file) for file in files] == first
    assert decoders() == before != []


@pytest.mark.parametrize(
    ("number", "cause"),
    [(signal.SIGSEGV, "stopped its decoder"), (signal.SIGSTOP, "takes too long")],
)
def test_a_crash_or_a_hang_costs_one_record(classifier, monkeypatch, number, cause):
    monkeypatch.setattr("edge.media.sandbox.jobs._PATIENCE", 0.05)
    long, short, struck = clip(4), clip(0.2), []

    def strike(path, share):
        for process in [] if struck else decoders():
            process.send_signal(number)
            struck.append(process)

    result = classifier.classify(long, progress=strike)
    for process in struck:  # Those that were idle.
        if process.is_running():
            process.kill()
            process.wait()
    monkeypatch.undo()
    assert (result.status, cause in result.error) == ("error", True)
    assert classifier.classify(short).status == "ok"


def test_a_forked_child_starts_its_own(classifier):
    file = in_each_format()["SVG"]
    expected = classifier.classify(file)
    if not (child := os.fork()):
        os._exit(classifier.classify(file) != expected or len(decoders()) != 1)
    assert os.waitpid(child, 0)[1] == 0
    assert classifier.classify(file) == expected


def test_a_photo_passes_long_files_and_they_can_be_given_up():
    classifier, is_wanted = Classifier(threads=1, covert=False), True
    video = clip(1, format="mpegts") * 600
    long = [
        classifier.submit(one, wanted=lambda: is_wanted) for one in (video, zipped({"a": video}))
    ]
    assert classifier.submit(encoded(photo())).result(60)().status == "ok"
    assert not any(future.done() for future in long)
    is_wanted = False
    assert all("no longer wanted" in future.result(60)().error for future in long)
