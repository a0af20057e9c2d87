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

from agogic.search.band import Band
from agogic.search.compiled import kernel

TEMPO_COUNT = 16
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
    widest = int(band.widths.max())
    # Every buffer is made here, which spares the kernel's compilation the allocator.
    forward, posteriors = np.zeros((band.size, TEMPO_COUNT), np.float32), np.zeros(band.size)
    work = np.zeros((3, widest, TEMPO_COUNT)), np.zeros((2 * widest, TEMPO_COUNT))
    lengths = np.c_[log_expected, 1 / rhythm.looseness, rhythm.least_frames, np.full(len(log_expected), rhythm.steady)]
    model = (log_lengths, lengths, rhythm.transition_index, rhythm.transitions)
    _sweep(band.first.astype(np.int64), band.offsets, weights, *model, forward, *work, posteriors)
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
    work: np.ndarray,
    table: np.ndarray,
    posteriors: np.ndarray,
) -> None:
    """`forward[cell, k]` weighs all that comes before the cell, with the event that ends there at tempo k."""
    events = len(first) - 1
    ahead, backward, mixed = work[0], work[1], work[2, 0]
    for index in range(offsets[1]):
        for tempo in range(TEMPO_COUNT):
            forward[index, tempo] = weights[index] if weights[index] > BEAM else 0
    for event in range(events):
        start, middle, stop = offsets[event], offsets[event + 1], offsets[event + 2]
        gap, matrix = first[event + 1] - first[event], transitions[transition_index[event]]
        shortest = _length_table(table, gap, middle - start, stop - middle, log_lengths, expected[event])
        for later in range(stop - middle):
            for tempo in range(TEMPO_COUNT):
                ahead[later, tempo] = 0
        for index in range(middle - start):
            total = 0.0
            for tempo in range(TEMPO_COUNT):
                total += forward[start + index, tempo]
                mixed[tempo] = 0
            if total == 0:
                continue
            for before in range(TEMPO_COUNT):
                source, row = np.float64(forward[start + index, before]), matrix[before]
                for tempo in range(TEMPO_COUNT):
                    mixed[tempo] += source * row[tempo]
            skipped = max(index - gap, 0)
            targets, lengths = ahead[skipped:], table[gap + skipped - index - shortest :]
            for later in range(stop - middle - skipped):
                for tempo in range(TEMPO_COUNT):
                    targets[later, tempo] += mixed[tempo] * lengths[later, tempo]
        total = 0.0
        for later in range(stop - middle):
            for tempo in range(TEMPO_COUNT):
                ahead[later, tempo] *= weights[middle + later]
                total += ahead[later, tempo]
        for later in range(stop - middle):
            for tempo in range(TEMPO_COUNT):
                share = ahead[later, tempo] / total
                forward[middle + later, tempo] = share if share > BEAM else 0

    low, high = 0, offsets[-1] - offsets[-2]
    for index in range(high):
        for tempo in range(TEMPO_COUNT):
            backward[index, tempo] = 1
    for boundary in range(events, -1, -1):
        middle, stop = offsets[boundary], offsets[boundary + 1]
        total = 0.0
        for index in range(stop - middle):
            for tempo in range(TEMPO_COUNT):
                posteriors[middle + index] += forward[middle + index, tempo] * backward[index, tempo]
            total += posteriors[middle + index]
        # Only cells that are still probable need be carried back.
        low, high, peak = stop - middle, 0, 0.0
        for index in range(stop - middle):
            posteriors[middle + index] /= total
            weight = weights[middle + index] if posteriors[middle + index] > 1e-14 else 0.0
            if weight > 0:
                low, high = min(low, index), index + 1
            for tempo in range(TEMPO_COUNT):
                ahead[index, tempo] = backward[index, tempo] * weight
                peak += ahead[index, tempo]
        if boundary == 0:
            break
        event, start = boundary - 1, offsets[boundary - 1]
        gap, matrix = first[boundary] + low - first[event], transitions[transition_index[event]]
        shortest = _length_table(table, gap, middle - start, high - low, log_lengths, expected[event])
        for index in range(middle - start):
            total = 0.0
            for tempo in range(TEMPO_COUNT):
                total += forward[start + index, tempo]
                mixed[tempo] = backward[index, tempo] = 0
            skipped = max(index - gap, 0)
            if total == 0 or skipped >= high - low:
                continue
            sources, lengths = ahead[low + skipped :], table[gap + skipped - index - shortest :]
            for later in range(high - low - skipped):
                for tempo in range(TEMPO_COUNT):
                    mixed[tempo] += sources[later, tempo] * lengths[later, tempo]
            for before in range(TEMPO_COUNT):
                total, row = 0.0, matrix[before]
                for tempo in range(TEMPO_COUNT):
                    total += row[tempo] * mixed[tempo]
                backward[index, before] = total / peak


@kernel
def _length_table(
    table: np.ndarray, gap: int, starts: int, ends: int, log_lengths: np.ndarray, expected: np.ndarray
) -> int:
    """Weigh, at each tempo, each length from one of `starts` frames to one of `ends` frames that begin `gap` later.

    `expected` has the log length at each tempo, 1 / looseness, the least length and `steady`. Returns the first length.
    """
    shortest, sharpness, least = max(gap - starts + 1, 0), expected[TEMPO_COUNT], expected[TEMPO_COUNT + 1]
    steady = expected[TEMPO_COUNT + 2] > 0
    for index in range(gap + ends - shortest):
        log_length, scale = log_lengths[shortest + index], TOO_SHORT if shortest + index < least else 1.0
        for tempo in range(TEMPO_COUNT):
            deviation = (log_length - expected[tempo]) * sharpness
            weight = 1 / (1 + deviation * deviation)
            weight *= weight if steady else 1.0
            table[index, tempo] = scale * weight * weight
    return shortest


def quantile_frames(band: Band, posteriors: np.ndarray, share: float) -> np.ndarray:
    """For each boundary, the frame below which that share of its probability lies, each cell being a frame wide."""
    cumulative = np.r_[0, np.cumsum(posteriors)]
    before, after = cumulative[band.offsets[:-1]], cumulative[band.offsets[1:]]
    wanted = before + share * (after - before)
    cells = np.clip(np.searchsorted(cumulative, wanted) - 1, band.offsets[:-1], band.offsets[1:] - 1)
    within = np.clip((wanted - cumulative[cells]) / np.maximum(posteriors[cells], 1e-300), 0, 1)
    return band.first + cells - band.offsets[:-1] + within - 0.5


def share_near(band: Band, posteriors: np.ndarray, frames: np.ndarray, reach_frames: float) -> np.ndarray:
    """For each boundary, the probability that it lies within reach of the given frame."""
    cumulative = np.r_[0, np.cumsum(posteriors)]
    edges = frames + np.array([[-reach_frames], [reach_frames]]) - band.first + 0.5
    cells = band.offsets[:-1] + np.clip(edges, 0, band.widths)
    below, above = np.interp(cells, np.arange(len(cumulative)), cumulative)
    return np.clip(above - below, 0, 1)
