"""Conversion both ways between seconds and places in the written score."""

import numpy as np

from agogic.result.model import POSITION, Result
from agogic.result.numbering import Numbering
from agogic.result.tables import place
from agogic.result.visits import NEAR_QUARTERS


def seconds_at(result: Result, quarters: np.ndarray, passes: np.ndarray) -> np.ndarray:
    played = result.visits.played_quarters(quarters, passes)
    seconds = result.time_map.start_seconds(played)
    # The very end of a passage belongs to the time before any break.
    visited = result.visits.rows[result.visits.visit_at(played)]
    at_end = np.abs(visited["quarter"] + played - visited["played_quarter"] - quarters) > NEAR_QUARTERS
    seconds = np.where(at_end, result.time_map.end_seconds(played), seconds)
    return np.clip(seconds, result.start_seconds, result.end_seconds)


def quarters_of(result: Result, measures: np.ndarray, beats: np.ndarray) -> np.ndarray:
    """The written position of each beat of the measure with that printed number."""
    measures, beats = np.broadcast_arrays(measures, beats)
    played = result.measures["measure_index"]
    numbering = Numbering(result.visits.measures, range(played.min(), played.max() + 1))
    pairs = zip(measures.flat, beats.flat, strict=True)
    return np.reshape([numbering.quarter(str(n), beat, asker="seconds_at") for n, beat in pairs], measures.shape)


def position_at(result: Result, seconds: np.ndarray) -> np.ndarray:
    visits = result.visits
    played = result.time_map.played_quarters(seconds)
    visit_index = visits.visit_at(played)
    visited = visits.rows[visit_index]
    table = np.zeros(seconds.shape, POSITION)
    place(table, visits, visit_index, visited["quarter"] + played - visited["played_quarter"])
    # In a break the position stands still, so it does not lead back to the same time.
    table[~(np.abs(result.time_map.start_seconds(played) - seconds) < 1e-3)] = (np.nan, "", -1, np.nan, 0)
    return table
