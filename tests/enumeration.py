"""Brute force over every path, for proving searches on small cases."""

from itertools import combinations

import numpy as np

from agogic.search.band import band_between, linear_costs, prefix_sums


def all_paths(frames, events):
    return [np.array([0, *cuts, frames]) for cuts in combinations(range(1, frames), events - 1)]


def paths_in(band):
    paths = all_paths(band.first[-1], len(band.first) - 1)
    return [path for path in paths if np.all((band.first <= path) & (path <= band.last))]


def events_by_frame(path):
    return np.repeat(np.arange(len(path) - 1), np.diff(path))


def one_hot(path):
    return np.eye(len(path) - 1)[events_by_frame(path)]


def full_band(frames, events):
    return band_between(np.zeros(events + 1), np.full(events + 1, frames), frames)


def random_band(random, frames, events):
    centres, reach = np.sort(random.uniform(0, frames, events + 1)), random.uniform(0, frames / 2)
    return band_between(centres - reach, centres + reach, frames)


def cell_costs(band, frame_costs):
    """From a matrix of frames by events."""
    events = frame_costs.shape[1]
    return linear_costs(band, prefix_sums(frame_costs), np.eye(events), np.zeros(events))


def small_cases(count, seed=0):
    """Yield a generator, a band and frame costs, starting with a single event and with one frame an event."""
    random = np.random.default_rng(seed)
    for case in range(count):
        frames, events = [(5, 1), (4, 4), (1, 1)][case] if case < 3 else (random.integers(4, 12), random.integers(2, 5))
        band = full_band(frames, events) if case % 2 else random_band(random, frames, events)
        yield random, band, random.normal(size=(frames, events)) * 10 ** random.uniform(-1, 1)
