"""Writing a copy of a video in which some stretches are blurred. It has no metadata or cover."""

from __future__ import annotations  # Older PyAV cannot subscript `Packet`.

from collections.abc import Callable, Iterator
from fractions import Fraction
from itertools import chain
from typing import IO, Any

import av
from av.audio.stream import AudioStream
from av.container import OutputContainer
from av.packet import Packet
from av.video.frame import PictureType, VideoFrame
from av.video.reformatter import VideoReformatter
from av.video.stream import VideoStream

from .channel import Message
from .containers import open_video, prepare, tracks_of
from .pixels import display_matrix
from .timing import Clock
from .tracks import TrackReader

_TICK = Fraction(1, 90_000)
_RGB, _BT601 = 0, 6
_H264 = ("libx264", {"crf": "20", "preset": "veryfast"})
_VP9 = ("libvpx-vp9", {"crf": "30", "b": "0", "deadline": "realtime", "cpu-used": "6"})


def decode(
    file: IO[bytes],
    format: str,
    path: str,
    copy_format: str,
    spans: list[tuple[float, float]],
    cells: int,
    threads: int,
    most_pixels: int,
) -> Iterator[Message]:
    """It answers after each frame, to show that it is still at work."""
    with (
        open_video(file, format) as source,
        av.open(f"file:{path}", "w", copy_format) as copy,
    ):
        prepare(track := tracks_of(source)[0], threads, most_pixels)
        reader = TrackReader(source, track)
        sound: list[Packet[Any]] = []
        frames = reader.shown(on_other=sound.append)
        first = next(frames)
        video = _video_track(copy, track, first.frame, threads)
        copiers = {
            one.index: _sound_copier(copy, one, reader.origin)
            for one in source.streams.audio
            if one.codec_context
        }
        codec, last = video.codec_context, -1
        shrink, fit = VideoReformatter(), VideoReformatter()
        for frame, time, until in chain([first], frames):
            if any(start < until and time < end for start, end in spans):
                frame = shrink.reformat(frame, cells, cells, "yuv444p", interpolation="AREA")
            frame = fit.reformat(
                frame, codec.width, codec.height, codec.pix_fmt, interpolation="BICUBIC"
            )
            last = max(round(time / _TICK), last + 90)
            frame.pts, frame.time_base, frame.pict_type = last, _TICK, PictureType.NONE
            copy.mux(video.encode(frame))
            for packet in sound:
                if packet.stream_index in copiers:
                    copiers[packet.stream_index](packet)
            sound.clear()
            yield Message({})
        copy.mux(video.encode(None))
        for copier in copiers.values():
            copier(None)


def _video_track(
    copy: OutputContainer, track: VideoStream, frame: VideoFrame, threads: int
) -> VideoStream:
    name, options = _VP9 if copy.format.name == "webm" else _H264
    video = copy.add_stream(name, track.guessed_rate or 25, options)
    assert isinstance(video, VideoStream)
    codec = video.codec_context
    codec.width, codec.height = (max(side - side % 2, 2) for side in (frame.width, frame.height))
    codec.pix_fmt = "yuv420p10le" if frame.format.components[0].bits > 8 else "yuv420p"
    codec.time_base, codec.thread_count, codec.thread_type = _TICK, threads, "AUTO"
    codec.colorspace = _BT601 if frame.colorspace == _RGB else frame.colorspace
    codec.color_primaries, codec.color_trc = frame.color_primaries, frame.color_trc
    codec.color_range = frame.color_range
    if track.sample_aspect_ratio:
        codec.sample_aspect_ratio = track.sample_aspect_ratio
    if matrix := display_matrix(frame):
        video.set_display_matrix(matrix)
    return video


def _sound_copier(
    copy: OutputContainer, track: AudioStream, origin: float
) -> Callable[[Packet[Any] | None], None]:
    """It takes each packet, and then None. Sound that the copy cannot hold as it is becomes AAC."""
    clock, codec = Clock(origin), track.codec_context.codec

    def stamped(packet: Packet[Any]) -> Packet[Any]:
        tick = track.time_base or _TICK
        seconds = clock(None if packet.pts is None else float(packet.pts * tick))
        packet.pts = packet.dts = round(seconds / tick)
        return packet

    if {codec.name, codec.canonical_name} & copy.supported_codecs:
        same = copy.add_stream_from_template(track)

        def remux(packet: Packet[Any] | None) -> None:
            if packet is not None:
                stamped(packet).stream = same
                copy.mux(packet)

        return remux
    aac = copy.add_stream("aac", 48_000)

    def encode(packet: Packet[Any] | None) -> None:
        for frame in [None] if packet is None else track.decode(stamped(packet)):
            copy.mux(aac.encode(frame))

    return encode
