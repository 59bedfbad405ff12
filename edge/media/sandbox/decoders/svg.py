"""Drawing an SVG from nothing but its own bytes."""

import binascii
import gzip
import io
import re
import struct
from collections.abc import Iterator
from contextlib import suppress
from typing import IO
from urllib.parse import unquote_to_bytes
from xml.etree import ElementTree

from resvg_py import svg_to_bytes

from . import Refusal
from .channel import Message

_NAMESPACE = "http://www.w3.org/2000/svg"
_SHORTEST_SIDE = 224
_LONGEST_SIDE = 32_000
_MOST_CARRIED = 200
_IGNORED_IN_ADDRESSES = dict.fromkeys(b"\t\r\n")
_ENCODING = re.compile(rb"""<\?xml[^>]*encoding=["']((?!(?i:utf))[\w-]+)""")
_WHOLE_ADDRESS = re.compile(r"\s*data:([^,]*),(.*)", re.DOTALL | re.IGNORECASE)
_ADDRESS_IN_TEXT = re.compile(
    r"""data:([^,]{0,200}base64\s*),([\w+/=%\s]*)|(["'(])\s*data:([^,]{0,200}),([^"')]*)""",
    re.IGNORECASE,
)


def decode(file: IO[bytes], side: int, most_bytes: int) -> Iterator[Message]:
    """The drawing, and what it carries: resvg draws no animation, no HTML and few formats."""
    content = file.read()
    if content.startswith(b"\x1f\x8b"):
        content = gzip.GzipFile(fileobj=io.BytesIO(content)).read(most_bytes + 1)
    if len(content) > most_bytes:
        raise Refusal(f"the SVG is larger than the limit of {most_bytes >> 20} MiB")
    # Expat itself knows no encoding with several bytes to a character, but Unicode's.
    declared = _ENCODING.match(content)
    text = content.decode(declared[1].decode()) if declared else content
    yield from (Message({}, part) for part in _parts(ElementTree.fromstring(text), side))


def _parts(root: ElementTree.Element, side: int) -> list[bytes]:
    if root.tag not in ("svg", f"{{{_NAMESPACE}}}svg"):
        raise ValueError("it is another kind of XML")
    if root.tag == "svg":
        root.set("xmlns", _NAMESPACE)
    carried: dict[bytes, None] = {}
    for element in root.iter():
        for text in (*element.attrib.values(), element.text or "", element.tail or ""):
            carried |= dict.fromkeys(_files_in(text))
        # resvg would open any other address as a file, even one that begins with #.
        is_picture = element.tag.endswith(("image", "feImage"))
        for name, value in element.items():
            if name.endswith("href") and is_picture and not _loads_nothing(value):
                del element.attrib[name]
    if len(carried) > _MOST_CARRIED:
        raise ValueError(f"it carries more than {_MOST_CARRIED} files")
    for file in carried:
        _check_size(file)
    text = ElementTree.tostring(root, "unicode")
    drawing = _draw(text, side)
    short, long = sorted(struct.unpack(">II", drawing[16:24]))
    if short < _SHORTEST_SIDE:
        drawing = _draw(text, min(_SHORTEST_SIDE * long // short, _LONGEST_SIDE))
    return [drawing, *carried]


def _check_size(file: bytes) -> None:
    """Before resvg decodes it."""
    from PIL import Image

    try:
        Image.open(io.BytesIO(file), formats=("PNG", "JPEG", "GIF", "WEBP"))
    except Image.DecompressionBombError:
        raise ValueError("a picture in it has too many pixels") from None
    except OSError:  # Other formats are checked when the carried file is opened.
        pass


def _loads_nothing(address: str) -> bool:
    return bool(re.match(r"data:[\w/+;=. -]*,|#[\w.:-]+$", address))


def _files_in(text: str) -> Iterator[bytes]:
    text = text.translate(_IGNORED_IN_ADDRESSES)
    if whole := _WHOLE_ADDRESS.match(text):
        found = [(whole[1], whole[2])]
    else:
        found = [(m[1], m[2]) if m[1] else (m[4], m[5]) for m in _ADDRESS_IN_TEXT.finditer(text)]
    for kind, payload in found:
        file = unquote_to_bytes(payload)
        with suppress(binascii.Error):  # No browser would show it either.
            yield binascii.a2b_base64(file + b"==") if "base64" in kind.lower() else file


def _draw(text: str, side: int) -> bytes:
    """Without system fonts, so that no file is opened."""
    return svg_to_bytes(text, width=side, height=side, dpi=96, skip_system_fonts=True)
