"""What every method is asked, and what it answers. Times count from the recording's first sample."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass, field
from pathlib import Path
from typing import NamedTuple

import numpy as np

from agogic.score.timeline import Timeline

Progress = Callable[[str, float], None]  # Told the stage's name, and the share of the whole job that is done.


def no_progress(stage: str, share: float) -> None:
    """For callers who show none."""


class Anchor(NamedTuple):
    """A point that the user knows."""

    quarter: float  # Written position.
    pass_number: int | None  # None: whichever time through the measure fits.
    seconds: float
    label: str  # Names the file and line, for messages.


@dataclass(frozen=True)
class Request:
    method: str = "auto"
    model: Path | None = None
    anchors: tuple[Anchor, ...] = ()
    force: bool = False
    settings: Mapping[str, str | float] = field(default_factory=dict)  # The method's own; it refuses unknown names.
    progress: Progress = no_progress


class Ambiguity(NamedTuple):
    """A span of the recording that another place in the score fits equally well."""

    start_seconds: float
    end_seconds: float
    other_quarter: float  # Written position at which the other reading starts.


@dataclass(frozen=True, eq=False)
class Timing:
    timeline: Timeline
    onset_seconds: np.ndarray  # One for each note of the timeline.
    # The map from played quarters to seconds, linear between knots; neither ever falls. Where the playing
    # broke off, a position stands twice: first with the time it stopped, then with the time it went on.
    knot_quarters: np.ndarray
    knot_seconds: np.ndarray
    confidence: np.ndarray | None = None  # For each note, the probability that it is within 100 ms.
    # The played positions that were timed from chord symbols alone, and the same probability for each.
    chord_confidence: tuple[np.ndarray, np.ndarray] | None = None
    transposition_semitones: int = 0
    tuning_cents: float = 0.0  # From A = 440 Hz, after the transposition.
    drift_cents: float = 0.0  # Pitch at the end less pitch at the start.
    unmatched_seconds: tuple[tuple[float, float], ...] = ()  # Spans of the recording that are not the score.
    ambiguities: tuple[Ambiguity, ...] = ()
    remarks: tuple[str, ...] = ()  # For the summary.
