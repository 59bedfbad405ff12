"""`edge-train mlff`. PyTorch is imported late, so that a mistake in the data is named at once."""

import os
import re
from dataclasses import replace
from pathlib import Path
from typing import Annotated, Any, get_args

import typer

from edge.errors import EdgeVeilError
from edge.options import Strictness
from edge.terminal import WeightsOption, say
from export.cli import arguments
from export.data.label_map import choose_label_map
from export.data.labelled import Schema, read_labelled
from export.data.splitting import check_classes, choose_splits, teaching_splits
from export.train.mlff.recipes import Recipe, RecipeName, choose_recipe

_RATES = "0.1,1,5"


def _option(panel: str, *names: str, **details: Any) -> Any:  # noqa: ANN401
    return typer.Option(*names, rich_help_panel=panel, **details)


def mlff(
    data: arguments.DataArgument,
    output: Annotated[
        Path, typer.Option("--output", "-o", metavar="FOLDER", help="A run in it is resumed.")
    ],
    explicit: arguments.ExplicitOption = None,
    suggestive: arguments.SuggestiveOption = None,
    harmless: arguments.HarmlessOption = None,
    new_task: Annotated[
        bool,
        typer.Option(
            "--new-task", help="Train a network on the default's features, and drop its scores."
        ),
    ] = False,
    backbone: Annotated[
        str, _option("Network", help="default, alexnet, alexnet-slim, or a timm name or folder.")
    ] = "default",
    from_scratch: Annotated[
        bool, _option("Network", "--from-scratch", help="Random weights for a timm backbone.")
    ] = False,
    levels: Annotated[str, _option("Network", help="Those to fuse, among 1 to 5.")] = "2345",
    size: Annotated[int | None, _option("Network", help="The input's side, in pixels.")] = None,
    keep_aspect: Annotated[
        bool, _option("Network", "--keep-aspect", help="Five shapes of input, not one square.")
    ] = False,
    recipe: Annotated[RecipeName, _option("Method", help="paper is its section 3.2.")] = "fast",
    head_only: Annotated[
        bool, _option("Method", "--head-only", help="Fit only the head, on cached levels.")
    ] = False,
    epochs: Annotated[
        str | None, _option("Method", metavar="A,B", help="Of PT-CNN, and of the fused network.")
    ] = None,
    batch: Annotated[int | None, _option("Method", min=4, help="Over all processes.")] = None,
    learning_rate: Annotated[float | None, _option("Method", min=0, max=10)] = None,
    freeze: Annotated[
        int | None, _option("Method", min=0, max=4, help="How many first levels do not learn.")
    ] = None,
    no_hard_negatives: Annotated[
        bool, _option("Method", "--no-hard-negatives", help="Draw all negatives alike.")
    ] = False,
    seed: Annotated[
        int, _option("Method", min=0, max=999_999, help="It also splits the data.")
    ] = 0,
    false_alarms: Annotated[
        str | None,
        typer.Option(
            metavar="R,B,S",
            help=f"In percent, for relaxed, balanced and strict. A new network's are {_RATES}.",
        ),
    ] = None,
    cache: Annotated[
        Path | None, typer.Option(metavar="FOLDER", help="For --head-only. levels, in the output.")
    ] = None,
    checkpoint_every: Annotated[float, typer.Option(metavar="SECONDS", min=0)] = 60,
    cpu: Annotated[bool, typer.Option("--cpu", help="Leave the GPU alone.")] = False,
    origin: arguments.OriginOption = "",
    licence: arguments.LicenceOption = "",
    weights: WeightsOption = None,
) -> None:
    """Teach the default model your examples, or train a new MLFF-CNN, for --model.

    Its mistakes are enough. A new network needs --new-task or another --backbone.
    """
    arguments.require_torch()
    numbers, rates = _levels(levels), _rates(_RATES if false_alarms is None else false_alarms)
    cache = cache or output / "levels"
    is_new = new_task or from_scratch or backbone != "default"
    listed = read_labelled(data, [output, cache], Schema(may_be_one_class=not is_new))
    if is_new:
        check_classes(listed)
    labels = sorted({picture.label for picture in listed})
    chosen = arguments.chosen_roles(explicit, suggestive, harmless)
    may_ask = "WORLD_SIZE" not in os.environ
    label_map = choose_label_map(labels, chosen, may_ask=may_ask, needs_both_sides=is_new)

    from export.to_onnx import to_onnx
    from export.train.mlff import dataset, finishing, run
    from export.train.mlff.distributed import process_group
    from export.train.mlff.folder import RunFolder
    from export.train.mlff.model_config import LEVELS, SIZE, choose_config
    from export.train.mlff.teaching import run as teaching

    model_config = choose_config(
        label_map, backbone, recipe, numbers, size, keep_aspect, from_scratch
    )
    method = _method(
        choose_recipe(recipe, model_config.pretrained, head_only),
        epochs,
        batch=batch,
        learning_rate=learning_rate,
        frozen_levels=freeze,
        hard_negatives=not no_hard_negatives,
    )
    if (method.head_only or method.frozen_levels) and not model_config.pretrained:
        raise EdgeVeilError("--head-only and --freeze need a pretrained backbone")
    settings = run.Settings(
        model_config, method, seed, rates, cache, checkpoint_every, origin, licence, weights
    )
    for_a_network = {
        "--levels": numbers != LEVELS,
        "--size": size not in (None, SIZE),
        "--keep-aspect": keep_aspect,
        "--recipe paper": recipe == "paper",
        "--epochs": epochs is not None,
        "--batch": batch is not None,
        "--learning-rate": learning_rate is not None,
        "--freeze": freeze is not None,
        "--no-hard-negatives": no_hard_negatives,
    }
    folder = RunFolder(output)
    with process_group(cpu) as processes:
        earlier = folder.earlier(processes)
        if is_new and earlier and earlier.is_correction:
            raise EdgeVeilError(f"{output} holds a correction; name another folder with -o")
        teaches = not is_new and (earlier is None or earlier.is_correction)
        if teaches:
            _refuse([option for option, is_given in for_a_network.items() if is_given])
        elif method.batch < processes.size:
            raise EdgeVeilError(f"{processes.size} processes need a --batch of at least that")
        elif not is_new:
            processes.say(
                f"{output} holds a new network's run, so this resumes it as --new-task would. To "
                "correct the default model instead, name another folder with -o"
            )
        processes.say(f"Classes: {label_map}")
        split = teaching_splits if teaches else choose_splits
        pictures = dataset.prepare(listed, label_map, seed, processes, split)
        for line in pictures.summary():
            processes.say(line)
        if not teaches:
            network, description = run.train(settings, pictures, folder, earlier, processes)
    if processes.is_main and teaches:
        asked = None if false_alarms is None else rates
        teaching.teach(teaching.Settings(seed, asked, origin, licence, weights), pictures, folder)
    elif processes.is_main:
        say("Exporting to ONNX")
        finishing.finish(to_onnx(network, description), pictures, rates, folder)


