"""The note, beat and measure tables."""

from typing import NamedTuple

import numpy as np

from agogic.audio.recording import Recording
from agogic.methods.base import Timing
from agogic.result.model import DECIMALS, NOTE_ROW, SPAN_ROW
from agogic.result.timemap import TimeMap
from agogic.result.visits import NEAR_QUARTERS, MeasureVisits, spread

SHORTEST_NOTE_SECONDS = 0.01
LOUDNESS_BLOCK_SECONDS = 0.005
SILENCE_DB = -120


class Clock(NamedTuple):
    """A time map, and the stretch of the file that it must stay within."""

    time_map: TimeMap
    start_seconds: float
    end_seconds: float

    def clip(self, seconds: np.ndarray) -> np.ndarray:
        return np.clip(seconds, self.start_seconds, self.end_seconds)


def note_table(timing: Timing, visits: MeasureVisits, clock: Clock) -> tuple[np.ndarray, np.ndarray]:
    """The table, and the played position of each of its rows."""
    score = timing.timeline.score
    onsets = clock.clip(timing.onset_seconds + clock.start_seconds).round(DECIMALS["seconds"])
    order = np.argsort(onsets, kind="stable")
    note_index, passage_index = timing.timeline.note_index[order], timing.timeline.passage_index[order]
    notes = score.notes[note_index]
    table = np.zeros(len(order), NOTE_ROW)
    place(table, visits, visits.visit_in_passage(passage_index, notes["measure_index"]), notes["quarter"])
    table["seconds"] = onsets[order]
    ends = clock.clip(clock.time_map.end_seconds(_end_quarters(timing, visits)[order]))
    table["end_seconds"] = np.maximum(ends, table["seconds"] + SHORTEST_NOTE_SECONDS)
    table["pitch"] = notes["pitch"]
    table["part"] = np.array([part.name for part in score.parts], dtype=object)[notes["part"]]
    table["note_id"] = np.array(score.note_ids, dtype=object)[note_index]
    table["confidence"] = np.nan if timing.confidence is None else timing.confidence[order]
    return rounded(table), timing.timeline.start_quarters[order]


def span_tables(
    timing: Timing, visits: MeasureVisits, clock: Clock, recording: Recording | None
) -> tuple[np.ndarray, np.ndarray]:
    """The beat and measure tables, from the first note's measure to the last note's end: rests beyond have no time."""
    visited = visits.rows
    first, last = timing.timeline.start_quarters[0], _end_quarters(timing, visits).max()
    heard = np.arange(int(visits.visit_at(first)), int(visits.visit_at(last - 2 * NEAR_QUARTERS)) + 1)
    index, starts = visited["measure_index"][heard], visited["quarter"][heard]
    ends = starts + visited["length_quarters"][heard]
    level = _Level(recording) if recording else None
    measures = _spans(timing, visits, clock, level, heard, starts, ends)

    near = 1e-3  # Of a beat.
    owner, beat = spread(*(np.ceil(visits.beat(index, edge) - near).astype(int) for edge in (starts, ends)))
    beat_starts = visits.quarter(index[owner], beat)
    beat_ends = np.minimum(visits.quarter(index[owner], beat + 1), ends[owner])
    played = beat_starts + (visited["played_quarter"][heard] - starts)[owner]
    seconds = clock.time_map.start_seconds(played)
    kept = (played > first - NEAR_QUARTERS) | (seconds >= clock.start_seconds)
    kept &= (played < last - NEAR_QUARTERS) & (seconds <= clock.end_seconds)
    beats = _spans(timing, visits, clock, level, heard[owner[kept]], beat_starts[kept], beat_ends[kept])
    return beats, measures


def place(table: np.ndarray, visits: MeasureVisits, visit_index: np.ndarray, quarters: np.ndarray) -> None:
    """Fill the columns that say where in the score each row is."""
    index = visits.rows["measure_index"][visit_index]
    table["quarter"] = quarters
    table["measure"] = visits.numbers[index]
    table["measure_index"] = index
    table["beat"] = visits.beat(index, quarters)
    table["pass"] = visits.rows["pass"][visit_index]


