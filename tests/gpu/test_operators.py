"""Each graph that TensorRT is given, against what it documents. The fake parser checks this too."""

import onnx
import pytest

from edge.models.default.cache import default_second_opinion
from export.convert.checked import checked_graph
from export.convert.source import SourceModel
from tests.support.commands import STORED
from tests.support.fake_gpu.operators import unsupported


@pytest.mark.parametrize("precision", ["fp32", "fp16", "int8"])
def test_the_default_model(reference, precision):
    graph = checked_graph(SourceModel(None, None), precision, None)
    assert unsupported(onnx.load_from_string(graph)) == set()


def test_the_second_opinion(reference):
    assert unsupported(onnx.load_from_string(default_second_opinion("fp32")())) == set()


def test_a_file_that_reads_the_shape_of_its_uint8_input(reference, tmp_path):
    (earlier := tmp_path / "earlier.onnx").write_bytes(reference.backend.content)
    assert unsupported(onnx.load(earlier)) == {"Shape of UINT8"}
    for file in (earlier, STORED / "model.onnx"):
        graph = checked_graph(SourceModel(file, None), "fp32", None)
        assert unsupported(onnx.load_from_string(graph)) == set()
