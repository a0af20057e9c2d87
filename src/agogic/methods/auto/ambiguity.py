"""Passages that the sound cannot place, because the score has the very same notes elsewhere."""

import numpy as np

from agogic.methods.auto.reading import Reading
from agogic.score.timeline import SAME_QUARTER

LEAST_CHORDS = 4


def twins(reading: Reading) -> list[tuple[np.ndarray, float]]:
    """The timeline's notes of each such passage, and the written position at which its twin starts."""
    timeline, notes = reading.timeline, reading.timeline.score.notes
    positions, chord_of_note = np.unique(notes["quarter"], return_inverse=True)
    # Equal chords get equal numbers, and unequal ones all but never do.
    tokens = np.sin((notes["pitch"] + 2.0) * 12.9898 + np.minimum(notes["length_quarters"], 64).round(3) * 78.233)
    sounds = np.bincount(chord_of_note, np.rint(tokens * 2**30))
    chords = chord_of_note[timeline.note_index]
    run_of_note = np.cumsum([passage.departs for passage in timeline.passages])[timeline.passage_index]
    runs = [np.flatnonzero(run_of_note == run) for run in np.unique(run_of_note)]
    barlines = timeline.score.barline_quarters
    finals = np.searchsorted(positions, barlines[np.array(timeline.score.form.final_measures) + 1] - SAME_QUARTER) - 1
    found = []
    for index, members in enumerate(runs):
        own = chords[members]
        sequence = own[np.diff(own, prepend=-1) != 0]
        # From the score's start, to its end or past an anchor, this reading has fewer departures than any twin.
        pinned = not np.isnan(reading.pinned_seconds[reading.note_events[members]]).all()
        if not (pinned or (index == 0 and own[0] == 0) or (index == len(runs) - 1 and own[-1] in finals)):
            found += [(members, float(positions[start])) for start in _recurrences(sounds, sequence)[:1]]
        following = chords[runs[index + 1][0]] if index + 1 < len(runs) else -1
        if following > own[-1] + 1 and not pinned:
            # A cut from one of two like passages into the other could have been made anywhere along them.
            before = _common_length(sounds[sequence[::-1]], sounds[:following][::-1])
            after = _common_length(sounds[own[-1] + 1 : following], sounds[following : chords[runs[index + 1][-1]] + 1])
            if before + after >= LEAST_CHORDS:
                later = runs[index + 1]
                both = np.r_[members[own > own[-1] - before], later[chords[later] < following + after]]
                found.append((both, float(positions[following - before if before else own[-1] + 1])))
    return found


def _recurrences(sounds: np.ndarray, sequence: np.ndarray) -> np.ndarray:
    """The other chords from which the sounds of this sequence of chords follow."""
    starts = np.arange(len(sounds) - len(sequence) + 1)
    starts = starts[starts != sequence[0]]
    for offset, chord in enumerate(sequence):
        starts = starts[sounds[starts + offset] == sounds[chord]]
    return starts


def _common_length(one: np.ndarray, other: np.ndarray) -> int:
    length = min(len(one), len(other))
    return int(np.argmin(np.r_[one[:length] == other[:length], False]))
