"""Latency, throughput, start-up and memory of EdgeVeil and its peers, side by side."""

import os
import time
from pathlib import Path
from statistics import median

from benchmarks.contenders.process import OURS, Worker
from harness.measures import percentiles_ms, print_table

# Long enough for the last contender's threads to stop spinning.
_SETTLE_SECONDS = 0.2
_STARTS = 3
_WAYS = ("loop", "folder", "per core")


class Contender:
    """One program's processes, warmed up, and its figures so far."""

    def __init__(self, name: str, files: list[Path]) -> None:
        self.name, self._count = name, len(files)
        self.latencies: list[float] = []
        self._rates: dict[str, list[float]] = {way: [] for way in _WAYS}

        starts = []
        for _ in range(1 + _STARTS):
            worker = Worker(name, files)
            starts.append(worker.start_up)
            worker.close()
        self.start_up = median(starts[1:])  # The first fills caches, and builds the default model.
        self._worker = Worker(name, files)
        self._worker.ask("each").answer()
        self.megabytes_in_a_loop = self._worker.peak_megabytes()
        self._worker.ask("folder").answer()
        self.megabytes_on_a_folder = self._worker.peak_megabytes()
        self._per_core = [Worker(name, files, core) for core in sorted(os.sched_getaffinity(0))]

    def time(self, way: str) -> None:
        time.sleep(_SETTLE_SECONDS)
        workers = self._per_core if way == "per core" else [self._worker]
        busy = [worker.ask("folder" if way == "folder" else "each") for worker in workers]
        answers = [worker.answer() for worker in busy]
        self._rates[way].append(sum(self._count / sum(times) for times in answers))
        if way == "loop":
            self.latencies += answers[0]

    def rate(self, way: str) -> float:
        return median(self._rates[way])

    def close(self) -> None:
        for worker in (self._worker, *self._per_core):
            worker.close()


def compare(files: list[Path], peers: list[str], rounds: int) -> None:
    """The contenders take turns at each measurement, so that a noisy machine slows them alike."""
    contenders = [Contender(name, files) for name in (*OURS, *peers)]
    for _ in range(rounds):
        for way in _WAYS:
            for contender in contenders:
                contender.time(way)
    for contender in contenders:
        contender.close()

    print_table(
        ["Milliseconds", "Median", "p95", "p99"],
        ([c.name, *percentiles_ms(c.latencies)] for c in contenders),
    )
    print_table(
        ["Pictures a second", "In a loop", "Its call for many", "A worker per core"],
        ([c.name, *(f"{c.rate(way):.0f}" for way in _WAYS)] for c in contenders),
    )
    print_table(
        ["", "Start-up, s", "Peak MB in a loop", "Peak MB in its call for many"],
        (
            [
                c.name,
                f"{c.start_up:.2f}",
                round(c.megabytes_in_a_loop),
                round(c.megabytes_on_a_folder),
            ]
            for c in contenders
        ),
    )
    for ours in contenders[:2]:
        ways = ["Its loop", "Its call for many", "Its worker per core"]
        print_table(
            [f"{ours.name} over", "Median latency", *ways],
            (
                [
                    peer.name,
                    f"{median(ours.latencies) / median(peer.latencies):.2f}",
                    *(f"{ours.rate('folder') / peer.rate(way):.1f}" for way in _WAYS),
                ]
                for peer in contenders[len(OURS) :]
            ),
        )
