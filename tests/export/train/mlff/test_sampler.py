from collections import Counter

import numpy as np
from hypothesis import given
from hypothesis import strategies as st

from export.train.mlff.sampler import HardNegativeSampler

POSITIVES, NEGATIVES = np.arange(10), np.arange(100, 140)


def drawn(sampler, batches, size=16):
    return np.concatenate([sampler.batch(size) for _ in range(batches)])


def test_hard_negatives_accumulate_and_leave_the_other_negatives():
    sampler = HardNegativeSampler(POSITIVES, NEGATIVES, 0)
    sampler.add_hard(np.array([101, 102, 3]))
    sampler.add_hard(np.array([102, 139]))
    sampler.add_hard(np.array([], int))
    assert sampler.sets["hard"].tolist() == [101, 102, 139]
    assert set(sampler.sets["negatives"]) == set(NEGATIVES) - {101, 102, 139}
    assert sampler.sets["positives"].tolist() == POSITIVES.tolist()


@given(st.integers(4, 64), st.sets(st.sampled_from(NEGATIVES.tolist())))
def test_every_batch_has_some_of_each_set(size, hard):
    sampler = HardNegativeSampler(POSITIVES, NEGATIVES, 0)
    sampler.batch(size)
    sampler.add_hard(np.array(sorted(hard), int))
    for _ in range(3):
        batch = sampler.batch(size)
        assert (len(batch), np.isin(batch, POSITIVES).sum()) == (size, size // 2)
        assert all(np.isin(batch, its).any() for its in sampler.sets.values() if len(its))


def test_a_set_is_used_up_before_it_is_shuffled_again():
    sampler = HardNegativeSampler(POSITIVES, NEGATIVES, 0)
    sampler.add_hard(NEGATIVES[:7])
    stream = drawn(sampler, 40)
    for members in sampler.sets.values():
        passes = stream[np.isin(stream, members)][: 4 * len(members)].reshape(4, -1)
        assert (np.sort(passes) == members).all()
        assert len({tuple(one) for one in passes}) == 4


def test_a_hard_negative_comes_four_times_as_often():
    sampler = HardNegativeSampler(POSITIVES, NEGATIVES, 0)
    sampler.add_hard(NEGATIVES[:8])
    counts = Counter(drawn(sampler, 40).tolist())
    assert [counts[n] for n in NEGATIVES] == [20] * 8 + [5] * 32


def test_the_seed_and_the_state_decide_what_comes_next():
    first, second, third = (HardNegativeSampler(POSITIVES, NEGATIVES, seed) for seed in (0, 0, 1))
    assert drawn(first, 3).tolist() != drawn(third, 3).tolist()
    first.add_hard(NEGATIVES[:5])
    second.restore(first.state())
    assert drawn(first, 9).tolist() == drawn(second, 9).tolist()
