"""Sampled instruments, played by FluidSynth."""

import subprocess
import tempfile
from dataclasses import replace
from functools import cache
from pathlib import Path

import numpy as np
import symusic
from music import Layer
from synthesis import SAMPLES

from agogic.audio.decode import read_audio
from agogic.audio.pitchgram import RATE_HZ

DRUMS = -1
PROBED_PITCHES = np.arange(30, 102, 6)


def sampled(layers: list[tuple[Layer, int]], bank: Path, pedalling=()):
    """Play (layer, program) pairs. `pedalling` has the times at which the pedal is changed.

    Each key goes down early by its instrument's lag, or a slow attack would teach the networks to answer early.
    """
    early = []
    for layer, program in layers:
        lags = 0 if program == DRUMS else np.interp(layer.pitch, PROBED_PITCHES, _lags_seconds(bank, program))
        early.append((replace(layer, start=np.maximum(layer.start - lags, 0)), program))
    return _played(early, bank, pedalling)


@cache
def _lags_seconds(bank: Path, program: int) -> np.ndarray:
    """How long a note takes to reach a twentieth of its level, at each probed pitch."""
    starts = np.arange(len(PROBED_PITCHES)) * 1.25
    sound = _played([(Layer(starts, starts + 0.3, PROBED_PITCHES, np.full(len(starts), 0.6)), program)], bank)
    peaks = np.maximum.accumulate(np.abs(sound[(starts * RATE_HZ).astype(int)[:, None] + np.arange(4000)]), axis=1)
    return np.argmax(peaks >= 0.05 * peaks[:, -1:], axis=1) / RATE_HZ


def _played(layers: list[tuple[Layer, int]], bank: Path, pedalling=()):
    score = symusic.Score(1000)
    score.tempos.append(symusic.Tempo(0, 60))
    for layer, program in layers:
        track = symusic.Track(program=max(int(program), 0), is_drum=bool(program == DRUMS))
        for start, end, pitch, loudness in zip(layer.start, layer.end, layer.pitch, layer.loudness, strict=True):
            # A key cannot be struck again while it is down.
            again = layer.start[(layer.pitch == pitch) & (layer.start > start)].min(initial=np.inf)
            ticks = max(int((min(end, again) - start) * 1000) - 2, 1)
            track.notes.append(symusic.Note(round(start * 1000), ticks, int(pitch), int(loudness * 126)))
        for change in pedalling:
            track.controls.append(symusic.ControlChange(int(change * 1000) + 10, 64, 0))
            track.controls.append(symusic.ControlChange(int(change * 1000) + 120, 64, 127))
        score.tracks.append(track)
    with tempfile.TemporaryDirectory() as folder:
        midi, wav = Path(folder, "clip.mid"), Path(folder, "clip.wav")
        score.dump_midi(midi)
        options = ["-niq", "-R", "0", "-C", "0", "-O", "float", "-r", "32000", "-o", "synth.dynamic-sample-loading=1"]
        subprocess.run(["fluidsynth", *options, "-F", wav, bank, midi], check=True, capture_output=True)
        sound = read_audio(wav, rate_hz=RATE_HZ).samples[:SAMPLES]
    return np.pad(sound, (0, SAMPLES - len(sound)))
