"""The recording with clicks, or beside the synthesized score, to check an alignment by ear."""

import numpy as np

from agogic.errors import InputError
from agogic.export.synthesizer import PEAK, gain, synthesize, wav_file
from agogic.inputs.sources import Inputs
from agogic.result.model import Result
from agogic.score.model import UNPITCHED

RATE_HZ = 22_050  # The longest recording, in stereo, still fits a WAV file's 4 GB.
CLICK_SECONDS = 0.04
CLICK_HZ, DOWNBEAT_HZ = 1500, 2250
CLICK_PEAK = 0.35


def wav_bytes(result: Result, inputs: Inputs, by: str, sound: str) -> bytes:
    if sound not in ("clicks", "score"):
        raise InputError(f"{sound}: no such sound; choose clicks or score")
    samples = inputs.recording(RATE_HZ).samples
    if sound == "score":
        score = _score(result, len(samples))
        return wav_file([samples, score], [[gain(samples), 0], [0, gain(score)]], rate_hz=RATE_HZ)
    clicks = _clicks(result, by, len(samples))
    return wav_file([samples, clicks], [[gain(samples, PEAK - CLICK_PEAK), CLICK_PEAK]], rate_hz=RATE_HZ)


def _clicks(result: Result, by: str, sample_count: int) -> np.ndarray:
    table, mix = result.table(by), np.zeros(sample_count, np.float32)
    if by == "note":
        # One click for a chord, at its first note.
        table = table[np.unique(result.note_played_quarters, return_index=True)[1]]
    seconds = np.arange(round(CLICK_SECONDS * RATE_HZ)) / RATE_HZ
    clicks = np.sin(2 * np.pi * np.outer([CLICK_HZ, DOWNBEAT_HZ], seconds)) * np.exp(-150 * seconds)
    starts = np.round((table["seconds"] - result.start_seconds) * RATE_HZ).clip(0, len(mix)).astype(int)
    for start, downbeat in zip(starts, (table["beat"] == 1).astype(int), strict=True):
        mix[start : start + len(seconds)] += clicks[downbeat, : len(mix) - start]
    return mix


def _score(result: Result, sample_count: int) -> np.ndarray:
    """In the recording's own key and tuning."""
    notes = result.notes
    pitches = notes["pitch"] + result.transposition_semitones + result.tuning_cents / 100
    return synthesize(
        notes["seconds"] - result.start_seconds,
        notes["end_seconds"] - result.start_seconds,
        np.where(notes["pitch"] == UNPITCHED, np.nan, pitches),
        np.full(len(notes), 80),
        rate_hz=RATE_HZ,
        sample_count=sample_count,
    )
