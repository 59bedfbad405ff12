"""The low-level features of section 3.2, under the paper's abbreviations.

Each takes an RGB picture of `SIDE` x `SIDE`, so none can see a file's size or shape. The tenth,
the bag of features, also needs a vocabulary: see `sift`.
"""

from collections.abc import Callable

from edge.covert.features.colour import colour_moments, hue_histogram
from edge.covert.features.edges import edge_histogram, phog
from edge.covert.features.gist import colour_gist
from edge.covert.features.grid import Pixels, Vector
from edge.covert.features.intensity import grey_histogram, spatiogram
from edge.covert.features.texture import co_occurrence, lbp_histogram

SIDE = 224

FEATURES: dict[str, Callable[[Pixels], Vector]] = {
    "c-g": colour_gist,
    "c-m": colour_moments,
    "e-hist": edge_histogram,
    "g-hist": grey_histogram,
    "glcm": co_occurrence,
    "hue": hue_histogram,
    "lbp": lbp_histogram,
    "phog": phog,
    "spg": spatiogram,
}
