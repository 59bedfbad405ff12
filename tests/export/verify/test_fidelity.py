import numpy as np
import PIL
import pytest

from edge.media import read_view
from export.verify.fidelity import BORDERLINE, measure_fidelity
from harness.fidelity import COPIES, nsfw_scores


@pytest.mark.parametrize(
    ("candidate", "outcome"),
    [
        ([0.49, 0.53] * 25, "passed"),
        ([0.48] * 50, "failed"),
        ([0.54] * 50, "failed"),
        ([0.41, 0.61] * 25, "failed"),
        ([float("nan")] * 50, "failed"),
        ([0.51] * 49, "not checked"),
    ],
)
def test_the_gate(candidate, outcome):
    # Easy pictures are left out, so they cannot water the drift down.
    easy = [0.01] * 500
    result = measure_fidelity([0.51] * len(candidate) + easy, candidate + easy)
    assert result.outcome == outcome


def test_lost_and_gained_detections_are_counted():
    result = measure_fidelity([0.6, 0.6, 0.7, 0.4], [0.4, 0.4, 0.7, 0.6])
    assert (result.detections, result.lost, result.gained) == (3, 2, 1)


@pytest.mark.parametrize("step", [40, pytest.param(1, marks=pytest.mark.thorough)])
def test_float_scores_match_the_reference(known, pretrained, step):
    paths = list(known)[::step]
    views = (read_view(path, pretrained.description) for path in paths)
    classes = np.concatenate(
        [pretrained.backend.start(one[None], alone=True)()[0] for one in views]
    )
    scores = np.stack([classes[:, 1] + classes[:, 3], classes[:, 4]], axis=1)
    gaps = np.abs(np.subtract(scores, [known[path] for path in paths]))
    assert gaps.mean() < 0.0005
    # The reference was made with Pillow 13. Pillow 12's resize rounds some pixels the other way.
    assert gaps.max() < (0.05 if PIL.__version__.startswith("12.") else 0.002)


@pytest.mark.parametrize(
    "copies",
    [
        "As they are",
        pytest.param("Enlarged to 800 px", marks=pytest.mark.thorough),
        pytest.param("Enlarged to 1,600 px", marks=pytest.mark.thorough),
    ],
)
def test_the_defaults_pass_the_gate(known, reference, classifier, copies, monkeypatch):
    files = [COPIES[copies](path) for path, scores in known.items() if sum(scores) > BORDERLINE]
    expected = nsfw_scores(reference, files)
    result = measure_fidelity(expected, nsfw_scores(classifier, files))
    assert result.outcome == "passed", result
    if "1,600" in copies:  # The same copies serve the path without the SIMD resize.
        monkeypatch.setattr("edge.media.resizing._HAS_SIMD_RESIZE", False)
        result = measure_fidelity(expected, nsfw_scores(classifier, files))
        assert result.outcome == "passed", result
