"""A performance from sound: the networks listen to the recording's pitchgram."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np
from numpy.lib.stride_tricks import sliding_window_view

from agogic.audio import pitchgram
from agogic.audio.pitchgram import Pitchgram
from agogic.audio.recording import Envelope, Recording
from agogic.performance.convolution import Network
from agogic.performance.model import Performance
from agogic.performance.network import (
    COARSE_POOLING,
    ONSET,
    SUNG_PITCHES,
    SUSTAIN,
    Networks,
    Strips,
    probabilities,
    shipped_networks,
)
from agogic.performance.posteriorgram import COLUMN_COUNT, FRAME_SECONDS, HIGHEST_PITCH, LOWEST_PITCH, PERCUSSION
from agogic.threads import one_blas_thread

GROUP_POINTS = 2_000_000  # Pitches times frames that are heard at a time.


def listen(recording: Recording, networks: Networks | None = None) -> Performance:
    """The recording must be at the pitchgram's rate. By default the networks are those that come with agogic."""
    return listen_to(*reduced(recording), networks)


def reduced(recording: Recording) -> tuple[Envelope, Pitchgram]:
    """All that is needed of the samples, which are the larger, so that they can be let go."""
    with one_blas_thread():
        return recording.envelope(), pitchgram.pitchgram(recording.samples)


def listen_to(envelope: Envelope, gram: Pitchgram, networks: Networks | None = None) -> Performance:
    networks = networks or shipped_networks()
    with one_blas_thread():
        coarse_rows = pitchgram.pooled(gram.rows)
        heard = _posteriorgram(coarse_rows, networks.coarse, range(LOWEST_PITCH, HIGHEST_PITCH + 1))
    heard[ONSET, PERCUSSION] = _percussiveness(coarse_rows, reach_frames=25)
    tuning_cents = gram.tuning_cents[np.arange(heard.shape[2]) * COARSE_POOLING // pitchgram.BLOCK_FRAMES]
    power = _power(envelope, heard.shape[2])
    detail, listener = _SoundDetail(gram.rows, networks), networks.fingerprint
    return Performance(envelope.name, envelope.seconds, heard, tuning_cents, power, detail, listener, gram)


@dataclass(frozen=True, eq=False)
class _SoundDetail:
    rows: np.ndarray  # The pitchgram's.
    networks: Networks

    @cached_property
    def singing(self) -> np.ndarray:
        return _posteriorgram(pitchgram.pooled(self.rows), self.networks.voice, SUNG_PITCHES)

    @cached_property
    def _drum_strokes(self) -> np.ndarray:
        return _percussiveness(self.rows, reach_frames=100)

    def posteriors(self, strips: Strips) -> np.ndarray:
        heard = probabilities(self.networks.fine, self.rows, strips)
        unpitched = np.repeat(strips.pitches >= LOWEST_PITCH + PERCUSSION, strips.frame_counts)
        if unpitched.any():
            heard[SUSTAIN, unpitched] = 0
            heard[ONSET, unpitched] = 0.1 * self._drum_strokes.take(strips.frames()[unpitched], mode="clip")
        return heard

    def levels(self, frames: np.ndarray) -> np.ndarray:
        semitones = self.rows[pitchgram.LONG_ROW : pitchgram.SHORT_ROW : pitchgram.BINS_A_SEMITONE]
        return semitones[:, frames.clip(0, self.rows.shape[1] - 1)] * np.float32(1 / pitchgram.RANGE_STEPS)


def _posteriorgram(coarse_rows: np.ndarray, network: Network, pitches: range) -> np.ndarray:
    frame_count = coarse_rows.shape[1]
    heard = np.zeros((2, COLUMN_COUNT, frame_count), np.float32)
    for group in np.array_split(pitches, min(len(pitches) * frame_count // GROUP_POINTS + 1, len(pitches))):
        strips = Strips(group, np.zeros(len(group), int), np.full(len(group), frame_count))
        heard[:, group - LOWEST_PITCH] = probabilities(network, coarse_rows, strips).reshape(2, len(group), -1)
    return heard


def _power(envelope: Envelope, frame_count: int) -> np.ndarray:
    hop = max(round(FRAME_SECONDS * envelope.rate_hz), 1)
    frames = envelope.levels[: len(envelope.levels) // hop * hop].reshape(-1, hop)
    return np.pad(np.einsum("fs,fs->f", frames, frames), (0, frame_count - len(frames)))


def _percussiveness(rows: np.ndarray, *, reach_frames: int) -> np.ndarray:
    """How much each frame looks like the start of a sound of no particular pitch, from 0 to 1."""
    flux = rows[pitchgram.FLUX_ROW :].mean(axis=0, dtype=np.float32)
    rise = np.maximum(flux - np.median(flux), 0)
    nearby = sliding_window_view(np.pad(rise, reach_frames), 2 * reach_frames + 1).max(axis=1)
    return (rise / np.maximum(nearby, 30)) ** 2
