"""Table 1 of the paper: the attributes, and the features from which each is predicted."""

from typing import NamedTuple

_FEATURES_OF = {
    "blur and noise": (),
    "colour richness": ("c-g", "c-m", "hue"),
    "brightness": ("c-g", "c-m", "g-hist"),
    "saturation": ("hue", "c-m"),
    "contrast": ("glcm", "g-hist"),
    "face presence": (),
    "human presence": ("phog", "e-hist", "lbp"),
    "human dressing": ("c-g", "c-m", "hue"),
    "pornographic": ("c-m", "hue"),
    "scenes": ("c-g", "lbp"),
    "time": ("g-hist", "e-hist"),
    "background": ("e-hist", "phog", "spg"),
    "capture distance": (),
    "view angle": ("c-g", "phog", "spg"),
}

KERNEL = "attributes"


class Attribute(NamedTuple):
    """One place in the attribute vector."""

    name: str
    feature: str | None
    """None if it is measured directly."""

    def __str__(self) -> str:
        return self.name if self.feature is None else f"{self.name} ({self.feature})"


ATTRIBUTES = tuple(
    Attribute(name, feature)
    for name, features in _FEATURES_OF.items()
    for feature in features or (None,)
)
LABELLED = tuple(name for name, features in _FEATURES_OF.items() if features)
