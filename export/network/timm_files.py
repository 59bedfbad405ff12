"""Finding a timm model's configuration and weights, on the Hugging Face hub or in a folder."""

import json
import os
from pathlib import Path
from typing import Any

import timm
from safetensors import SafetensorError
from safetensors.torch import load_file
from timm.data.imagenet_info import ImageNetInfo, infer_imagenet_subset
from torch import nn

from edge.errors import ModelError, one_line

Config = dict[str, Any]
"""As in a timm model's config.json."""

_CONFIG, _WEIGHTS = "config.json", "model.safetensors"


def read_config(name: str, pretrained: bool = True) -> Config:
    """`name` is a folder, a hub repository, or one of timm's own names, which need no network."""
    if not Path(name).is_dir() and timm.is_model(name):
        return {
            "architecture": name.partition(".")[0],
            "pretrained_cfg": _registered(name, pretrained).to_dict(),
        }
    file = _file(name, _CONFIG)
    try:
        config: Config = json.loads(file.read_bytes())
    except ValueError as error:
        raise ModelError(f"{file} is damaged ({error})") from error
    if not isinstance(config, dict) or "architecture" not in config:
        raise ModelError(f"{name} is not a timm model: its {_CONFIG} names no architecture")
    # Older files have the input's settings at the top.
    return config if "pretrained_cfg" in config else config | {"pretrained_cfg": dict(config)}


def create(config: Config) -> nn.Module:
    """With random weights."""
    settings = config["pretrained_cfg"]
    classes = config.get("num_classes", settings.get("num_classes"))
    arguments = config.get("model_args", {}) | {"num_classes": classes, "exportable": True}
    known = {key: settings[key] for key in ("input_size", "fixed_input_size") if key in settings}
    if not timm.is_model(architecture := config["architecture"]):
        raise ModelError(f"timm {timm.__version__} has no architecture {architecture!r}")
    # All this comes from a file, which must not make timm fetch or unpickle other weights.
    if loading := [key for key in arguments if key.startswith(("pretrained", "checkpoint"))]:
        raise ModelError(f"its model_args may not have {loading[0]}")
    name = architecture.rpartition(":")[2]
    try:
        model: nn.Module = timm.create_model(name, pretrained_cfg_overlay=known, **arguments)
    except (AssertionError, RuntimeError, TypeError, ValueError) as error:
        raise ModelError(f"timm {timm.__version__} cannot build it ({one_line(error)})") from error
    if not hasattr(model, "forward_intermediates"):
        raise ModelError(f"timm cannot give the inner maps of {architecture}, which levels need")
    return model


def load_weights(model: nn.Module, name: str) -> None:
    """Only from safetensors, since the other formats are pickles."""
    if not Path(name).is_dir() and timm.is_model(name):
        name = _registered(name, True).hf_hub_id
    file = _file(name, _WEIGHTS)
    try:
        model.load_state_dict(load_file(file))
    except (SafetensorError, RuntimeError) as error:
        cause = one_line(error)[:200]
        raise ModelError(f"{file} is damaged, or is not for this architecture ({cause})") from error


def title(name: str) -> str:
    """Without this machine's path."""
    return Path(name).resolve().name if Path(name).is_dir() else name


def licence(config: Config) -> str:
    return str(config["pretrained_cfg"].get("license") or "not stated in its files")


def class_names(config: Config, count: int) -> list[str]:
    """Its own, ImageNet's, or else numbers from 0."""
    names = config.get("label_names") or config["pretrained_cfg"].get("label_names")
    if isinstance(names, dict):
        names = [names.get(str(index), index) for index in range(count)]
    if not names and (subset := infer_imagenet_subset({"num_classes": count})):
        synonyms = map(ImageNetInfo(subset).index_to_description, range(count))
        names = [words.partition(",")[0] for words in synonyms]
    names = [str(name) for name in names or range(count)]
    if count < 2 or len(names) != count:
        raise ModelError("it is no classifier of two classes or more, with a name for each")
    return names


def _registered(name: str, pretrained: bool) -> Any:  # noqa: ANN401
    try:
        settings = timm.get_pretrained_cfg(name) or timm.models.PretrainedCfg()
    except RuntimeError as error:
        tags = ", ".join(timm.list_pretrained(f"{name.partition('.')[0]}.*")) or "none"
        raise ModelError(f"timm has no weights named {name}; it has {tags}") from error
    if pretrained and not settings.hf_hub_id:
        raise ModelError(f"timm has no pretrained weights for {name} on the hub")
    return settings


def _file(name: str, file: str) -> Path:
    if Path(name).is_dir():
        if not (Path(name) / file).is_file():
            raise ModelError(f"{name} has no {file}; a timm folder needs {_CONFIG} and {_WEIGHTS}")
        return Path(name) / file
    repository = name.removeprefix("hf-hub:").removeprefix("hf_hub:")
    if repository.count("/") != 1 or repository.startswith((".", "/", "~")):
        raise ModelError(f"{name} is no file or folder, timm model, or OWNER/NAME on the hub")
    os.environ.setdefault("HF_HUB_DISABLE_TELEMETRY", "1")
    from huggingface_hub import hf_hub_download

    try:
        return Path(hf_hub_download(repository, file))
    except Exception as error:  # The hub's errors and its HTTP client's have no common base.
        raise ModelError(
            f"{name} is no folder here, and its {file} cannot be had from the Hugging Face hub "
            f"({one_line(error)[:200]})"
        ) from error
