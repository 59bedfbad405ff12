"""Harmless photos: scikit-image's samples."""

from importlib.resources import files
from pathlib import Path

import numpy as np
from PIL import Image

from edge.media import read_views
from harness.encoding import encoded as encoded

SAMPLES = Path(str(files("skimage"))) / "data"
NAMES = ("astronaut.png", "chelsea.png", "coffee.png", "rocket.jpg", "retina.jpg", "camera.png")

# The cat scores about 0.02 and the coffee under 0.001, so this threshold flags one of them.
HIGHER, LOWER, BETWEEN = "chelsea.png", "coffee.png", 0.005


def photo(name="astronaut.png"):
    with Image.open(SAMPLES / name) as image:
        return Image.fromarray(np.asarray(image.convert("RGB")))


def pixels(name, height=224, width=224):
    return np.array(photo(name).resize((width, height), Image.Resampling.BILINEAR))


def strip(name, upright, side=456):
    """One photo, well along a dark green strip 20 times as long as it is broad."""
    image = Image.new("RGB", (side, 20 * side) if upright else (20 * side, side), "darkgreen")
    image.paste(photo(name).resize((side, side)), (0, 13 * side) if upright else (13 * side, 0))
    return image


def all_views(source, description):
    return np.stack([view.pixels for view in read_views(source, description)])


def fingerprinted(classifier, source):
    return classifier.submit(source, fingerprint=True).result()()
