"""How far each note lies from its pitch, by the centres of its partials in the pitchgram."""

import numpy as np

from agogic.analysis.timbre import MAGNITUDES
from agogic.audio import pitchgram
from agogic.audio.pitchgram import BIN_COUNT, BINS_A_SEMITONE, LONG_ROW, Pitchgram
from agogic.audio.spectra import pitch_to_hz
from agogic.kernels import kernel
from agogic.search.ranges import blocks

PARTIAL_SEMITONES = 12 * np.log2(np.arange(1, 9))
MOMENTS = np.linspace(0, 1, 7)  # Through the steady part of a note.
EDGE_SECONDS, LONGEST_SECONDS = 0.07, 2.0
REACH_BINS = 4  # To either side of a partial, the valley above which it stands out is sought.
NARROW_BINS = 0.45
LOBE_HZ = 1.2 * pitchgram.RATE_HZ / pitchgram.LONG_SAMPLES  # How wide the window makes a partial.
AGREEING_CENTS = 12.0
BLOCK_NOTES = 1024


def cents_of(gram: Pitchgram, pitches: np.ndarray, seconds: np.ndarray, release_seconds: np.ndarray) -> np.ndarray:
    """From these sounding pitches at A = 440 Hz; NaN where none of a note's partials stands out."""
    lengths = np.minimum(release_seconds - seconds, LONGEST_SECONDS)
    edges = np.minimum(EDGE_SECONDS, lengths / 2)
    frames = ((seconds + edges)[:, None] + (lengths - 2 * edges).clip(0)[:, None] * MOMENTS) / pitchgram.FRAME_SECONDS
    frames = frames.round().astype(int).clip(0, gram.rows.shape[1] - 1)
    cents = np.empty(len(pitches))
    for block in blocks(len(pitches), BLOCK_NOTES):
        chosen = slice(block.start, block.stop)
        offsets, weights = _partials(gram.rows, pitches[chosen], frames[chosen])
        offsets += pitchgram.bank_cents(gram.tuning_cents[frames[chosen] // pitchgram.BLOCK_FRAMES])[:, :, None]
        # Vibrato moves all the partials together, and another note disturbs only some.
        each, strengths = _consensus(offsets, weights)
        middle = np.take_along_axis(each, _weighted_median_index(each, np.sqrt(strengths)), axis=1)
        strengths = np.sqrt(strengths) / (1 + ((each - middle) / (3 * AGREEING_CENTS)) ** 2)
        total = strengths.sum(axis=1)
        cents[chosen] = np.where(total > 0, (each * strengths).sum(axis=1) / total.clip(1e-9), np.nan)
    return cents


def _partials(rows: np.ndarray, pitches: np.ndarray, frames: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """Each partial's cents from where it should be, and their weight, shaped (notes, moments, partials)."""
    ideal = pitches[:, None] + PARTIAL_SEMITONES
    lobe_bins = LOBE_HZ / pitch_to_hz(ideal) * 12 * BINS_A_SEMITONE / np.log(2)
    offsets, weights = np.zeros((2, *frames.shape, len(PARTIAL_SEMITONES)))
    places = (ideal - pitchgram.LOWEST_PITCH) * BINS_A_SEMITONE
    _find_peaks(rows[LONG_ROW : LONG_ROW + BIN_COUNT], MAGNITUDES, frames, places, lobe_bins, offsets, weights)
    return offsets * (100 / BINS_A_SEMITONE), weights


@kernel
def _find_peaks(
    levels: np.ndarray,
    magnitudes: np.ndarray,
    frames: np.ndarray,
    places: np.ndarray,
    lobe_bins: np.ndarray,
    offsets: np.ndarray,
    weights: np.ndarray,
) -> None:
    """Within a bin of each of these fractional places. Where there is none, the weight stays 0."""
    for note in range(len(frames)):
        for partial in range(places.shape[1]):
            middle, lobe = int(places[note, partial] + 0.5), lobe_bins[note, partial]
            if not REACH_BINS <= middle < len(levels) - REACH_BINS:
                continue
            for moment in range(frames.shape[1]):
                column, peak = levels[:, frames[note, moment]], middle - 1
                for place in range(middle, middle + 2):
                    peak = place if column[place] > column[peak] else peak
                low, top, high = np.int64(column[peak - 1]), np.int64(column[peak]), np.int64(column[peak + 1])
                if top < max(low, high):
                    continue
                least = top
                for place in range(middle - REACH_BINS, middle + REACH_BINS + 1):
                    least = min(least, np.int64(column[place]))
                if lobe < NARROW_BINS:  # It is shared between two triangular filters.
                    below, above = magnitudes[low], magnitudes[high]
                    shift = (above - below) / (magnitudes[top] + above + below - 1.5 * min(below, above))
                else:  # The filters sample it, near a parabola's top.
                    shift = (high - low) / 2 / max(2.0 * top - low - high, 1.0)
                offsets[note, moment, partial] = peak + shift - places[note, partial]
                weights[note, moment, partial] = (top - least) ** 2 * np.sqrt(magnitudes[top]) / (1 + lobe**2)


def _consensus(offsets: np.ndarray, weights: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """Along the last axis, the mean of the offsets that agree with their median, and their weight."""
    middle = np.take_along_axis(offsets, _weighted_median_index(offsets, weights), axis=-1)
    weights = weights / (1 + ((offsets - middle) / AGREEING_CENTS) ** 2)
    total = weights.sum(axis=-1)
    return (offsets * weights).sum(axis=-1) / total.clip(1e-9), total


def _weighted_median_index(values: np.ndarray, weights: np.ndarray) -> np.ndarray:
    order = np.argsort(values, axis=-1)
    totals = np.cumsum(np.take_along_axis(weights, order, axis=-1), axis=-1)
    return np.take_along_axis(order, (totals >= totals[..., -1:] / 2).argmax(axis=-1)[..., None], axis=-1)
