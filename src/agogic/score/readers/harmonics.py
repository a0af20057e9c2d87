"""String harmonics, from the notes that are fingered to the one that sounds."""

import re
from collections.abc import Sequence

import numpy as np

from agogic.score.model import Part
from agogic.score.readers.heads import BASE_PITCH, DIAMOND, SOUNDING_PITCH, TOUCHING_PITCH, Remarks, chord_numbers
from agogic.score.readers.pitch import SEMITONES

# Semitones above the stopped or open string: where it is touched, and what then sounds.
NODES = {12: 12, 7: 19, 19: 19, 5: 24, 24: 24, 4: 28, 9: 28, 16: 28, 28: 28, 3: 31}
OPEN_STRINGS = (  # With each instrument's General MIDI program and names.
    (42, "cell|vcl?\\b", (36, 43, 50, 57)),
    (43, "(contra|kontra|contre|double )bas", (28, 33, 38, 43)),
    (41, "viola|bratsche|vla\\b", (48, 55, 62, 69)),
    (40, "viol[io]n|geige|vln\\b", (55, 62, 69, 76)),
)


def sound_harmonics(heads: np.ndarray, parts: Sequence[Part], remarks: Remarks) -> np.ndarray:
    """Give one notehead of each harmonic the sounding pitch. Returns the indices of those that only show fingers."""
    chords = chord_numbers(heads)
    mute: list[int] = []
    for chord in np.unique(chords[(heads["harmonic"] > 0) & (heads["pitch"] >= 0)]).tolist():
        members = sorted(range(*np.searchsorted(chords, [chord, chord + 1])), key=lambda index: heads["pitch"][index])
        roles, pitches = (
            dict(zip(members, heads[key][members].tolist(), strict=True)) for key in ("harmonic", "pitch")
        )
        if SOUNDING_PITCH in roles.values():
            mute += [index for index in members if roles[index] not in (0, SOUNDING_PITCH)]
            continue
        stopped = [index for index in members if roles[index] in (0, BASE_PITCH)]
        for touched in (index for index in members if roles[index] in (TOUCHING_PITCH, DIAMOND)):
            bases = [index for index in stopped if pitches[touched] - pitches[index] in NODES]
            strings = [pitches[index] for index in bases] or _open_strings(parts[heads["part"][touched]])
            if (sound := _sound(pitches[touched], strings)) is None:
                remarks["harmonic{s} read at the written pitch"] += roles[touched] == TOUCHING_PITCH
                continue
            string, pitch = sound
            fingered = [*(index for index in bases if pitches[index] == string), touched]
            stopped = [index for index in stopped if index not in fingered]
            if not any(pitches[index] == pitch for index in stopped):  # Else a small note shows what sounds.
                _respell(heads, fingered.pop(0), pitch)
            mute += fingered
    remarks["fingered note{s} of harmonics left out"] += len(mute)
    return np.array(mute, int)


def _open_strings(part: Part) -> Sequence[int]:
    named = (strings for _, names, strings in OPEN_STRINGS if re.search(names, part.name.casefold()))
    return next(named, None) or next((strings for program, _, strings in OPEN_STRINGS if program == part.program), ())


def _sound(touched: int, strings: Sequence[int]) -> tuple[int, int] | None:
    """The string and its pitch. Where several have a node at that place, the lowest partial speaks best."""
    partials = [(NODES[touched - string], touched - string, string) for string in strings if touched - string in NODES]
    partial, _, string = min(partials, default=(128, 0, 0))
    return (string, string + partial) if string + partial < 128 else None


def _respell(heads: np.ndarray, index: int, pitch: int) -> None:
    if (pitch - heads["pitch"][index]) % 12:
        black = pitch % 12 not in SEMITONES.values()
        heads["alter"][index] = (-1 if heads["alter"][index] < 0 else 1) * black
    heads["pitch"][index] = pitch
