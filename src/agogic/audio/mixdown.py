"""Any number of channels into one, at the wanted rate, a block at a time."""

import math
from collections.abc import Sequence

import numpy as np
import soxr

from agogic import limits
from agogic.audio.recording import Recording
from agogic.errors import InputError

CLEAR_CORRELATION = 0.5  # A channel that clearly opposes the loudest is turned over, lest the two cancel.
CORRELATION_STRIDE = 61
TURN_SECONDS = 0.05
LOUDEST_SAMPLE = 1e12  # Far above unscaled 32-bit integers, yet safe to square.


class Mixdown:
    """Is given consecutive blocks, and keeps the part of them between `start_seconds` and `end_seconds`."""

    def __init__(
        self, name: str, source_hz: float, rate_hz: int, start_seconds: float, end_seconds: float | None
    ) -> None:
        low, high = limits.SAMPLE_RATES_HZ
        if not low <= source_hz <= high:
            raise InputError(f"{name}: a sample rate of {source_hz:g} Hz is outside {low:,} to {high:,} Hz")
        if not 0 <= start_seconds < 1e9:
            raise InputError(f"{name}: the start must be a time from 0 on, not {start_seconds:g} s")
        if end_seconds is not None and not end_seconds > start_seconds:
            raise InputError(f"{name}: the end ({end_seconds:g} s) must come after the start ({start_seconds:g} s)")
        self.name, self.source_hz, self.rate_hz = name, source_hz, rate_hz
        self.start_seconds = start_seconds
        self.end_seconds = math.inf if end_seconds is None else end_seconds
        self.position = 0  # In the source's samples, of the next block.
        self._first = round(start_seconds * source_hz)
        self._stop = round(min(self.end_seconds, 1e10) * source_hz)
        self._resampler = None if source_hz == rate_hz else soxr.ResampleStream(source_hz, rate_hz, 1)
        self._kept = bytearray()  # Grows in place, so that a long recording is never held twice.
        self._signs: np.ndarray | None = None
        self._heard = False
        self._channel_count = 1

    @property
    def seconds(self) -> float:
        """How far the source has come."""
        return self.position / self.source_hz

    @property
    def is_full(self) -> bool:
        return self.position >= self._stop

    def check_length(self, source_seconds: float) -> None:
        if min(source_seconds, self.end_seconds) - self.start_seconds > limits.AUDIO_HOURS * 3600:
            cause = f"longer than the limit of {limits.AUDIO_HOURS} hours; choose a stretch with --start and --end"
            raise InputError(f"{self.name}: {cause}")

    def add_at(self, seconds: float, channels: Sequence[np.ndarray]) -> None:
        """A gap before this block is filled with silence, and what overlaps the last one is left out."""
        self.check_length(seconds)
        position = round(seconds * self.source_hz)
        if abs(position - self.position) <= 1:  # Rounding.
            position = self.position
        self.position = max(self.position, min(position, self._first))
        while self.position < position and not self.is_full:
            self.add([np.zeros(min(position - self.position, round(self.source_hz)), np.float32)])
        self.add([channel[max(self.position - position, 0) :] for channel in channels])

    def add(self, channels: Sequence[np.ndarray]) -> None:
        wanted = slice(max(self._first - self.position, 0), max(self._stop - self.position, 0))
        self.position += len(channels[0])
        self.check_length(self.seconds)
        channels = [channel[wanted] for channel in channels]
        if not len(channels[0]):
            return
        with np.errstate(all="ignore"):
            mono = channels[0] if len(channels) == 1 else self._mix(channels)
        self._heard = self._heard or bool(np.any(mono != mono[0]))
        self._channel_count = max(self._channel_count, len(channels))
        self._keep(mono)

    def drained(self, *, last: bool = False) -> np.ndarray:
        """The channels' sum since the last call, for a caller that holds only a block at a time."""
        self._keep(np.zeros(0, np.float32), last)
        kept, self._kept = self._kept, bytearray()
        return np.frombuffer(kept, np.float32)

    def recording(self) -> Recording:
        if self._first and self.position <= self._first:
            cause = f"the start ({self.start_seconds:g} s) is past the end of the recording"
            raise InputError(f"{self.name}: {cause}")
        self._keep(np.zeros(0, np.float32), last=True)
        if not self._kept:
            raise InputError(f"{self.name}: the recording is empty")
        if not self._heard:
            whole = not self._first and not self.is_full
            raise InputError(f"{self.name}: the {'recording' if whole else 'chosen stretch'} is silent")
        samples = np.frombuffer(self._kept, np.float32)
        if not -LOUDEST_SAMPLE < samples.min() <= samples.max() < LOUDEST_SAMPLE:
            raise InputError(f"{self.name}: some samples are not a number, infinite or absurdly large")
        samples /= self._channel_count
        return Recording(self.name, samples, self.rate_hz, self.start_seconds)

    def _keep(self, mono: np.ndarray, last: bool = False) -> None:
        self._kept += (self._resampler.resample_chunk(mono, last) if self._resampler else mono).data

    def _mix(self, channels: Sequence[np.ndarray]) -> np.ndarray:
        """The channels' sum, in few steps: after each, this thread must wait its turn for the interpreter."""
        sample = np.array([channel[::CORRELATION_STRIDE] for channel in channels], np.float64)
        sums = sample.sum(axis=1)
        products = np.einsum("it,jt->ij", sample, sample) - np.outer(sums, sums) / sample.shape[1]
        powers = products.diagonal()
        loudest = powers.argmax()
        correlations = products[loudest] / np.sqrt(powers * powers[loudest])
        earlier = 1 if self._signs is None else self._signs * self._signs[loudest]
        signs = np.where(np.abs(correlations) > CLEAR_CORRELATION, np.sign(correlations), earlier)
        signs *= signs[0]
        mono, total = channels[0], np.empty_like(channels[0])
        for index, channel in enumerate(channels[1:], 1):
            mono = (np.add if signs[index] > 0 else np.subtract)(mono, channel, out=total)
            if self._signs is not None and self._signs[index] != signs[index]:  # A sudden turn would click.
                turning = channel[: round(TURN_SECONDS * self.source_hz)]
                mono[: len(turning)] -= np.linspace(2 * signs[index], 0, len(turning)) * turning
        self._signs = signs
        return mono
