"""The bag of SIFT features."""

import cv2
import numpy as np

from edge.covert.features.grid import Pixels, Vector, shares, to_grey

NAME = "bof"
WORDS = 180
LENGTH = 128
MOST_KEYPOINTS = 200


def sift_descriptors(rgb: Pixels) -> Pixels:
    """(keypoints, 128), at the strongest keypoints."""
    _, found = cv2.SIFT.create(MOST_KEYPOINTS).detectAndCompute(to_grey(rgb), None)
    return (
        np.zeros((0, LENGTH), np.uint8)
        if found is None
        else found[:MOST_KEYPOINTS].astype(np.uint8)
    )


def bag_of_features(descriptors: Pixels, vocabulary: Pixels) -> Vector:
    """180: the share of the descriptors that is nearest to each word."""
    matches = cv2.BFMatcher(cv2.NORM_L2SQR).match(descriptors, vocabulary)
    words = np.array([match.trainIdx for match in matches], np.intp)
    return shares(np.bincount(words, minlength=len(vocabulary)))
