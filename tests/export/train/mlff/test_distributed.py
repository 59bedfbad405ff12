import json
from dataclasses import replace

import pytest
import torch

from export.train.mlff.distributed import process_group
from tests.support.commands import torchrun
from tests.support.training import CPU, train


def test_two_processes_share_their_hard_negatives(few, tmp_path):
    done = torchrun("-m", "tests.support.distributed_worker", few, tmp_path)
    assert done.returncode == 0, done.stderr
    first, second = (json.loads((tmp_path / f"{rank}.json").read_text()) for rank in (0, 1))
    assert first["hard"] == second["hard"]
    assert not set(first["scored"]) & set(second["scored"])
    for one, other in ((first, second), (second, first)):
        found_by_the_other = set(one["hard"]) & set(other["scored"])
        assert found_by_the_other & {index for batch in one["batches"] for index in batch}
        assert {len(batch) for batch in one["batches"]} == {4}
    assert first["batches"] != second["batches"]
    assert first["weights"] == second["weights"]
    assert second["passed"] == "from 0"


def test_mixed_precision_follows_full_precision(few, tmp_path):
    """On the CPU, with the type that needs its loss scaled."""
    method = {"epochs": (0, 1), "batch": 4, "learning_rate": 1e-4}
    full, half = (
        train(few, tmp_path / str(t), replace(CPU, half=t), method=method, backbone="alexnet-slim")
        for t in (None, torch.float16)
    )
    losses = [state.record["position"]["history"][0][1] for _, _, state in (full, half)]
    assert losses[0] != losses[1]
    assert losses[0] == pytest.approx(losses[1], rel=0.02)
    assert half[2].parts["optimiser"]["scaler.scale"] > 1


@pytest.mark.gpu
@pytest.mark.skipif(not torch.cuda.is_available(), reason="needs a GPU that PyTorch can use")
@pytest.mark.parametrize("half", [torch.bfloat16, torch.float16])
def test_a_gpu_learns_in_mixed_precision(task, tmp_path, half):
    with process_group() as processes:
        assert processes.half
        method = {"epochs": (2, 3), "batch": 16}
        state = train(
            task, tmp_path, replace(processes, half=half), method=method, backbone="alexnet-slim"
        )[2]
    assert state.record["position"]["history"][-1][2] > 0.95
