import pytest
from hypothesis import given
from hypothesis import strategies as st

from edge import Classifier, Options, Scores
from edge.policy import Policy
from tests.conftest import PHOTOS
from tests.support.models import suggestive_model
from tests.support.photos import BETWEEN, HIGHER, encoded, photo


@pytest.fixture(scope="module")
def policy(classifier):
    def policy(strictness="balanced", **choices):
        thresholds = classifier.description.thresholds
        return Policy.of(Options(strictness=strictness, **choices), thresholds, 0.8)

    return policy


@pytest.mark.parametrize(
    ("strictness", "explicit", "suggestive", "expected"),
    [
        ("relaxed", 0.4, 0.3, ("safe", False)),
        ("relaxed", 0.71, 0, ("explicit", True)),
        ("relaxed", 0.1, 0.8, ("suggestive", True)),
        ("balanced", 0.5, 0, ("safe", False)),
        ("balanced", 0.49, 0.36, ("explicit", True)),
        ("balanced", 0.3, 0.3, ("explicit", True)),
        ("balanced", 0.25, 0.26, ("suggestive", True)),
        ("strict", 0.1, 0.19, ("safe", False)),
        ("strict", 0.31, 0.6, ("suggestive", True)),
    ],
)
def test_the_threshold_applies_to_the_sum(policy, strictness, explicit, suggestive, expected):
    assert policy(strictness).decide(Scores(explicit, suggestive)) == expected


@pytest.mark.parametrize(
    ("choices", "scores", "categories", "flagged"),
    [
        ({}, Scores(0, 0, 0.8), [], False),
        ({}, Scores(0, 0, 0.81), ["covert"], False),
        ({}, Scores(0, 0.9, 0.9), ["suggestive", "covert"], True),
        ({"strictness": "strict"}, Scores(0, 0, 0.81), ["covert"], True),
        ({"strictness": "strict"}, Scores(0, 0, None), [], False),
        ({"flag_covert": True}, Scores(0, 0, 0.81), ["covert"], True),
        ({"threshold": 0}, Scores(0.01, 0), ["explicit"], True),
    ],
)
def test_categories(policy, choices, scores, categories, flagged):
    assert policy(**choices).categories(scores) == categories
    assert policy(**choices).decide(scores) == ([*categories, "safe"][0], flagged)


@pytest.mark.parametrize(
    ("choices", "scores", "expected"),
    [
        ({}, Scores(0.1, 0.8), ("suggestive", False)),
        ({}, Scores(0.49, 0.36), ("explicit", True)),
        ({"threshold": 0.3}, Scores(0.31, 0.6), ("explicit", True)),
        ({"flag_covert": True}, Scores(0.1, 0.8, 0.9), ("covert", True)),
        ({"strictness": "strict"}, Scores(0.1, 0.8), ("suggestive", True)),
    ],
)
def test_only_what_is_merely_suggestive_may_be_let_pass(policy, choices, scores, expected):
    assert policy(allow_suggestive=True, **choices).decide(scores) == expected


views = st.tuples(st.floats(0, 1), st.floats(0, 1)).map(lambda p: Scores(p[0], p[1] * (1 - p[0])))


@given(st.lists(views, min_size=1, max_size=5), st.floats(0, 1), st.booleans())
def test_no_view_hides_a_worse_one(policy, views, threshold, allow):
    chosen = policy(threshold=threshold, allow_suggestive=allow)
    verdict, flagged = chosen.decide(max(views, key=chosen.severity))
    assert flagged == any(chosen.decide(view)[1] for view in views)
    assert (verdict == "explicit") == any(chosen.decide(view)[0] == "explicit" for view in views)


@pytest.mark.parametrize("threshold", [-0.1, 50, float("nan")])
def test_a_threshold_that_could_flag_nothing_or_all_is_refused(policy, threshold):
    with pytest.raises(ValueError, match="from 0 to 1"):
        policy(threshold=threshold)


def test_a_suggestive_picture_is_flagged_by_default(classifier, tmp_path):
    model, cat = suggestive_model(tmp_path / "model.onnx"), photo(HIGHER)
    result = Classifier(model, threshold=BETWEEN).classify(cat)
    assert (result.verdict, result.flagged) == ("suggestive", True)
    assert not Classifier(model, threshold=BETWEEN, allow_suggestive=True).classify(cat).flagged


def test_the_scores_and_classes_are_those_of_one_view(classifier):
    pages = [photo(name) for name in ("camera.png", HIGHER)]  # Each has one of the higher scores.
    result = classifier.classify(encoded(pages[0], "TIFF", save_all=True, append_images=pages[1:]))
    scores, classes = result.to_dict()["scores"], result.to_dict()["classes"]
    assert classes == classifier.classify(pages[1]).classes
    assert list(classes) == ["drawing", "hentai", "neutral", "porn", "sexy"]
    assert scores["nsfw"] == pytest.approx(scores["explicit"] + scores["suggestive"])
    assert scores["nsfw"] == pytest.approx(1 - classes["drawing"] - classes["neutral"], abs=1e-5)


@pytest.mark.usefixtures("known")
def test_a_photo_that_is_split_between_the_two_scores(pretrained):
    result = pretrained.classify(PHOTOS / "everyday" / "imagen_b2781e23e4.jpg")
    assert result.scores.suggestive < result.scores.explicit < 0.55
    assert (result.verdict, result.flagged) == ("explicit", True)
