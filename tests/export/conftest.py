from types import SimpleNamespace

import pytest
import torch

from export.network.default import LABEL_MAP, default_description, default_network
from export.to_onnx import to_onnx
from export.train.mlff.model_config import choose_config


@pytest.fixture
def network(package_file):
    return default_network(package_file.read_bytes())


@pytest.fixture(scope="session")
def fused(package_file):
    """The default network as training has it, with a random fusion head, and its ONNX model."""
    network = choose_config(LABEL_MAP).start(package_file).eval()
    network.classifier.pretrained = default_network(package_file.read_bytes()).classifier
    torch.manual_seed(0)
    for parameter in network.fusion.parameters():
        torch.nn.init.normal_(parameter, std=0.03)
    return SimpleNamespace(network=network, model=to_onnx(network, default_description(network)))
