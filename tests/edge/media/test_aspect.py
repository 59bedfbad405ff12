"""A model that keeps the aspect ratio."""

import numpy as np
import pytest

from edge import Classifier
from edge.backends.onnxruntime import open_session
from tests.support.models import altered_model
from tests.support.photos import all_views, encoded, photo, pixels


@pytest.fixture(scope="module")
def model(tmp_path_factory):
    return altered_model(tmp_path_factory.mktemp("aspect") / "model.onnx", keeps_aspect=True)


@pytest.fixture(scope="module")
def keeper(model):
    return Classifier(model)


@pytest.mark.parametrize(
    ("picture", "expected"),
    [
        ((1, 1), (224, 224)),
        ((500, 550), (224, 224)),
        ((400, 600), (192, 256)),
        ((640, 480), (256, 192)),
        ((1080, 1920), (160, 288)),
        ((3000, 10), (288, 160)),
    ],
)
def test_a_picture_gets_the_nearest_of_five_sizes(keeper, picture, expected):
    image = photo().resize(picture[::-1])
    assert all_views(image, keeper.description).shape == (1, *expected, 3)


def test_the_score_is_the_networks_at_that_size(keeper, model, reference):
    batch = {"pixels": pixels("chelsea.png", 192, 256)[None]}
    (expected,) = open_session(model.read_bytes(), 1).run(None, batch)[0]
    score = keeper.classify(photo("chelsea.png")).scores.explicit
    assert score == pytest.approx(np.sum(expected[[1, 3]]), abs=1e-5)
    assert score != pytest.approx(reference.classify(photo("chelsea.png")).scores.explicit, 0.01)


def test_pages_of_different_shapes_share_the_first_ones_size(keeper):
    pages = [photo().resize(size) for size in ((400, 300), (150, 300))]
    file = encoded(pages[0], "TIFF", save_all=True, append_images=pages[1:])
    assert all_views(file, keeper.description).shape == (2, 192, 256, 3)
