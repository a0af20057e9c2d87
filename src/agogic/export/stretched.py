"""The recording on the score's own grid, for a sequencer that plays the score at its written tempi."""

from itertools import pairwise
from pathlib import Path

import numpy as np

from agogic.audio.stretching import write_stretched
from agogic.inputs.sound import recorded_sound
from agogic.inputs.sources import SourcedResult
from agogic.result.model import Result
from agogic.result.visits import NEAR_QUARTERS
from agogic.score.model import Score

RING_SECONDS = 5.0  # Of what follows the last onset of a run, so much is kept as it is.


def write_on_grid(result: SourcedResult, path: Path, tempo: float | None) -> None:
    """`tempo`, in quarters a minute, replaces the written ones."""
    visits, time_map = result.visits, result.time_map
    onsets = np.unique(result.note_played_quarters)
    if len(result.chords):
        beats = result.beats_without_notes()
        onsets = np.union1d(onsets, visits.played_quarters(beats["quarter"], beats["pass"]).round(6))
    times, targets = time_map.start_seconds(onsets), _grid_seconds(result, result.inputs.score(), onsets, tempo)
    breaks = np.unique(onsets.searchsorted(visits.break_quarters - NEAR_QUARTERS))
    edges = [0, *breaks[(breaks > 0) & (breaks < len(onsets))].tolist(), len(onsets)]
    times, targets, runs = np.r_[times, result.end_seconds], np.r_[targets, np.inf], []
    for first, stop in pairwise(edges):
        ring = min(times[stop] - times[stop - 1], targets[stop] - targets[stop - 1], RING_SECONDS)
        runs.append(
            (np.r_[times[first:stop], times[stop - 1] + ring], np.r_[targets[first:stop], targets[stop - 1] + ring])
        )
    sound = recorded_sound(result.inputs, result.start_seconds, result.end_seconds)
    write_stretched(path, sound, runs, runs[-1][1][-1])


def _grid_seconds(result: Result, score: Score, played_quarters: np.ndarray, tempo: float | None) -> np.ndarray:
    """The measures follow each other as they were played, each at its full length, even if it was broken off."""

    def written_seconds(quarters: np.ndarray) -> np.ndarray:
        return score.nominal_seconds(quarters) if tempo is None else quarters * 60 / tempo

    visits = result.visits
    rows, index = visits.rows, visits.rows["measure_index"]
    barlines = written_seconds(visits.barline_quarters)
    goes_on = np.r_[(np.diff(index) == 0) & (np.diff(rows["pass"]) == 0), False]
    lengths = np.diff(barlines)[index] * ~goes_on
    # The rests that open the score are part of its grid; the measures before an excerpt are not.
    has_skipped = score.notes["quarter"].min(initial=np.inf) < visits.barline_quarters[index[0]] - NEAR_QUARTERS
    opening = 0 if has_skipped or len(score.chords) else barlines[index[0]] - barlines[score.form.span.start]
    visit = visits.visit_at(played_quarters)
    written = rows["quarter"][visit] + played_quarters - rows["played_quarter"][visit]
    return opening + (np.cumsum(lengths) - lengths)[visit] + written_seconds(written) - barlines[index[visit]]
