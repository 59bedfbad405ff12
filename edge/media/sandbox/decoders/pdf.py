"""Drawing a PDF's pages. This build of PDFium runs no scripts and opens no addresses."""

import ctypes
import math
from collections.abc import Iterator
from typing import IO

import pypdfium2 as pdfium
from pypdfium2 import raw

from . import Refusal
from .channel import Message

_LEAST_PIXELS, _MOST_PIXELS = 500_000, 6_000_000
_LONGEST_SIDE = 30_000
_SMALLEST_POINTS, _FEWEST_PIXELS = 24, 32
_MOST_PICTURES = 200
_NEARLY_ALL = 0.9
_UNIT = 1 << 20
_PLAYERS = (raw.FPDF_ANNOT_MOVIE, raw.FPDF_ANNOT_SCREEN, raw.FPDF_ANNOT_RICHMEDIA)

Box = tuple[float, float, float, float]


def decode(file: IO[bytes], side: int, most_bytes: int, first_page: int = 1) -> Iterator[Message]:
    try:
        document = pdfium.PdfDocument(file)
    except pdfium.PdfiumError as error:
        if error.err_code in (raw.FPDF_ERR_PASSWORD, raw.FPDF_ERR_SECURITY):
            raise Refusal("it is encrypted") from error
        raise Refusal("the PDF is damaged, or ends early") from error
    with document:
        document.init_forms()  # Or a form's fields, which may hold photos, would not be drawn.
        pages, attachments = len(document), document.count_attachments()
        yield Message({"count": pages + attachments})
        for index in range(first_page - 1, pages):
            facts = {"index": index, "part": f"page {index + 1}"}
            try:
                page = document[index]
            except pdfium.PdfiumError:
                yield Message(facts | {"unread": "the page is damaged"})
                continue
            drawn = _drawn(page, side)
            yield Message(facts | drawn.facts, drawn.payload)
            for annotation in _annotations(page):
                if attached := raw.FPDFAnnot_GetFileAttachment(annotation):
                    yield _attachment(pdfium.PdfAttachment(attached, document), index, most_bytes)
                elif raw.FPDFAnnot_GetSubtype(annotation) in _PLAYERS:
                    yield Message(
                        facts | {"unread": "it plays a video or a sound, which cannot be read"}
                    )
            page.close()
        for index in range(attachments):
            yield _attachment(document.get_attachment(index), pages + index, most_bytes)


def _drawn(page: pdfium.PdfPage, side: int) -> Message:
    """Large enough that its smallest picture has `side` pixels, within reason."""
    width, height = page.get_size()
    boxes = list(dict.fromkeys(_pictures(page, width, height)))
    boxes.sort(key=lambda box: -(box[2] - box[0]) * (box[3] - box[1]))
    del boxes[_MOST_PICTURES:]
    shortest = min((min(box[2] - box[0], box[3] - box[1]) for box in boxes), default=math.inf)
    least, most = (math.sqrt(pixels / width / height) for pixels in (_LEAST_PIXELS, _MOST_PIXELS))
    scale = min(max(side / shortest, least), most, _LONGEST_SIDE / max(width, height))
    bitmap = page.render(scale, rev_byteorder=True, prefer_bgrx=True)
    facts = {
        "layout": bitmap.mode,
        "size": (bitmap.width, bitmap.height),
        "stride": bitmap.stride,
        "points": (math.ceil(width), math.ceil(height)),
        "pictures": [[edge * scale for edge in box] for box in boxes],
    }
    return Message(facts, bytes(bitmap.buffer))


def _pictures(page: pdfium.PdfPage, width: float, height: float) -> Iterator[Box]:
    """In points from the top left of the page as it is shown."""
    for bounds in _bounds_of_pictures(page):
        across, down = zip(_shown_at(page, *bounds[:2]), _shown_at(page, *bounds[2:]), strict=True)
        left, right = sorted(width * share for share in across)
        top, bottom = sorted(height * share for share in down)
        is_whole = (right - left) * (bottom - top) > _NEARLY_ALL * width * height
        if min(right - left, bottom - top) >= _SMALLEST_POINTS and not is_whole:
            yield left, top, right, bottom


def _bounds_of_pictures(page: pdfium.PdfPage) -> Iterator[Box]:
    for picture in page.get_objects([raw.FPDF_PAGEOBJ_IMAGE]):
        if min(picture.get_px_size()) >= _FEWEST_PIXELS:
            bounds, form = picture.get_bounds(), picture.container
            while form:
                bounds, form = form.get_matrix().on_rect(*bounds), form.container
            yield bounds
    for annotation in _annotations(page):
        count, rect = raw.FPDFAnnot_GetObjectCount(annotation), raw.FS_RECTF()
        drawn = (raw.FPDFAnnot_GetObject(annotation, index) for index in range(count))
        if any(map(_has_picture, drawn)) and raw.FPDFAnnot_GetRect(annotation, rect):
            yield rect.left, rect.bottom, rect.right, rect.top


def _has_picture(drawn: object) -> bool:
    count = raw.FPDFFormObj_CountObjects(drawn)
    inner = (raw.FPDFFormObj_GetObject(drawn, index) for index in range(count))
    return raw.FPDFPageObj_GetType(drawn) == raw.FPDF_PAGEOBJ_IMAGE or any(map(_has_picture, inner))


def _shown_at(page: pdfium.PdfPage, x: float, y: float) -> tuple[float, float]:
    """As shares of the page, which may be turned and cropped."""
    across, down = ctypes.c_int(), ctypes.c_int()
    raw.FPDF_PageToDevice(page, 0, 0, _UNIT, _UNIT, 0, x, y, across, down)
    return min(max(across.value / _UNIT, 0), 1), min(max(down.value / _UNIT, 0), 1)


def _annotations(page: pdfium.PdfPage) -> Iterator[object]:
    for index in range(raw.FPDFPage_GetAnnotCount(page)):
        yield (annotation := raw.FPDFPage_GetAnnot(page, index))
        raw.FPDFPage_CloseAnnot(annotation)


def _attachment(attachment: pdfium.PdfAttachment, index: int, most_bytes: int) -> Message:
    name = attachment.get_name() or "attachment"
    try:
        content = attachment.get_data()
    except pdfium.PdfiumError:  # It is empty, or only the name of another file.
        content = b""
    if len(content) > most_bytes:
        cause = f"it is larger than the limit of {most_bytes >> 20} MiB"
        return Message({"index": index, "part": name, "unread": cause})
    return Message({"index": index, "attachment": name}, bytes(content))
