"""Learn how each pitch sounds in this recording, and share out the sound after each onset among its strokes.

The spectrum just after an onset is taken to be what rang before it, plus a template for each stroke. The templates are
learnt from the written strokes alone, most of which were played.
"""

from functools import cache
from typing import NamedTuple

import numpy as np

from agogic.analysis.strokes import coarse_frames, is_written
from agogic.audio import pitchgram
from agogic.audio.pitchgram import BIN_COUNT, BINS_A_SEMITONE, LONG_ROW
from agogic.audio.spectra import pitch_to_hz
from agogic.kernels import kernel
from agogic.performance import posteriorgram as grams
from agogic.search.ranges import blocks, expand_ranges
from agogic.threads import in_parallel

PITCHES = np.arange(grams.LOWEST_PITCH, grams.HIGHEST_PITCH + 1)
PITCH_BINS = (PITCHES - pitchgram.LOWEST_PITCH) * BINS_A_SEMITONE
WINDOW_FRAMES = 7  # The long window reaches so far to either side.
MEMBER_SECONDS = (-0.1, 0.1)  # The strokes that are new in the window after a moment.
LEARNING_ROUNDS, GAIN_STEPS = 4, 3
BLOCK_MOMENTS = 1024
NEIGHBOUR_SEMITONES, PRIOR_STROKES = 3.0, 3.0  # A template leans on its neighbours' as much as on so many strokes.
MAGNITUDES = (10 ** (np.arange(256) / (20 * pitchgram.STEPS_A_DECIBEL))).astype(np.float32)


class Shares(NamedTuple):
    """Magnitudes count from the pitchgram's floor."""

    templates: np.ndarray  # (pitches, bins), each adding up to 1.
    explained: np.ndarray  # (moments, bins): by the written strokes, and by what rang before.
    # For each stroke:
    moments: np.ndarray
    gains: np.ndarray
    misfits: np.ndarray  # The log of the sound over what the others explain, averaged over its template.


def share_out(rows: np.ndarray, strokes: np.ndarray) -> Shares:
    _, firsts, moments = np.unique(coarse_frames(strokes["seconds"]).round(), return_index=True, return_inverse=True)
    seconds = np.add.reduceat(strokes["seconds"], firsts) / np.bincount(moments)
    frames = np.rint(seconds / pitchgram.FRAME_SECONDS).astype(int)
    after, before = (
        MAGNITUDES[rows[LONG_ROW : LONG_ROW + BIN_COUNT].take(frames + lag, axis=1, mode="clip").T.copy()]
        for lag in (WINDOW_FRAMES, -WINDOW_FRAMES)
    )
    first, stop = strokes["seconds"].searchsorted(seconds + np.array(MEMBER_SECONDS)[:, None])
    members, offsets = expand_ranges(first, stop - first), np.r_[0, np.cumsum(stop - first)]
    own = offsets[moments] + np.arange(len(strokes)) - first[moments]
    columns, written = (strokes["pitch"] - grams.LOWEST_PITCH)[members], is_written(strokes)[members]
    teaches = np.zeros(len(members), bool)
    teaches[own] = written[own]

    start_gains = np.repeat(after.sum(axis=1) / (stop - first + 1), stop - first).astype(np.float32)
    gains, ringing = start_gains * written, np.full(len(frames), 0.7, np.float32)
    templates, misfits, explained = _combs(), np.zeros(len(members), np.float32), np.empty_like(after)

    def fitted(templates: np.ndarray, steps: int) -> np.ndarray:
        """The sum of each pitch's strokes' shapes."""

        def in_block(block: range) -> np.ndarray:
            rows, shapes = slice(block.start, block.stop), np.zeros_like(templates)
            sound = after[rows], before[rows], offsets[block.start :], columns, written, teaches
            _fit_gains(*sound, templates, steps, ringing[rows], gains, explained[rows], misfits, shapes)
            return shapes

        return np.sum(in_parallel(in_block, blocks(len(frames), BLOCK_MOMENTS)), axis=0)

    for _ in range(LEARNING_ROUNDS):
        templates = _templates(fitted(templates, GAIN_STEPS))
    gains += start_gains * np.float32(0.2)
    fitted(templates, 3 * GAIN_STEPS)
    return Shares(templates, explained, moments, gains[own], np.log(misfits[own] + 1e-3))


