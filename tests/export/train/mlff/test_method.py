import json
import shutil
from random import Random

import numpy as np
import pytest
import torch
from PIL import Image
from torch.nn.functional import local_response_norm

from edge.errors import EdgeVeilError
from edge.models.default import PRETRAINED
from export.data.label_map import LabelMap
from export.network.alexnet import ContrastNorm
from export.train.mlff import run
from export.train.mlff.augmentation import augmented
from export.train.mlff.model_config import choose_config
from export.train.mlff.recipes import (
    RECIPES,
    choose_recipe,
    count_plateaus,
    has_converged,
    rate_share,
)
from export.train.mlff.thresholds import threshold_for
from export.train.mlff.trainer import FUSED, PT_CNN, Trainer
from tests.support.photos import pixels
from tests.support.training import assert_same_state, checkpoint_of, prepared, train

LABEL_MAP = LabelMap(("blinds", "open"), ("explicit", "harmless"))


def changed(before, after):
    return {name for name in before if not torch.equal(before[name], after[name])}


@pytest.fixture
def states(monkeypatch):
    """The checkpoints of a run as it writes them: at the start, and after each epoch."""
    written, write = [], run.write_whole

    def keep(file, content):
        write(file, content)
        written.append(checkpoint_of(file.parent))

    monkeypatch.setattr(run, "write_whole", keep)
    return written


def test_stage_one_trains_a_head_on_every_level_and_stage_two_the_fusion(few, tmp_path, states):
    train(few, tmp_path, backbone="alexnet-slim", levels=(1, 3), method={"epochs": (1, 1)})
    start, first, second = (state.parts for state in states)
    convolutions = {f"backbone.convolutions.{n}.{p}" for n in range(3) for p in ("weight", "bias")}
    assert changed(start["network"], first["network"]) == convolutions
    assert changed(start["heads"], first["heads"]) >= {"heads.0.weight", "heads.1.weight"}
    assert changed(first["network"], second["network"]) > {*convolutions, "fusion.hidden.0.weight"}
    assert not changed(first["heads"], second["heads"])


def test_the_hard_set_is_what_the_earlier_models_got_wrong(few, tmp_path, monkeypatch):
    data, wrong, end_epoch = prepared(few), [], Trainer._end_epoch
    negatives = np.intersect1d(data.of("train"), np.flatnonzero(data.classes == 1))

    def note(trainer):
        wrong.append(set(negatives[trainer.probabilities(negatives, "")[:, 0] > 0.5]))
        return end_epoch(trainer)

    monkeypatch.setattr(Trainer, "_end_epoch", note)
    state = train(few, tmp_path, backbone="alexnet-slim", method={"epochs": (2, 2)})[2]
    assert set(state.parts["sampler"]["hard"].tolist()) == set.union(*wrong[:-1]) > wrong[-2]
    method = {"epochs": (1, 1), "hard_negatives": False}
    state = train(few, tmp_path / "off", backbone="alexnet-slim", method=method)[2]
    assert not len(state.parts["sampler"]["hard"])


@pytest.mark.parametrize("recipe", ["fast", "paper"])
def test_a_run_resumes_from_the_end_of_any_epoch(few, tmp_path, states, recipe):
    options = {
        "backbone": "alexnet-slim",
        "recipe": recipe,
        "method": {"epochs": (1, 2), "batch": 4},
    }
    unbroken = train(few, tmp_path / "run", **options)[2]
    assert [state.record["position"]["stage"] for state in states] == [PT_CNN] * 2 + [FUSED] * 2
    for state in states[1:3]:
        (tmp_path / "run" / "checkpoint.safetensors").write_bytes(state.to_bytes())
        assert_same_state(train(few, tmp_path / "run", **options)[2], unbroken)

    with pytest.raises(EdgeVeilError, match=r"other settings \(levels\)"):
        train(few, tmp_path / "run", levels=(5,), **options)
    fewer = shutil.copytree(few, tmp_path / "fewer")
    (fewer / "open" / "0.jpg").unlink()
    with pytest.raises(EdgeVeilError, match="other pictures"):
        train(fewer, tmp_path / "run", **options)


@pytest.mark.thorough
def test_a_pretrained_run_resumes_from_its_very_start_and_its_end(few, tmp_path, states):
    options = {"levels": (2, 3), "method": {"batch": 4}}
    unbroken = train(few, tmp_path, **options)[2]
    assert (unbroken.parts["heads"]["standardiser.scale"] != 1).all()
    for state in (states[0], states[-1]):
        (tmp_path / "checkpoint.safetensors").write_bytes(state.to_bytes())
        assert_same_state(train(few, tmp_path, **options)[2], unbroken)


def test_head_only_learns_from_its_cache_and_leaves_the_backbone(few, tmp_path, network, states):
    method = {"head_only": True, "epochs": (0, 2)}
    trained, _, state = train(few, tmp_path, method=method)
    assert not changed(network.backbone.state_dict(), trained.backbone.state_dict())
    assert state.record["position"]["history"][-1][2] > 0.95

    damaged, *others = (tmp_path / "levels").rglob("*.npy")
    times, whole = [file.stat().st_mtime_ns for file in others], np.load(damaged)
    damaged.write_bytes(damaged.read_bytes()[:1000])
    (tmp_path / "checkpoint.safetensors").write_bytes(states[0].to_bytes())
    train(few, tmp_path, method=method | {"batch": 4})  # A run that has done nothing may change.
    assert [file.stat().st_mtime_ns for file in others] == times
    np.testing.assert_allclose(np.load(damaged), whole, atol=1e-3)


