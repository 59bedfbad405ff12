"""Slow sources, forks, memory and cores. No test here depends on how fast anything is."""

import gc
import itertools
import json
import queue
import shutil
import subprocess
import sys
import threading
import time
import weakref
from concurrent.futures import as_completed
from contextlib import closing

import pytest
from PIL import Image

from edge import Classifier, open_image
from edge.media import memory, read_frames
from edge.parallel import FairSemaphore, cpu_quotas, usable_cores
from edge.pipeline.read_ahead import Job, in_order
from tests.support.commands import run
from tests.support.looks import eventually
from tests.support.photos import NAMES, SAMPLES, encoded, photo

FILES = [SAMPLES / name for name in NAMES]
on_linux = pytest.mark.skipif(sys.platform != "linux", reason="needs Linux")


@pytest.mark.parametrize("burst", [1, 5])
def test_a_result_does_not_wait_for_the_next_picture(classifier, burst):
    received = queue.Queue()

    def source():
        for _ in range(12):
            yield from FILES[:burst]
            for _ in range(burst):
                received.get(timeout=20)

    results = []
    for result in classifier.classify_many(source()):
        results.append(result)
        received.put(None)
    assert results == [classifier.classify(file) for file in FILES[:burst]] * 12


def test_all_results_come_before_the_sources_exception(classifier):
    def source():
        yield from FILES * 3
        raise ConnectionError("the camera has gone")

    results = []
    with pytest.raises(ConnectionError, match="camera"):
        results.extend(classifier.classify_many(source()))
    assert results == list(classifier.classify_many(FILES)) * 3


@pytest.mark.parametrize(("size", "most"), [(0, 60), (30 << 20, 3)])
def test_it_reads_only_so_far_ahead_and_leaves_no_thread(size, most):
    picture, given = FILES[1].read_bytes().ljust(size, b"\0"), []
    before = set(threading.enumerate())

    def endless():
        while True:
            given.append(None)
            yield picture

    results = Classifier(threads=2, covert=False).classify_many(endless())
    for count in range(1, 21):
        assert next(results).status == "ok"
        assert len(given) <= count + most
    results.close()
    eventually(lambda: set(threading.enumerate()) - before, set())


def test_memory_does_not_grow_with_the_number_of_jobs():
    jobs = (Job(lambda core: lambda: lambda: time.sleep(0.0002)) for _ in itertools.count())

    def blocks_after(count):
        assert len(list(itertools.islice(answers, count))) == count
        return sys.getallocatedblocks()

    gc.collect()
    with closing(in_order(jobs, FairSemaphore(2))) as answers:
        assert blocks_after(200) + 5000 > blocks_after(5000)


def test_an_abandoned_iterator_may_be_collected_by_a_thread_that_holds_the_only_core():
    classifier = Classifier(threads=1, covert=False)
    abandoned = [classifier.classify_many(FILES * 50)]
    next(abandoned[0])
    future = classifier.submit(FILES[0].read_bytes(), wanted=lambda: not abandoned.clear())
    assert future.result(30)().status == "ok"


EXITING = """
import atexit, sys, edge
classifier, runs = edge.Classifier(threads=1, covert=False), []
start = classifier.backend.start
classifier.backend.start = lambda *pixels, **how: runs.append(1) or start(*pixels, **how)
results = classifier.classify_many([sys.argv[1]] * 99)
next(results)
before = len(runs)
atexit.register(lambda: print(len(runs) - before))
"""


@pytest.mark.usefixtures("classifier")
def test_a_program_that_ends_does_not_first_judge_all_that_was_read_ahead():
    done = run(sys.executable, "-c", EXITING, SAMPLES / "retina.jpg")
    assert (int(done.stdout) < 12, done.stderr) == (True, "")


