"""Decoders that run in other processes, so that a crash, a hang or a lack of memory ends one job.

A few bytes of SVG, JPEG XL, PDF or video can ask for any amount of time and memory.
"""

from PIL import Image

from edge.media.sandbox.decoders.channel import Facts
from edge.media.sandbox.jobs import Answers, Job, started

__all__ = ["Answers", "Facts", "Job", "image_of", "started"]


def image_of(facts: Facts, pixels: bytes) -> Image.Image:
    layout = facts["layout"]
    mode = "RGB" if layout in ("RGBX", "BGRX", "BGR") else layout
    return Image.frombytes(mode, facts["size"], pixels, "raw", layout, facts.get("stride", 0))
