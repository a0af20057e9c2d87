"""Compare two lists of timed notes or bars, in either of which one note or bar may come many times."""

from collections import defaultdict
from collections.abc import Hashable, Iterable

import numpy as np

Events = list[tuple[Hashable, float]]  # What is played, and when, in seconds.


def note_keys(quarters: np.ndarray, pitches: np.ndarray) -> list[tuple[float, float]]:
    return list(zip(quarters.round(3).tolist(), pitches.tolist(), strict=True))


def events(keys: Iterable[Hashable], seconds: np.ndarray) -> Events:
    return list(zip(keys, seconds.tolist(), strict=True))


def matched(these: Events, others: Events, tolerance_seconds: float) -> np.ndarray:
    """For each of these, whether the others have the same note or bar at about the same time."""
    times = defaultdict(list)
    for key, seconds in others:
        times[key].append(seconds)
    return np.array(
        [any(abs(time - seconds) <= tolerance_seconds for time in times[key]) for key, seconds in these], bool
    )