FORKING = """
import os, signal, sys, threading, edge
classifier, file = edge.Classifier(threads=2), sys.argv[1]
parent_is_busy, stop = sys.argv[2] == "busy", threading.Event()
expected = classifier.classify(file)
classifier.submit(b"").result()
def work():
    while parent_is_busy and not stop.is_set():
        classifier.classify(file)
threads = [threading.Thread(target=work) for _ in range(2)]
for thread in threads:
    thread.start()
unfinished = classifier.classify_many([file] * 99)
next(unfinished)
for child_classifies in (True, False):
    if (child := os.fork()) == 0:
        signal.alarm(30)
        if child_classifies:
            assert classifier.classify(file) == expected
            assert list(classifier.classify_many([file] * 3)) == [expected] * 3
            assert classifier.submit(open(file, "rb").read()).result()().scores == expected.scores
        sys.exit(7)
    print(os.waitstatus_to_exitcode(os.waitpid(child, 0)[1]), flush=True)
stop.set()
assert next(unfinished) == classifier.classify(file) == expected
"""


@on_linux
@pytest.mark.usefixtures("classifier")
@pytest.mark.parametrize("parent", ["idle", "busy"])
def test_a_forked_child_classifies_and_exits(parent):
    done = run(sys.executable, "-W", "ignore", "-c", FORKING, FILES[1], parent)
    assert (done.stdout.split(), done.stderr, done.returncode) == (["7", "7"], "", 0)


FORKING_AMID_A_TASK = """
import os, threading, time
from edge.pipeline.scheduler import Scheduler
scheduler, lock, begun = Scheduler(2), threading.Lock(), threading.Event()
def task(core):
    with lock:
        begun.set()
        time.sleep(0.3)
    return lambda: "done"
future = scheduler.submit(task)
begun.wait()
if (child := os.fork()) == 0:
    os._exit(lock.locked())
print(os.waitpid(child, 0)[1], future.result(), scheduler.run(task))
"""


@on_linux
def test_a_forked_child_inherits_no_lock_that_a_task_held():
    done = run(sys.executable, "-W", "ignore", "-c", FORKING_AMID_A_TASK)
    assert (done.stdout.split(), done.stderr) == (["0", "done", "done"], "")


PEAK = """
import json, resource, sys, edge
results = list(edge.Classifier(threads=4).classify_many([sys.argv[1]] * int(sys.argv[2])))
assert all(result.status == "ok" for result in results)
print(resource.getrusage(resource.RUSAGE_SELF).ru_maxrss >> 10)
"""


@on_linux
@pytest.mark.usefixtures("classifier")
def test_four_huge_pictures_on_four_threads_fit_the_budget(tmp_path):
    Image.new("RGB", (9000, 7000), "teal").save(file := tmp_path / "huge.webp", method=0)
    # A child of this process would start with its peak, so a shell comes between.
    done = run("/bin/sh", "-c", '"$@"; true', "sh", sys.executable, "-c", PEAK, file, 4)
    assert json.loads(done.stdout) < 1400, done.stderr


@pytest.fixture
def small_budget(monkeypatch):
    """A sample photo is then large, and needs all that large pictures may have."""
    monkeypatch.setattr(memory, "LARGE_BYTES", 1 << 19)
    monkeypatch.setattr(memory, "_large_share", FairSemaphore(1 << 20))
    return encoded(photo()), encoded(photo().resize((64, 64)))


def test_a_large_picture_waits_for_memory_and_a_small_one_does_not(small_budget):
    large, small = small_budget
    first = read_frames(large)
    next(first)
    second = threading.Thread(target=open_image, args=[large])
    second.start()
    assert open_image(small).size == (64, 64)
    second.join(0.3)
    assert second.is_alive()
    first.close()
    second.join(30)
    assert not second.is_alive()


