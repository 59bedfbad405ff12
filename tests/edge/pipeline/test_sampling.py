"""The choice of frames, with a fake judge that reads each frame's score from the frame itself."""

import numpy as np
from hypothesis import given
from hypothesis import strategies as st

from edge import Scores
from edge.media.frame import Moment
from edge.media.sandbox.decoders.timing import SCENE_SECONDS
from edge.media.views import Place
from edge.pipeline.aggregate import Aggregate
from edge.pipeline.sampling import follow
from edge.pipeline.scorer import ScoredView
from edge.pipeline.timeline import MOST_SEGMENTS, Timeline
from edge.policy import Policy


def flat(frame):
    """Unlike that of any frame near it."""
    return bytes([frame * 11 % 251]) * 4096


def followed(scores, kept=lambda frame: frame % 3 == 0, look=flat):
    """For a score for each of 30 frames a second: the timeline, and how many were judged."""
    timeline, judged = Timeline(Policy("balanced", 0.5), SCENE_SECONDS), []

    def fake_judge(score):
        judged.append(score)
        return Aggregate(ScoredView(Place(), Scores(score, 0), {}, None), None)

    moments = [
        Moment(frame / 30, (frame + 1) / 30, lambda score=score: score, 0, look(frame))
        for frame, score in enumerate(scores)
        if kept(frame)
    ]
    follow(moments, fake_judge, timeline)
    timeline.finish()
    return timeline, len(judged)


@given(
    st.integers(0, 285),
    st.integers(15, 60),
    st.lists(st.integers(0, 2), min_size=100, max_size=100),
)
def test_a_scene_is_covered_whichever_frame_of_each_tenth_is_kept(first, length, choices):
    scores = [0.6 if first <= frame < first + length else 0.1 for frame in range(300)]
    timeline, _ = followed(scores, lambda frame: frame % 3 == choices[frame // 3])
    (segment,) = timeline.segments()
    assert first / 30 - 0.14 <= segment.start <= max(first / 30 + 0.001, 0.07)
    end = min(first + length, 300) / 30
    assert min(end - 0.001, 9.93) <= segment.end <= end + 0.14


def test_about_two_frames_a_second_are_judged():
    assert [followed([score] * 3000)[1] for score in (0.1, 0.9)] == [201, 201]


def test_a_scene_that_only_sways_is_judged_less_often_but_a_small_new_thing_is_not_missed():
    def look(frame):
        cells = np.zeros((32, 32, 4), np.uint8)
        cells[:, 16 + frame % 2 :] = 200
        cells[3:6, 3:6] = 30 * (1520 <= frame < 1535)
        return cells.tobytes()

    assert [followed([score] * 3000, look=look)[1] for score in (0.1, 0.3)] == [69, 201]
    scores = [0.6 if 1520 <= frame < 1535 else 0.1 for frame in range(3000)]
    assert len(followed(scores, look=look)[0].segments()) == 1


def test_a_brief_hit_counts_only_if_it_is_sure():
    for score, worst, count in ((0.6, 0.1, 0), (0.9, 0.9, 1)):
        timeline, _ = followed([score if frame == 45 else 0.1 for frame in range(150)])
        assert (timeline.worst.scores.nsfw, len(timeline.segments())) == (worst, count)


def test_a_clip_that_is_one_brief_hit_is_flagged():
    assert followed([0.6])[0].worst.scores.nsfw == 0.6


def test_past_the_most_segments_the_last_takes_in_the_rest():
    segments = followed(([0.6] * 15 + [0.1] * 30) * (MOST_SEGMENTS + 2))[0].segments()
    assert (len(segments), segments[-1].end) == (MOST_SEGMENTS, 1.5 * (MOST_SEGMENTS + 1) + 0.5)
