"""A scan's time beside bare decoding's and beside opennsfw2's method."""

import statistics
from itertools import islice
from pathlib import Path

import av
import psutil

from benchmarks.contenders.process import Worker, install_peers
from benchmarks.video.footage import footage
from harness.measures import peak_megabytes, print_table
from harness.videos import write_video

_NAMES = ("EdgeVeil", "Bare decoding", "opennsfw2's method")
_HD, _UHD = (1920, 1080), (3840, 2160)


def make_videos(photos: list[Path], folder: Path) -> None:
    """At a phone's bit rates, with grain. Files that are there already are kept."""
    kinds = {
        "1080p H.264, 3 s": (_HD, 3, "libx264", "8M"),
        "1080p H.264, 20 s": (_HD, 20, "libx264", "8M"),
        "4K HEVC, 8 s": (_UHD, 8, "libx265", "25M"),
    }
    for name, (size, seconds, codec, rate) in kinds.items():
        file = folder / f"{name}.mp4"
        if not file.exists():
            frames = islice(footage(photos, size, 30, grain=8), 30 * seconds)
            write_video(file, frames, "mp4", codec, options={"b": rate, "crf": "-1"})


def time_videos(files: list[Path], rounds: int, with_peer: bool) -> None:
    """Each contender has judged the first file before it is timed."""
    install_peers()
    rows = []
    for file in files:
        workers = [Worker(name, [files[0], file]) for name in _NAMES[: 2 + with_peer]]
        times = [[one.ask("each").answer()[1] for one in workers] for _ in range(rounds)]
        ours, bare, *peer = (statistics.median(column) for column in zip(*times, strict=True))
        ours_process = psutil.Process(workers[0].pid)
        peak = sum(peak_megabytes(one.pid) for one in (ours_process, *ours_process.children()))
        with av.open(file, "r") as container:
            rate = f"{container.bit_rate / 1e6:.1f}"
        faster = f"{peer[0] / ours:.2f}" if peer else "-"
        rows.append([file.stem, rate, f"{ours:.2f}", f"{ours / bare:.2f}", faster, f"{peak:.0f}"])
        for worker in workers:
            worker.close()
    header = ["Video", "Mbit/s", "Seconds", "Over bare decoding", "Faster than the peer", "Peak MB"]
    print_table(header, rows)
