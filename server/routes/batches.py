"""Reading a batch's request: where each picture lies in the body."""

import re
from itertools import accumulate, pairwise

from flask import request
from werkzeug.exceptions import BadRequest

MAX_PICTURES = 32
_LENGTHS = re.compile(r"[0-9]{1,12}(,[0-9]{1,12})*")


def split(body: bytes) -> list[bytes]:
    text = request.args.get("lengths", "")
    if not _LENGTHS.fullmatch(text):
        raise BadRequest("lengths must give each picture's size in bytes, as in lengths=123,456")
    lengths = [int(length) for length in text.split(",")]
    if len(lengths) > MAX_PICTURES:
        raise BadRequest(f"a batch holds at most {MAX_PICTURES} pictures, not {len(lengths)}")
    if sum(lengths) != len(body):
        raise BadRequest(
            f"the lengths add up to {sum(lengths)}, but the body has {len(body)} bytes"
        )
    return [body[start:end] for start, end in pairwise(accumulate(lengths, initial=0))]
