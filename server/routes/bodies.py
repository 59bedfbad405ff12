"""Where the files are in a body: the bytes as they are, a form, or JSON with Base64."""

import base64
import json
import re
from collections.abc import Iterator
from itertools import accumulate, pairwise

from flask import request
from werkzeug.exceptions import BadRequest
from werkzeug.sansio.multipart import Data, Epilogue, Field, File, MultipartDecoder, NeedData

from server.routes.query import POLICY_NAMES

MAX_FILES = 32
_MOST_PARTS = 200
_BLOCK = 1 << 18
_LENGTHS = re.compile(r"[0-9]{1,12}(,[0-9]{1,12})*")
# No picture, video or document begins so.
_JSON = re.compile(rb'(?:\xef\xbb\xbf)?\s*\{\s*["}]')
_DATA_URL = re.compile(r"\s*data:[^,]{0,200};base64,")


def one_file(body: bytes) -> bytes:
    files = _wrapped(body) or [body]
    if len(files) > 1:
        raise BadRequest(f"it has {len(files)} files: send several to /v1/batch")
    return files[0]


def several_files(body: bytes) -> list[bytes]:
    # With `lengths`, the first file may be anything, even JSON.
    is_joined = "lengths" in request.args and request.mimetype != "multipart/form-data"
    files = (None if is_joined else _wrapped(body)) or _split(body)
    _check_count(len(files))
    return files


def _check_count(count: int) -> None:
    if count > MAX_FILES:
        raise BadRequest(f"a batch holds at most {MAX_FILES} pictures, not {count}")


def _wrapped(body: bytes) -> list[bytes] | None:
    if request.mimetype == "multipart/form-data":
        files = list(_from_form(body))
    elif _JSON.match(body):
        files = _from_json(body)
    else:
        return None
    if not files:
        raise BadRequest('it has no file: send one in a form, or as {"image": BASE64}')
    return files


def _split(body: bytes) -> list[bytes]:
    text = request.args.get("lengths", "")
    if not _LENGTHS.fullmatch(text):
        raise BadRequest("lengths must give each picture's size in bytes, as in lengths=123,456")
    lengths = [int(length) for length in text.split(",")]
    _check_count(len(lengths))
    if sum(lengths) != len(body):
        raise BadRequest(
            f"the lengths add up to {sum(lengths)}, but the body has {len(body)} bytes"
        )
    return [body[start:end] for start, end in pairwise(accumulate(lengths, initial=0))]


def _from_form(body: bytes) -> Iterator[bytes]:
    """In order. A forum's own text fields, and a file field that was left empty, are ignored."""
    for part, content in _parts(body):
        if isinstance(part, File):
            if content or part.filename:
                yield content
        elif part.name in POLICY_NAMES:
            raise BadRequest(f"{part.name} goes in the query, not in the form")
        elif b"\0" in content or part.headers.get("Content-Type", "").startswith("image/"):
            yield content
        elif part.name == "image" or _DATA_URL.match(content[:256].decode("latin-1")):
            yield _decoded(content.decode("latin-1"))


def _parts(body: bytes) -> list[tuple[Field | File, bytes]]:
    """Flask's own parser would write a large file to disk, and lose the parts' order."""
    boundary = request.mimetype_params.get("boundary", "").encode()
    decoder = MultipartDecoder(boundary, max_parts=_MOST_PARTS)
    parts: list[tuple[Field | File, list[bytes]]] = []
    try:
        for start in range(0, len(body) + _BLOCK, _BLOCK):
            decoder.receive_data(body[start : start + _BLOCK] or None)
            while not isinstance(event := decoder.next_event(), NeedData | Epilogue):
                if isinstance(event, Field | File):
                    parts.append((event, []))
                elif isinstance(event, Data):
                    parts[-1][1].append(event.data)
    except ValueError:
        raise BadRequest("the form is damaged, or has another boundary than its header") from None
    return [(part, b"".join(pieces)) for part, pieces in parts]


def _from_json(body: bytes) -> list[bytes]:
    wrong = BadRequest('JSON must be {"image": BASE64}, or have a list there, and nothing else')
    # Parsed, a long list of small values would take many times its size.
    if body.count(b",") > _MOST_PARTS or body.count(b"[") + body.count(b"{") > 2:
        raise wrong
    try:
        pairs = json.loads(body, object_pairs_hook=tuple)
    except ValueError as error:
        raise BadRequest(f"the JSON is damaged ({error})") from None
    if [name for name, _ in pairs] != ["image"]:
        raise wrong
    texts = pairs[0][1] if isinstance(pairs[0][1], list) else [pairs[0][1]]
    if not all(isinstance(text, str) for text in texts):
        raise wrong
    return list(map(_decoded, texts))


def _decoded(text: str) -> bytes:
    """As programs write it: perhaps as a data URL, in lines, for URLs, or without padding."""
    start = match.end() if (match := _DATA_URL.match(text)) else 0
    try:
        digits = text[start:].encode("ascii").translate(None, b" \t\r\n").rstrip(b"=")
        return base64.b64decode(digits + b"=" * (-len(digits) % 4), b"-_", validate=True)
    except ValueError:
        raise BadRequest("the image is not Base64; the server fetches no address") from None
