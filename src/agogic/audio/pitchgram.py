"""The picture of a recording that the networks read: levels by quarter tone, through a long and a short window."""

from dataclasses import dataclass
from functools import lru_cache
from typing import Any

import numpy as np
from numpy.lib.stride_tricks import sliding_window_view

from agogic.audio.fourier import FilterBank
from agogic.audio.onsets import spectral_flux
from agogic.audio.spectra import frame_count, hann, pitch_bank
from agogic.audio.tuning import tuning_curve_cents
from agogic.kernels import kernel
from agogic.search.ranges import blocks
from agogic.threads import in_parallel

RATE_HZ = 16_000
HOP_SAMPLES = 160
FRAME_SECONDS = HOP_SAMPLES / RATE_HZ
LONG_SAMPLES, SHORT_SAMPLES = 2048, 640
LOWEST_PITCH = 23
BINS_A_SEMITONE = 2
BIN_COUNT = 96 * BINS_A_SEMITONE
REGISTERS = ((0, 72), (72, 120), (120, 160), (160, BIN_COUNT))  # Bins below 250 Hz, 1 kHz, 3 kHz and 8 kHz.

# Rows: the long window's bins, the short window's, then each register's mean level and each one's flux.
LONG_ROW, SHORT_ROW, LEVEL_ROW = 0, BIN_COUNT, 2 * BIN_COUNT
FLUX_ROW = LEVEL_ROW + len(REGISTERS)
ROW_COUNT = FLUX_ROW + len(REGISTERS)

STEPS_A_DECIBEL = 2
STEPS_AN_OCTAVE = 20 * STEPS_A_DECIBEL * np.log10(2)  # For twice the magnitude.
FULL_SCALE_STEPS = 235
RANGE_STEPS = 60 * STEPS_A_DECIBEL  # What is kept below the local peak.
LIFT_STEPS = 36 * STEPS_A_DECIBEL  # The most by which a quiet passage is turned up.
BLOCK_FRAMES = 256
POOLING = 4


@dataclass(frozen=True, eq=False)
class Pitchgram:
    rows: np.ndarray  # uint8, (ROW_COUNT, frames), in half decibels above a floor that follows the loudness.
    tuning_cents: np.ndarray  # Of the bins, in each block of BLOCK_FRAMES frames.
    floor: np.ndarray  # uint8, for each frame, in the same steps.


