"""Forward-backward over event boundaries with a hidden tempo, and heavy-tailed costs.

A path gives each boundary a frame of its band, never earlier than the one before, and each event one of TEMPO_COUNT
tempi. Its weight is the product of
- exp(-cost) for each of its cells;
- for each event, 1 / (1 + x²)², where x is the log ratio of its length to the length at its tempo, over its looseness;
- for each change of tempo, an entry of the event's transition matrix.
The tails are so heavy that a fermata costs little more than a ritardando.
"""

from typing import NamedTuple

import numpy as np

from agogic.kernels import kernel
from agogic.kernels.lanes import LANES, aligned_zeros, load, store, total
from agogic.search.band import Band

TEMPO_COUNT = LANES
STRETCHES = 1.11 ** (np.arange(TEMPO_COUNT) - 6)  # Players slow down by more than they speed up.
TOO_SHORT = 1e-4
BEAM = 1e-30  # States that are this much less likely than their boundary's best are dropped.


class Rhythm(NamedTuple):
    """What is expected of each event, from one boundary to the next."""

    frames: np.ndarray  # Its length at the central tempo.
    looseness: np.ndarray
    least_frames: np.ndarray  # A shorter length has TOO_SHORT times the weight.
    transition_index: np.ndarray  # Which matrix leads to its tempo from that of the event before.
    transitions: np.ndarray  # (matrices, from, to)
    slack_frames: float  # Added to both lengths before their ratio is taken: short events are the least exact.
    steady: bool = False  # The lengths' weights are squared, so that gaining or dropping a beat is far less likely.


