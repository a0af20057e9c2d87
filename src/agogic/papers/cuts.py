"""What the two papers' methods share: from the times of concurrencies' cuts to a Timing, and from a truth to labels."""

from typing import NamedTuple

import numpy as np

from agogic.errors import InputError
from agogic.methods.base import Request, Timing
from agogic.methods.learning import Pair, Truth
from agogic.papers.concurrencies import Concurrencies
from agogic.score.timeline import Timeline

SAME_CHORD_SECONDS = 1.0  # True onsets of one written position that lie further apart belong to different passes.
SAME_POSITION_QUARTERS = 1e-3  # Truth files round their positions.
LEAST_LABELLED_SHARE = 0.9


def timing_of(timeline: Timeline, cut_quarters: np.ndarray, cut_seconds: np.ndarray) -> Timing:
    return Timing(timeline, np.interp(timeline.start_quarters, cut_quarters, cut_seconds), cut_quarters, cut_seconds)


def cut_seconds_of(boundaries: np.ndarray, hop_seconds: float) -> np.ndarray:
    """Frame n is centred on n hops, so the cut before it lies half a hop earlier."""
    return (boundaries[1:-1] - 0.5) * hop_seconds


def boundaries_of(cut_seconds: np.ndarray, hop_seconds: float, frames: int) -> np.ndarray:
    """The inverse of `cut_seconds_of`, unrounded."""
    return np.r_[0, np.minimum(cut_seconds / hop_seconds + 0.5, frames), frames]


def refuse_anchors(request: Request) -> None:
    if request.anchors:
        raise InputError(f"{request.method}: this method takes no anchors; use auto")


def check_length(name: str, frames: int, concurrencies: Concurrencies) -> None:
    if frames < len(concurrencies):
        raise InputError(f"{name}: too short for this method, which needs a frame for each change in the score")


class Labels(NamedTuple):
    """A truth placed on a timeline, one entry a note."""

    played_quarters: np.ndarray
    seconds: np.ndarray
    missing_passes: bool  # The truth gives fewer times through the repeats than the timeline has.

    def onset_loss_seconds(self, cut_quarters: np.ndarray, cut_seconds: np.ndarray) -> float:
        return float(np.abs(np.interp(self.played_quarters, cut_quarters, cut_seconds) - self.seconds).mean())

    def cut_seconds(self, concurrencies: Concurrencies) -> np.ndarray:
        """Linear between the labelled chords, and at their average tempo beyond them."""
        quarters, chord = np.unique(self.played_quarters, return_inverse=True)
        seconds = np.maximum.accumulate(np.bincount(chord, self.seconds) / np.bincount(chord))
        cuts, pace = concurrencies.cut_quarters, np.ptp(seconds) / (np.ptp(quarters) or 1)
        return np.interp(cuts, quarters, seconds) + pace * (cuts - cuts.clip(quarters[0], quarters[-1]))


def labels_of(timeline: Timeline, truth: Truth) -> Labels | None:
    """Where a position is played more often than the truth lists it, the truth is of the last times."""
    order = np.lexsort((-truth.seconds, truth.quarters))
    quarters, seconds = truth.quarters[order], truth.seconds[order]
    new_position = np.diff(quarters, prepend=-np.inf) > 0
    chord = np.cumsum(new_position | (np.diff(seconds, prepend=np.inf) < -SAME_CHORD_SECONDS))
    later_passes: np.ndarray = chord - np.maximum.accumulate(chord * new_position)

    played, passes = np.full(len(quarters), np.nan), np.zeros(len(quarters), int)
    for passage, played_start in zip(timeline.passages[::-1], timeline.passage_quarters[-2::-1], strict=True):
        start, end = passage.start_quarter - SAME_POSITION_QUARTERS, passage.end_quarter - SAME_POSITION_QUARTERS
        inside = (start <= quarters) & (quarters < end)
        chosen = inside & (passes == later_passes)
        played[chosen] = quarters[chosen] + played_start - passage.start_quarter
        passes += inside
    placed = ~np.isnan(played)
    if not placed.any():
        return None
    listed_share = len(np.unique(chord[placed])) / passes[new_position].sum()
    return Labels(played[placed], seconds[placed], bool(listed_share < LEAST_LABELLED_SHARE))


def pair_labels(pair: Pair, timeline: Timeline) -> Labels | None:
    return None if pair.truth is None else labels_of(timeline, pair.truth)


def complete_labels(name: str, labels: Labels | None) -> Labels:
    """For the methods that learn from the truth."""
    if labels is None:
        raise InputError(f"{name}: this method learns from true onsets, and none are given for this score's notes")
    if labels.missing_passes:
        raise InputError(f"{name}: this method needs true onsets for every pass through the score's repeats")
    return labels
