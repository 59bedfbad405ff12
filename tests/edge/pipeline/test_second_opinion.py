import json
import math
from dataclasses import replace
from urllib.request import urlopen

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from PIL import Image, ImageOps

from edge import Classifier, ModelError, Result
from edge.models.default import INCEPTION, default_second_opinion
from edge.pipeline.second_opinion import joined
from tests.support.commands import run, serving
from tests.support.models import constant_model, doubting_model, tiny_model
from tests.support.photos import HIGHER, LOWER, SAMPLES, encoded, photo


def logit(probability):
    return math.log(probability / (1 - probability))


def mean_of(*scores):
    return 1 / (1 + math.exp(-np.mean([logit(score) for score in scores])))


@pytest.fixture(scope="module")
def doubting(tmp_path_factory, cache):
    return doubting_model(tmp_path_factory.mktemp("doubting") / "model.onnx")


@pytest.mark.parametrize(
    ("first", "second", "flagged", "decided_by"),
    [
        (0.3, 0.9, True, "second_opinion"),
        (0.9, 0.01, False, "second_opinion"),
        (0.21, 0.999, True, "second_opinion"),
        (0.979, 0.001, False, "second_opinion"),
        (0.19, 0.9999, False, "model"),
        (0.981, 0.0001, True, "model"),
    ],
)
def test_it_decides_both_ways_but_only_in_doubt(tmp_path, first, second, flagged, decided_by):
    files = constant_model(tmp_path / "a.onnx", first), constant_model(tmp_path / "b.onnx", second)
    result = Classifier(files[0], second_opinion=files[1]).classify(photo())
    expected = first if decided_by == "model" else mean_of(first, second)
    assert result.scores.nsfw == pytest.approx(expected, abs=1e-4)
    assert (result.flagged, result.decided_by) == (flagged, decided_by)
    assert Result.from_dict(result.to_dict()) == result


weights = st.lists(st.floats(0.01, 1), min_size=5, max_size=5).map(
    lambda values: dict(zip(INCEPTION.labels, np.divide(values, sum(values)), strict=True))
)


@given(weights, weights, st.booleans())
def test_the_classes_add_up_to_the_joined_score(first, second, same_classes):
    def nsfw(classes):
        return classes["hentai"] + classes["porn"] + classes["sexy"]

    expected, other = mean_of(nsfw(first), nsfw(second)), INCEPTION
    if not same_classes:
        other = replace(other, labels=("a", "b"), explicit_labels=("a",), suggestive_labels=())
        second = {"a": nsfw(second), "b": 1 - nsfw(second)}
    classes = joined(first, second, (INCEPTION, other))
    assert list(classes) == list(first)
    assert (sum(classes.values()), nsfw(classes)) == pytest.approx((1, expected))
    share = first["sexy"] / nsfw(first)
    share = (share + second["sexy"] / nsfw(second)) / 2 if same_classes else share
    assert classes["sexy"] / expected == pytest.approx(share)


def test_a_second_network_that_is_certain_still_gives_numbers():
    first = dict.fromkeys(INCEPTION.labels, 0.2)
    for label in ("porn", "neutral"):
        classes = joined(first, dict.fromkeys(first, 0.0) | {label: 1.0}, (INCEPTION, INCEPTION))
        assert sum(classes.values()) == pytest.approx(1)
        assert max(classes, key=classes.get) == label


@pytest.mark.parametrize("scale", [0.2, 1, 3])
def test_inception_sees_the_pictures_own_pixels(tmp_path, scale):
    """The small ones are kept until they are asked for, and the large one is resized at once."""
    (inception := tmp_path / "inception.onnx").write_bytes(default_second_opinion("fp32")())
    image = ImageOps.scale(photo(HIGHER), scale)
    resized = image.resize((299, 299), Image.Resampling.BICUBIC)
    alone = Classifier(inception).classify(resized).scores.nsfw
    first = constant_model(tmp_path / "first.onnx", 0.5)
    result = Classifier(first, second_opinion=inception).classify(encoded(image))
    assert logit(result.scores.nsfw) == pytest.approx(logit(alone) / 2, abs=0.01)


def test_a_reused_image_does_not_reach_the_second_opinion(tmp_path):
    files = constant_model(tmp_path / "a.onnx", 0.5), tiny_model(tmp_path / "b.onnx")
    classifier = Classifier(files[0], second_opinion=files[1])
    photos = [photo(name).resize((300, 200)) for name in (HIGHER, LOWER) * 20]

    def reusing():
        image = Image.new("RGB", (300, 200))
        for one in photos:
            image.paste(one)
            yield image

    expected = [classifier.classify(one) for one in photos]
    assert expected[0] != expected[1]
    assert list(classifier.classify_many(reusing())) == expected


def test_it_is_on_by_default_and_loaded_only_when_asked(doubting, monkeypatch):
    loads = []
    monkeypatch.setattr("edge.backends.second.OnnxRuntimeBackend", lambda *_: loads.append(1))
    assert Classifier().classify(photo()).decided_by == "model"
    assert not loads
    monkeypatch.undo()
    with_it, without = Classifier(doubting), Classifier(doubting, second_opinion=False)
    assert without.classify(photo(LOWER)).flagged
    result = with_it.classify(photo(LOWER))
    assert (result.flagged, result.decided_by) == (False, "second_opinion")
    assert with_it.model_id() != without.model_id()


def test_a_model_for_another_task_gets_none(tmp_path):
    result = Classifier(constant_model(tmp_path / "own.onnx", 0.6)).classify(photo())
    assert (result.decided_by, result.second_opinion_off) == ("model", None)


def test_the_commands_give_the_apis_answer(doubting):
    file = SAMPLES / LOWER
    expected = Classifier(doubting).classify(file.read_bytes()).to_dict()
    with serving("--model", doubting) as server:
        assert json.load(urlopen(f"{server.url}/v1/classify", file.read_bytes())) == expected
        assert json.load(urlopen(f"{server.url}/v1/health"))["second_opinion"] == INCEPTION.name

    def infer(*options):
        return run("edge-infer", "--jsonl", "--model", doubting, file, *options)

    assert json.loads(infer().stdout).items() >= expected.items()
    assert json.loads(infer("--no-second-opinion").stdout)["decided_by"] == "model"
    own = json.loads(infer("--second-opinion", doubting).stdout)
    assert (own["decided_by"], own["flagged"]) == ("second_opinion", True)
    assert "not both" in infer("--no-second-opinion", "--second-opinion", doubting).stderr


def test_a_wrong_file_is_refused_at_the_start(tmp_path):
    with pytest.raises(ModelError, match=r"cannot read the model .*missing\.onnx"):
        Classifier(second_opinion=tmp_path / "missing.onnx")
    with pytest.raises(ValueError, match="True, False or a file"):
        Classifier(second_opinion=None)


def test_a_model_file_runs_offline_and_says_what_it_lacks(doubting, package_file, tmp_path):
    offline = {"PATH": "", "EDGEVEIL_CACHE": str(tmp_path)}
    command = ("edge-infer", "--jsonl", "--model", doubting, SAMPLES / LOWER)
    done = run(*command, env=offline)
    assert "There is no second opinion" in done.stderr
    assert "--weights" in json.loads(done.stdout)["second_opinion_off"]
    done = run(*command, "--weights", package_file, env=offline)
    assert json.loads(done.stdout)["decided_by"] == "second_opinion"
