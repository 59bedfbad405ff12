"""Measuring any model on labelled pictures: `edge-train evaluate`."""
