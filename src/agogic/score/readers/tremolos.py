"""Tremolo signs as the strokes that they stand for."""

import numpy as np

from agogic.files.reading import check_note_count
from agogic.score.readers.heads import (
    ONE_NOTE_TREMOLO,
    SECOND_OF_TREMOLO,
    Remarks,
    chord_numbers,
)

# Players count strokes that are longer than thirty-seconds, and any that the tempo makes slow enough.
THIRTY_SECOND_QUARTERS = 0.125
COUNTED_SECONDS = 0.1
FASTEST_QUARTERS = 1 / 64


def stroke_quarters(written_quarters: float, marks: int) -> float:
    """Each mark across a stem is one more beam, besides the note's own."""
    flagged = 2.0 ** np.floor(np.log2(min(written_quarters, 1)))
    return float(flagged / 2**marks)


def written_out(
    heads: np.ndarray, quarter_seconds: np.ndarray, remarks: Remarks, name: str
) -> tuple[np.ndarray, np.ndarray]:
    """Turn each tremolo in `heads` into its first stroke. Returns the later strokes, and the index of each one's head.

    An unmeasured tremolo has no strokes that could be timed, so its notes are held throughout.
    """
    marked = np.flatnonzero(heads["tremolo"])
    chords = chord_numbers(heads)
    marked_in = np.full(chords[-1] + 1, -1)  # One sign serves a whole chord.
    marked_in[chords[marked]] = marked
    indices = np.flatnonzero((marked_in[chords] >= 0) & (heads["length_quarters"] > 0))
    signs, notes = heads[marked_in[chords[indices]]], heads[indices]
    kind, stroke, length = signs["tremolo"], signs["stroke_quarters"], notes["length_quarters"].copy()
    slow = (stroke > THIRTY_SECOND_QUARTERS + 1e-6) | (stroke * quarter_seconds[indices] >= COUNTED_SECONDS)
    measured = (signs["measured"] | slow) & (stroke >= FASTEST_QUARTERS)
    counts = np.where(measured, np.maximum((length / np.maximum(stroke, FASTEST_QUARTERS)).round(), 1), 1).astype(int)
    check_note_count(name, len(heads) + int(counts.sum()))
    remarks["note{s} of unmeasured tremolos read as held"] += int((~measured).sum())

    stroke = np.where(measured, length / counts, np.minimum(stroke, length))
    paired, second = kind != ONE_NOTE_TREMOLO, kind == SECOND_OF_TREMOLO
    notes["quarter"] = np.maximum(notes["quarter"] + second * (stroke - length), 0).round(9)
    notes["length_quarters"] = np.where(measured, stroke, length * (1 + paired) - second * stroke)
    notes["starts_tie"] &= ~measured
    notes["stops_tie"] &= ~measured
    heads[indices] = notes

    source = np.repeat(np.arange(len(notes)), counts - 1)
    place = np.arange(len(source)) - np.searchsorted(source, source) + 1
    later = notes[source]
    later["quarter"] = (later["quarter"] + place * (stroke * (1 + paired))[source]).round(9)
    later["rolled"] = False
    return later, indices[source]
