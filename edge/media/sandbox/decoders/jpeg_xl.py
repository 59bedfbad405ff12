"""Decoding JPEG XL."""

from collections.abc import Iterator
from typing import IO

from PIL import Image
from pillow_jxl import Decoder

from .channel import Message

_NEARLY_BLACK = 64


def decode(file: IO[bytes], animated: bool, side: int | None) -> Iterator[Message]:
    """Its profile, and then pixels or whole files of other formats."""
    content = file.read()
    was_jpeg, facts, data, profile, _ = Decoder(num_threads=0)(content)
    if was_jpeg:
        yield Message({"file": True}, bytes(data))
        return
    yield Message({"profile": True}, bytes(profile or b""))
    if animated:
        yield from _frames(content, side)
        return
    if facts.mode.startswith("F"):
        raise ValueError("grey floating-point samples are not supported")
    if facts.mode.startswith("I"):
        yield from _deep(content)
        return
    size = (facts.width, facts.height)
    image = Image.frombytes(facts.mode, size, data)
    del data
    yield _pixels(image, side)
    if (
        max(image.resize((64, 64), Image.Resampling.NEAREST).convert("RGB").tobytes())
        < _NEARLY_BLACK
    ):
        yield from _deep(content)


def _deep(content: bytes) -> Iterator[Message]:
    """The plugin cuts colours to 8 bits, and a 16-bit file may use only its lowest ones."""
    from imagecodecs import jpegxl_decode, png_encode

    samples = jpegxl_decode(content, numthreads=1)
    if samples.dtype == "uint16":
        yield Message({"file": True}, bytes(png_encode(samples, level=0)))


def _frames(content: bytes, side: int | None) -> Iterator[Message]:
    """The plugin gives only an animation's last frame, and this library no profile or times."""
    from imagecodecs import jpegxl_decode

    frames = jpegxl_decode(content, numthreads=1)
    if frames.dtype != "uint8":
        raise ValueError("animations of more than 8 bits are not supported")
    if frames.ndim == 2 or (frames.ndim == 3 and frames.shape[2] <= 4):
        frames = frames[None]
    for frame in frames:
        message = _pixels(
            Image.fromarray(frame.squeeze(2) if frame.shape[2:] == (1,) else frame), side
        )
        yield message._replace(facts=message.facts | {"count": len(frames)})


def _pixels(image: Image.Image, side: int | None) -> Message:
    small = image.reduce(max(min(image.size) // side, 1)) if side else image
    facts = {"layout": small.mode, "size": small.size, "full_size": image.size}
    return Message(facts, small.tobytes())
