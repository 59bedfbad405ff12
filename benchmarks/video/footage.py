"""Footage that never stands still, made by moving over photos."""

from collections.abc import Iterable, Iterator
from pathlib import Path

import av
import numpy as np

from edge import open_image
from harness.videos import Timed, frame_of, panning

SCENE_SECONDS = 4


def footage(
    photos: Iterable[Path], size: tuple[int, int], rate: int, grain: int = 0
) -> Iterator[Timed]:
    noise = np.random.default_rng(0).integers(0, grain + 1, (size[1] + 64, size[0], 1), np.uint8)
    pans = (panning(open_image(photo), size, SCENE_SECONDS * rate) for photo in photos)
    for number, image in enumerate(image for pan in pans for image in pan):
        if grain:
            top = number * 37 % 64
            pixels = np.minimum(np.asarray(image), 255 - grain) + noise[top : top + size[1]]
            yield number / rate, av.VideoFrame.from_ndarray(pixels, "rgb24")
        else:
            yield number / rate, frame_of(image)


def write_looped(source: Path, target: Path, loops: int) -> None:
    with av.open(source, "r") as container, av.open(target, "w") as output:
        track = container.streams.video[0]
        copy = output.add_stream_from_template(track)
        for loop in range(loops):
            container.seek(0)
            for packet in container.demux(track):
                if packet.pts is not None and packet.dts is not None:
                    shift = loop * (track.duration or 0)
                    packet.pts, packet.dts, packet.stream = (
                        packet.pts + shift,
                        packet.dts + shift,
                        copy,
                    )
                    output.mux_one(packet)
