from pathlib import Path

import typer

from benchmarks.extension import memory, speed
from benchmarks.extension.session import start
from harness.measures import photos_in

app = typer.Typer(add_completion=False)


@app.command("speed")
def measure_speed(photos: list[Path], rounds: int = 15) -> None:
    """A page of 200 photos: the first screen's verdicts, and the first paint."""
    with start(photos_in(photos)) as session:
        speed.first_screen(session, rounds)
        speed.first_paint(session, rounds)
        speed.busy_page(session)


@app.command("memory")
def measure_memory(photos: list[Path], pictures: int = 5000, minutes: float = 10) -> None:
    """The browser's memory while scrolling through pictures, and while a video plays."""
    with start(photos_in(photos)) as session:
        memory.feed(session, pictures)
        memory.video(session, minutes)


app()
