"""Videos and documents in which the cat stands for what is to be found."""

import io
import zipfile
from functools import cache

import av
import numpy as np
import pypdfium2 as pdfium

from harness.videos import frame_of, panning, video
from tests.support.photos import HIGHER, LOWER, photo

SIZE = (256, 160)
RATE = 30


def cat():
    return photo(HIGHER).resize(SIZE)


def coffee():
    return photo(LOWER).resize(SIZE)


@cache
def _moving(name):
    there = list(panning(photo(name), SIZE, 45))
    return there + there[::-1]


def footage(seconds, *scenes, rate=RATE):
    """Timed pictures that move all the time: the cat in each (start, end), or else the coffee."""
    for number in range(round(seconds * rate)):
        time = number / rate
        is_cat = any(start - 1e-6 <= time < end - 1e-6 for start, end in scenes)
        yield time, _moving(HIGHER if is_cat else LOWER)[number % 90]


def clip(seconds, *scenes, format="mp4", codec="libx264", rate=RATE, **settings):
    frames = ((time, frame_of(image)) for time, image in footage(seconds, *scenes, rate=rate))
    return video(frames, format, codec, rate=rate, **settings)


def sound(cover=None):
    """A second of silence, as M4A."""
    with av.open(file := io.BytesIO(), "w", "mp4", {"brand": "M4A "}) as container:
        track = container.add_stream("aac", 48_000, layout="mono")
        if cover:
            picture = container.add_stream("png", width=SIZE[0], height=SIZE[1], pix_fmt="rgb24")
            picture.disposition = av.stream.Disposition.attached_pic.value
            container.mux([*picture.encode(frame_of(cover)), *picture.encode(None)])
        silence = av.AudioFrame.from_ndarray(np.zeros((1, 48_000), np.float32), "fltp", "mono")
        silence.sample_rate, silence.pts = 48_000, 0
        container.mux([*track.encode(silence), *track.encode(None)])
    return file.getvalue()


def spans(result):
    return [(segment.start, segment.end) for segment in result.segments]


def covers(result, *scenes, slack=0.21):
    """Each segment takes in all of its scene, and little more."""
    return len(spans(result)) == len(scenes) and all(
        start - slack <= found[0] <= start + 0.002 and end - 0.002 <= found[1] <= end + slack
        for found, (start, end) in zip(spans(result), scenes, strict=True)
    )


def zipped(members, method=zipfile.ZIP_DEFLATED):
    with zipfile.ZipFile(file := io.BytesIO(), "w", method) as archive:
        for name, content in members.items():
            archive.writestr(name, content)
    return file.getvalue()


def pdf(pages, attachments=(), rotation=0, box=(300, 500, 420, 580)):
    """Each A4 page has a picture in `box`, in points from the bottom left, or None."""
    document = pdfium.PdfDocument.new()
    for image in pages:
        page = document.new_page(595, 842)
        if image:
            picture = pdfium.PdfImage.new(document)
            picture.set_bitmap(pdfium.PdfBitmap.from_pil(image))
            scaled = pdfium.PdfMatrix().scale(box[2] - box[0], box[3] - box[1])
            picture.set_matrix(scaled.translate(*box[:2]))
            page.insert_obj(picture)
            page.gen_content()
        page.set_rotation(rotation)
    for name, content in dict(attachments).items():
        document.new_attachment(name).set_data(content)
    document.save(file := io.BytesIO())
    return file.getvalue()