@pytest.mark.parametrize("threads", [1, 2])
def test_a_small_photo_passes_a_backlog_of_large_ones(small_budget, threads):
    (large, small), classifier = small_budget, Classifier(threads=threads, covert=False)
    holder = read_frames(large)
    next(holder)  # So none of the backlog can go on.
    try:
        backlog = [classifier.submit(large) for _ in range(6)]
        many = classifier.classify_many([small] * 21 + [large] * 6)
        assert [next(many).status for _ in range(21)] == ["ok"] * 21
        assert classifier.submit(small).result(30)().status == "ok"
        assert classifier.classify(small).status == "ok"
        assert not any(future.done() for future in backlog)
    finally:
        holder.close()
    results = [*many, *(future.result()() for future in as_completed(backlog, 30))]
    assert results == [classifier.classify(large)] * 12


def test_a_request_leaves_nothing_for_the_garbage_collector(classifier):
    gc.disable()
    try:
        for content in (FILES[1].read_bytes(), b"no picture"):
            future = weakref.ref(classifier.submit(content))
            eventually(lambda future=future: future() is None, True)
    finally:
        gc.enable()


def test_every_way_out_gives_its_memory_back(classifier, small_budget):
    large = small_budget[0]
    gc.disable()
    try:
        classifier.classify(large[:50_000])
        answers = iter([True, False])
        assert classifier.submit(large, wanted=lambda: next(answers, False)).result()().flagged
        results = classifier.classify_many([large] * 9)
        next(results)
        results.close()
        eventually(lambda: (memory._budget.demand, memory._large_share.demand), (0, 0))
    finally:
        gc.enable()


@pytest.mark.parametrize(
    ("group", "files", "quotas"),
    [
        ("0::/", {"cpu.max": "150000 100000\n"}, [1.5]),
        ("0::/a/b", {"a/b/cpu.max": "max 100000\n", "a/cpu.max": "300000 100000\n"}, [3]),
        ("4:cpu,cpuacct:/docker/1f", {"cpu/cpu.cfs_quota_us": "50000\n"}, [0.5]),
        ("4:cpu:/", {"cpu/cpu.cfs_quota_us": "-1\n"}, []),
        ("3:cpuset:/", {"cpu/cpu.cfs_quota_us": "50000\n"}, []),
    ],
)
def test_quotas_in_either_version_of_control_groups(tmp_path, group, files, quotas):
    files = {"cpu/cpu.cfs_period_us": "100000\n", "../../../proc/self/cgroup": group} | files
    for name, text in files.items():
        (path := (tmp_path / "sys/fs/cgroup" / name).resolve()).parent.mkdir(
            parents=True, exist_ok=True
        )
        path.write_text(text)
    assert list(cpu_quotas(tmp_path)) == quotas


@on_linux
@pytest.mark.usefixtures("classifier")
def test_the_default_thread_count_keeps_to_a_quota():
    """The control groups are fakes, in a mount namespace of the test's own."""
    fake = """mount -t tmpfs none /sys/fs/cgroup && cd /sys/fs/cgroup && mkdir cpu &&
        echo 50000 100000 > cpu.max && echo 50000 > cpu/cpu.cfs_quota_us &&
        echo 100000 > cpu/cpu.cfs_period_us && exec "$@" """
    inside = [shutil.which("unshare") or "false", "-rm", "sh", "-c", fake, "sh"]
    if usable_cores() < 2 or subprocess.run([*inside, "true"], capture_output=True).returncode:
        pytest.skip("needs two cores, and permission to make a mount namespace")
    code = "import edge; print(edge.Classifier().threads)"
    assert run(*inside, sys.executable, "-c", code).stdout == "1\n"


def test_a_gpu_is_awaited_neither_by_the_caller_nor_with_a_core_held():
    """The first answer comes only once the only core has started the last job."""
    last_started = threading.Event()

    def job(is_last):
        def score():
            if is_last:
                last_started.set()
            return lambda: (last_started.wait(30), threading.current_thread())

        return Job(lambda core: score)

    answers = list(in_order([job(number == 19) for number in range(20)], FairSemaphore(1)))
    assert [came for came, _ in answers] == [True] * 20
    assert threading.current_thread() not in {thread for _, thread in answers}
