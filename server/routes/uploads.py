"""Taking a picture from a request's body, within the size limit."""

import io

from flask import request
from werkzeug.exceptions import (
    BadRequest,
    HTTPException,
    RequestEntityTooLarge,
    RequestTimeout,
    UnsupportedMediaType,
)

from server.http.admission import Admission

MAX_BYTES = 100 << 20
_TOO_LARGE = f"the picture is larger than the limit of {MAX_BYTES >> 20} MiB"
_BLOCK = 1 << 18


def check_declared_size() -> None:
    if request.headers.get("Content-Length", "").lstrip().startswith("-"):
        raise BadRequest("the Content-Length is negative")
    if (request.content_length or 0) > MAX_BYTES:
        raise RequestEntityTooLarge(_TOO_LARGE)


def read_body(admission: Admission) -> bytes:
    if request.mimetype.startswith("multipart/"):
        raise UnsupportedMediaType("send the picture's bytes as the body, not as a form")
    admission.check_room()
    try:
        body = _read(admission)
    except HTTPException:
        admission.release()
        raise
    if not body:
        raise BadRequest("the body is empty: send the picture's bytes")
    return body


def _read(admission: Admission) -> bytes:
    with io.BytesIO() as body:
        try:
            while block := request.input_stream.read(_BLOCK):
                admission.hold(len(block))
                if body.tell() + len(block) > MAX_BYTES:
                    raise RequestEntityTooLarge(_TOO_LARGE)
                body.write(block)
            if body.tell() < (request.content_length or 0):
                raise ConnectionError
        except (OSError, ValueError) as error:
            if admission.current.dropped_at or isinstance(error, TimeoutError):
                raise RequestTimeout("the request's body came too slowly") from None
            raise BadRequest("the request's body did not arrive whole") from None
        return body.getvalue()
