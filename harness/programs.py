"""Running the installed commands, and looking into them while they run."""

import re
import subprocess
import sys
import time
from collections.abc import Iterator, Sequence
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import NamedTuple

import psutil

from harness.measures import peak_megabytes

BIN = Path(sys.executable).parent


class Server(NamedTuple):
    pid: int
    port: int


class Scan(NamedTuple):
    records: bytes
    seconds_per_file: float
    """From the first record to the last, which leaves out the start."""
    peak_megabytes: float


@contextmanager
def serving(command: Sequence[str | Path]) -> Iterator[Server]:
    with subprocess.Popen([*command, "--port", "0"], stdout=subprocess.PIPE, text=True) as server:
        try:
            assert server.stdout
            yield Server(server.pid, int(re.findall(r":(\d+)/", server.stdout.readline())[0]))
        finally:
            server.terminate()
            server.communicate()


def scan(*arguments: str | Path, files: int) -> Scan:
    lines, start, peak = [], 0.0, 0.0
    command = [BIN / "edge-infer", "--jsonl", *arguments]
    with subprocess.Popen(command, stdout=subprocess.PIPE) as process:
        assert process.stdout
        for line in process.stdout:
            lines.append(line)
            end = time.perf_counter()
            start = start or end
            if len(lines) == files - 100:  # Once it has ended, its memory cannot be read.
                peak = peak_megabytes(process.pid)
    return Scan(b"".join(lines), (end - start) / (len(lines) - 1), peak)


def within_1_gb(command: str, *arguments: object) -> list[str]:
    """The limit is on address space, of which each thread reserves some, so there are two."""
    limited = 'ulimit -v 976562; OPENBLAS_NUM_THREADS=1 exec "$0" "$@"'
    return ["bash", "-c", limited, str(BIN / command), "--threads", "2", *map(str, arguments)]


def ray_workers(pid: int) -> list[psutil.Process]:
    """The processes of a local Ray scan that hold a model."""
    workers = []
    for child in psutil.Process(pid).children(recursive=True):
        with suppress(psutil.NoSuchProcess):
            if "MapWorker" in " ".join(child.cmdline()):
                workers.append(child)
    return workers
