"""Reading a TensorFlow.js model out of the package, without running its JavaScript.

The package's hash is pinned, so patterns that fit this one release are enough.
"""

import base64
import io
import json
import math
import re
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

_MANIFEST_ENTRY = re.compile(
    r'\{name:"([^"]+)",shape:\[([\d,]*)\],dtype:"float32",'
    r'quantization:\{min:([^,]+),scale:([^,]+),dtype:"uint8"\}\}'
)


class TfjsModel(NamedTuple):
    script: str
    tensors: dict[str, NDArray[np.float64]]
    """By TensorFlow's names, and in its layouts."""

    @property
    def keras_layers(self) -> list[dict[str, Any]]:
        """Of a layers model. Its minified object is made JSON."""
        text = re.sub(r"([{,])(\w+):", r'\1"\2":', self.script.partition("layers:")[2])
        text = re.sub(r"(?<=[:,\[-])\.", "0.", text).replace("!0", "true").replace("!1", "false")
        layers: list[dict[str, Any]] = json.JSONDecoder().raw_decode(text)[0]
        return layers


def read_model(package: bytes, name: str) -> TfjsModel:
    import tarfile  # Only a first run needs it.

    folder = f"package/dist/models/{name}/"
    with tarfile.open(fileobj=io.BytesIO(package)) as archive:
        modules = {
            member.name.removeprefix(folder): file.read().decode()
            for member in archive
            if member.name.startswith(folder) and (file := archive.extractfile(member))
        }
    script = modules.pop("model.min.js")
    shards = (modules[shard].split('.exports="')[1].partition('"')[0] for shard in sorted(modules))
    stored = io.BytesIO(b"".join(map(base64.b64decode, shards)))

    tensors = {}
    for tensor, dims, low, scale in _MANIFEST_ENTRY.findall(script):
        shape = [int(size) for size in dims.split(",") if size]
        codes = np.frombuffer(stored.read(math.prod(shape)), np.uint8).reshape(shape)
        tensors[tensor] = codes * float(scale) + float(low)
    return TfjsModel(script, tensors)
