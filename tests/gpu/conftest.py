import pytest

from tests.support.gpus import KINDS, REAL, Gpu, why_no
from tests.support.models import tiny_model


@pytest.fixture(params=[*KINDS, REAL])
def kind(request):
    if request.param == "real" and (reason := why_no("edge.backends.tensorrt.library")):
        pytest.skip(f"needs TensorRT and a GPU: {reason}")
    return request.param


@pytest.fixture(scope="session")
def gpu_of(fake):
    return lambda kind: Gpu() if kind == "real" else fake(kind)


@pytest.fixture
def gpu(gpu_of, kind):
    return gpu_of(kind)


@pytest.fixture(scope="session")
def plans(gpu_of, tmp_path_factory):
    """Builds a plan for a kind of GPU, once for each list of options."""
    built = {}

    def plan(kind="bindings", *options):
        if (kind, options) not in built:
            path = tmp_path_factory.mktemp("plan") / "model.plan"
            built[kind, options] = gpu_of(kind).build(path, "--no-verify", *options)
        return built[kind, options]

    return plan


@pytest.fixture(scope="session")
def tiny(tmp_path_factory):
    return tiny_model(tmp_path_factory.mktemp("tiny") / "tiny.onnx")


@pytest.fixture(scope="session")
def tiny_plans(plans, tiny):
    return lambda kind="bindings": plans(kind, tiny)