def rounded(table: np.ndarray) -> np.ndarray:
    for name in DECIMALS.keys() & set(table.dtype.names or ()):
        table[name] = table[name].round(DECIMALS[name])
    return table


class _Level:
    """The mean power of any span of a recording."""

    def __init__(self, recording: Recording) -> None:
        size = min(round(LOUDNESS_BLOCK_SECONDS * recording.rate_hz), len(recording.samples))
        blocks = recording.samples[: len(recording.samples) // size * size].reshape(-1, size)
        self.totals = np.r_[0, np.cumsum(np.einsum("ij,ij->i", blocks, blocks), dtype=float)] / recording.rate_hz
        self.seconds = recording.start_seconds + np.arange(len(self.totals)) * size / recording.rate_hz

    def decibels(self, starts: np.ndarray, ends: np.ndarray) -> np.ndarray:
        energy = np.interp(ends, self.seconds, self.totals) - np.interp(starts, self.seconds, self.totals)
        return 10 * np.log10(np.maximum(_ratio(energy, ends - starts), 10 ** (SILENCE_DB / 10)))


def _spans(
    timing: Timing,
    visits: MeasureVisits,
    clock: Clock,
    level: _Level | None,
    visit_index: np.ndarray,
    start_quarters: np.ndarray,
    end_quarters: np.ndarray,
) -> np.ndarray:
    table = np.zeros(len(visit_index), SPAN_ROW)
    place(table, visits, visit_index, start_quarters)
    to_played = (visits.rows["played_quarter"] - visits.rows["quarter"])[visit_index]
    starts, ends = start_quarters + to_played, end_quarters + to_played
    table["seconds"] = clock.clip(clock.time_map.start_seconds(starts))
    table["end_seconds"] = np.maximum(clock.clip(clock.time_map.end_seconds(ends)), table["seconds"])
    playing = clock.time_map.without_breaks()
    table["tempo"] = 60 * _ratio(ends - starts, playing.end_seconds(ends) - playing.start_seconds(starts))
    table["loudness"] = level.decibels(table["seconds"], table["end_seconds"]) if level else np.nan
    table["confidence"] = _confidence(timing, starts, ends)
    return rounded(table)


def _confidence(timing: Timing, starts: np.ndarray, ends: np.ndarray) -> np.ndarray | float:
    """The mean over the notes that start in each span or, where none does, over the note on either side."""
    if timing.confidence is None:
        return np.nan
    first, stop = np.searchsorted(timing.timeline.start_quarters, np.array([starts, ends]) - NEAR_QUARTERS)
    empty = first >= stop
    first, stop = np.maximum(first - empty, 0), np.minimum(stop + empty, len(timing.confidence))
    totals = np.r_[0, np.cumsum(timing.confidence, dtype=float)]
    return (totals[stop] - totals[first]) / (stop - first)


def _end_quarters(timing: Timing, visits: MeasureVisits) -> np.ndarray:
    """A note holds across a repeat sign, but not across a cut or a restart."""
    stops = visits.passage_quarters[1:][[*(passage.departs for passage in visits.passages[1:]), True]]
    passage_stops = stops[np.searchsorted(stops, visits.passage_quarters[1:])]
    if visits.passages[-1].end_quarter > visits.barline_quarters[-1] - NEAR_QUARTERS:
        passage_stops[passage_stops == stops[-1]] = np.inf  # The last notes may outlast the last measure.
    return np.minimum(timing.timeline.end_quarters, passage_stops[timing.timeline.passage_index])


def _ratio(above: np.ndarray, below: np.ndarray) -> np.ndarray:
    return np.divide(above, below, out=np.full(len(above), np.nan), where=below > 1e-6)
