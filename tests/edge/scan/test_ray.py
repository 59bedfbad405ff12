"""On a private instance on loopback, with usage reporting off."""

import ipaddress
import os
import re
import subprocess
import sys
from contextlib import suppress

import psutil
import pytest

from harness.programs import ray_workers
from tests.support.clips import clip, pdf, zipped
from tests.support.commands import BIN, run
from tests.support.looks import eventually
from tests.support.photos import BETWEEN, HIGHER, LOWER, SAMPLES

pytestmark = pytest.mark.usefixtures("classifier")
OPTIONS = ["--jsonl", "--explain", "--threshold", str(BETWEEN)]


def album(folder, count):
    for index in range(count):
        (folder / f"{index:03}").symlink_to(SAMPLES / (LOWER if index % 13 else HIGHER))
    (folder / os.fsdecode(b"caf\xe9 \x1b")).symlink_to(SAMPLES / LOWER)
    (folder / "001 empty").touch()
    (folder / "003 zip").write_bytes(zipped({"a": clip(1, (0, 0.5)), "b": pdf([None]), "c": b"\0"}))
    os.mkfifo(folder / "002 pipe")
    return run("edge-infer", ".", *OPTIONS, cwd=folder).stdout


def is_loopback(address):
    ip = ipaddress.ip_address(address.ip)
    return (getattr(ip, "ipv4_mapped", None) or ip).is_loopback


def is_alive(process):
    with suppress(psutil.NoSuchProcess):
        return process.status() != psutil.STATUS_ZOMBIE


def test_it_gives_the_same_records_though_it_loses_a_worker(tmp_path):
    expected = album(tmp_path, 130)
    command = [BIN / "edge-infer", *OPTIONS, "--ray", "."]
    pipes = {"stdout": subprocess.PIPE, "stderr": subprocess.PIPE, "text": True}
    with subprocess.Popen(command, cwd=tmp_path, **pipes) as scan:
        first = scan.stdout.readline()
        processes = psutil.Process(scan.pid).children(recursive=True)
        sockets, programs = [], ""
        for process in processes:
            with suppress(psutil.NoSuchProcess):
                sockets += process.net_connections()
                programs += " ".join(process.cmdline())
        ray_workers(scan.pid)[0].kill()
        rest, errors = scan.stdout.read(), scan.stderr.read()
    assert scan.returncode == 1
    assert "Traceback" not in errors
    assert first + rest == expected
    assert sockets
    assert all(is_loopback(end) for one in sockets for end in (one.laddr, one.raddr) if end)
    assert "raylet" in programs
    assert "dashboard.py" not in programs  # It is what asks the clouds' metadata addresses.
    eventually(lambda: [one for one in processes if is_alive(one)], [])


CLUSTER = """
import sys
from edge.scan.ray_instance import connected
with connected("local"):
    import ray
    print(ray.get_runtime_context().gcs_address, flush=True)
    sys.stdin.read()
"""
IN_SMALL_PARTS = """
import edge.cli.infer, edge.scan.ray_scan
edge.scan.ray_scan.FILES_PER_WORKER = 4
edge.cli.infer.app()
"""


@pytest.mark.thorough
def test_it_joins_a_cluster_and_resumes_there(tmp_path):
    (folder := tmp_path / "album").mkdir()
    expected, output = album(folder, 20), tmp_path / "scan.jsonl"
    output.write_text(expected[: len(expected) // 4])
    env = {"RAY_AUTH_MODE": "token", "RAY_AUTH_TOKEN": "for this test only"}
    env |= {"RAY_ENABLE_WINDOWS_OR_OSX_CLUSTER": "0", "RAY_USAGE_STATS_ENABLED": "0"}
    env |= {"RAY_DATA_DISABLE_PROGRESS_BARS": "1"}
    pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE, "text": True}
    with subprocess.Popen(
        [sys.executable, "-c", CLUSTER], env=os.environ | env, **pipes
    ) as cluster:
        there = ["--ray", cluster.stdout.readline().strip(), "."]
        wrong = run("edge-infer", *there, "--model", "absent.onnx", env=env, cwd=folder)
        resuming = [*there, *OPTIONS, "--resume", output]
        done = run("python", "-c", IN_SMALL_PARTS, *resuming, env=env, cwd=folder)
    assert (wrong.returncode, wrong.stderr.count("\n")) == (2, 1)
    assert "cannot read the model" in wrong.stderr
    assert done.returncode == 1, done.stderr
    # The error among the earlier records is tried again, and so comes later.
    undated = re.sub(r', "since": "[^"]+"', "", output.read_text())
    assert sorted(undated.splitlines()) == sorted(expected.splitlines())
