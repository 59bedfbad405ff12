"""The paper's whole configuration on a small stand-in, and the guards against leaks."""

from dataclasses import replace

import numpy as np
import pytest
from sklearn.metrics import roc_auc_score

from edge import Classifier, EdgeVeilError
from edge.covert import storage
from edge.covert.attributes import ATTRIBUTES, LABELLED, Attribute
from export.train.covert import attributes, fitting, landmarks
from export.train.covert.calibration import Calibration
from export.train.covert.describing import with_words
from export.train.covert.examples import distinct_examples, read_covert_data
from export.train.covert.extraction import Extractor
from export.train.covert.fitting import MklSvm
from export.train.covert.recipes import Recipe
from export.train.covert.rows import UNALTERED, Rows
from tests.support.covert import sample, write_samples
from tests.support.models import tiny_model

PAPER = Recipe("paper", cnn=False)


def plain_rows(labels, groups, values=None, attribute_labels=None, alterations=None):
    alterations = np.full(len(labels), UNALTERED) if alterations is None else alterations
    photos = np.arange(len(labels))
    return Rows(values or {}, labels, photos, groups, alterations, attribute_labels or {})


@pytest.mark.thorough
def test_the_papers_configuration_from_files_to_explained_scores(tmp_path, monkeypatch):
    listed = distinct_examples(read_covert_data(write_samples(tmp_path / "data", 20)))
    # The labels are made up: any that have both answers give an attribute its classifiers.
    listed = [
        replace(one, attributes={a: bool(n >> i % 3 & 1) for i, a in enumerate(LABELLED)})
        for n, one in enumerate(listed)
    ]
    network = Classifier(tiny_model(tmp_path / "tiny.onnx"), covert=False).backend
    rows = Extractor(network, PAPER.hand_made, tmp_path / "cache", 0).rows(listed)
    # With the average for weights, every kernel stays and is run.
    monkeypatch.setattr(fitting, "learn_weights", lambda K, *_: np.full(len(K), 1 / len(K)))
    machine = MklSvm.fit(rows, PAPER)
    model = machine.quantised()
    assert len(model.kernels) == 11
    assert tuple(model.attributes) == ATTRIBUTES
    quantised = model.log_odds(with_words(rows.values, model.vocabulary))
    assert np.corrcoef(quantised, machine.decide(rows))[0, 1] > 0.97

    (tmp_path / "paper.npz").write_bytes(storage.to_bytes(model))
    other = tiny_model(tmp_path / "other.onnx", seed=1)
    classifier = Classifier(other, covert_model=tmp_path / "paper.npz", explain=True)
    result = classifier.classify(listed[0].path)
    explanation = result.explanation
    assert result.scores.covert == pytest.approx(1 / (1 + np.exp(-quantised[0])), abs=1e-5)
    assert explanation.base + sum(explanation.kernels.values()) == pytest.approx(
        quantised[0], abs=1e-3
    )
    assert list(explanation.attributes) == list(map(str, ATTRIBUTES))
    assert sum(one.share != 0 for one in explanation.attributes.values()) > 20
    unseen = classifier.classify_many(sample(n, n % 2 == 0) for n in range(100, 110))
    assert roc_auc_score([1, 0] * 5, [result.scores.covert for result in unseen]) > 0.9


def test_a_group_and_its_copies_stay_in_one_fold():
    groups = np.repeat(np.arange(30), 4)
    rows = plain_rows(groups < 10, groups, alterations=np.tile([UNALTERED, "grey"], 60))
    folds = np.array(list(rows.folds()))
    assert (folds.sum(axis=0) == 1).all()
    assert all(not set(groups[fold]) & set(groups[~fold]) for fold in folds)
    assert [rows.labels[fold].sum() for fold in folds] == [8] * 5


def test_stacked_attributes_do_not_remember_their_own_group():
    """A group's frames are alike and its label is random, so only a leak could predict it."""
    random, groups = np.random.default_rng(0), np.repeat(np.arange(80), 3)
    codes = random.integers(0, 250, (80, 300))[groups] + random.integers(0, 5, (240, 300))
    label = (random.random(80) < 0.5)[groups]
    cues = {attributes.CUES: np.zeros((240, 7), np.float32)}
    rows = plain_rows(groups < 20, groups, cues, {"time": label.astype(np.float32)})
    classifiers, vectors = attributes.stack(rows, {"g-hist": codes.astype(np.uint8)}, ())
    assert list(classifiers) == [Attribute("time", "g-hist")]
    assert roc_auc_score(label, classifiers["time", "g-hist"](codes.astype(np.uint8))) == 1
    assert roc_auc_score(label, vectors[:, 0]) < 0.7


def test_no_landmark_is_one_photo_or_one_camera():
    """Each group has an axis of its own, so a centre's coordinates are the groups' shares."""
    random = np.random.default_rng(0)
    groups = np.concatenate([np.zeros(100, int), random.integers(1, 40, 300)])
    points = np.hstack([np.eye(40)[groups], random.normal(size=(400, 3))]).astype(np.float32)
    centres = np.array(landmarks.cluster_centres(points, random.random(400) ** 6, groups, 100))
    assert len(centres) > 10
    assert centres[:, :40].max() <= 1 / 3 + 1e-5


def test_calibration_finds_known_probabilities_and_respects_the_worst_alteration():
    random = np.random.default_rng(0)
    decisions = random.normal(size=8000)
    labels = random.random(8000) < 1 / (1 + np.exp(2 - 3 * decisions))
    rows = plain_rows(labels, np.arange(8000))
    found = Calibration.fit(decisions, rows)
    assert (found.slope, found.intercept) == pytest.approx((3, -2), abs=0.15)
    assert 0.0035 < np.mean(decisions[~labels] > found.limit) <= 0.004

    small = np.arange(8000) % 2 == 0
    rows = replace(rows, alterations=np.where(small, "small", UNALTERED))
    limit = Calibration.fit(decisions + small, rows).limit
    assert 0.009 < np.mean(decisions[small & ~labels] + 1 > limit) <= 0.01


@pytest.mark.parametrize("shift", [-3, 0.2])
def test_a_model_that_may_be_chance_is_refused(shift):
    labels = np.arange(30) % 2 == 0
    decisions = np.linspace(-1, 1, 30) + shift * labels
    with pytest.raises(EdgeVeilError, match="may be chance"):
        Calibration.fit(decisions, plain_rows(labels, np.arange(30)))
