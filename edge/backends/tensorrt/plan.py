"""A plan, and the record that lies beside it as PLAN.json. See docs/formats.md."""

import hashlib
import json
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import asdict, dataclass
from pathlib import Path
from typing import Any, NamedTuple

from edge.backends.tensorrt.profiles import Profile, Shape
from edge.errors import ModelError
from edge.files import write_together
from edge.models.description import METADATA_KEY, Description

FORMAT_VERSION = 1
BUILD_AGAIN = "build it again on this machine with `edge-export engine`"
_SECOND = "second_opinion"


class Built(NamedTuple):
    """What a plan is tied to."""

    library: str
    """With its version, as in "TensorRT 10.3.0"."""
    platform: str
    gpu: str | None
    """None for TensorRT-RTX, whose plans are compiled for the GPU as they load."""


@dataclass(frozen=True)
class Plan:
    content: bytes
    """Exactly what TensorRT wrote, so that its own tools load it."""
    description: Description
    weights: str
    """The float model's `weights_digest`."""
    source: str | None
    """The ONNX file that it was built from. None is the default model."""
    profiles: tuple[Profile, ...]
    built: Built

    def save(self, path: Path, second: "Plan | None" = None) -> None:
        """The `second` opinion is a file beside it, and is described in the same record."""
        record = self._record() | ({_SECOND: second._record()} if second else {})
        files = {path: self.content} | ({second_path(path): second.content} if second else {})
        text = json.dumps(record, indent=2) + "\n"
        write_together(files | {record_path(path): text.encode()})

    @classmethod
    def load(cls, path: Path, *, second: bool = False) -> "Plan":
        """TensorRT does not validate a plan, so its size and hash are checked first."""
        try:
            content = (second_path(path) if second else path).read_bytes()
        except OSError as error:
            cure = "name a file that `edge-export engine` wrote"
            raise ModelError(f"it cannot be read ({error.strerror}); {cure}") from error
        with _reading_record(path) as record:
            return cls._from_record(content, record[_SECOND] if second else record)

    @staticmethod
    def second_record(path: Path) -> tuple[Description, str] | None:
        """The description and the SHA-256 of a plan's second opinion, without reading that."""
        with _reading_record(path) as record:
            second = record.get(_SECOND)
            return (_description(second), second["sha256"]) if second else None

    def _record(self) -> dict[str, object]:
        return {
            "format_version": FORMAT_VERSION,
            "bytes": len(self.content),
            "sha256": hashlib.sha256(self.content).hexdigest(),
            "built": self.built._asdict(),
            "profiles": [asdict(profile) for profile in self.profiles],
            "source": self.source,
            "weights": self.weights,
            "description": json.loads(self.description.to_json()),
        }

    @classmethod
    def _from_record(cls, content: bytes, record: dict[str, Any]) -> "Plan":
        if (version := record["format_version"]) != FORMAT_VERSION:
            raise ModelError(f"it has format version {version}; upgrade EdgeVeil to use it")
        if len(content) < record["bytes"]:
            problem = f"it is truncated, at {len(content)} of {record['bytes']} bytes"
            raise ModelError(f"{problem}; {BUILD_AGAIN}")
        if hashlib.sha256(content).hexdigest() != record["sha256"]:
            raise ModelError(f"it is damaged, or is not the plan described; {BUILD_AGAIN}")
        profiles = tuple(
            Profile(*(Shape(*map(int, shapes[key])) for key in ("min", "opt", "max")))
            for shapes in record["profiles"]
        )
        if not profiles:
            raise ValueError("it has no profile")
        description, built = _description(record), Built(**record["built"])
        return cls(content, description, record["weights"], record["source"], profiles, built)


def record_path(plan: Path) -> Path:
    return Path(f"{plan}.json")


def second_path(plan: Path) -> Path:
    return Path(f"{plan}.second")


@contextmanager
def _reading_record(plan: Path) -> Iterator[dict[str, Any]]:
    beside = record_path(plan)
    try:
        yield json.loads(beside.read_bytes())
    except OSError as error:
        raise ModelError(
            f"its description {beside} cannot be read ({error.strerror}); keep the two files "
            "together, or make both with `edge-export engine`"
        ) from error
    except (KeyError, TypeError, ValueError) as error:
        problem = f"its description {beside} is damaged ({error})"
        raise ModelError(f"{problem}; {BUILD_AGAIN}") from error


def _description(record: dict[str, Any]) -> Description:
    return Description.from_metadata({METADATA_KEY: json.dumps(record["description"])})
