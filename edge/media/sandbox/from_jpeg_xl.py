"""Decoding JPEG XL."""

import io

from PIL import Image
from pillow_jxl import Decoder


def convert(content: bytes, most_frames: str) -> list[bytes]:
    """`most_frames` is 0 for a still picture."""
    was_jpeg, facts, data, profile, _ = Decoder(num_threads=0)(content)
    if was_jpeg:
        return [bytes(data)]
    profile = bytes(profile or b"")
    if int(most_frames):
        return [_as_tiff(frame, profile) for frame in _frames(content, int(most_frames))]
    if facts.mode.startswith("F"):
        raise ValueError("grey floating-point samples are not supported")
    size = (facts.width, facts.height)
    return [_as_tiff(Image.frombytes(facts.mode, size, data), profile)]


def _frames(content: bytes, most: int) -> list[Image.Image]:
    """The plugin gives only an animation's last frame, and this library no colour profile."""
    import numpy as np
    from imagecodecs import jpegxl_decode

    frames = jpegxl_decode(content, numthreads=1)
    if frames.dtype != np.uint8:
        raise ValueError("animations of more than 8 bits are not supported")
    if frames.ndim == 2 or (frames.ndim == 3 and frames.shape[2] <= 4):
        frames = frames[None]
    chosen = np.linspace(0, len(frames) - 1, min(len(frames), most)).round().astype(int)
    return [
        Image.fromarray(frames[i].squeeze(2) if frames.shape[3:] == (1,) else frames[i])
        for i in chosen
    ]


def _as_tiff(image: Image.Image, profile: bytes) -> bytes:
    file = io.BytesIO()
    image.save(file, "TIFF", icc_profile=profile)
    return file.getvalue()