def _refuse(options: list[str]) -> None:
    if named := " and ".join(options):
        raise EdgeVeilError(
            f"only a new network takes {named}. Add --new-task to train one, "
            f"without the default model's scores, or leave out {named} to teach the default"
        )


def _levels(text: str) -> tuple[int, ...]:
    spelled = re.sub(r"(\d)-(\d)", lambda m: "0123456789"[int(m[1]) : int(m[2]) + 1], text)
    digits = "12345" if text.lower() == "all" else re.sub(r"[, ]", "", spelled)
    if not re.fullmatch("[1-5]+", digits):
        raise ValueError(f"--levels must be among 1 to 5, as in 2345, not {text!r}")
    return tuple(sorted(set(map(int, digits))))


def _rates(text: str) -> dict[str, float]:
    parts = [part.strip(" %") for part in text.split(",")]
    values = [float(part) / 100 for part in parts if re.fullmatch(r"\d*\.?\d+", part)]
    if len(parts) != 3 or len(values) != 3 or not 0 < values[0] <= values[1] <= values[2] < 1:
        raise ValueError(
            f"--false-alarms must be three rising percentages, as in 0.1,1,5, not {text!r}"
        )
    return dict(zip(get_args(Strictness), values, strict=True))


def _method(recipe: Recipe, epochs: str | None, **changes: Any) -> Recipe:  # noqa: ANN401
    recipe = replace(recipe, **{key: value for key, value in changes.items() if value is not None})
    if not recipe.learning_rate > 0:
        raise ValueError("--learning-rate must be above 0")
    if epochs is None:
        return recipe
    match = re.fullmatch(r"(?:(\d+) *, *)?(\d+)", epochs.strip())
    if not match or int(match[2]) < 1:
        raise ValueError(f"--epochs must be as in 1,2, with 1 or more in stage two, not {epochs!r}")
    if recipe.head_only and int(match[1] or 0):
        raise ValueError("--head-only has no first stage; give one number of --epochs")
    return replace(recipe, epochs=(int(match[1] or recipe.epochs[0]), int(match[2])))
