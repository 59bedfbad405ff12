"""Reading a request's query, which may choose the policy."""

import re
from collections.abc import Callable, Collection
from dataclasses import replace
from typing import Any

from flask import request
from werkzeug.exceptions import BadRequest

from edge import Classifier
from edge.policy import Policy


def _number(name: str, text: str) -> float:
    if not re.fullmatch(r"(\d+\.?\d*|\.\d+)([eE]-?\d+)?", text):
        raise ValueError(f"{name} must be a number from 0 to 1, as in 0.5, not {text!r}")
    return float(text)


def _switch(name: str, text: str) -> bool:
    if text.lower() not in ("true", "false"):
        raise ValueError(f"{name} must be true or false, not {text!r}")
    return text.lower() == "true"


_PARSERS: dict[str, Callable[[str, str], Any]] = {
    "strictness": lambda name, text: text,
    "threshold": _number,
    "allow_suggestive": _switch,
    "flag_covert": _switch,
}
POLICY_NAMES = tuple(_PARSERS)


def chosen_policy(classifier: Classifier, others: Collection[str] = ()) -> Policy:
    """`others` are the route's own parameters. A misspelt one must not go unnoticed."""
    known = [*others, *_PARSERS]
    for name, values in request.args.lists():
        if name not in known:
            raise BadRequest(f"the query may have {', '.join(known)}, but not {name!r}")
        if len(values) > 1:
            raise BadRequest(f"the query has {name} more than once")
    try:
        given = {name: text for name, text in request.args.items() if name in _PARSERS}
        choices = {name: _PARSERS[name](name, text) for name, text in given.items()}
        if "strictness" in choices:  # It replaces the server's --threshold too.
            choices.setdefault("threshold", None)
        return classifier.policy_for(replace(classifier.options, **choices))
    except ValueError as error:
        raise BadRequest(str(error)) from error
