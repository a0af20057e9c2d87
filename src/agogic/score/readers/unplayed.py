"""Noteheads that are printed, but add no sound."""

import numpy as np

from agogic.score.readers.heads import VELOCITIES

DOUBLED_SHARE = 0.9  # Tablature may show a few notes that its staff of notation lacks.


def silent(heads: np.ndarray) -> np.ndarray:
    """A mask of the notes with no velocity. A part with no other notes was only muted for playback, and is restored."""
    quiet = heads["velocity"] == 0
    muted = quiet & ~np.isin(heads["part"], heads["part"][~quiet]) if quiet.any() else quiet
    heads["velocity"][muted] = VELOCITIES["mf"]
    return quiet & ~muted


def doubling_tablature(heads: np.ndarray, tablatures: set[tuple[int, int]]) -> np.ndarray:
    """A mask of the notes of tablature staves that repeat notation in their own part or in one beside it."""
    doubling = np.zeros(len(heads), bool)
    if not tablatures:
        return doubling
    # Guitar music is often encoded an octave above its sound on one staff, and not on the other.
    sounds = (heads["quarter"] * 1000).round().astype(np.int64) * 12 + heads["pitch"] % 12
    staves = {key: (heads["part"] == key[0]) & (heads["staff"] == key[1]) for key in sorted(tablatures)}
    notation = ~np.logical_or.reduce(list(staves.values()))
    for (part, _), on_staff in staves.items():
        for beside in (part, part - 1, part + 1):
            written = sounds[notation & (heads["part"] == beside)]
            doubled = np.isin(sounds[on_staff], written)
            follows = beside == part or np.isin(written, sounds[on_staff]).sum() >= DOUBLED_SHARE * len(written)
            if follows and doubled.sum() >= (0.5 if beside == part else DOUBLED_SHARE) * len(doubled):
                doubling[on_staff] = doubled
                break
    return doubling
