"""`edge-export`. What needs onnx or TensorRT is imported late: one is slow, and one optional."""

import warnings
from contextlib import ExitStack, closing
from pathlib import Path
from typing import Annotated, Literal

import typer

from edge.backends import load_engine
from edge.backends.tensorrt import Plan, record_path, second_path
from edge.errors import ModelError
from edge.files import write_whole
from edge.models.default import default_model
from edge.terminal import (
    App,
    NoSecondOpinionOption,
    SecondOpinionOption,
    WeightsOption,
    second_opinion_choice,
)
from export.cli import arguments
from export.engine.profiles import choose_profiles, parse_shape
from export.files import check_writable, writing

app = App()

OutputOption = Annotated[
    Path, typer.Option("--output", "-o", metavar="FILE", help="Where to write.")
]
CalibrateOption = Annotated[
    Path | None,
    typer.Option(metavar="PHOTOS", help="Pictures for the fidelity gate, and to calibrate int8."),
]


@app.callback()
def export() -> None:
    """Write models as files, and build and check TensorRT engines."""
    warnings.filterwarnings("ignore", module="PIL")  # Its warnings about metadata name no file.


@app.command()
def onnx(
    output: OutputOption,
    source: Annotated[
        str | None,
        typer.Argument(help="A run's folder or checkpoint, or a timm classifier's name or folder."),
    ] = None,
    precision: Annotated[
        Literal["fp32", "fp16", "int8", "int8-qdq"],
        typer.Option(help="int8 is for the CPU. fp16 and int8-qdq are what TensorRT takes."),
    ] = "fp32",
    calibrate: CalibrateOption = None,
    explicit: arguments.ExplicitOption = None,
    suggestive: arguments.SuggestiveOption = None,
    harmless: arguments.HarmlessOption = None,
    weights: WeightsOption = None,
) -> None:
    """Write a model as ONNX, with dynamic batch, height and width. Without SOURCE, the default."""
    chosen = arguments.chosen_roles(explicit, suggestive, harmless)
    if source is None:
        if calibrate or any(chosen.values()):
            raise ValueError("--calibrate and the classes' roles go with a SOURCE")
        model = _default(precision, weights)
    else:
        arguments.require_torch()
        # A run may have the default's backbone, whose calibration is shipped.
        if precision.startswith("int8") and calibrate is None and not Path(source).exists():
            raise ValueError("int8 needs --calibrate PHOTOS, a few hundred like those to judge")
        if output.suffix.lower() == ".safetensors":
            raise ValueError(f"-o {output} names weights; give a name such as model.onnx")
        check_writable(output)
        from export.convert.checked import checked_file
        from export.convert.importing import import_model
        from export.convert.source import SourceModel

        imported = SourceModel(Path(source), model=import_model(source, chosen))
        model = checked_file(imported, precision, imported.photos(calibrate))
    with writing(output):
        write_whole(output, model)
    typer.echo(f"Wrote {output} ({precision}, {len(model) / 1e6:.1f} MB)")


def _default(precision: str, weights: Path | None) -> bytes:
    if precision in ("fp32", "int8"):
        return default_model(precision, weights)
    from export.convert.source import SourceModel

    graph = SourceModel(None, weights).graph("fp16" if precision == "fp16" else "int8")
    return bytes(graph.SerializeToString())


@app.command()
def engine(
    output: OutputOption,
    model: Annotated[
        Path | None, typer.Argument(help="An EdgeVeil ONNX file, instead of the default model.")
    ] = None,
    precision: Annotated[
        Literal["fp32", "fp16", "int8"] | None,
        typer.Option(help="fp16 by default, or int8 if MODEL is that already."),
    ] = None,
    low: Annotated[
        str | None, typer.Option("--min", metavar="NxHxW", help="The least it takes: 1x64x64.")
    ] = None,
    opt: Annotated[
        str | None, typer.Option(metavar="NxHxW", help="What it is tuned for: 1x224x224.")
    ] = None,
    high: Annotated[
        str | None, typer.Option("--max", metavar="NxHxW", help="The most it takes: 8x448x448.")
    ] = None,
    calibrate: CalibrateOption = None,
    verify: Annotated[
        bool, typer.Option(help="Check the plan on the GPU, if there is one.")
    ] = True,
    second_opinion: SecondOpinionOption = None,
    no_second_opinion: NoSecondOpinionOption = False,
    weights: WeightsOption = None,
) -> None:
    """Build a TensorRT plan for this machine's GPU. Its description goes beside it."""
    shapes = parse_shape("--min", low), parse_shape("--opt", opt), parse_shape("--max", high)
    asked = second_opinion_choice(second_opinion, no_second_opinion)
    _check_output(output, [model, second_opinion])
    from export.convert.source import SourceModel, second_source
    from export.engine.make import make_plans

    source = SourceModel(model, weights)
    precision = precision or ("int8" if source.description.precision == "int8" else "fp16")
    profiles = choose_profiles(source.description, *shapes)
    second = second_source(asked, source.description, weights)
    plan, *seconds = make_plans(source, second, precision, profiles, calibrate, verify)
    with writing(output):
        plan.save(output, *seconds)
    facts = f"{precision}, {len(plan.content) / 1e6:.1f} MB, {profiles[0].min} to {profiles[0].max}"
    typer.echo(f"Wrote {output} ({facts}) and {record_path(output)}")
    for one in seconds:
        facts = f"{one.description.precision}, {len(one.content) / 1e6:.1f} MB"
        typer.echo(f"Wrote {second_path(output)} (its second opinion, {facts})")


@app.command("verify", epilog="Exit status: 0 nothing failed, 1 something did, 2 it cannot run.")
def verify_plan(
    plan: Annotated[Path, typer.Argument(help="From `edge-export engine`.")],
    photos: Annotated[Path | None, typer.Argument(help="Pictures for the fidelity gate.")] = None,
    model: Annotated[
        Path | None,
        typer.Option(metavar="FILE", help="Its float model, if it was not built from there."),
    ] = None,
    second_opinion: Annotated[
        Path | None, typer.Option(metavar="FILE", help="The same for its second opinion.")
    ] = None,
    weights: WeightsOption = None,
) -> None:
    """Compare an engine on this machine's GPU with the float model on its CPU."""
    with ExitStack() as stack:
        engine = stack.enter_context(closing(load_engine(plan)))
        from export.engine.verify import EngineAndSource, source_of, verify_engines

        first, second = EngineAndSource(engine, source_of(engine, model, weights)), None
        if Plan.second_record(plan):
            engine = stack.enter_context(closing(load_engine(plan, second=True)))
            second = EngineAndSource(
                engine, source_of(engine, second_opinion, weights, "--second-opinion")
            )
        passed = verify_engines(first, second, first.source.photos(photos))
    raise typer.Exit(0 if passed else 1)


def _check_output(output: Path, models: list[Path | None]) -> None:
    """Checked first, since a build may take minutes."""
    if output.suffix.lower() == ".onnx" or output.resolve() in [m.resolve() for m in models if m]:
        raise ValueError(f"-o {output} names a model; a plan needs a name such as model.plan")
    for path in (output, record_path(output), second_path(output)):
        if path.is_dir():
            raise ModelError(f"cannot write {path}: it is a folder")
    check_writable(output)