def tempo_transitions(scales: np.ndarray) -> np.ndarray:
    """A heavy-tailed matrix for each typical size of a change in log tempo."""
    changes = np.log(STRETCHES[:, None] / STRETCHES)
    weights = (1 + (changes / scales[:, None, None]) ** 2) ** -2.0
    return weights / weights[:, TEMPO_COUNT // 2].sum(axis=1)[:, None, None]


def boundary_posteriors(band: Band, costs: np.ndarray, rhythm: Rhythm) -> np.ndarray:
    """Each cell's probability. Neither edge of the band may ever move back."""
    excess = costs - np.repeat(np.minimum.reduceat(costs, band.offsets[:-1]), band.widths)
    weights = np.exp(-np.minimum(excess, 400, dtype=np.float64))
    longest = int(np.max(band.last[1:] - band.first[:-1], initial=0))
    log_lengths = np.log(np.arange(longest + 1) + rhythm.slack_frames)
    log_expected = np.log(rhythm.frames[:, None] * STRETCHES + rhythm.slack_frames)
    lengths = np.c_[log_expected, 1 / rhythm.looseness, rhythm.least_frames, np.full(len(log_expected), rhythm.steady)]
    both_ways = np.array([rhythm.transitions, rhythm.transitions.transpose(0, 2, 1)])
    model = log_lengths, lengths, rhythm.transition_index, both_ways
    forward, posteriors = np.empty((band.size, TEMPO_COUNT), np.float32), np.empty(band.size)
    sources, sums, table = aligned_zeros((3, 2 * int(band.widths.max()), TEMPO_COUNT), np.float64)
    _sweep(band.first.astype(np.int64), band.offsets, weights, *model, forward, sources, sums, table, posteriors)
    return posteriors


@kernel
def _sweep(
    first: np.ndarray,
    offsets: np.ndarray,
    weights: np.ndarray,
    log_lengths: np.ndarray,
    expected: np.ndarray,
    transition_index: np.ndarray,
    transitions: np.ndarray,
    forward: np.ndarray,
    sources: np.ndarray,
    sums: np.ndarray,
    table: np.ndarray,
    posteriors: np.ndarray,
) -> None:
    """`forward[cell, k]` weighs all that comes before the cell, with the event that ends there at tempo k.

    Each lane is a tempo. `sources`, `sums` and `table` are room to work in.
    """
    events, nothing = len(first) - 1, load(sums, (0, 0)) * 0
    for index in range(offsets[1]):
        store(sums, (index, 0), nothing + weights[index])
    for boundary in range(events + 1):
        start, middle, scale = offsets[boundary], offsets[boundary + 1], 0.0
        for index in range(middle - start):
            scale += total(load(sums, (index, 0)))
        for index in range(middle - start):
            for tempo in range(TEMPO_COUNT):
                share = sums[index, tempo] / scale
                forward[start + index, tempo] = sums[index, tempo] = share if share > BEAM else 0
        if boundary == events:
            break
        for index in range(middle - start):
            store(sources, (index, 0), _changed(sums[index], transitions[0, transition_index[boundary]]))
        gap, ends = first[boundary + 1] - first[boundary], offsets[boundary + 2] - middle
        shortest = _length_table(table, gap, middle - start, ends, log_lengths, expected[boundary])
        for later in range(ends):
            arriving = _products(sources, 0, min(middle - start, gap + later + 1), table, gap + later - shortest, -1)
            store(sums, (later, 0), arriving * weights[middle + later])

    for index in range(offsets[-1] - offsets[-2]):
        store(sums, (index, 0), nothing + 1)
    for boundary in range(events, -1, -1):
        middle, stop, scale = offsets[boundary], offsets[boundary + 1], 0.0
        for index in range(stop - middle):
            share = 0.0
            for tempo in range(TEMPO_COUNT):
                share += forward[middle + index, tempo] * sums[index, tempo]
            posteriors[middle + index] = share
            scale += share
        # Only cells that are still probable need be carried back.
        low, high, peak = stop - middle, 0, 0.0
        for index in range(stop - middle):
            posteriors[middle + index] /= scale
            weight = weights[middle + index] if posteriors[middle + index] > 1e-14 else 0.0
            if weight > 0:
                low, high = min(low, index), index + 1
            store(sources, (index, 0), load(sums, (index, 0)) * weight)
            peak += total(load(sources, (index, 0)))
        if boundary == 0:
            break
        event, starts = boundary - 1, middle - offsets[boundary - 1]
        gap = first[boundary] + low - first[event]
        shortest = _length_table(table, gap, starts, high - low, log_lengths, expected[event])
        for index in range(starts):
            skipped = max(index - gap, 0)
            store(sums, (index, 0), _products(sources, low + skipped, high, table, gap + skipped - index - shortest, 1))
            store(sums, (index, 0), _changed(sums[index], transitions[1, transition_index[event]]) * (1 / peak))


@kernel
def _products(sources: np.ndarray, start: int, stop: int, table: np.ndarray, row: int, step: int) -> np.ndarray:
    """The sum of these rows of `sources`, each times a row of the table, from `row` on."""
    result = load(table, (0, 0)) * 0
    for index in range(stop - start):
        result += load(sources, (start + index, 0)) * load(table, (row + step * index, 0))
    return result


@kernel
def _changed(by_tempo: np.ndarray, matrix: np.ndarray) -> np.ndarray:
    result = load(matrix, (0, 0)) * by_tempo[0]
    for tempo in range(1, TEMPO_COUNT):
        result += load(matrix, (tempo, 0)) * by_tempo[tempo]
    return result


@kernel
def _length_table(
    table: np.ndarray, gap: int, starts: int, ends: int, log_lengths: np.ndarray, expected: np.ndarray
) -> int:
    """Weigh, at each tempo, each length from one of `starts` frames to one of `ends` frames that begin `gap` later.

    `expected` has the log length at each tempo, 1 / looseness, the least length and `steady`. Returns the first length.
    """
    shortest, sharpness, least = max(gap - starts + 1, 0), expected[TEMPO_COUNT], expected[TEMPO_COUNT + 1]
    one = load(expected, 0) * 0 + 1
    for index in range(gap + ends - shortest):
        deviation = (load(expected, 0) - log_lengths[shortest + index]) * sharpness
        weight = one / (deviation * deviation + 1)
        if expected[TEMPO_COUNT + 2] > 0:
            weight *= weight
        store(table, (index, 0), weight * weight * (TOO_SHORT if shortest + index < least else 1.0))
    return shortest
