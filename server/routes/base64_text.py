"""Reading a file that was sent as Base64."""

import base64
import re

from werkzeug.exceptions import BadRequest

DATA_URL = re.compile(r"\s*data:[^,]{0,200};base64,", re.IGNORECASE)


def decoded(text: str) -> bytes:
    """As programs write it: perhaps as a data URL, in lines, for URLs, or without padding."""
    start = match.end() if (match := DATA_URL.match(text)) else 0
    try:
        digits = text[start:].encode("ascii").translate(None, b" \t\r\n").rstrip(b"=")
        return base64.b64decode(digits + b"=" * (-len(digits) % 4), b"-_", validate=True)
    except ValueError:
        raise BadRequest("the image is not Base64; the server fetches no address") from None
