"""Enguehard's linear classifier: ridge regression from frames' features X to their targets Z.

It minimises ||Z - XW - 1b'||² + penalty ||W||². The frames enter only through `Sums`, whose size does not depend on
their number and which add up over blocks, recordings and machines.
"""

from collections.abc import Iterable
from typing import NamedTuple

import numpy as np


class Sums(NamedTuple):
    frames: float  # Their total weight.
    features: np.ndarray  # X'1
    targets: np.ndarray  # Z'1
    gram: np.ndarray  # X'X
    cross: np.ndarray  # X'Z
    target_squares: float  # <Z, Z>


class Classifier(NamedTuple):
    weights: np.ndarray  # Features by classes.
    bias: np.ndarray

    def predict(self, features: np.ndarray) -> np.ndarray:
        """Frames by classes, in the precision of the features."""
        return features @ self.weights.astype(features.dtype) + self.bias.astype(features.dtype)


def sums_of(features: np.ndarray, targets: np.ndarray, row_weights: np.ndarray | None = None) -> Sums:
    """Both arrays have a row for each frame. Products are taken in the precision of the features."""
    targets = targets.astype(features.dtype, copy=False)
    roots = np.ones(len(features), features.dtype)
    if row_weights is not None:
        roots = np.sqrt(row_weights).astype(features.dtype)
        features, targets = features * roots[:, None], targets * roots[:, None]
    products = (roots @ features, roots @ targets, features.T @ features, features.T @ targets)
    feature_sums, target_sums, gram, cross = (product.astype(np.float64) for product in products)
    return Sums(float(roots @ roots), feature_sums, target_sums, gram, cross, float(np.vdot(targets, targets)))


def total(parts: Iterable[Sums]) -> Sums:
    return Sums._make(sum(values) for values in zip(*parts, strict=True))


def fit(sums: Sums, penalty: float) -> Classifier:
    """The penalty must be positive. Enguehard's is n times lambda."""
    mean = sums.features / sums.frames
    gram = sums.gram - np.outer(mean, sums.features) + penalty * np.eye(len(mean))
    weights = np.linalg.solve(gram, sums.cross - np.outer(mean, sums.targets))
    return Classifier(weights, sums.targets / sums.frames - mean @ weights)


def least_loss(sums: Sums, classifier: Classifier) -> float:
    """The minimised objective, <Z, Z - P>, for the classifier that was fitted on these sums."""
    return float(sums.target_squares - np.vdot(sums.cross, classifier.weights) - sums.targets @ classifier.bias)
