"""The files in a multipart form."""

import io
import re
from collections.abc import Iterator

from flask import request
from werkzeug.exceptions import BadRequest, RequestEntityTooLarge
from werkzeug.sansio import multipart
from werkzeug.sansio.multipart import Data, Epilogue, Field, File, NeedData, Preamble

from edge.media import WatchedFile, format_of
from server.routes.base64_text import DATA_URL, decoded
from server.routes.query import POLICY_NAMES

_MOST_PARTS = 200
_BLOCK = 1 << 18
# Mail libraries put a sentence before the first part.
_MOST_BYTES_OUTSIDE = 128
# A shorter one may be a forum's own token, which could begin like a file by chance.
_BASE64_START = re.compile(rb"\s*((?:(?:[\w+/-][\r\n]{0,2}){4}){64,1024})")
_FILE_IN_TEXT = re.compile(rb"data:(?:image|video)/[\w.+-]{1,40}[;,]", re.IGNORECASE)
_POLICY_SPELLINGS = {name.replace("_", ""): name for name in POLICY_NAMES}


def files_in(body: bytes) -> Iterator[bytes]:
    """In order. A forum's own text fields, and a file field that was left empty, are ignored."""
    for part, content in _parts(body):
        if isinstance(part, File):
            if content or part.filename:
                yield content
        elif name := _POLICY_SPELLINGS.get(re.sub("[_-]", "", str(part.name).lower())):
            raise BadRequest(f"{name} goes in the query, not in the form")
        elif _is_file(part, content):
            yield content
        elif part.name == "image" or _is_file_in_base64(content):
            yield decoded(content.decode("latin-1"))
        elif _FILE_IN_TEXT.search(content):
            raise BadRequest("a text field has a picture inside it: send that as a file")


def _is_file(field: Field, content: bytes) -> bool:
    is_called_one = field.headers.get("Content-Type", "").startswith("image/")
    return is_called_one or b"\0" in content or _has_format(content)


def _is_file_in_base64(content: bytes) -> bool:
    if DATA_URL.match(content[:256].decode("latin-1")):
        return True
    start = _BASE64_START.match(content)
    return start is not None and _has_format(decoded(start[1].decode()))


def _has_format(content: bytes) -> bool:
    return format_of(WatchedFile(io.BytesIO(content), len(content))) is not None


def _parts(body: bytes) -> list[tuple[Field | File, bytes]]:
    """Flask's own parser would write a large file to disk, and lose the parts' order."""
    parts: list[tuple[Field | File, list[bytes]]] = []
    try:
        for event in _events(body):
            if isinstance(event, Field | File):
                parts.append((event, []))
            elif isinstance(event, Data):
                parts[-1][1].append(event.data)
            elif isinstance(event, Preamble | Epilogue) and len(event.data) > _MOST_BYTES_OUTSIDE:
                raise BadRequest("the form has content outside its parts")
    except ValueError:
        raise BadRequest("the form is damaged, or has another boundary than its header") from None
    except RequestEntityTooLarge:
        raise RequestEntityTooLarge(f"a form may have at most {_MOST_PARTS} fields") from None
    return [(part, b"".join(pieces)) for part, pieces in parts]


def _events(body: bytes) -> Iterator[multipart.Event]:
    boundary = request.mimetype_params.get("boundary", "").encode()
    if not boundary:
        raise ValueError
    decoder = multipart.MultipartDecoder(boundary, max_parts=_MOST_PARTS)
    start = 0
    while True:
        # Werkzeug adds a byte to a file if a block ends inside the closing boundary's line.
        end = body.find(b"\n", start + _BLOCK) + 1 or len(body)
        decoder.receive_data(body[start:end] or None)
        start = end
        while not isinstance(event := decoder.next_event(), NeedData):
            yield event
            if isinstance(event, Epilogue):
                return
