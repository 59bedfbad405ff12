"""A harmless stand-in for the covert task, and the default model with a moved threshold."""

from dataclasses import replace
from functools import cache
from random import Random

from PIL import ImageDraw

from edge.covert import storage
from export.data.alterations import cropped
from tests.support.photos import NAMES, photo


@cache
def _scenes():
    return [photo(name) for name in (*NAMES, "motorcycle_left.png")]


def sample(number, concealed):
    """Part of a sample photo. A concealed one is seen through a slanted blind."""
    random = Random(f"{number} {concealed}")
    scene = _scenes()[number % len(_scenes())]
    place = (random.random(), random.random())
    part = cropped(scene, 4 / 3, random.uniform(0.4, 0.9), place).resize((240, 180))
    for top in range(random.randrange(-80, -50), 180, 30) if concealed else ():
        ImageDraw.Draw(part).line((0, top, 240, top + 50), fill=(20, 20, 20), width=12)
    return part


def write_samples(folder, count):
    """`count` files in each of covert/ and regular/."""
    for name in ("covert", "regular"):
        (folder / name).mkdir(parents=True)
        for number in range(count):
            sample(number, name == "covert").save(folder / name / f"{number}.jpg", quality=90)
    return folder


def changed_default(path, **changes):
    path.write_bytes(storage.to_bytes(replace(storage.load(storage.DEFAULT), **changes)))
    return path


def flagging_the_higher(path, classifier, *photos):
    """Saves the default with its threshold between these two photos' scores."""
    low, high = sorted(classifier.classify(one).scores.covert for one in photos)
    assert high > 2 * low
    return changed_default(path, threshold=(low * high) ** 0.5)
