import re

import numpy as np
import pytest
from sklearn.metrics import roc_auc_score, roc_curve

from export.evaluate.roc import Roc
from tests.support.training import edge_train, write_task


def figure(output, name):
    return float(re.search(f"^{name} +([0-9.]+)", output, re.MULTILINE)[1])


@pytest.fixture
def task(tmp_path):
    task = write_task(tmp_path / "task", range(12))
    for name in ("blinds", "open"):
        (task / name / "<b>hall").mkdir()
        for number in range(4):
            (task / name / f"{number}.jpg").rename(task / name / "<b>hall" / f"{number}.jpg")
    (task / "open" / "notes.txt").write_text("not a picture")
    return task


def test_the_default_model_is_measured_as_scikit_learn_would(task, tmp_path, classifier):
    files = sorted(task.rglob("*.jpg"))
    scores = np.array([classifier.classify(file).scores.nsfw for file in files])
    labels, threshold = np.array(["blinds" in file.parts for file in files]), np.median(scores)
    options = ("--explicit", "blinds", "--threshold", threshold, "-o", page := tmp_path / "a.html")
    done = edge_train("evaluate", task, *options, "--by-group")
    assert done.exit_code == 0
    assert "notes.txt: it is not a picture" in done.stderr
    assert figure(done.stdout, "AUC") == pytest.approx(roc_auc_score(labels, scores), abs=1e-3)
    accuracy = 100 * ((scores > threshold) == labels).mean()
    assert figure(done.stdout, "Accuracy at it") == pytest.approx(accuracy, abs=0.1)
    assert "optimistic: it needs 1,000" in done.stdout
    assert (figure(done.stdout, "<b>hall"), figure(done.stdout, r"\(no group\)")) == (8, 16)

    html = page.read_text()
    assert "<svg" in html
    assert "1 could not be read" in html
    assert not re.search(r"<b>|<img|<script|(src|href)=\"(?!#)", html)
    worst = files[np.argmax(np.where(labels, -1, scores))]
    assert re.search("Score<tr><td>([^<]+)", html)[1].endswith(worst.name)
    assert edge_train("evaluate", task, *options, "--thumbnails").exit_code == 0
    errors = ((scores > threshold) != labels).sum()
    assert page.read_text().count('src="data:image/jpeg') == errors > 0


def test_suggestive_pictures_are_among_those_to_find(task, tmp_path, classifier):
    (task / "blinds" / "<b>hall").rename(task / "racy")
    files = sorted(task.rglob("*.jpg"))
    scores = np.array([classifier.classify(file).scores.nsfw for file in files])
    labels = np.array(["open" not in file.parts for file in files])
    done = edge_train("evaluate", task, "--explicit", "blinds", "-o", tmp_path / "a.html")
    assert figure(done.stdout, "AUC") == pytest.approx(roc_auc_score(labels, scores), abs=1e-3)
    among = np.array(["blinds" not in file.parts for file in files])
    expected = roc_auc_score(labels[among], scores[among])
    assert figure(done.stdout, "AUC for suggestive pictures") == pytest.approx(expected, abs=1e-3)


def test_the_report_replaces_no_other_file(task, tmp_path):
    (page := tmp_path / "mine.html").write_text("mine")
    done = edge_train("evaluate", task, "--explicit", "blinds", "-o", page)
    assert (done.exit_code, page.read_text()) == (2, "mine")


@pytest.mark.parametrize("rate", [0.001, 0.01, 0.05])
def test_recall_at_a_rate_of_false_alarms(rate):
    labels = np.arange(1500) < 500
    scores = np.round(np.random.default_rng(0).normal(2 * labels), 1)
    false, true, _ = roc_curve(labels, scores, drop_intermediate=False)
    recall = Roc(scores, labels, np.arange(1500)).recall_at(rate)
    assert recall.value == pytest.approx(true[false <= rate].max())
    assert recall.low < recall.value < recall.high


def test_one_folder_of_pictures_in_each_class_still_has_intervals(tmp_path):
    task = write_task(tmp_path / "task", range(8))
    for name in ("blinds", "open"):
        (tmp_path / "data" / name).mkdir(parents=True)
        (task / name).rename(tmp_path / "data" / name / "IMAGES")
    done = edge_train("evaluate", tmp_path / "data", "--explicit", "blinds", "-o", task / "a.html")
    intervals = re.findall(r"\(([0-9.]+)%? to ([0-9.]+)%?\)", done.stdout)
    assert len(intervals) == 10
    assert all(float(low) < float(high) for low, high in intervals)
    assert "Do not rely on this model" in done.stdout
    assert "blinds, open: too few groups" in done.stdout
