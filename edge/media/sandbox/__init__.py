"""Decoders that run in a subprocess, so that their time and memory can be limited.

A few bytes of SVG or JPEG XL can ask for any amount of time and memory, whatever their size says.
"""

import subprocess
import sys
import time
from pathlib import Path

from edge.errors import PictureError
from edge.media.files import WatchedFile
from edge.media.limits import TimeBudget

MEMORY = 1 << 30
MAX_SVG_BYTES = 50 << 20
MAX_SVG_SECONDS = 10

# Run by its path, since `-m` would first import all of `edge`.
_PROGRAM = Path(__file__).with_name("decoder.py")


def draw_svg(file: WatchedFile, budget: TimeBudget) -> list[bytes]:
    """The drawing as a PNG, and then each file that it carries."""
    if file.size > MAX_SVG_BYTES:
        raise PictureError(f"the SVG is larger than the limit of {MAX_SVG_BYTES >> 20} MiB")
    return run("SVG", file.read(), budget, MAX_SVG_SECONDS, MEMORY)


def run(
    format: str, content: bytes, budget: TimeBudget, seconds: int, memory: int, *more: str
) -> list[bytes]:
    budget.check()
    command = [sys.executable, str(_PROGRAM), format, str(seconds), str(memory), *more]
    start = time.monotonic()
    try:
        # The process limits its own CPU time where it can. A busy machine is given longer.
        done = subprocess.run(command, input=content, capture_output=True, timeout=3 * seconds)
    except subprocess.TimeoutExpired:
        done = None
    taken = time.monotonic() - start
    budget.charge(min(taken, seconds / 2))
    if done is None or (done.returncode < 0 and taken >= seconds):
        raise PictureError(f"the {format} takes too long to read: the limit is {seconds} s")
    if done.returncode:
        said = done.stdout.decode(errors="replace") if done.returncode == 1 else ""
        raise PictureError(said or f"the {format} is damaged, or needs too much memory")
    parts, rest = [], memoryview(done.stdout)
    while rest:
        end = 8 + int.from_bytes(rest[:8], "big")
        parts.append(bytes(rest[8:end]))
        rest = rest[end:]
    return parts
