"""Running a TensorRT plan. Importing `library` or `backend` needs TensorRT; the rest does not."""

from edge.backends.tensorrt.caches import GpuCache
from edge.backends.tensorrt.opening import open_device
from edge.backends.tensorrt.plan import Built, Plan, record_path, second_path
from edge.backends.tensorrt.profiles import Profile, Shape

__all__ = [
    "Built",
    "GpuCache",
    "Plan",
    "Profile",
    "Shape",
    "open_device",
    "record_path",
    "second_path",
]
