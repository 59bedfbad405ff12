"""How soon a live scene is told of, and whether lag and memory stay level."""

import json
import subprocess
import sys
from contextlib import ExitStack
from datetime import datetime
from itertools import chain, islice
from pathlib import Path

import numpy as np
import psutil

from benchmarks.video.footage import SCENE_SECONDS, footage
from harness.measures import print_table
from harness.streams import CAMERA, Camera, over_http, over_rtsp
from harness.videos import video

_SIZE, _RATE, _FOUND_FRAMES = (1280, 720), 30, 31
_PARTS = 5


def time_live(passed: Path, flagged: Path, threshold: float, minutes: float, rtsp: bool) -> None:
    """From when a scene's first frame is due at the camera until `edge-infer` prints its line."""
    found = islice(footage([flagged], _SIZE, _RATE, grain=8), _FOUND_FRAMES)
    frames = chain(footage([passed], _SIZE, _RATE, grain=8), found)
    clip = video(
        ((number / _RATE, frame) for number, (_, frame) in enumerate(frames)), options=CAMERA
    )
    camera = Camera(clip, loops=10**6)
    count = round(60 * minutes / (SCENE_SECONDS + _FOUND_FRAMES / _RATE))
    with ExitStack() as stack:
        if rtsp:
            address = f"rtsp://a:b@{stack.enter_context(over_rtsp(camera, 'a', 'b'))}"
        else:
            address = f"http://{stack.enter_context(over_http(camera))}"
        program = Path(sys.executable).with_name("edge-infer")
        command = [str(program), "--live", "--jsonl", f"--threshold={threshold}", address]
        process = stack.enter_context(subprocess.Popen(command, stdout=subprocess.PIPE))
        stack.callback(process.terminate)
        parent, samples = psutil.Process(process.pid), []
        starts = (one for one in map(json.loads, process.stdout or ()) if one["event"] == "start")
        for record in islice(starts, count):
            told = datetime.fromisoformat(record["at"]).timestamp()
            due = max(one + SCENE_SECONDS for one in camera.starts if one + SCENE_SECONDS < told)
            memory = sum(one.memory_info().rss for one in (parent, *parent.children()))
            samples.append((1000 * (told - due), memory / 1e6))
        missed = len(camera.starts) - len(samples)
    rows = [
        [
            len(part),
            *(f"{value:.0f}" for value in (*np.percentile(part[:, 0], [50, 100]), part[-1, 1])),
        ]
        for part in np.array_split(np.array(samples), _PARTS)
    ]
    print_table(["Scenes, in order", "Median ms", "Most ms", "MB"], rows)
    print(f"\nScenes that were not told of: {missed}")
