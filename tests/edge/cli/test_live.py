import base64
import json
import os
import shutil
import signal
import socket
import subprocess
import sys
import threading
import time
from contextlib import closing
from itertools import islice
from pathlib import Path

import pytest

from edge import PictureError
from edge.media.video.addresses import opening_of
from harness.streams import CAMERA, Camera, over_http, over_rtsp
from tests.support.clips import clip, footage
from tests.support.commands import run
from tests.support.photos import BETWEEN, encoded

PASSWORD = "w#rd/p@ss%"


def camera(seconds, *scenes, **settings):
    return Camera(clip(seconds, *scenes, options=CAMERA), **settings)


def test_it_tells_each_start_and_end_and_reconnects(finder):
    source = camera(2.5, (0.8, 1.4))
    with over_http(source) as host, closing(finder.classify_stream(f"http://{host}/a")) as events:
        start, end, lost, resumed, again = found = list(islice(events, 5))
    assert [one.event for one in found] == ["start", "end", "lost", "resumed", "start"]
    assert [one.flagged for one in (start, lost, resumed)] == [True, True, False]
    assert (start.path, start.segments[0].end) == (f"http://{host}", None)
    assert (end.segments[0].start, end.segments[0].end) == pytest.approx((0.8, 1.4), abs=0.45)
    assert lost.time <= resumed.time < again.segments[0].start + 0.1


def test_the_command_keeps_the_password_to_itself_and_stops_cleanly(classifier):
    source = camera(1, (0, 1), loops=600)
    with over_http(source, needs_login=True) as host:
        address = f"http://admin:{PASSWORD}@{host}/video?password=hunter2"
        program = Path(sys.executable).with_name("edge-infer")
        command = [program, "--live", "--jsonl", f"--threshold={BETWEEN}", address]
        with subprocess.Popen(command, stdout=-1, stderr=-1, text=True) as process:
            first = process.stdout.readline()
            process.send_signal(signal.SIGTERM)
            rest, said = process.stdout.read(), process.stderr.read()
    assert [json.loads(line)["event"] for line in (first + rest).splitlines()] == [
        "start",
        "end",
    ], said
    assert (process.returncode, said) == (0, f"Watching http://{host}. Ctrl-C stops.\n")
    assert base64.b64decode(source.logins[-1].split()[1]).decode() == f"admin:{PASSWORD}"
    assert not any(secret in first + rest for secret in ("admin", "p@ss", "p%40", "hunter2"))
    refused = run("edge-infer", address)
    assert (refused.returncode, "p@ss" in refused.stdout + refused.stderr) == (2, False)


@pytest.mark.thorough
def test_standard_input_ends_with_its_stream(classifier):
    stream = clip(3, (1, 2), format="mpegts", options=CAMERA)
    done = run(
        "edge-infer", "--live", "-", f"--threshold={BETWEEN}", "--fail-on-flagged", input=stream
    )
    lines = [line.split() for line in done.stdout.decode().splitlines()]
    assert ([line[1] for line in lines], done.returncode) == (["start", "end"], 3)


def test_jpeg_frames_on_a_pipe(finder):
    reading, writing = os.pipe()

    def send():
        with open(writing, "wb", 0) as pipe:
            for _, image in footage(2, (1, 2), rate=10):
                pipe.write(encoded(image, "JPEG"))
                time.sleep(0.05)

    threading.Thread(target=send).start()
    with open(reading, "rb") as pipe:
        assert [one.event for one in finder.classify_stream(pipe)] == ["start", "end"]


@pytest.mark.thorough
def test_a_pipe_whose_bytes_give_no_more_frames_is_lost(finder, monkeypatch):
    monkeypatch.setattr("edge.media.video.live.SILENCE_SECONDS", 0.5)
    reading, writing = os.pipe()
    padding = b"G\x1f\xff\x10".ljust(188, b"\xff") * 16_000
    with open(reading, "rb", 0) as pipe, open(writing, "wb") as camera_side:
        content = clip(1, format="mpegts", options=CAMERA) + padding
        threading.Thread(target=camera_side.write, args=[content]).start()
        (timer := threading.Timer(30, (stop := threading.Event()).set)).start()
        assert [one.event for one in finder.classify_stream(pipe, stop=stop)] == ["lost"]
        timer.cancel()


def test_it_drops_frames_when_judging_is_slow(finder, monkeypatch):
    times, start = [], finder.scorer.start

    def slowly(views, **settings):
        if span := views[0].place.position.span:
            times.append(span[0])
            time.sleep(0.5)
        return start(views)

    monkeypatch.setattr(finder.scorer, "start", slowly)
    with over_http(camera(3)) as host, closing(finder.classify_stream(f"http://{host}")) as events:
        assert next(events).event == "lost"
    assert 1 < len(times) < 15  # Of 45 that a fast judge gets.


def test_a_source_that_gives_nothing_is_an_error_and_a_playlist_is_not_followed(finder, tmp_path):
    with socket.create_server(("127.0.0.1", 0)) as listener:
        port = listener.getsockname()[1]
        (file := tmp_path / "list").write_text(
            f"#EXTM3U\n#EXT-X-TARGETDURATION:1\n#EXTINF:1,\nhttp://127.0.0.1:{port}/a.ts\n"
        )
        playlist = Camera(b"")
        playlist.play = lambda target: target.write(file.read_bytes())
        with over_http(playlist) as host, open(file, "rb") as pipe:
            for source in (f"http://{host}/list.m3u8", pipe):
                with pytest.raises(PictureError, match="playlist"):
                    next(finder.classify_stream(source))
        listener.setblocking(False)
        with pytest.raises(BlockingIOError):
            listener.accept()
    with pytest.raises(PictureError, match=rf"^rtsp://127.0.0.1:{port}: .*Connection refused\)$"):
        next(finder.classify_stream(f"rtsp://admin:secret@127.0.0.1:{port}/secret"))


@pytest.mark.parametrize(
    ("typed", "name", "address"),
    [
        ("rtsp://cam.test:554/user=a_password=b", "rtsp://cam.test:554", None),
        (" RTSP://a:b%40c@[::1]/live ", "rtsp://[::1]", "rtsp://a:b%40c@[::1]/live"),
        ("http://a:b@c@cam.test/x", "http://cam.test", "http://a:b%40c@cam.test/x"),
        ("http://a:b/c?@cam.test", "http://cam.test", "http://a:b%2Fc%3F@cam.test"),
        ("http://a:123/c@cam.test", "http://…", None),
    ],
)
def test_addresses_as_people_type_them(typed, name, address):
    assert opening_of(typed)[:2] == (name, address or typed)


@pytest.mark.parametrize(
    "source",
    ["file:///etc/passwd", "concat:a|b", "video.mp4", "http://", "http://a:b@c/d@cam.test"],
)
def test_other_sources_are_refused(source):
    with pytest.raises(ValueError, match="live"):
        opening_of(source)


@pytest.mark.thorough
@pytest.mark.skipif(not shutil.which("mediamtx"), reason="needs MediaMTX, an RTSP server")
def test_rtsp_with_a_password(finder):
    with over_rtsp(camera(3, (1, 2), loops=100), "admin", "p#1@ss") as place:
        with closing(finder.classify_stream(f"rtsp://admin:p#1@ss@{place}")) as events:
            *_, end = found = list(islice(events, 4))
        assert [one.event for one in found] == ["start", "end"] * 2
        assert end.segments[0].end - end.segments[0].start == pytest.approx(1, abs=0.25)
        with pytest.raises(PictureError, match="401"):
            next(finder.classify_stream(f"rtsp://admin:wrong@{place}"))
