from random import Random

import numpy as np
import pytest
import torch
from PIL import Image, ImageFilter, ImageOps

from edge import Classifier
from export.data.alterations import cropped
from export.network.softness import MAX_OFFSET
from export.train.default_head.__main__ import train
from export.train.default_head.examples import is_for_training, levels_of_copies
from export.verify.fidelity import BORDERLINE, measure_fidelity
from harness.fidelity import nsfw_scores
from tests.support.photos import photo

SHARP = ("astronaut.png", "chelsea.png", "coffee.png", "camera.png")


@pytest.fixture(scope="module")
def first_alone(cache):
    return Classifier(precision="fp32", second_opinion=False)


def offsets(pretrained, first_alone, images):
    before, after = (np.array(nsfw_scores(one, images)) for one in (pretrained, first_alone))
    return np.log(before / (1 - before)) - np.log(after / (1 - after))


def test_sharp_photos_keep_their_scores_and_spoilt_copies_lose_some(pretrained, first_alone):
    photos = [photo(name) for name in SHARP]
    assert nsfw_scores(first_alone, photos) == pytest.approx(nsfw_scores(pretrained, photos))
    small = [ImageOps.contain(one, (48, 48)) for one in photos]
    soft = [one.filter(ImageFilter.GaussianBlur(4)) for one in photos]
    found = offsets(pretrained, first_alone, small + soft)
    assert found.min() > -0.01
    assert found.mean() > 0.4
    assert found.max() < MAX_OFFSET + 0.05


def test_the_offset_is_bounded_and_the_same_for_each_nsfw_class(network):
    levels = 20 * torch.randn(500, 10_040, generator=torch.Generator().manual_seed(0))
    found = network.fusion(levels).detach()
    assert (float(found.min()), float(found.max())) == pytest.approx((-MAX_OFFSET, 0), abs=1e-3)
    assert not found[:, [0, 2]].any()
    assert (found[:, [3, 4]] == found[:, [1]]).all()


@pytest.mark.thorough
def test_it_passes_the_gate_against_the_pretrained_scores(known, pretrained, first_alone):
    files = [
        path
        for path, scores in known.items()
        if sum(scores) > BORDERLINE
        and path.parent.name in ("everyday", "lookalikes")
        and not is_for_training(path)
    ]
    result = measure_fidelity(nsfw_scores(pretrained, files), nsfw_scores(first_alone, files))
    assert result.outcome == "passed", result


@pytest.mark.thorough
def test_training_changes_the_head_alone_and_learns_softness(network, tmp_path):
    random, files = Random(0), []
    for name in SHARP * 3:
        part = cropped(photo(name), 1, random.uniform(0.8, 1), (random.random(), random.random()))
        part.save(file := tmp_path / f"{len(files)}.png")
        files.append(file)
    Image.new("RGB", (90, 90)).save(tmp_path / "too small.png")
    levels = levels_of_copies([*files, tmp_path / "too small.png"])
    assert len(levels) == len(files)
    trained = train(levels)
    for name, value in network.state_dict().items():
        assert torch.equal(value, trained.state_dict()[name]) != name.startswith("fusion.")
    found = -trained.fusion(levels.flatten(0, 1)).detach()[:, 1].reshape(len(levels), -1)
    assert found[:, 0].max() == 0
    assert found[:, -5:].mean() > 0.2
