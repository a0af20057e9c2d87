"""A MIDI file gives its syllables times, not notes. This finds the notes."""

from itertools import pairwise

import numpy as np

from agogic.score.model import UNPITCHED, Syllable
from agogic.score.readers.heads import Remarks
from agogic.score.readers.midi_text import TimedSyllable

REACH_QUARTERS = 0.25
PHRASE_GAP_QUARTERS = 2.0  # Where a file marks no lines, the singer may change after so long a wait.
LEAST_TURN_SYLLABLES = 3  # So many in a row that the best part has no notes for are another singer's turn.
SINGING_SHARE = 0.5  # A part that has notes for more of a phrase's syllables than this is singing it.


def placed_syllables(
    lyrics: dict[int, list[TimedSyllable]],
    ticks_per_quarter: float,
    notes: np.ndarray,
    part_tracks: list[int],
    remarks: Remarks,
) -> tuple[Syllable, ...]:
    """`lyrics` are by track, and `part_tracks` has each part's track. Syllables that fall on one note are joined."""
    pitched = np.flatnonzero(notes["pitch"] != UNPITCHED) if lyrics else np.zeros(0, int)
    own_parts = notes["part"][pitched]
    parts = {part: pitched[own_parts == part] for part in sorted(set(own_parts.tolist()))}
    placed: dict[int, Syllable] = {}
    for track, syllables in lyrics.items():
        if not parts:
            remarks["syllable{s} left out, with no pitched note to be sung on"] += len(syllables)
        if not parts or not syllables:
            continue
        quarters = np.array([syllable.tick for syllable in syllables]) / ticks_per_quarter
        is_own = np.array([part_tracks[part] == track for part in parts])
        marks = np.array([syllable.starts_line for syllable in syllables])
        chosen = _notes_sung(quarters, marks, list(parts.values()), is_own, notes["quarter"])
        far = np.abs(notes["quarter"][chosen] - quarters) > REACH_QUARTERS
        remarks["syllable{s} with no note of its own, given to the nearest"] += int(far.sum())
        own: dict[int, Syllable] = {}
        for note, (_, text, ends_word, starts_line) in zip(chosen.tolist(), syllables, strict=True):
            if earlier := own.get(note):
                text, starts_line = earlier.text + " " * earlier.ends_word + text, earlier.starts_line or starts_line
            own[note] = Syllable(note, 1, text, ends_word, starts_line)
        placed = own | placed
    return tuple(sorted(placed.values()))


def _notes_sung(
    quarters: np.ndarray, starts_line: np.ndarray, singers: list[np.ndarray], is_own: np.ndarray, onsets: np.ndarray
) -> np.ndarray:
    """Each syllable's note: in the part whose rhythm fits the words best or, where that rests, in the next best."""
    nearest = np.array([own[np.searchsorted((onsets[own][1:] + onsets[own][:-1]) / 2, quarters)] for own in singers])
    near = np.abs(onsets[nearest] - quarters) <= REACH_QUARTERS
    fits = near.sum(axis=1) / (np.array([len(own) for own in singers]) + len(quarters))
    ranking = np.argsort(-(fits + (is_own & (near.mean(axis=1) > SINGING_SHARE))), kind="stable")
    starts = starts_line if starts_line.any() else np.diff(quarters, prepend=-np.inf) >= PHRASE_GAP_QUARTERS
    edges = {0, len(quarters), *np.flatnonzero(starts).tolist()}
    rests = np.flatnonzero(np.diff(~near[ranking[0]], prepend=False, append=False)).reshape(-1, 2)
    edges.update(rests[rests[:, 1] - rests[:, 0] >= LEAST_TURN_SYLLABLES].ravel().tolist())
    chosen = np.zeros(len(quarters), int)
    for first, stop in pairwise(sorted(edges)):
        shares = near[ranking, first:stop].mean(axis=1)
        singer = ranking[0 if shares[0] > SINGING_SHARE else shares.argmax()]
        chosen[first:stop] = nearest[singer, first:stop]
    return chosen
