"""Reading a batch's request: where each picture lies in the body, and the policy to apply."""

import re
from itertools import accumulate, pairwise
from typing import cast

from flask import request
from werkzeug.exceptions import BadRequest

from edge import Classifier
from edge.policy import Policy, Strictness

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


def chosen_policy(classifier: Classifier) -> Policy:
    strictness = request.args.get("strictness")
    if strictness is None:
        return classifier.policy
    try:
        return classifier.policy_for(cast(Strictness, strictness))
    except ValueError as error:
        raise BadRequest(str(error)) from error