def test_a_new_task_starts_from_the_default_models_features_and_not_its_scores(network):
    start = choose_config(LABEL_MAP).start().eval()
    pictures = torch.tensor(np.stack([pixels("chelsea.png"), pixels("coffee.png")]))
    with torch.no_grad():
        logits, levels = start(pictures)
        torch.testing.assert_close(levels, network(pictures)[1])
    torch.testing.assert_close(logits[0], logits[1])


@pytest.mark.parametrize(
    ("head_only", "changes", "base"),
    [
        (True, {}, PRETRAINED),
        (False, {}, None),
        (True, {"size": 160}, None),
        (True, {"levels": (4, 5)}, None),
        (True, {"keeps_aspect": True}, None),
    ],
)
def test_a_new_task_has_the_default_as_its_base_only_with_the_same_levels(
    network, head_only, changes, base
):
    description = choose_config(LABEL_MAP, **changes).describe(network, "", "", "", head_only)
    assert (description.base, description.takes_second_opinion) == (base, False)


def test_the_papers_network_and_settings():
    recipe, model_config = (
        choose_recipe("paper", False, False),
        choose_config(LABEL_MAP, "alexnet", "paper"),
    )
    assert (recipe.batch, recipe.learning_rate, model_config.size) == (256, 0.01, 227)
    with torch.device("meta"):
        maps = model_config.build().backbone(torch.zeros(1, 3, 227, 227))
    sizes = [(96, 55, 55), (256, 27, 27), (384, 13, 13), (384, 13, 13), (256, 13, 13)]
    assert [one.shape[1:] for one in maps] == sizes


def test_contrast_normalisation_is_caffes_on_unscaled_values():
    features = torch.rand(2, 8, 3, 3, generator=torch.Generator().manual_seed(0))
    expected = local_response_norm(127.5 * features, 5, 1e-4, 0.75, 1) / 127.5
    torch.testing.assert_close(ContrastNorm(8)(features), expected)


def test_the_papers_rate_falls_tenfold_at_each_plateau():
    recipe = choose_recipe("paper", False, False)
    losses = [1.0, 0.8, 0.81, 0.8, 0.799, 0.5, 0.5, 0.5, 0.5]
    plateaus = [count_plateaus(losses[:n], 1000) for n in (4, 5, 8, 9)]
    assert [rate_share(recipe, 0.5, n) for n in plateaus] == pytest.approx([1, 0.1, 0.1, 0.01])
    assert count_plateaus(losses, 20) == 0
    assert [has_converged(recipe, n) for n in (2, 3)] == [False, True]


def test_the_papers_augmentation_crops_227_of_256_and_mirrors(tmp_path):
    ramp = np.arange(256, dtype=np.uint8)
    Image.fromarray(np.dstack(np.meshgrid(ramp, ramp, [np.uint8(0)]))).save(
        file := tmp_path / "a.png"
    )
    model_config = choose_config(LABEL_MAP, "alexnet-slim")
    description = model_config.describe(model_config.build(), "", "", "")
    crops = [
        augmented(str(file), description, RECIPES["paper"], Random(seed)) for seed in range(40)
    ]
    spans = {int(crop[0, -1, 0]) - int(crop[0, 0, 0]) for crop in crops}
    tops = {int(crop[0, 0, 1]) for crop in crops}
    assert spans == {226, -226}
    assert len(tops) > 15
    assert max(tops) <= 29


@pytest.mark.parametrize(("rate", "count"), [(0.01, 99), (0.05, 250), (0.001, 3000)])
def test_thresholds_give_their_rate_on_new_pictures(rate, count):
    random = np.random.default_rng(0)
    found = [1 - threshold_for(rate, random.random(count), np.ones(1)) for _ in range(1000)]
    assert 0.9 * rate < np.mean(found) < 1.1 * rate


def test_thresholds_are_for_the_sum_among_harmless_pictures(few, tmp_path):
    data = shutil.copytree(few, tmp_path / "data")
    (data / "racy").mkdir()
    for file in data.glob("blinds/[12]?.jpg"):
        file.rename(data / "racy" / file.name)
    state, pictures = train(data, tmp_path / "run", backbone="alexnet-slim")[2], prepared(data)
    classes, found = pictures.classes[pictures.of("validation")], state.parts["validation"]["best"]
    assert pictures.label_map.labels[1] == "open"
    nsfw = 1 - found[:, 1].double().numpy()
    expected = threshold_for(0.01, nsfw[classes == 1], nsfw[classes != 1])
    thresholds = json.loads(state.record["description"])["thresholds"]
    assert thresholds["balanced"] == pytest.approx(expected, abs=1e-5)


def test_a_threshold_from_too_few_pictures_lies_between_the_classes():
    assert threshold_for(0.01, np.array([0.1, 0.2]), np.array([0.15, 0.8, 0.9])) == 0.5
    assert threshold_for(0.01, np.ones(3), np.ones(3)) < 1
