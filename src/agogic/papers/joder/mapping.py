"""Joder's templates: a mapping matrix times a concurrency's pitch vector, matched by Kullback-Leibler divergence.

A mapping has a row for each bin of a representation, a column for each MIDI pitch, and a last column for noise.
"""

import numpy as np

from agogic.audio.spectra import pitch_to_hz
from agogic.papers.concurrencies import PITCHES
from agogic.papers.joder.representations import BIN_HZ, SEMIGRAM_PITCHES, SPECTROGRAM_HZ, Representation

HARMONICS = np.arange(1, 7)
PEAK_CENTS = 30
SPREAD = 0.01  # Of each note's template, evenly over all bins: learning multiplies, so it could never leave a zero.


def heuristic_mapping(representation: Representation, power: float) -> np.ndarray:
    """Each column sums to 1. The k-th harmonic has the magnitude 1 / k."""
    pitches = np.arange(PITCHES)
    harmonic_pitches = pitches[:, None] + np.rint(12 * np.log2(HARMONICS))
    if representation == "chroma":
        peaks = np.arange(12)[:, None, None] == harmonic_pitches % 12
    elif representation == "semigram":
        peaks = SEMIGRAM_PITCHES[:, None, None] == harmonic_pitches
    else:
        centres_hz = pitch_to_hz(pitches)[:, None] * HARMONICS
        widths_hz = np.maximum(centres_hz * (2 ** (PEAK_CENTS / 1200) - 1), BIN_HZ)
        peaks = np.exp(-0.5 * ((SPECTROGRAM_HZ[:, None, None] - centres_hz) / widths_hz) ** 2) / widths_hz * BIN_HZ
    notes = peaks @ (1.0 / HARMONICS**power)
    mapping = np.c_[notes, np.zeros(len(notes))] + SPREAD / len(notes)
    return mapping / mapping.sum(axis=0)


def pitch_vectors(counts: np.ndarray, noise_share: float) -> np.ndarray:
    """Each row sums to 1. A rest is all noise."""
    notes = (1 - noise_share) * counts / np.maximum(counts.sum(axis=1, keepdims=True), 1)
    return np.c_[notes, 1 - notes.sum(axis=1)]


def own_terms(frames: np.ndarray) -> np.ndarray:
    """For each frame, the part of its divergence that no template changes."""
    return (frames * (np.log(frames) - 1)).sum(axis=1)


def divergences(frames: np.ndarray, templates: np.ndarray, own: np.ndarray) -> np.ndarray:
    """Templates by frames: the sum over bins of y log(y / u) - y + u. `own` is the frames' `own_terms`."""
    return templates.sum(axis=1, keepdims=True) + own - np.log(templates) @ frames.T
