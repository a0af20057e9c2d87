"""The rows of a result's note table, traced back to the notes of its score."""

import numpy as np

from agogic.errors import InputError
from agogic.result.model import Result
from agogic.score.model import NOTE, Score

NOT_IN_SCORE = -1
TIED_HEAD = np.dtype([("row", "i4"), ("note_id", "O"), ("seconds", "f8"), ("pass", "i4")])


def note_index(result: Result, score: Score) -> np.ndarray:
    """For each row of `result.notes`, its place in `score.notes`."""
    places = {note_id: place for place, note_id in enumerate(score.note_ids)}
    try:
        return np.array([places[note_id] for note_id in result.notes["note_id"]], dtype=int)
    except KeyError as error:
        raise InputError(f"{score.name}: not the score that was aligned: it has no note {error}") from None


def written_notes(result: Result, score: Score) -> np.ndarray:
    """Of NOTE: for each row of `result.notes`, the note as it is written."""
    return score.notes[note_index(result, score)].astype(NOTE)


def tied_noteheads(result: Result, score: Score) -> np.ndarray:
    """Of TIED_HEAD: each later notehead of a tie that the performance came through, in order within each row."""
    visits = result.visits
    links = [
        (row, note_id, quarters, score.tied_measures[note_id])
        for row, note in enumerate(note_index(result, score).tolist())
        for note_id, quarters in score.tied_noteheads.get(note, ())
    ]
    heads = np.array(links, [("row", "i4"), ("note_id", "O"), ("quarters", "f8"), ("measure_index", "i4")])
    own = visits.rows[result.visit_index()[heads["row"]]]
    played = own["played_quarter"] + result.notes["quarter"][heads["row"]] - own["quarter"] + heads["quarters"]
    visited = visits.rows[visits.visit_at(played)]
    table = np.zeros(len(heads), TIED_HEAD)
    table["row"], table["note_id"], table["pass"] = heads["row"], heads["note_id"], visited["pass"]
    table["seconds"] = result.time_map.start_seconds(played)
    # A note may be tied into both endings, of which a pass takes one; or the playing may break off first.
    sounding = table["seconds"] < result.notes["end_seconds"][heads["row"]]
    return table[sounding & (visited["measure_index"] == heads["measure_index"])]
