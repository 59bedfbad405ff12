"""A covert model's file: NumPy's .npz, with a description in JSON. See docs/formats.md.

Users keep these for years. A change to any feature or measure needs a new name for it, or a new
`FORMAT_VERSION`.
"""

import hashlib
import io
import json
import math
from collections.abc import Mapping
from dataclasses import fields
from pathlib import Path
from typing import Any

import numpy as np

from edge.covert.attributes import ATTRIBUTES
from edge.covert.model import CovertModel
from edge.covert.quantised import Coder, Kernel, LinearClassifier
from edge.errors import ModelError, one_line

FORMAT_VERSION = 1
DEFAULT = Path(__file__).with_name("fixed-cameras.npz")

_FACTS = ("name", "origin", "licence", "network", "base", "threshold")
_PARTS = {"coders": Coder, "kernels": Kernel, "attributes": LinearClassifier}
_ATTRIBUTE_NAMED = {str(attribute): attribute for attribute in ATTRIBUTES}


def to_bytes(model: CovertModel) -> bytes:
    description: dict[str, Any] = {"format_version": FORMAT_VERSION}
    description |= {key: getattr(model, key) for key in _FACTS}
    arrays: dict[str, Any] = {} if model.vocabulary is None else {"vocabulary": model.vocabulary}
    for kind in _PARTS:
        description[kind] = {}
        for name, part in getattr(model, kind).items():
            numbers = description[kind][str(name)] = {}
            for field in fields(part) if part else ():
                value = getattr(part, field.name)
                if isinstance(value, np.ndarray):
                    arrays[f"{kind}/{name}/{field.name}"] = value
                else:
                    numbers[field.name] = float(value)
    file = io.BytesIO()
    np.savez_compressed(file, description=json.dumps(description), **arrays)
    return file.getvalue()


def load(path: Path) -> CovertModel:
    try:
        content = path.read_bytes()
    except OSError as error:
        raise ModelError(f"cannot read the covert model {path}: {error.strerror}") from error
    try:
        if not content.startswith(b"PK"):
            raise ModelError("it is not a file from `edge-train covert`")
        with np.load(io.BytesIO(content), allow_pickle=False) as archive:
            return _parse(dict(archive), hashlib.sha256(content).hexdigest())
    except Exception as error:  # A damaged archive can raise almost anything.
        cause = error if isinstance(error, ModelError) else f"it is damaged ({one_line(error)})"
        raise ModelError(f"cannot use the covert model {path}: {cause}") from error


def _parse(arrays: Mapping[str, Any], digest: str) -> CovertModel:
    description = json.loads(arrays["description"].item())
    if (version := description["format_version"]) != FORMAT_VERSION:
        raise ModelError(f"it has format version {version}; upgrade EdgeVeil to use it")
    if not (0 <= description["threshold"] <= 1 and math.isfinite(description["base"])):
        raise ValueError("its threshold or base is out of range")

    parts: dict[str, dict[str, Any]] = {kind: {} for kind in _PARTS}
    for kind, make in _PARTS.items():
        for name, numbers in description[kind].items():
            rest = [field.name for field in fields(make) if numbers and field.name not in numbers]
            values = numbers | {key: arrays[f"{kind}/{name}/{key}"] for key in rest}
            parts[kind][name] = make(**values) if values else None
    coders, kernels, attributes = parts.values()
    return CovertModel(
        coders,
        kernels,
        {_ATTRIBUTE_NAMED[name]: classifier for name, classifier in attributes.items()},
        arrays.get("vocabulary"),
        digest=digest,
        **{key: description[key] for key in _FACTS},
    )
