"""Neighbourhood integration: a frame is matched together with its neighbours, the score moving at a steady tempo.

At each tempo the score is a row of *positions*, one frame apart. The cost of position j at frame n is the mean over k
of D(frame n + k, position j + k), weighted by decay^|k| for |k| <= reach. A concurrency costs the least of its own
positions.
"""

from collections.abc import Iterator

import numpy as np

from agogic.kernels import kernel
from agogic.papers.joder.mapping import divergences, own_terms
from agogic.search.band import Band

BLOCK_EVENTS = 24
DECAYS_IN_REACH = 2.5  # The furthest neighbour weighs exp(-2.5).


def integrated_divergences(
    band: Band, frames: np.ndarray, templates: np.ndarray, lengths: np.ndarray, reach: int
) -> Iterator[np.ndarray]:
    """For each event, tempi by the frames that it may cover; with no reach, one row stands for all the tempi.

    `lengths` is tempi by events, in whole frames.
    """
    own, first, stop = own_terms(frames), band.first[:-1], band.last[1:]
    # Positions further than the reach from both ends of their event are all alike.
    lengths = np.clip(lengths, 1, 2 * reach + 1)
    ends = np.cumsum(lengths.min(axis=0))
    decay = np.exp(-DECAYS_IN_REACH / max(reach, 1))
    weights = decay ** np.abs(np.arange(-reach, reach + 1))
    scales = (1 / np.convolve(np.ones(len(frames)), weights)[reach : reach + len(frames)]).astype(np.float32)
    for begin in range(0, len(templates), BLOCK_EVENTS):
        end = min(begin + BLOCK_EVENTS, len(templates))
        top = int(np.searchsorted(ends[:begin], ends[max(begin - 1, 0)] - reach, side="right"))
        rows = slice(top, np.searchsorted(ends, ends[end - 1] + reach) + 1)
        columns = slice(max(first[begin] - reach, 0), stop[end - 1] + reach)
        block = divergences(frames[columns], templates[rows], own[columns])
        if reach:
            block = _integrated(block, lengths[:, rows].copy(), begin - top, end - top, reach, decay) * scales[columns]
        else:
            block = block[:, None]
        for event in range(begin, end):
            yield block[event - begin, :, first[event] - columns.start : stop[event] - columns.start]


def _integrated(block: np.ndarray, lengths: np.ndarray, begin: int, end: int, reach: int, decay: float) -> np.ndarray:
    """Events by tempi by frames, for the rows from begin to end."""
    width, most_positions = block.shape[1], (end - begin) * (2 * reach + 1) + 2 * reach
    padded = np.zeros((len(block), width + 2 * reach + 2), np.float32)
    padded[:, reach + 1 : -reach - 1] = block
    least = np.full((end - begin, len(lengths), width), np.inf, np.float32)
    past, future = np.empty((2, most_positions, width + 2), np.float32)
    _integrate(padded, lengths, begin, reach, decay, least, np.empty(most_positions, np.int64), past, future)
    return least


@kernel
def _integrate(
    padded: np.ndarray,
    lengths: np.ndarray,
    begin: int,
    reach: int,
    decay: float,
    least: np.ndarray,
    rows: np.ndarray,
    past: np.ndarray,
    future: np.ndarray,
) -> None:
    """`padded` has reach + 1 zeros at either side. The last three are room to work in."""
    margin, end, width = reach + 1, begin + len(least), least.shape[2]
    for tempo in range(len(lengths)):
        # Each position's row, from one reach before the first event to one after the last.
        event, left = begin, 0
        for position in range(reach - 1, -1, -1):
            if left == 0 and event > 0:
                event -= 1
                left = lengths[tempo, event]
            rows[position], left = event, max(left - 1, 0)
        count = own_stop = reach
        for event in range(begin, end):
            own_stop += lengths[tempo, event]
        event, left = begin - 1, 0
        while count < own_stop + reach:
            if left == 0 and event + 1 < len(padded):
                event += 1
                left = lengths[tempo, event]
            rows[count], count, left = event, count + 1, max(left - 1, 0)
        _filter(padded, rows, past, 0, own_stop, 1, reach, decay)
        _filter(padded, rows, future, count - 1, count - reach, -1, reach, decay)
        for position in range(reach, own_stop):
            best, here = least[rows[position] - begin, tempo], padded[rows[position], margin:]
            before, after = past[position, 1:], future[position, 1:]
            for frame in range(width):
                total = before[frame] + after[frame] - here[frame]
                best[frame] = total if total < best[frame] else best[frame]


@kernel
def _filter(
    padded: np.ndarray, rows: np.ndarray, sums: np.ndarray, start: int, count: int, sign: int, reach: int, decay: float
) -> None:
    """One half of the weighted sum, by recursion along the diagonals: add the new term and drop the oldest."""
    margin, width = reach + 1, sums.shape[1] - 2
    for done in range(count):
        position = start + sign * done
        sums[position, 0] = sums[position, -1] = 0
        row, new = sums[position, 1:], padded[rows[position], margin:]
        earlier = sums[position - sign, 1 - sign :] if done else new
        oldest = padded[rows[position - sign * margin], margin - sign * margin :] if done > reach else new
        kept, dropped = np.float32(decay * (done > 0)), np.float32(decay**margin * (done > reach))
        for frame in range(width):
            row[frame] = new[frame] + kept * earlier[frame] - dropped * oldest[frame]
