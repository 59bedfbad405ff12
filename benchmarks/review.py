"""A rescan, the review page and corrections, at scale: python -m benchmarks.review PHOTOS"""

import json
import os
import re
import statistics
import subprocess
import tempfile
import time
from itertools import cycle
from pathlib import Path

import typer

from edge import Classifier
from edge.corrections import Correction, CorrectionsFile, Identity
from harness.chromium import chromium
from harness.measures import photos_in, print_table
from harness.programs import BIN
from server.review.scanned import NEAR_SHARE

_ALL_DRAWN = """() => {
  const seen = [...document.querySelectorAll(".card canvas")].filter(
    (one) => one.closest(".card").getBoundingClientRect().top < innerHeight);
  return seen.length && seen.every((one) => one.width) && performance.now();
}"""
_SCROLL = """async () => {
  const [list, times] = [document.querySelector("#list"), []];
  while (list.scrollTop + list.clientHeight < list.scrollHeight - 1) {
    list.scrollTop += 60;
    times.push(await new Promise(requestAnimationFrame));
  }
  return times.slice(1).map((time, at) => time - times[at]);
}"""


def main(folders: list[Path], files: int = 50_000, flagged: int = 2_000) -> None:
    """The photos are scanned once. Links to those that score lowest then fill the archive."""
    photos = photos_in(folders)
    with tempfile.TemporaryDirectory() as scratch:
        archive, scan = Path(scratch, "archive"), Path(scratch, "scan.jsonl")
        _link(archive / "photos", photos, len(photos))
        first, _ = _resume(archive, scan)
        records = map(json.loads, scan.read_text().splitlines())
        scores = {Path(one["path"]): one["scores"]["nsfw"] for one in records}
        threshold = sorted(scores.values())[-flagged - 1]
        low = [path for path, score in scores.items() if score < NEAR_SHARE * threshold]
        rows, count = [], len(photos)
        for total in (files // 10, files):
            _link(archive / str(total), low, total - count)
            _resume(archive, scan, "--threshold", str(threshold))
            seconds, megabytes = _resume(archive, scan, "--threshold", str(threshold))
            share, count = seconds / (first * total / len(photos)), total
            rows.append([f"{total:,}", f"{seconds:.1f}", f"{share:.1%}", round(megabytes)])
        print(f"The first scan took {1000 * first / len(photos):.1f} ms a photo.")
        print_table(["Unchanged files", "Seconds", "Of a first scan at that rate", "Peak MB"], rows)
        _time_the_page(scan)
        _time_corrections(Path(scratch, "corrections.json"), photos[:: len(photos) // 300])


def _link(folder: Path, targets: list[Path], count: int) -> None:
    folder.mkdir(parents=True)
    for index, target in zip(range(count), cycle(targets)):
        (folder / f"IMG_{index:07}.jpg").symlink_to(target.resolve())


def _resume(archive: Path, scan: Path, *options: str) -> tuple[float, float]:
    """Seconds, with the command's start, and its peak megabytes."""
    command, start = [f"{BIN}/edge-infer", str(archive), "--resume", str(scan)], time.perf_counter()
    with subprocess.Popen([*command, *options], stderr=subprocess.DEVNULL) as process:
        usage = os.wait4(process.pid, 0)[2]
    return time.perf_counter() - start, usage.ru_maxrss / 1024


def _time_the_page(scan: Path) -> None:
    with chromium(scan.with_name("profile")) as browser:
        page, start = browser.new_page(), time.perf_counter()
        command = [BIN / "edge-review", scan, "--no-browser"]
        with subprocess.Popen(command, stdout=subprocess.PIPE, text=True) as review:  # type: ignore[arg-type]
            assert review.stdout
            (address,) = re.findall(r"http\S+", review.stdout.readline())
            ready = time.perf_counter() - start
            page.goto(address, wait_until="commit")
            drawn = page.wait_for_function(_ALL_DRAWN).json_value()
            gaps, cards = sorted(page.evaluate(_SCROLL)), page.locator(".card").count()
            review.terminate()
    print(f"edge-review starts in {ready:.1f} s. Its first screen is drawn in {drawn:.0f} ms.")
    median, p95, p99 = (gaps[len(gaps) * share // 100] for share in (50, 95, 99))
    print(f"Scrolling past {cards} cards: frames {median:.0f}, {p95:.0f}, {p99:.0f} ms apart")
    print("at the median, p95 and p99.")


def _time_corrections(path: Path, photos: list[Path], count: int = 10_000) -> None:
    """With one "flag", every picture needs its fingerprint. The classifiers take turns."""
    classifiers = {"None": (plain := Classifier())}
    kinds = {"1 flag": (1, 1), f"{count:,} fine": (count, 0), f"{count:,}, half flag": (count, 0.5)}
    for name, (size, share) in kinds.items():
        network, entries = plain.fingerprinter().network, {}
        for index in range(size):
            identity = Identity(sha256 := os.urandom(32).hex(), network, os.urandom(128).hex())
            entries[sha256] = Correction(identity, index < share * size)
        CorrectionsFile(file := path.with_stem(name), may_be_new=True).change(entries)
        classifiers[name] = Classifier(corrections=file)
    seconds: dict[str, list[float]] = {name: [] for name in classifiers}
    for turn, photo in enumerate(photos):
        for name in [*seconds, *seconds][turn % len(seconds) :][: len(seconds)]:
            start = time.perf_counter()
            classifiers[name].classify(photo)
            seconds[name].append(time.perf_counter() - start)
    medians = {name: 1000 * statistics.median(times) for name, times in seconds.items()}
    print_table(
        ["Corrections", "Median ms", "Against none"],
        ([name, f"{ms:.2f}", f"{ms / medians['None']:.3f}"] for name, ms in medians.items()),
    )


if __name__ == "__main__":
    typer.run(main)
