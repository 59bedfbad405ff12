"""What the default model makes of the user's pictures, seen as the runtime sees them."""

from collections.abc import Iterable
from contextlib import closing
from itertools import takewhile

import numpy as np
import torch
from PIL import Image, ImageOps
from torch import Tensor

from edge import Classifier, open_image
from edge.backends import Outputs
from edge.errors import EdgeVeilError, PictureError
from edge.media import Source, read_views
from edge.parallel import ordered_map
from edge.pipeline import scores_of
from edge.terminal import with_progress
from export.data.alterations import compressed, shrunk
from export.data.label_map import LabelMap
from export.network.correction import describe
from export.network.default import LABEL_MAP
from export.train.mlff.dataset import Dataset
from export.train.mlff.sampler import Indices
from export.train.mlff.teaching.fitting import MOST_CENTRES, Examples, needs_mending

# The long side and the JPEG quality of each copy. Larger ones look the same at 224 px.
_COPIES = ((448, 30), (176, 70), (112, 80), (72, 90))
_MIRRORED_SIDE = 896


def read_examples(default: Classifier, data: Dataset, indices: Indices) -> Examples:
    def read(index: int, is_copy: bool) -> Examples:
        path = data.pictures[index].path
        try:
            sources = _copies(open_image(path)) if is_copy else [path]
            descriptors, logits = _run(default, sources, data.positives[index])
        except PictureError as error:
            raise EdgeVeilError(f"{path} cannot be read now ({error})") from error
        right, count = _right_classes(data.label_map, data.classes[index]), len(logits)
        facts = (torch.full((count,), fact) for fact in (index, is_copy))
        return Examples(descriptors, logits, right.expand(count, -1), *facts)

    def read_all(chosen: list[int], is_copy: bool, title: str) -> list[Examples]:
        found = ordered_map(lambda index: read(index, is_copy), chosen, default.threads)
        return list(with_progress(found, len(chosen), title))

    originals = read_all(indices.tolist(), False, "Running the default model")
    to_mend = [int(one.pictures[0]) for one in originals if needs_mending(one)]
    # Copies get the centres that the pictures leave.
    copies = read_all(to_mend, True, "Making copies") if len(to_mend) < MOST_CENTRES else []
    return Examples(*map(torch.cat, zip(*originals, *copies, strict=True)))


def _copies(image: Image.Image) -> list[Source]:
    image = shrunk(image, _MIRRORED_SIDE)
    spoilt = (compressed(shrunk(image, side), quality) for side, quality in _COPIES)
    return [ImageOps.mirror(image), *spoilt]


def _run(default: Classifier, sources: Iterable[Source], is_nsfw: bool) -> tuple[Tensor, Tensor]:
    """The descriptors and logits of the views to teach.

    Every view of a harmless picture is harmless. Of an nsfw one with panels, the highest panel is
    taught: the whole would teach its layout, and flag any other photo in that.
    """

    def nsfw(outputs: Outputs) -> float:
        return scores_of(outputs.probabilities[0], default.description)[0].nsfw

    outputs = []
    for source in sources:
        with closing(read_views(source, default.description)) as views:
            chosen = takewhile(lambda view: not (is_nsfw and view.place.position.number), views)
            whole, *others = (default.backend.start(view.pixels[None])() for view in chosen)
        outputs += [max(others, key=nsfw, default=whole)] if is_nsfw else [whole, *others]
    probabilities, levels = (torch.tensor(np.concatenate(x)) for x in zip(*outputs, strict=True))
    return describe(levels, default.description.levels), probabilities.clamp(min=1e-30).log()


def _right_classes(label_map: LabelMap, number: int) -> Tensor:
    """Those of its role. Unless a class is suggestive, `nsfw` means either, as that score does."""
    label, roles = label_map.labels[number], [label_map.roles[number]]
    if label == "nsfw" and roles == ["explicit"] and "suggestive" not in label_map.roles:
        roles.append("suggestive")
    return torch.tensor([role in roles for role in LABEL_MAP.roles])
