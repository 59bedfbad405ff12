"""The body of every HTTP error."""

import json

from edge import Result


def error_body(cause: str) -> bytes:
    """An error record, so it says `flagged`: a client that reads only that fails closed."""
    return json.dumps(Result(error=cause).to_dict()).encode()
