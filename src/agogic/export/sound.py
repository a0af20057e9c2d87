"""An alignment as sound: clicks, with or without the recording, or the synthesized score beside it."""

from collections.abc import Iterator
from pathlib import Path

import numpy as np

from agogic.audio.spool import BLOCK_SAMPLES, Spool
from agogic.audio.synthesizer import PEAK, RELEASE_SECONDS, RING_SECONDS, synthesize
from agogic.audio.wav import write_wav
from agogic.errors import InputError
from agogic.export.stretched import write_on_grid
from agogic.export.tables import rows_to_write
from agogic.inputs.options import SOUNDS
from agogic.inputs.sound import mono_sound
from agogic.inputs.sources import SourcedResult
from agogic.result.model import Result
from agogic.result.written import PLAIN_VELOCITY
from agogic.score.model import UNPITCHED, Score
from agogic.search.ranges import blocks

RATE_HZ = 22_050  # The longest recording, in stereo, still fits a WAV file's 4 GB.
CLICK_SECONDS = 0.04
CLICK_HZ, DOWNBEAT_HZ = 1500, 2250
CLICK_PEAK = 0.35
CHORD_C, BASS_C = 60, 48  # Chords are voiced in the octaves above these.
SYNTHESIS_SAMPLES = 16 * BLOCK_SAMPLES  # Each pitch's tone is computed anew for so many.


def write_sound(result: SourcedResult, path: Path, *, by: str | None, sound: str, tempo: float | None) -> None:
    if sound not in SOUNDS:
        raise InputError(f"{sound}: no such sound; choose from {', '.join(SOUNDS)}")
    if sound in ("score", "stretched"):
        result.require_notes(f"--sound {sound}")
    if sound == "stretched":
        write_on_grid(result, path, tempo)
        return
    with path.open("wb") as file:
        write_wav(file, _mix(result, by, sound), channel_count=2 if sound == "score" else 1, rate_hz=RATE_HZ)


def _mix(result: SourcedResult, by: str | None, sound: str) -> Iterator[np.ndarray]:
    if sound == "click-only":
        count = max(round((result.end_seconds - result.start_seconds) * RATE_HZ), 1)
        return (PEAK * block for block in _clicks(result, by, count))
    recording = mono_sound(result.inputs, RATE_HZ)
    if sound == "score":
        score = Spool(_score(result, recording.sample_count), RATE_HZ)
        return map(np.vstack, zip(recording.blocks(PEAK), score.blocks(PEAK), strict=True))
    pairs = zip(recording.blocks(PEAK - CLICK_PEAK), _clicks(result, by, recording.sample_count), strict=True)
    return (block + CLICK_PEAK * clicks for block, clicks in pairs)


def _clicks(result: Result, by: str | None, sample_count: int) -> Iterator[np.ndarray]:
    by = by or ("measure" if result.is_printed else "beat")
    table = rows_to_write(result, by)
    if by == "note":
        # One click for a chord, at its first note.
        table = table[np.unique(result.note_played_quarters, return_index=True)[1]]
    elif by == "beat" and (table["seconds"][:1] <= result.start_seconds).any():
        # The recording starts inside the opening rests, whose beats are squeezed in and have no tempo.
        table = table[np.argmax(table["tempo"] > 0) :]
    seconds = np.arange(length := round(CLICK_SECONDS * RATE_HZ)) / RATE_HZ
    clicks = np.sin(2 * np.pi * np.outer([CLICK_HZ, DOWNBEAT_HZ], seconds)) * np.exp(-150 * seconds)
    starts = np.round((table["seconds"] - result.start_seconds) * RATE_HZ).clip(0).astype(int)
    downbeats = (table["beat"] == 1).astype(int)
    for span in blocks(sample_count, BLOCK_SAMPLES):
        mix = np.zeros(length + len(span) + length, np.float32)  # With room for the clicks that cross its edges.
        near = (starts > span.start - length) & (starts < span.stop)
        for start, downbeat in zip(starts[near] - span.start + length, downbeats[near], strict=True):
            mix[start : start + length] += clicks[downbeat]
        yield mix[None, length:-length]


def _score(result: SourcedResult, sample_count: int) -> Iterator[np.ndarray]:
    """In the recording's own key and tuning."""
    notes = result.notes
    sounds = np.c_[
        notes["seconds"], notes["end_seconds"], np.where(notes["pitch"] == UNPITCHED, np.nan, notes["pitch"])
    ]
    if len(result.chords) and len(result.beats_without_notes()):
        sounds = np.r_[sounds, _strums(result, result.inputs.score())]
    times = sounds[:, :2].T - result.start_seconds
    pitches = sounds[:, 2] + result.transposition_semitones + result.tuning_cents / 100
    lead = round((RING_SECONDS + RELEASE_SECONDS) * RATE_HZ)  # Notes that start so long before a block reach into it.
    for span in blocks(sample_count, SYNTHESIS_SAMPLES):
        starts, ends = times - (span.start - lead) / RATE_HZ
        near = (starts >= 0) & (starts < (lead + len(span)) / RATE_HZ)
        velocities = np.full(near.sum(), PLAIN_VELOCITY)
        samples = synthesize(
            starts[near], ends[near], pitches[near], velocities, rate_hz=RATE_HZ, sample_count=lead + len(span)
        )
        yield samples[lead:]


def _strums(result: Result, score: Score) -> np.ndarray:
    """Rows of start, end and pitch: the chord that holds, struck on each beat of the bars that have no notes."""
    voicings = {
        chord.id: [CHORD_C + step for step in chord.pitch_classes]
        + [BASS_C + (chord.pitch_classes[0] if chord.bass is None else chord.bass)]
        for chord in score.chords
        if chord.pitch_classes
    }
    beats = result.beats_without_notes()
    chord_ids = np.r_[[""], result.chords["chord_id"]][result.chords["seconds"].searchsorted(beats["seconds"], "right")]
    strums = zip(beats["seconds"], beats["end_seconds"], chord_ids, strict=True)
    return np.reshape([(start, end, pitch) for start, end, one in strums for pitch in voicings.get(one, ())], (-1, 3))
