"""Limited-memory BFGS, for smooth objectives of many variables."""

from collections import deque
from collections.abc import Callable, Iterator

import numpy as np

MEMORY = 10
SUFFICIENT_DECREASE = 1e-4
MOST_HALVINGS = 20


def descend(
    evaluate: Callable[[np.ndarray], tuple[float, np.ndarray]], point: np.ndarray
) -> Iterator[tuple[np.ndarray, float]]:
    """Yield the start and then ever lower points, with their values. `evaluate` gives the value and the gradient.

    No step changes a variable by more than 1. Ends when no lower point is found.
    """
    value, gradient = evaluate(point)
    pairs: deque[tuple[np.ndarray, np.ndarray]] = deque(maxlen=MEMORY)
    while True:
        yield point, value
        step = -_scaled(gradient, pairs)
        step /= max(np.abs(step).max(), 1)
        for _ in range(MOST_HALVINGS):
            new_value, new_gradient = evaluate(point + step)
            if new_value < value + SUFFICIENT_DECREASE * np.vdot(gradient, step):
                break
            step /= 2
        else:
            return
        if np.vdot(step, new_gradient - gradient) > 0:  # Where the objective curves downwards, it teaches nothing.
            pairs.append((step, new_gradient - gradient))
        point, value, gradient = point + step, new_value, new_gradient


def _scaled(gradient: np.ndarray, pairs: deque[tuple[np.ndarray, np.ndarray]]) -> np.ndarray:
    """The gradient times the inverse Hessian that the recent steps and changes of gradient imply."""
    scaled, shares = gradient.copy(), []
    for step, change in reversed(pairs):
        shares.append(np.vdot(step, scaled) / np.vdot(step, change))
        scaled -= shares[-1] * change
    if pairs:
        scaled *= np.vdot(*pairs[-1]) / np.vdot(pairs[-1][1], pairs[-1][1])
    for (step, change), share in zip(pairs, reversed(shares), strict=True):
        scaled += step * (share - np.vdot(change, scaled) / np.vdot(step, change))
    return scaled
