"""A scan ten times as long, one that is killed, and Ray: python -m benchmarks.archive PHOTOS"""

import json
import subprocess
import tempfile
import time
from itertools import cycle
from pathlib import Path

import typer

from harness.measures import photos_in, print_table
from harness.programs import BIN, ray_workers, scan

_KILLS = 3


def main(photos: list[Path], files: int = 50_000) -> None:
    """Each archive is one folder of links. The short one is timed before and after the long."""
    found, few = photos_in(photos), files // 10
    with tempfile.TemporaryDirectory() as scratch:
        short, long = (_archive(Path(scratch, str(n)), found[:few], n) for n in (few, files))
        before, whole, after = (
            scan(folder, files=count)
            for folder, count in ((short, few), (long, files), (short, few))
        )
        scans = [(few, before), (files, whole), (few, after)]
        print_table(
            ["Files", "Milliseconds a file", "Peak MB"],
            (
                [f"{n:,}", f"{1000 * s.seconds_per_file:.2f}", round(s.peak_megabytes)]
                for n, s in scans
            ),
        )
        slower = 2 * whole.seconds_per_file / (before.seconds_per_file + after.seconds_per_file)
        larger = 2 * whole.peak_megabytes / (before.peak_megabytes + after.peak_megabytes)
        print(f"\nThe long over the short: {slower:.2f} in time, {larger:.2f} in memory")

        rows = []
        for name, disturb in [
            (f"Killed {_KILLS} times", _killed),
            ("Ray, one worker killed", _on_ray),
        ]:
            output, start = Path(scratch, name), time.perf_counter()
            disturb(short, output, len(before.records))
            seconds, records = time.perf_counter() - start, output.read_bytes()
            is_same = _verdicts(records) == _verdicts(before.records)
            rows.append([name, records.count(b"\n"), is_same, f"{seconds:.0f}"])
        print_table([f"{few:,} files", "Records", "As undisturbed", "Seconds"], rows)


def _verdicts(records: bytes) -> list[object]:
    """Only a resumed scan dates its records."""
    lines = (json.loads(line) | {"since": None} for line in records.splitlines())
    return sorted(lines, key=lambda record: record["path"])


def _archive(folder: Path, photos: list[Path], count: int) -> Path:
    folder.mkdir()
    for index, photo in zip(range(count), cycle(photos)):
        (folder / f"IMG_{index:07}.jpg").symlink_to(photo.absolute())
    return folder


def _start(folder: Path, output: Path, until: int, *options: str) -> "subprocess.Popen[bytes]":
    command = [BIN / "edge-infer", folder, "--resume", output, *options]
    process = subprocess.Popen(command, stderr=subprocess.DEVNULL)  # type: ignore[arg-type]
    while process.poll() is None and not (output.exists() and output.stat().st_size >= until):
        time.sleep(0.05)
    return process


def _killed(folder: Path, output: Path, size: int) -> None:
    for kill in range(1, 1 + _KILLS):
        with _start(folder, output, size * kill // (1 + _KILLS)) as process:
            process.kill()
    _start(folder, output, 0).wait()


def _on_ray(folder: Path, output: Path, size: int) -> None:
    with _start(folder, output, size // 2, "--ray") as process:
        ray_workers(process.pid)[0].kill()


if __name__ == "__main__":
    typer.run(main)