def pitchgram(samples: np.ndarray, tuning_cents: float | None = None) -> Pitchgram:
    """Analyse sound at RATE_HZ, with its bins at the given tuning or, by default, at its own."""
    frame_total = frame_count(len(samples), HOP_SAMPLES)
    if tuning_cents is None:
        tuning = tuning_curve_cents(samples, rate_hz=RATE_HZ, step_samples=BLOCK_FRAMES * HOP_SAMPLES)
    else:
        tuning = np.full(frame_total // BLOCK_FRAMES + 1, tuning_cents)
    gain = np.float32(1 / max(samples.max(), -samples.min(), 1e-30))
    long_window, short_window = hann(LONG_SAMPLES) * gain, hann(SHORT_SAMPLES) * gain
    rows = np.zeros((ROW_COUNT, frame_total), np.uint8)

    def fill(frames: range) -> None:
        cents = bank_cents(tuning[frames.start // BLOCK_FRAMES])
        # The long window changes slowly, so every other frame is enough.
        even = range(frames.start // 2, frames.stop // 2 + 1)
        for row, window, spacing, taken in (LONG_ROW, long_window, 2, even), (SHORT_ROW, short_window, 1, frames):
            bands = _bank(len(window), cents).bands(samples, taken, window=window, hop_samples=spacing * HOP_SAMPLES)
            _fill_levels(bands, spacing, rows[row : row + BIN_COUNT], frames.start, frames.stop)

    in_parallel(fill, blocks(frame_total, BLOCK_FRAMES))
    floor = _follow_loudness(rows[:LEVEL_ROW])

    def summarise(frames: range) -> None:
        before = min(frames.start, 1)
        block = rows[:, frames.start - before : frames.stop]
        for index, (low, high) in enumerate(REGISTERS):
            register = block[SHORT_ROW + low : SHORT_ROW + high]
            block[LEVEL_ROW + index, before:] = register[:, before:].sum(axis=0, dtype=np.uint16) // (high - low)
            block[FLUX_ROW + index, before:] = np.minimum(spectral_flux(register.T)[before:] * (6 / (high - low)), 255)

    in_parallel(summarise, blocks(frame_total, 32 * BLOCK_FRAMES))
    return Pitchgram(rows, tuning, floor)


def bank_cents(tuning_cents: Any) -> Any:
    """The tuning that the bins really have: a few filter banks serve for all."""
    return 4 * np.round(tuning_cents / 4)


def pooled(rows: np.ndarray) -> np.ndarray:
    """The largest value in each run of POOLING frames."""
    result = np.empty((len(rows), -(-rows.shape[1] // POOLING)), np.uint8)
    result[:, -1] = rows[:, POOLING * (result.shape[1] - 1) :].max(axis=1)
    _pool(rows, result)
    return result


@kernel
def _pool(rows: np.ndarray, result: np.ndarray) -> None:
    for row in range(len(rows)):
        levels, tops = rows[row], result[row]
        for run in range(len(levels) // POOLING):
            top = levels[POOLING * run]
            for frame in range(1, POOLING):
                top = max(top, levels[POOLING * run + frame])
            tops[run] = top


@lru_cache(maxsize=64)
def _bank(window_samples: int, cents: float) -> FilterBank:
    pitches = LOWEST_PITCH + np.arange(BIN_COUNT) / BINS_A_SEMITONE + cents / 100
    return FilterBank(pitch_bank(pitches, window_samples=window_samples, rate_hz=RATE_HZ))


@kernel
def _fill_levels(magnitudes: np.ndarray, spacing: int, rows: np.ndarray, start: int, stop: int) -> None:
    """Write these frames. With a spacing of 2, every other one lies halfway between two columns of the magnitudes."""
    for row in range(len(rows)):
        values, levels = magnitudes[row], rows[row, start:stop]
        for index in range(len(values)):
            level = np.float32(STEPS_AN_OCTAVE) * _log2(values[index]) + np.float32(FULL_SCALE_STEPS)
            values[index] = min(max(level, np.float32(0)), np.float32(255))
        if spacing == 1:
            for index in range(len(levels)):
                levels[index] = np.int32(values[index])
            continue
        for index in range(len(levels) // 2):
            levels[2 * index] = np.int32(values[index])
            levels[2 * index + 1] = np.int32((values[index] + values[index + 1]) * np.float32(0.5))
        if len(levels) % 2:
            levels[-1] = np.int32(values[len(levels) // 2])


@kernel
def _log2(value: np.float32) -> np.float32:
    """To five decimals, from the exponent's bits and a short series. Unlike the library's, this vectorises."""
    bits = np.float32(value).view(np.int32)
    fraction = np.int32(bits & 0x7F_FFFF | 0x3F80_0000).view(np.float32)  # From 1 to 2.
    ratio = (fraction - np.float32(np.sqrt(2))) / (fraction + np.float32(np.sqrt(2)))
    series = np.float32(1) + ratio * ratio * (np.float32(1 / 3) + ratio * ratio * np.float32(1 / 5))
    return np.float32(np.int32(bits >> 23)) - np.float32(126.5) + np.float32(2 / np.log(2)) * ratio * series


def _follow_loudness(levels: np.ndarray) -> np.ndarray:
    """Measure levels from a floor under the nearby peak, so that soft and loud playing look alike. Returns it."""
    peaks = levels[:BIN_COUNT].max(axis=0)
    coarse = np.maximum.reduceat(peaks, np.arange(0, len(peaks), 10)).astype(np.float32)
    nearby = sliding_window_view(np.pad(coarse, 15, "edge"), 31).max(axis=1)
    nearby = np.maximum(nearby, np.percentile(nearby, 95) - LIFT_STEPS)
    smooth = sliding_window_view(np.pad(nearby, 10, "edge"), 21).mean(axis=1)
    knots, floor = (np.arange(len(smooth)) * 10.0 + 5, np.maximum(smooth - RANGE_STEPS, 0).astype(float)), peaks
    for frames in blocks(len(floor), 256 * BLOCK_FRAMES):
        floor[frames.start : frames.stop] = np.interp(np.arange(frames.start, frames.stop), *knots)
    np.maximum(levels, floor, out=levels)
    levels -= floor
    return floor
