"""A live stream's frames, each as soon as it has come."""

from __future__ import annotations  # Older PyAV cannot subscript `Packet`.

import time
from collections.abc import Iterator
from contextlib import suppress
from typing import IO, Any

import av
from av.container import InputContainer
from av.packet import Packet
from av.video.stream import VideoStream

from . import Refusal
from .channel import Message
from .containers import open_input, prepare, tracks_of
from .pixels import Converter
from .timing import Clock, Lag

# No playlist is among them, so a stream cannot name another address.
_STAMPED = "rtsp,mov,matroska,avi,mpegts,mpeg,flv,asf,ogg,nut,yuv4mpegpipe,v4l2,avfoundation,dshow"
_UNSTAMPED = "mpjpeg,mjpeg,jpeg_pipe,png_pipe,ppm_pipe,bmp_pipe,h264,hevc"
_OPTIONS = {
    "format_whitelist": f"{_STAMPED},{_UNSTAMPED}",
    "analyzeduration": "200000",
    "fpsprobesize": "0",
    "rtsp_transport": "tcp",
    "allowed_media_types": "video",
    "tls_verify": "1",
}
_MOST_LAG_SECONDS = 1
_FASTEST_RATE = 60


def decode(
    file: IO[bytes],
    address: str | None,
    format: str | None,
    options: dict[str, str],
    seconds: float,
    side: int,
    threads: int,
    most_pixels: int,
) -> Iterator[Message]:
    timeout = seconds if address else None
    try:
        container = open_input(address or file, "r", format, _OPTIONS | options, timeout=timeout)
    except (av.InvalidDataError, av.ArgumentError) as error:
        raise Refusal("it is no video stream, or is a playlist, which is not followed") from error
    except av.ExitError as error:
        raise Refusal(f"it did not answer within {seconds} s") from error
    with container:
        prepare(track := tracks_of(container)[0], threads, most_pixels)
        track.codec_context.thread_type = "SLICE"  # Each frame thread would hold a frame back.
        yield Message({"is_recorded": bool(container.duration) and (container.size or 0) > 0})
        is_stamped = container.format.name not in _UNSTAMPED.split(",")
        converter, clock, began, last = Converter(track, side), None, time.monotonic(), -1.0
        for packet in _timely_packets(container, track):
            with suppress(av.InvalidDataError):
                for frame in track.decode(packet):
                    stamp = None if frame.pts is None else frame.time
                    if not is_stamped:
                        stamp = max(time.monotonic() - began, last + 1 / _FASTEST_RATE)
                    clock = clock or Clock(stamp or 0)
                    shown, last = clock(stamp), stamp or 0
                    yield converter.message(frame, {"time": shown, "until": shown + clock.step})


def _timely_packets(container: InputContainer, track: VideoStream) -> Iterator[Packet[Any]]:
    """If even decoding cannot keep up, it skips to the next key frame that is on time."""
    lag, skipping, asked = Lag(), False, time.monotonic()
    for packet in container.demux(track):
        if packet.dts is not None and packet.time_base:
            seconds = float(packet.dts * packet.time_base)
            is_late = lag.of(seconds, time.monotonic() - asked) > _MOST_LAG_SECONDS
            skipping = is_late or (skipping and not packet.is_keyframe)
        if not skipping:
            yield packet
        asked = time.monotonic()
