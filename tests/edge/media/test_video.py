import io
import socket
from contextlib import closing
from fractions import Fraction

import av
import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from PIL import Image

from edge import Result
from edge.media.frame import Reading
from edge.media.frames import read_contents
from edge.media.memory import Reservation
from harness.videos import frame_of, scenes, video
from tests.support.clips import RATE, SIZE, cat, clip, coffee, covers, footage, spans
from tests.support.odd_files import HLG, PQ, in_hdr
from tests.support.photos import encoded

KINDS = [
    ("mp4", "libx264"),
    ("mov", "libx265"),
    ("matroska", "libsvtav1"),
    ("webm", "libvpx-vp9"),
    ("avi", "mpeg4"),
    ("mpegts", "libx264"),
]
OLDER = [("flv", "libx264"), ("asf", "wmv2"), ("mpeg", "mpeg2video"), ("avi", "libx264")]
THOROUGH = pytest.mark.thorough


def first_frame(file):
    with (
        closing(read_contents(file, Reading(Reservation(), 224))) as contents,
        closing(next(contents).moments) as moments,
    ):
        return next(moments).frame()


def difference(image, expected):
    return np.abs(np.asarray(image.resize(expected.size), int) - np.asarray(expected)).mean()


@pytest.mark.parametrize(
    ("format", "codec", "examples"),
    [
        *((*kind, 2) for kind in KINDS),
        *(pytest.param(*kind, 15, marks=THOROUGH) for kind in KINDS + OLDER),
    ],
)
def test_a_scene_of_half_a_second_is_found_and_timed(finder, format, codec, examples):
    @settings(max_examples=examples)
    @given(st.integers(0, 45).map(lambda frame: (frame + 17) % 46 / RATE))
    def check(start):
        result = finder.classify(clip(2, (start, start + 0.5), format=format, codec=codec))
        assert (result.status, result.flagged) == ("ok", True), result.error
        delay = 2 / RATE * ((format, codec) == ("avi", "libx264"))  # Players show it that late.
        assert covers(result, (start + delay, start + delay + 0.5)), spans(result)
        assert start <= result.time + 0.002 <= start + 0.5 + delay

    check()


