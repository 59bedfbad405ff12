import random
from pathlib import Path
from typing import Annotated

import typer

from benchmarks.video.alarms import count_alarms
from benchmarks.video.footage import SCENE_SECONDS, footage
from benchmarks.video.live import time_live
from benchmarks.video.speed import make_videos, time_videos
from edge.terminal import App
from harness.measures import photos_in
from harness.videos import write_video

app = App()
Folder = Annotated[Path, typer.Option(help="Where the videos that are made are kept.")]


@app.command()
def make(photos: list[Path], folder: Folder) -> None:
    """Make the videos for `speed` from photos."""
    folder.mkdir(parents=True, exist_ok=True)
    make_videos(photos_in(photos), folder)


@app.command()
def speed(videos: list[Path], rounds: int = 3, peer: bool = True) -> None:
    """Time a scan beside bare decoding and opennsfw2's method."""
    time_videos(videos, rounds, peer)


@app.command()
def slides(photos: list[Path], output: Path, minutes: int = 60) -> None:
    """Make a video for `alarms` that moves over another photo every four seconds."""
    chosen = random.Random(0).sample(photos_in(photos), 60 * minutes // SCENE_SECONDS)
    frames = footage(chosen, (480, 360), 10)
    write_video(output, frames, rate=10, options={"preset": "ultrafast"})


@app.command()
def alarms(videos: list[Path]) -> None:
    """Count the segments in harmless videos."""
    count_alarms(videos)


@app.command()
def live(
    passed: Path, flagged: Path, threshold: float = 0.5, minutes: float = 10, rtsp: bool = False
) -> None:
    """Time a 720p stream that cuts between two harmless photos, on each side of the threshold."""
    time_live(passed, flagged, threshold, minutes, rtsp)


app()
