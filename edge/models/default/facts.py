"""What is known of the package's two networks without fetching it."""

from edge.models.default.package import SPEC
from edge.models.description import Base, Description, Level

LABELS = ("drawing", "hentai", "neutral", "porn", "sexy")
THRESHOLDS = {"relaxed": 0.7, "balanced": 0.5, "strict": 0.3}
LICENCE = "MIT, Copyright (c) 2019 Infinite Red, Inc."

PRETRAINED = Base(
    "mlff-mobilenetv2-1.4", "2baec25b37c234af45869f4d0bd40ee0d4e822aa5b8a232b008a4334b323b90c"
)
"""MobileNetV2Mid as it was published, without a fusion head."""

INCEPTION = Description(
    name="nsfwjs-inception-v3",
    precision="fp32",
    labels=LABELS,
    explicit_labels=("hentai", "porn"),
    suggestive_labels=("sexy",),
    height=299,
    width=299,
    resize="squash-bicubic",
    levels=(Level(5, 2048),),
    thresholds=THRESHOLDS,
    origin=f"InceptionV3 from {SPEC} (Infinite Red, Gant Laborde)",
    licence=LICENCE,
)
