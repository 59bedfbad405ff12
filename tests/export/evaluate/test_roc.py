import numpy as np
import pytest
from sklearn.metrics import roc_auc_score

from export.evaluate.roc import Roc, rate


def test_auc_is_scikit_learns_even_with_ties():
    random = np.random.default_rng(0)
    labels = random.random(200) < 0.3
    scores = np.round(random.normal(labels), 1)
    found = Roc(scores, labels, np.arange(200)).auc()
    assert found.value == pytest.approx(roc_auc_score(labels, scores))
    assert found.low < found.value < found.high


def test_the_equal_error_rate():
    labels = np.array([1, 1, 1, 0, 1, 0, 0, 0], bool)
    assert Roc(-np.arange(8.0), labels, np.arange(8)).one_minus_eer().value == 0.75


def test_repeated_frames_do_not_narrow_an_interval():
    hits, cameras = np.arange(20) < 10, np.arange(20)
    frames = rate(hits.repeat(25), cameras.repeat(25))
    assert frames == rate(hits, cameras)
    assert frames.high - frames.low == pytest.approx(2 * 1.96 * 0.5 / 20**0.5, abs=0.06)
    assert rate(np.zeros(300, bool), np.arange(300)) == (0, 0, 0.01)
