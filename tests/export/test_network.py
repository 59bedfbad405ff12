import json
import shutil
from pathlib import Path

import numpy as np
import pytest
import torch
from PIL import Image
from torch.nn.functional import adaptive_avg_pool2d

from edge.backends import OnnxRuntimeBackend
from edge.models.default import LABELS, default_second_opinion
from export.network.mlff import MlffCnn
from export.network.mobilenet import MobileNetV2
from export.network.pooling import SpatialPyramidPool
from tests.support.commands import run
from tests.support.photos import pixels


def test_pooling_by_hand():
    features = torch.arange(16.0).reshape(1, 1, 4, 4)
    assert SpatialPyramidPool()(features).tolist() == [[7.5, 2.5, 4.5, 10.5, 12.5]]


@pytest.mark.parametrize("size", [(1, 1), (2, 3), (7, 7), (14, 9)])
def test_pooling_equals_adaptive_pooling(size):
    features = torch.randn(2, 3, *size, generator=torch.Generator().manual_seed(0))
    bins = torch.cat([adaptive_avg_pool2d(features, n).flatten(2) for n in (1, 2)], dim=2)
    torch.testing.assert_close(SpatialPyramidPool()(features), bins.transpose(1, 2).flatten(1))


@pytest.mark.parametrize(("levels", "channels"), [((5,), 1792), ((3, 1), 24 + 48)])
def test_any_levels_can_be_fused_and_the_head_can_learn(levels, channels):
    torch.manual_seed(0)
    network = MlffCnn(MobileNetV2(), MobileNetV2.level_channels, 2, levels)
    logits, fused = network(torch.tensor(pixels("coffee.png", 64, 96))[None])
    assert fused.shape == (1, 5 * channels)
    logits[0, 0].backward()
    assert network.fusion.output.weight.grad.any()


def nsfwjs_scores(name, batch):
    script = Path(__file__).with_name("nsfwjs_scores.cjs")
    done = run(shutil.which("node"), script, name, batch.shape[1], input=batch.tobytes())
    assert done.returncode == 0, done.stderr
    return [
        [answer[label] for label in LABELS] for answer in map(json.loads, done.stdout.splitlines())
    ]


@pytest.mark.parametrize(
    "names",
    [
        ["microaneurysms.png"],  # A harmless picture that the model takes for explicit.
        pytest.param(["astronaut.png", "chelsea.png"], marks=pytest.mark.thorough),
    ],
)
def test_without_its_head_the_default_gives_nsfwjs_own_scores(network, pretrained, names):
    batch = np.stack([pixels(name) for name in names])
    theirs = nsfwjs_scores("MobileNetV2Mid", batch)

    network.fusion = None
    with torch.no_grad():
        logits, _ = network(torch.tensor(batch))
    np.testing.assert_allclose(logits.softmax(1), theirs, atol=2e-4)
    for picture, answer in zip(batch, theirs, strict=True):
        scores = pretrained.classify(Image.fromarray(picture)).scores
        assert scores.explicit == pytest.approx(answer[1] + answer[3], abs=2e-4)
        assert scores.suggestive == pytest.approx(answer[4], abs=2e-4)


@pytest.mark.thorough
@pytest.mark.parametrize("name", ["chelsea.png", "retina.jpg"])
def test_the_second_opinion_gives_nsfwjs_own_scores(cache, name):
    batch = pixels(name, 299, 299)[None]
    ours = OnnxRuntimeBackend(default_second_opinion("fp32")(), 2).start(batch)().probabilities
    np.testing.assert_allclose(ours, nsfwjs_scores("InceptionV3", batch), rtol=5e-3)