@cache
def _combs() -> np.ndarray:
    """Harmonic partials that fall off, as the long window blurs them."""
    numbers = np.arange(1, 21)[:, None, None]
    partials_hz = numbers * pitch_to_hz(PITCHES)[:, None]
    bins_hz = pitch_to_hz(pitchgram.LOWEST_PITCH + np.arange(BIN_COUNT) / BINS_A_SEMITONE)
    widths_hz = np.hypot(0.9 * pitchgram.RATE_HZ / pitchgram.LONG_SAMPLES, 0.017 * bins_hz)
    combs = (np.exp(-0.5 * ((partials_hz - bins_hz) / widths_hz) ** 2) / numbers).sum(axis=0) + 0.005
    return _normalised(combs)


def _templates(shapes: np.ndarray) -> np.ndarray:
    """From the sum of each pitch's strokes' shapes. Its neighbours' are moved to it, so that partials meet."""
    margin = PITCH_BINS[-1] - PITCH_BINS[0]
    places = np.arange(len(PITCHES))[:, None], (PITCH_BINS[-1] - PITCH_BINS)[:, None] + np.arange(BIN_COUNT)
    relative = np.zeros((len(PITCHES), BIN_COUNT + margin), np.float32)
    relative[places] = shapes
    nearness = np.exp(-np.abs(PITCHES[:, None] - PITCHES) / NEIGHBOUR_SEMITONES).astype(np.float32)
    prior = _normalised(_normalised((nearness @ relative)[places] + _combs()) + _combs() / 4)
    return _normalised(shapes + PRIOR_STROKES * prior)


def _normalised(spectra: np.ndarray) -> np.ndarray:
    return (spectra / spectra.sum(axis=1, keepdims=True)).astype(np.float32)


@kernel
def _fit_gains(
    after: np.ndarray,
    before: np.ndarray,
    offsets: np.ndarray,
    columns: np.ndarray,
    written: np.ndarray,
    teaches: np.ndarray,
    templates: np.ndarray,
    steps: int,
    ringing: np.ndarray,
    gains: np.ndarray,
    explained: np.ndarray,
    misfits: np.ndarray,
    shapes: np.ndarray,
) -> None:
    """Multiplicative steps that lower the Kullback-Leibler divergence, moment by moment. A gain of 0 stays 0."""
    one = np.float32(1)
    for moment in range(len(after)):
        heard, rang, model = after[moment], before[moment], explained[moment]
        for step in range(steps + 1):
            for place in range(len(model)):
                model[place] = one + ringing[moment] * rang[place]
            for member in range(offsets[moment], offsets[moment + 1]):
                template, gain = templates[columns[member]], gains[member]
                if gain > 0 and (step < steps or written[member]):
                    for place in range(len(model)):
                        model[place] += gain * template[place]
            if step == steps:
                break
            wanted, total = np.float32(0), np.float32(0)
            for place in range(len(model)):
                model[place] = heard[place] / model[place]
                wanted += model[place] * rang[place]
                total += rang[place]
            ringing[moment] = min(ringing[moment] * wanted / total, np.float32(1.2))
            for member in range(offsets[moment], offsets[moment + 1]):
                if gains[member] > 0:
                    template, factor = templates[columns[member]], np.float32(0)
                    for place in range(len(model)):
                        factor += model[place] * template[place]
                    gains[member] *= factor
                    if teaches[member] and step == steps - 1:
                        shape = shapes[columns[member]]
                        for place in range(len(model)):
                            shape[place] += model[place] * template[place] / factor
        for member in range(offsets[moment], offsets[moment + 1]):
            if gains[member] > 0:
                template, ratio = templates[columns[member]], np.float32(0)
                gain = gains[member] if written[member] else np.float32(0)
                for place in range(len(model)):
                    ratio += template[place] * heard[place] / max(model[place] - gain * template[place], one)
                misfits[member] = ratio
