"""What an alignment holds. Times are seconds of the whole file; `quarter` is always a written position."""

from dataclasses import dataclass
from typing import Any, NamedTuple

import numpy as np

from agogic.errors import InputError
from agogic.result.timemap import TimeMap
from agogic.result.visits import MeasureVisits

DOUBTFUL_CONFIDENCE = 0.6

_PLACE = [("quarter", "f8"), ("measure", "O"), ("measure_index", "i4"), ("beat", "f8"), ("pass", "i4")]
_TIMES = [("seconds", "f8"), ("end_seconds", "f8")]
POSITION = np.dtype(_PLACE)
NOTE_ROW = np.dtype([*_TIMES, ("pitch", "i2"), *_PLACE, ("part", "O"), ("note_id", "O"), ("confidence", "f8")])
SPAN_ROW = np.dtype([*_TIMES, *_PLACE, ("confidence", "f8"), ("tempo", "f8"), ("loudness", "f8")])
TABLES = {"note": "notes", "beat": "beats", "measure": "measures"}
# Tables are rounded when they are made, so that every output of one result gives the same numbers.
DECIMALS = {"seconds": 4, "end_seconds": 4, "quarter": 5, "beat": 5, "confidence": 3, "tempo": 2, "loudness": 1}


class Pinned(NamedTuple):
    """An anchor that the user gave."""

    quarter: float
    pass_number: int | None
    seconds: float


class Unplayed(NamedTuple):
    """A span of the written score with notes, none of which was played."""

    bars: str
    start_quarter: float
    end_quarter: float


class Unmatched(NamedTuple):
    """A span of the recording that is not the score."""

    start_seconds: float
    end_seconds: float


class Ambiguous(NamedTuple):
    """A span of the recording that another place in the score fits equally well."""

    start_seconds: float
    end_seconds: float
    other_quarter: float
    other_measure: str


class Doubtful(NamedTuple):
    """A run of played measures whose notes have a low confidence."""

    bars: str
    pass_number: int  # Of the first of them.
    start_seconds: float
    end_seconds: float


@dataclass(frozen=True, eq=False, repr=False)
class Result:
    title: str
    method: str
    options: dict[str, Any]  # `force`, and the method's `settings`.
    anchors: tuple[Pinned, ...]
    start_seconds: float  # The stretch of the recording that was aligned.
    end_seconds: float
    # Structured arrays in time order. A missing number is NaN, and an unpitched note's pitch is -1.
    notes: np.ndarray  # Of NOTE_ROW.
    beats: np.ndarray  # Of SPAN_ROW; tempo is in quarters a minute, and loudness in dB of full scale.
    measures: np.ndarray  # Of SPAN_ROW.
    note_played_quarters: np.ndarray  # For each row of `notes`; a grace note is just before its main note.
    visits: MeasureVisits
    time_map: TimeMap
    transposition_semitones: int
    tuning_cents: float  # From A = 440 Hz, after the transposition.
    drift_cents: float
    unplayed: tuple[Unplayed, ...]
    unmatched: tuple[Unmatched, ...]
    ambiguities: tuple[Ambiguous, ...]
    doubtful: tuple[Doubtful, ...]

    @property
    def form(self) -> str:
        return self.visits.form

    @property
    def confidence(self) -> float:
        """The share of onsets expected within 100 ms; NaN for a method that has no confidence."""
        return float(self.notes["confidence"].mean())

    def table(self, by: str) -> np.ndarray:
        if by not in TABLES:
            raise InputError(f"{by}: no such table; choose from {', '.join(TABLES)}")
        return getattr(self, TABLES[by])

    def measure_visits(self) -> np.ndarray:
        """For each row of `measures`, its row of `visits.rows`."""
        return self.visits.rows[self.visits.visit_at(self.note_played_quarters.min()) :][: len(self.measures)]

    def visit_index(self) -> np.ndarray:
        """For each row of `notes`, its place in `visits.rows`."""
        index = self.visits.visit_at(self.note_played_quarters)
        visited = self.visits.rows[index]
        # A grace note may start in the measure before its own.
        inside = (visited["measure_index"] == self.notes["measure_index"]) & (visited["pass"] == self.notes["pass"])
        return np.minimum(index + ~inside, len(self.visits.rows) - 1)
