import pytest

from edge import Scores
from edge.policy import Policy


@pytest.mark.parametrize(
    ("strictness", "explicit", "suggestive", "expected"),
    [
        ("relaxed", 0.69, 0, ("safe", False)),
        ("relaxed", 0.71, 0, ("explicit", True)),
        ("balanced", 0.5, 0, ("safe", False)),
        ("balanced", 0.51, 0, ("explicit", True)),
        ("balanced", 0.1, 0.8, ("suggestive", False)),
        ("strict", 0.29, 0.4, ("safe", False)),
        ("strict", 0.31, 0.6, ("explicit", True)),
        ("strict", 0.1, 0.8, ("suggestive", True)),
    ],
)
def test_strictness(classifier, strictness, explicit, suggestive, expected):
    policy = Policy.for_model(classifier.description, strictness)
    assert policy.decide(Scores(explicit, suggestive)) == expected


@pytest.mark.parametrize(
    ("strictness", "scores", "categories", "flagged"),
    [
        ("balanced", Scores(0, 0, 0.8), [], False),
        ("balanced", Scores(0, 0, 0.81), ["covert"], False),
        ("strict", Scores(0, 0, 0.81), ["covert"], True),
        ("strict", Scores(0, 0, None), [], False),
        ("relaxed", Scores(0, 0.9, 0.9), ["covert", "suggestive"], False),
        ("balanced", Scores(0.9, 0, 0.9), ["explicit", "covert"], True),
    ],
)
def test_the_covert_category(classifier, strictness, scores, categories, flagged):
    policy = Policy.for_model(classifier.description, strictness, covert_threshold=0.8)
    assert policy.categories(scores) == categories
    assert policy.decide(scores) == ([*categories, "safe"][0], flagged)


def test_a_threshold_of_zero_is_not_taken_for_none(classifier):
    policy = Policy.for_model(classifier.description, "relaxed", 0)
    assert policy.decide(Scores(0.01, 0)) == ("explicit", True)


@pytest.mark.parametrize("threshold", [-0.1, 50, float("nan")])
def test_a_threshold_that_could_flag_nothing_or_all_is_refused(classifier, threshold):
    with pytest.raises(ValueError, match="from 0 to 1"):
        Policy.for_model(classifier.description, "balanced", threshold)
