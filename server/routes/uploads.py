"""Reading a request's body, within the limits."""

import io
import time

from flask import request
from werkzeug.exceptions import (
    BadRequest,
    HTTPException,
    RequestEntityTooLarge,
    RequestTimeout,
)

from server.admission import Admission, Ticket

MAX_BYTES = 100 << 20
_TOO_LARGE = f"the picture is larger than the limit of {MAX_BYTES >> 20} MiB"
_BLOCK = 1 << 18


def check_declared_size() -> None:
    if request.headers.get("Content-Length", "").lstrip().startswith("-"):
        raise BadRequest("the Content-Length is negative")
    if (request.content_length or 0) > MAX_BYTES:
        raise RequestEntityTooLarge(_TOO_LARGE)


def read_body(admission: Admission, ticket: Ticket) -> bytes:
    admission.check_room()
    try:
        body = _read(admission, ticket)
    except HTTPException:
        admission.release(ticket)
        raise
    if not body:
        raise BadRequest("the body is empty: send the picture's bytes")
    return body


def _read(admission: Admission, ticket: Ticket) -> bytes:
    declared = request.content_length
    # Under some servers, reading past the body waits for the next request.
    is_open_ended = declared is None and request.environ.get("wsgi.input_terminated")
    most = MAX_BYTES + 1 if is_open_ended else declared or 0
    with io.BytesIO() as body:
        try:
            while (left := most - body.tell()) and (
                block := request.input_stream.read(min(left, _BLOCK))
            ):
                admission.hold(ticket, len(block))
                body.write(block)
                if ticket.dropped_at or time.monotonic() > ticket.since + admission.seconds:
                    raise TimeoutError
            if body.tell() < (declared or 0):
                raise ConnectionError
        except (OSError, ValueError) as error:
            if ticket.dropped_at or isinstance(error, TimeoutError):
                raise RequestTimeout("the request's body came too slowly") from None
            raise BadRequest("the request's body did not arrive whole") from None
        if body.tell() > MAX_BYTES:
            raise RequestEntityTooLarge(_TOO_LARGE)
        return body.getvalue()