@THOROUGH
@pytest.mark.parametrize("rate", [2, 5, 12, 24, 25, 60, 120])
def test_at_any_frame_rate_and_with_many_b_frames(finder, rate):
    options = {"x264-params": "bframes=16:b-adapt=0:b-pyramid=none:scenecut=0"}
    length = round(rate / 2 - 0.01) / rate
    for first in range(0, 2 * rate, max(rate // 12, 1)):
        scene = (first / rate, first / rate + length)
        if length > 0.47:
            result = finder.classify(clip(3, scene, rate=rate, options=options))
            assert covers(result, scene), (scene, spans(result))


def test_a_harmless_video_passes_and_says_so(finder):
    record = finder.classify(clip(2, sound_seconds=2)).to_dict()
    assert record.items() > {"verdict": "safe", "flagged": False, "segments": []}.items()
    assert Result.from_dict(record).to_dict() == record


def test_a_flash_is_dismissed_but_flashes_together_are_not(finder):
    assert finder.classify(clip(3, (1.45, 1.65))).verdict == "safe"
    flicker = finder.classify(clip(3, (0.45, 0.75), (0.9, 1.2), (1.35, 1.65)))
    assert covers(flicker, (0.467, 1.667), slack=0.3), spans(flicker)


def test_a_still_scene_is_judged_once(finder, monkeypatch):
    judged, start = [], finder.scorer.start
    monkeypatch.setattr(finder.scorer, "start", lambda views, **k: judged.append(1) or start(views))
    result = finder.classify(video(scenes([(coffee(), 8), (cat(), 8)], 10), rate=10))
    assert (spans(result), len(judged)) == ([(8, 16)], 2)


@pytest.mark.parametrize("format", ["mp4", "matroska"])
def test_a_frame_that_stays_in_a_video_of_variable_rate(finder, format):
    frames = [
        (time, cat() if index == 31 else image) for index, (time, image) in enumerate(footage(2))
    ]
    timed = [
        (time + 3 * (index > 31), frame_of(image)) for index, (time, image) in enumerate(frames)
    ]
    options = {"x264-params": "bframes=3:b-adapt=0:scenecut=0"}
    assert covers(finder.classify(video(timed, format, options=options)), (31 / 30, 3 + 32 / 30))


def test_recordings_that_were_joined_go_on_in_time(finder):
    joined = clip(2, format="mpegts") + clip(2, (0.5, 1.5), format="mpegts")
    assert covers(finder.classify(joined), (2.5, 3.5))


@pytest.mark.parametrize(
    ("turn", "matrix"),
    [
        (Image.Transpose.ROTATE_90, (0, 1, -1, 0)),
        (Image.Transpose.ROTATE_270, (0, -1, 1, 0)),
        (Image.Transpose.ROTATE_180, (-1, 0, 0, -1)),
        (Image.Transpose.FLIP_LEFT_RIGHT, (-1, 0, 0, 1)),
    ],
)
def test_it_is_turned_as_a_player_turns_it(turn, matrix):
    a, b, c, d = (value << 16 for value in matrix)
    file = video(scenes([(cat().transpose(turn), 0.1)]), matrix=(a, b, 0, c, d, 0, 0, 0, 1 << 30))
    assert (frame := first_frame(file)).size == SIZE
    assert difference(frame.image, cat()) < 4


def test_pixels_that_are_not_square():
    narrow = scenes([(cat().resize((128, 160)), 0.1)])
    assert first_frame(video(narrow, sample_aspect_ratio=Fraction(2))).size == SIZE


@pytest.mark.parametrize(("space", "number"), [("ITU601", 6), ("ITU709", 1)])
@pytest.mark.parametrize("levels", [1, 2])
@pytest.mark.parametrize("layout", ["yuv420p", "yuv444p10le"])
def test_colours_and_levels(space, number, levels, layout):
    vivid = Image.new("RGB", SIZE, (230, 30, 20))
    frame = frame_of(vivid).reformat(format=layout, dst_colorspace=space, dst_color_range=levels)
    file = video([(0, frame)], pix_fmt=layout, colorspace=number, color_range=levels)
    assert difference(first_frame(file).image, vivid) < 2.5


@pytest.mark.parametrize("transfer", [PQ, HLG])
def test_hdr_is_tone_mapped(transfer):
    frame = av.VideoFrame.from_ndarray(in_hdr(cat(), transfer, 16), "rgb48le")
    frame = frame.reformat(format="yuv420p10le", dst_colorspace=9, dst_color_range=1)
    tags = {"colorspace": 9, "color_primaries": 9, "color_trc": transfer}
    frame.color_primaries, frame.color_trc = 9, transfer
    options = {"x265-params": "log-level=none:bframes=0:qp=4"}  # With B-frames its stamp is random.
    file = video([(0, frame)], "mov", "libx265", options=options, pix_fmt="yuv420p10le", **tags)
    assert difference(first_frame(file).image, cat()) < 6


@pytest.mark.parametrize("is_zeroed", [False, pytest.param(True, marks=THOROUGH)])
@pytest.mark.parametrize(
    ("format", "codec", "muxing"),
    [
        ("mp4", "libx264", {"movflags": "frag_keyframe+empty_moov"}),
        ("matroska", "libx264", {}),
        ("matroska", "libx264", {"live": "1"}),
        ("avi", "mpeg4", {}),
        ("mpegts", "libx264", {}),
    ],
)
def test_a_file_that_ends_early_gives_what_was_found(finder, format, codec, muxing, is_zeroed):
    def cut(*found):
        whole = clip(4, *found, format=format, codec=codec, muxing=muxing)
        assert finder.classify(whole).status == "ok"
        part = whole[: len(whole) * 2 // 3 // 188 * 188 + 99]
        return finder.classify(part.ljust(len(whole) * is_zeroed, b"\0"))

    harmless, flagged = cut(), cut((0, 0.5))
    assert (harmless.status, harmless.verdict, harmless.flagged) == ("error", None, True)
    assert "ends early" in harmless.error
    assert (flagged.status, flagged.verdict, flagged.error) == ("error", "explicit", harmless.error)
    assert flagged.segments[0].end == pytest.approx(0.6, abs=0.2)
    assert Result.from_dict(flagged.to_dict()) == flagged


def test_a_damaged_stretch_is_an_error_and_what_follows_is_still_judged(finder):
    whole = clip(5, (4, 5), options={"x264-params": "keyint=15"})
    a, b = len(whole) // 4, len(whole) // 2
    result = finder.classify(whole[:a] + bytes(b - a) + whole[b:])
    assert "the video is damaged: its frames at 1." in result.error
    assert covers(result, (4, 5))


@pytest.mark.parametrize(
    ("format", "codec", "muxing"),
    [
        ("mp4", "libx264", {"movflags": "frag_keyframe+empty_moov"}),
        ("matroska", "libx264", {}),
        ("mpegts", "libx264", {}),
        ("flv", "libx264", {}),
        ("avi", "mpeg4", {}),
    ],
)
def test_a_download_that_lacks_its_middle_is_never_safe(finder, format, codec, muxing):
    whole = clip(2, (0.7, 1.4), format=format, codec=codec, muxing=muxing, gop_size=10)
    a, b = len(whole) // 5, len(whole) * 4 // 5
    assert finder.classify(whole[:a] + bytes(b - a) + whole[b:]).status == "error"


@pytest.mark.parametrize(("format", "codec"), [("asf", "wmv2"), ("flv", "flv"), ("ogg", "libvpx")])
def test_a_short_cut_in_an_older_format_is_noticed(finder, format, codec):
    whole = video(scenes([(coffee(), 0.3), (cat(), 0.6)], 10), format, codec, rate=10)
    assert finder.classify(whole).status == "ok"
    assert "ends early" in finder.classify(whole[: len(whole) * 2 // 3]).error


def test_a_cameras_file_without_its_index(finder):
    assert "ends early" in finder.classify(clip(1)[:-2000]).error


def test_every_track_is_judged(finder):
    with av.open(file := io.BytesIO(), "w", "matroska") as container:
        tracks = [container.add_stream("libx264", 10, width=256, height=160) for _ in range(2)]
        for track, image in zip(tracks, (coffee(), cat()), strict=True):
            for _ in range(10):
                container.mux(track.encode(frame_of(image)))
            container.mux(track.encode(None))
    result = finder.classify(file)
    assert (result.part, spans(result)) == ("track 2", [(0, 1)])


def test_an_attached_file_is_judged(finder):
    with av.open(file := io.BytesIO(), "w", "matroska") as container:
        track = container.add_stream("libx264", 10, width=256, height=160)
        container.add_attachment("a.ttf", "font/ttf", b"\0\1\0\0\0\1")
        container.add_attachment("cover.webp", "image/webp", encoded(cat(), "WEBP"))
        container.mux([*track.encode(frame_of(coffee())), *track.encode(None)])
    result = finder.classify(file)
    assert (result.status, result.flagged, result.part) == ("ok", True, "cover.webp")


@pytest.mark.parametrize(
    ("format", "second", "cause"),
    [
        ("mp4", {}, "joined"),
        (
            "mpegts",
            {"muxing": {"mpegts_start_pid": "500", "mpegts_pmt_start_pid": "600"}},
            "joined",
        ),
        ("mpegts", {"codec": "mpeg2video", "time_base": Fraction(1, 30)}, "damaged"),
    ],
)
def test_a_joined_recording_that_is_not_decoded_is_an_error(finder, format, second, cause):
    first = video(scenes([(coffee(), 6)], 10), format, rate=10)
    joined = first + video(scenes([(cat(), 3)]), format, **second)
    assert cause in finder.classify(joined).error


def test_a_title_in_another_encoding(finder):
    with av.open(file := io.BytesIO(), "w", "avi") as container:
        container.metadata["title"] = "Cafe"
        track = container.add_stream("mpeg4", 10, width=256, height=160)
        container.mux([*track.encode(frame_of(coffee())), *track.encode(None)])
    assert finder.classify(file.getvalue().replace(b"Cafe", b"Caf\xe9")).status == "ok"


def test_no_content_opens_a_file_or_an_address(finder, tmp_path):
    (tmp_path / "cat.ts").write_bytes(clip(1, (0, 1), format="mpegts"))
    with socket.create_server(("127.0.0.1", 0)) as listener:
        for place in ("cat.ts", f"http://127.0.0.1:{listener.getsockname()[1]}/cat.ts"):
            playlist = f"#EXTM3U\n#EXT-X-TARGETDURATION:1\n#EXTINF:1,\n{place}\n#EXT-X-ENDLIST\n"
            for text in (playlist, f"ffconcat version 1.0\nfile '{place}'\n"):
                for head in (b"", b"RIFF\0\0\0\0AVI ", b"\0\0\0\x08free"):
                    (tmp_path / "list.mp4").write_bytes(head + text.encode())
                    result = finder.classify(tmp_path / "list.mp4")
                    assert (result.status, result.verdict) == ("error", None)
        listener.setblocking(False)
        with pytest.raises(BlockingIOError):
            listener.accept()


def test_progress_within_a_file(finder, tmp_path):
    (file := tmp_path / "a.mp4").write_bytes(clip(2))
    told = []
    list(finder.classify_many([file, encoded(cat())], progress=lambda *one: told.append(one)))
    paths, shares = zip(*told, strict=True)
    assert set(paths) == {str(file)}
    assert (shares[0], shares[-1], len(shares)) == (0, 1, 22)
    assert list(shares) == sorted(shares)


def test_a_large_video_is_not_copied_and_its_path_may_still_be_reused(
    finder, tmp_path, monkeypatch
):
    monkeypatch.setattr("edge.media.sources._LARGEST_COPIED", 0)
    monkeypatch.setattr("edge.media.formats.MAX_BYTES", 0)

    def reusing():
        for found in ([(0, 1)], []):
            (tmp_path / "a").write_bytes(clip(1, *found))
            yield tmp_path / "a"

    assert [result.flagged for result in finder.classify_many(reusing())] == [True, False]


@pytest.mark.parametrize("format", ["GIF", "PNG", "WEBP"])
@pytest.mark.parametrize("firsts", [[7], pytest.param([0, 131, 295], marks=THOROUGH)])
def test_a_scene_in_an_animation_is_found_and_timed(finder, format, firsts):
    for first in firsts:
        scene, seconds = (first / 10, first / 10 + 0.5), 2 if len(firsts) == 1 else 30
        start, *others = (one.resize((128, 80)) for _, one in footage(seconds, scene, rate=10))
        file = encoded(
            start,
            format,
            save_all=True,
            append_images=others,
            duration=100,
            lossless=True,
            method=0,
        )
        assert covers(finder.classify(file), scene, slack=0.001)


@pytest.mark.parametrize("box", [(420, 0, 860, 720), (900, 480, 1220, 680)])
def test_a_picture_between_bars_or_in_a_corner_is_judged_alone(finder, box):
    frame = Image.new("RGB", (1280, 720), (20, 20, 40))
    frame.paste(cat().resize((box[2] - box[0], box[3] - box[1])), box)
    file, places = video(scenes([(frame, 0.1)])), finder.scorer.view_maker().views
    boxes = [view.place.box for view in places(first_frame(file))]
    assert boxes == [None, pytest.approx(box, abs=6)]
