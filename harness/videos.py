"""Videos made of harmless pictures."""

import io
from collections.abc import Iterable, Iterator, Mapping, Sequence
from fractions import Fraction
from pathlib import Path
from typing import IO, Any

import av
import numpy as np
from av.video.stream import VideoStream
from PIL import Image

Timed = tuple[float, av.VideoFrame]

QUICK = {
    "libx264": {"preset": "veryfast", "crf": "18"},
    "libx265": {"preset": "ultrafast", "crf": "18", "x265-params": "log-level=none"},
    "libvpx-vp9": {"deadline": "realtime", "cpu-used": "8", "crf": "15", "b": "0"},
    "libsvtav1": {"preset": "12", "crf": "20"},
    **{codec: {"b": "2M"} for codec in ("mpeg4", "mpeg2video", "wmv2")},
}
_TICK = Fraction(1, 600)


def frame_of(image: Image.Image) -> av.VideoFrame:
    return av.VideoFrame.from_ndarray(np.asarray(image), "rgb24")


def scenes(parts: Iterable[tuple[Image.Image, float]], rate: float = 30) -> Iterator[Timed]:
    """Each picture stands still for so many seconds."""
    number, end = 0, 0.0
    for image, seconds in parts:
        end += seconds
        while number / rate < end - 1e-6:
            yield number / rate, frame_of(image)
            number += 1


def panning(image: Image.Image, size: tuple[int, int], count: int) -> Iterator[Image.Image]:
    """As a camera that moves over the picture and zooms in."""
    scale = min(image.width / size[0], image.height / size[1])
    for step in range(count):
        share = step / max(count - 1, 1)
        width, height = (side * scale * (0.95 - 0.15 * share) for side in size)
        left, top = (image.width - width) * share, (image.height - height) / 2
        yield image.resize(size, Image.Resampling.BILINEAR, (left, top, left + width, top + height))


def write_video(
    file: Path | IO[bytes],
    frames: Iterable[Timed],
    format: str = "mp4",
    codec: str = "libx264",
    *,
    rate: int = 30,
    options: Mapping[str, str] | None = None,
    muxing: Mapping[str, str] | None = None,
    matrix: Sequence[int] | None = None,
    sound_seconds: float = 0,
    **settings: Any,  # noqa: ANN401
) -> None:
    """`settings` are the codec's attributes, such as `pix_fmt`."""
    with av.open(file, "w", format, dict(muxing or {})) as container:
        track = container.add_stream(codec, rate, QUICK.get(codec, {}) | dict(options or {}))
        assert isinstance(track, VideoStream)
        if matrix:
            track.set_display_matrix(matrix)
        sound = None
        if sound_seconds:
            sound = container.add_stream("libopus" if format == "webm" else "aac", 48_000)
        tick = Fraction(1, rate) if format in ("avi", "mpeg") else _TICK
        for index, (seconds, frame) in enumerate(frames):
            if not index:
                own = {"width": frame.width, "height": frame.height, "time_base": tick}
                for name, value in (own | {"colorspace": 6} | settings).items():
                    setattr(track.codec_context, name, value)
            frame.pts, frame.time_base = round(seconds / tick), tick
            container.mux(track.encode(frame))
        container.mux(track.encode(None))
        if sound:
            wave = np.sin(np.arange(round(48_000 * sound_seconds)) / 20).astype(np.float32) / 4
            tone = av.AudioFrame.from_ndarray(wave[None], "fltp", "mono")
            tone.sample_rate, tone.pts = 48_000, 0
            container.mux([*sound.encode(tone), *sound.encode(None)])


def video(frames: Iterable[Timed], *arguments: str, **settings: Any) -> bytes:  # noqa: ANN401
    write_video(file := io.BytesIO(), frames, *arguments, **settings)
    return file.getvalue()
