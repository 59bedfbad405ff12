from pathlib import Path
from typing import Annotated

import typer

from benchmarks.extension import memory, speed, speedometer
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


@app.command("speedometer")
def measure_speedometer(
    checkout: Annotated[Path, typer.Argument(help="A checkout of WebKit/Speedometer.")],
    rounds: Annotated[int, typer.Option(min=1, help="Each is one run without and one with.")] = 4,
    iterations: Annotated[int, typer.Option(min=1, help="Speedometer's own, in each run.")] = 5,
    suites: Annotated[str, typer.Option(help="Names with commas between them.")] = "",
    firefox: Annotated[bool, typer.Option("--firefox", help="Instead of Chromium.")] = False,
) -> None:
    """Speedometer's score and each suite's time, with the extension and without."""
    names = [name.strip() for name in suites.split(",") if name.strip()]
    speedometer.compare(checkout, rounds, iterations, names, firefox)


app()
