"""Where the files are in a body: the bytes as they are, a form, or JSON with Base64."""

import json
import re
from itertools import accumulate, pairwise

from flask import request
from werkzeug.exceptions import BadRequest

from server.routes import forms
from server.routes.base64_text import decoded

MAX_FILES = 32
_MOST_COMMAS = 200
_LENGTHS = re.compile(r"[0-9]{1,12}(,[0-9]{1,12})*")
# No picture, video or document begins so.
_JSON = re.compile(rb'(?:\xef\xbb\xbf)?\s*\{\s*["}]')
_FORM = re.compile(rb"\s*--[!-~]+\r?\n(?:[!-~][ -~]*\r?\n){0,5}(?i:content-disposition:)")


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
        files = list(forms.files_in(body))
    elif _JSON.match(body):
        files = _from_json(body)
    elif _FORM.match(body[:4096]):  # It could be read as the PDF in its first part.
        raise BadRequest("a form needs the Content-Type multipart/form-data, with its boundary")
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


def _from_json(body: bytes) -> list[bytes]:
    wrong = BadRequest('JSON must be {"image": BASE64}, or have a list there, and nothing else')
    # Parsed, a long list of small values would take many times its size.
    if body.count(b",") > _MOST_COMMAS or body.count(b"[") + body.count(b"{") > 2:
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
    return list(map(decoded, texts))
