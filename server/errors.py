"""The body of every HTTP error."""

import json

from flask import Response

from edge import Result


def error_body(cause: str) -> bytes:
    """An error record, so it says `flagged`: a client that reads only that fails closed."""
    return json.dumps(Result(error=cause).to_dict()).encode()


def error_response(cause: str) -> Response:
    return Response(error_body(cause), mimetype="application/json")
