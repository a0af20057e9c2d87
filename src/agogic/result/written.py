"""A result traced back to what its score has written: notes, ties, slashes and chord symbols."""

from collections.abc import Iterator

import numpy as np

from agogic.result.model import DECIMALS, Result
from agogic.result.visits import NEAR_QUARTERS
from agogic.score.model import NOTE, Score

NOT_IN_SCORE = -1
PLAIN_VELOCITY = 80
SAME_SECONDS = 1e-3
MARK = np.dtype([("id", "O"), ("seconds", "f8"), ("end_seconds", "f8"), ("pass", "i4")])
TIED_HEAD = np.dtype([("row", "i4"), ("note_id", "O"), ("seconds", "f8"), ("pass", "i4")])


def note_index(result: Result, score: Score) -> np.ndarray:
    """For each row of `result.notes`, its place in `score.notes`, or NOT_IN_SCORE.

    A stored result may come from a release that read the same file otherwise, and so gave some notes other ids.
    """
    rows, notes = result.notes, score.notes
    places = {note_id: place for place, note_id in enumerate(score.note_ids)}
    by_id = np.array([places.get(note_id, NOT_IN_SCORE) for note_id in rows["note_id"]], dtype=int)
    named = np.r_[notes, np.zeros(1, NOTE)][by_id]
    same = (named["pitch"] == rows["pitch"]) & (np.abs(named["quarter"] - rows["quarter"]) < NEAR_QUARTERS)
    index = np.where(same, by_id, NOT_IN_SCORE)
    lost = index == NOT_IN_SCORE
    if lost.any():
        part_names = np.array([part.name for part in score.parts], dtype=object)[notes["part"]]
        alike = {key: place for place, key in enumerate(_likenesses(notes, part_names))}
        index[lost] = [alike.get(key, NOT_IN_SCORE) for key in _likenesses(rows[lost], rows["part"][lost])]
        # What is left may be the same note with its pitch or its place in the measure corrected.
        in_measure = aligned_measure_index(result, score)[named["measure_index"]] == rows["measure_index"]
        corrected = (index == NOT_IN_SCORE) & in_measure & ~np.isin(by_id, index)
        index[corrected] = by_id[corrected]
    return index


def _likenesses(notes: np.ndarray, part_names: np.ndarray) -> Iterator[tuple[float, int, str]]:
    return zip(notes["quarter"].round(DECIMALS["quarter"]).tolist(), notes["pitch"].tolist(), part_names, strict=True)


def note_ids(result: Result, score: Score) -> list[str]:
    """For each row of `result.notes`, its id in the score; empty if the score lacks it."""
    return np.array([*score.note_ids, ""], dtype=object)[note_index(result, score)].tolist()


def written_notes(result: Result, score: Score) -> np.ndarray:
    """Of NOTE: for each row of `result.notes`, the note as it is written, or as much of that as the row tells."""
    index, rows = note_index(result, score), result.notes
    notes = np.r_[score.notes, np.zeros(1, NOTE)][index]
    lost = index == NOT_IN_SCORE
    parts = {part.name: number for number, part in enumerate(score.parts)}
    ends = result.time_map.played_quarters(rows["end_seconds"][lost])
    notes["length_quarters"][lost] = np.maximum(ends - result.note_played_quarters[lost], 0)
    notes["part"][lost] = [parts.get(name, 0) for name in rows["part"][lost]]
    notes["pitch"][lost], notes["velocity"][lost] = rows["pitch"][lost], PLAIN_VELOCITY
    moved = lost | (np.abs(notes["quarter"] - rows["quarter"]) >= NEAR_QUARTERS)
    notes["quarter"][moved], notes["measure_index"] = rows["quarter"][moved], rows["measure_index"]
    return notes


def is_score_of(result: Result, score: Score) -> bool:
    """Whether most of the result's notes and chords are this score's."""
    found = (note_index(result, score) != NOT_IN_SCORE) & (
        written_notes(result, score)["pitch"] == result.notes["pitch"]
    )
    chords = {(chord.id, chord.text) for chord in score.chords}
    known = [*found, *(row in chords for row in result.chords[["chord_id", "chord"]].tolist())]
    return 2 * sum(known) > len(known)


def aligned_measure_index(result: Result, score: Score) -> np.ndarray:
    """For each of the score's measures, the result's. They differ only if the file is now barred otherwise."""
    if len(score.measures) == len(result.visits.measures):
        return np.arange(len(score.measures))
    return result.visits.measure_index(score.barline_quarters[:-1])


def measure_numbers(result: Result, score: Score) -> list[str]:
    """The result's measures, by the names that the score has for them now."""
    numbers = result.visits.numbers.copy()
    index, first = np.unique(aligned_measure_index(result, score), return_index=True)
    numbers[index] = [score.measures[one].number for one in first]
    return numbers.tolist()


def played_slashes(result: Result, score: Score) -> np.ndarray:
    """Of MARK: each time that a slash was played, in the bars that have a time."""
    visits, time_map = result.visits, result.time_map
    index, starts = visits.occurrences(np.array([slash.quarter for slash in score.slashes]))
    lengths = np.array([slash.length_quarters for slash in score.slashes])[index]
    table = np.zeros(len(index), MARK)
    table["id"] = np.array([slash.id for slash in score.slashes], dtype=object)[index]
    table["seconds"] = time_map.start_seconds(starts)
    table["end_seconds"] = time_map.end_seconds(np.minimum(starts + lengths, visits.next_break(starts)))
    table["pass"] = visits.rows["pass"][visits.visit_at(starts)]
    first, last = result.measures["seconds"][0], result.measures["end_seconds"][-1]
    return table[(table["seconds"] > first - SAME_SECONDS) & (table["seconds"] < last - SAME_SECONDS)]


def played_chords(result: Result) -> np.ndarray:
    """The chord table, of MARK."""
    return result.chords[["chord_id", "seconds", "end_seconds", "pass"]].astype(MARK)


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
