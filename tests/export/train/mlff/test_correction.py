"""Fitting a correction. The default flags no sample photo, so its logits are moved."""

import numpy as np
import pytest
import torch

from export.data.label_map import choose_label_map
from export.data.labelled import Labelled, read_labelled
from export.data.splitting import teaching_splits
from export.train.mlff import dataset
from export.train.mlff.teaching import fitting
from export.train.mlff.teaching.examples import read_examples
from export.train.mlff.thresholds import why_not_calibrate
from tests.support.covert import sample
from tests.support.training import CPU, RATES

NSFW = torch.tensor([False, True, False, True, True])
SCENES = 7


@pytest.fixture(scope="module")
def parts(classifier, tmp_path_factory):
    """Four parts of each sample photo, all harmless, and the number of each one's photo."""
    (folder := tmp_path_factory.mktemp("parts") / "safe").mkdir()
    for number in range(4 * SCENES):
        sample(number, False).save(folder / f"{number}.png")
    listed, label_map = (
        read_labelled(folder.parent),
        choose_label_map(["safe"], {}, needs_both_sides=False),
    )
    data = dataset.prepare(listed, label_map, 0, CPU, teaching_splits)
    examples = read_examples(classifier, data, data.of("train"))
    scenes = np.array([int(p.path.rpartition("/")[2][:-4]) % SCENES for p in data.pictures])
    return examples, scenes


def flagged(examples, log_odds=3.0):
    own = examples.logits[:, NSFW].logsumexp(1) - examples.logits[:, ~NSFW].logsumexp(1)
    return examples._replace(logits=examples.logits + (log_odds - own)[:, None] * NSFW)


def nsfw(examples, correction=None):
    shift = correction(examples.descriptors) if correction else 0
    return (examples.logits + shift).softmax(dim=1)[:, NSFW].sum(dim=1)


def test_false_alarms_alone_are_mended_and_unlike_pictures_stay_flagged(parts):
    examples, scenes = flagged(parts[0]), parts[1]
    taught, others = (examples.of(np.flatnonzero(its)) for its in (scenes < 3, scenes >= 3))
    correction = fitting.fit(taught)
    assert nsfw(taught, correction).max() < 0.05
    assert nsfw(others, correction).min() > 0.9
    assert (correction(others.descriptors) == 0).all(dim=1).float().mean() > 0.5
    assert (nsfw(examples, correction) <= nsfw(examples) + 1e-6).all()


def test_a_right_picture_is_not_dragged_along_by_a_similar_mistake(parts):
    examples = flagged(parts[0], 5.0)
    examples = fitting.Examples(*(column[~examples.is_copy] for column in examples))
    cosines = (examples.descriptors @ examples.descriptors.T).fill_diagonal_(0)
    rows = list(divmod(int((cosines * (cosines < 0.85)).argmax()), len(cosines)))
    pair = fitting.Examples(*(column[rows] for column in examples))
    pair.right[1] = NSFW
    alone = fitting.fit(pair.of(pair.pictures[:1].numpy()))
    assert nsfw(pair, alone)[1] < 0.98
    mistake, right = nsfw(pair, fitting.fit(pair))
    assert (mistake < 0.05, right > 0.98) == (True, True)


def test_the_centres_are_limited_and_go_to_the_worst_mistakes(parts, monkeypatch):
    monkeypatch.setattr(fitting, "MOST_CENTRES", 3)
    examples, scenes = parts
    worst = np.unique(scenes, return_index=True)[1][:3]
    is_worst = torch.isin(examples.pictures, torch.from_numpy(worst)) & ~examples.is_copy
    examples = flagged(examples, torch.where(is_worst, 6.0, -1.0))
    correction = fitting.fit(examples)
    assert correction.centres.shape[1] == 3
    assert nsfw(examples, correction)[is_worst].max() < 0.05


def test_pictures_that_need_no_mending_leave_no_descriptor(parts):
    examples = flagged(parts[0], -3.0)
    correction = fitting.fit(examples)
    assert not correction.centres.any()
    assert not correction(examples.descriptors).any()


@pytest.mark.parametrize(
    ("rates", "count", "mistakes", "reason"),
    [
        (None, 5000, 50, "--false-alarms calibrates"),
        (RATES, 998, 10, "need 999"),
        (RATES, 5000, 5000, "no fair sample"),
        (RATES, 5000, 1000, "no fair sample"),
    ],
)
def test_thresholds_need_a_fair_sample_and_the_users_word(rates, count, mistakes, reason):
    assert reason in why_not_calibrate(rates, np.arange(count) < mistakes)
    assert why_not_calibrate(RATES, np.arange(999) < 20) is None


def test_all_pictures_are_taught_up_to_a_limit_but_never_a_held_out_one():
    pictures = [Labelled(f"{n}", "safe", f"file {n}") for n in range(20_010)]
    assert teaching_splits(pictures, range(20_010), 0).count("train") == 20_000
    given = ["train", "validation", "train", "test"]
    chosen = [p._replace(split=split) for p, split in zip(pictures, given, strict=False)]
    assert teaching_splits(chosen, range(4), 0) == given
