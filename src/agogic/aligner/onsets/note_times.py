"""Time the events in frames of 10 ms, then each attack around its event, as far as this performance spreads them."""

from dataclasses import replace
from typing import NamedTuple

import numpy as np

from agogic.aligner.evidence import Evidence
from agogic.aligner.onsets.event_times import OnsetPosteriors, attack_weights, band_of
from agogic.aligner.onsets.events import ScoreEvents
from agogic.aligner.onsets.rhythm import measured_freedom, rhythm_of
from agogic.audio.pitchgram import FRAME_SECONDS
from agogic.performance import posteriorgram as grams
from agogic.performance.network import COARSE_POOLING, ONSET, SUSTAIN, Strips
from agogic.search.band import Band
from agogic.search.hidden_tempo import boundary_posteriors
from agogic.search.means import convolved
from agogic.search.ranges import expand_ranges
from agogic.search.spreads import Spreads

REACH_FRAMES = 12  # How far an attack may lie from its event.
SPREADS_FRAMES = np.geomspace(0.5, 4, 13)
SOLO_SLIPS = np.array([0, -0.5, 0.5, -1, 1, -2, 2, -3, 3])  # Semitones by which a soloist may miss a note.
TAIL_SHARE = 0.002  # Of the rough posterior, left out of the band at either end.
MARGIN_SECONDS = 0.04
LEAST_LIKELIHOOD = 0.0003  # Of an onset, so that a missing note costs only so much.
SUSTAIN_WEIGHT = 0.5
RISE_KERNEL = np.sign(np.arange(REACH_FRAMES, -REACH_FRAMES - 1, -1, dtype=np.float32)) * (3 / REACH_FRAMES)
SLIP_ODDS = 0.7  # For each semitone.


class AttackTimes(NamedTuple):
    event_seconds: np.ndarray
    # For each attack:
    seconds: np.ndarray
    share_near: np.ndarray  # Of its posterior, within 100 ms.
    clarity: np.ndarray  # How probable an onset of its pitch is about then, by the sound alone.
    sharpness: np.ndarray  # The share of that which lies within 10 ms.


def time_attacks(events: ScoreEvents, evidence: Evidence, rough: OnsetPosteriors) -> AttackTimes:
    low, middle, high = (rough.quantile_seconds(share) for share in (TAIL_SHARE, 0.5, 1 - TAIL_SHARE))
    earliest, latest = np.maximum(low - MARGIN_SECONDS, middle - 1), np.minimum(high + MARGIN_SECONDS, middle + 1)
    band = band_of(
        *np.array([earliest, latest, events.pinned_seconds]) / FRAME_SECONDS,
        frame_count=evidence.performance.frame_count * COARSE_POOLING,
    )
    owners, columns, _ = events.attacks
    widths = band.widths[owners]
    strips = Strips(
        _sounding_columns(events, evidence, middle) + grams.LOWEST_PITCH, band.first[owners], widths
    ).widened(REACH_FRAMES)
    around = Band(strips.first_frames, strips.offsets)
    if evidence.solo:
        onsets = likelihoods = _solo_onsets(evidence, strips, events, middle)
    else:
        sustain, onsets = evidence.performance.detail.posteriors(strips)
        # Among other notes an onset may be masked, and yet the pitch is there after it and not before.
        likelihoods = onsets * np.exp(convolved(sustain, RISE_KERNEL))
    # The network is surer of the very frame than real sound allows.
    likelihoods = convolved(likelihoods, np.array([0.25, 0.5, 0.25])) + LEAST_LIKELIHOOD
    kernel = _spread_kernel(_measured_spread(around, likelihoods, owners, middle / FRAME_SECONDS))

    # The cells of each attack's strip that are its event's, and the same cells in the events' band.
    inner, cells = (
        expand_ranges(around.offsets[:-1] + REACH_FRAMES, widths),
        expand_ranges(band.offsets[owners], widths),
    )
    support = np.log(convolved(likelihoods, kernel)[inner])
    support *= np.repeat(attack_weights(owners).astype(np.float32), widths)
    costs = SUSTAIN_WEIGHT * _sustain_costs(band, rough) - np.bincount(cells, support, band.size)
    rhythm = rhythm_of(events, middle, frame_seconds=FRAME_SECONDS, freedom=measured_freedom(events, middle))
    event_posteriors = boundary_posteriors(band, costs, rhythm)

    # Each attack's own evidence, times where everything else puts it.
    others = np.zeros(around.size)
    others[inner] = event_posteriors[cells] * np.exp(-support)
    posteriors = convolved(others, kernel) * likelihoods
    event_frames = Spreads(band, event_posteriors).quantile_frames(0.5)
    posteriors = posteriors * _own_side(around, columns, event_frames[owners]) + 1e-200
    posteriors /= np.repeat(np.add.reduceat(posteriors, around.offsets[:-1]), strips.frame_counts)
    spreads, heard = Spreads(around, posteriors), Spreads(around, onsets + LEAST_LIKELIHOOD)
    frames = spreads.quantile_frames(0.5)
    clarity, peak = (heard.share_near(frames, reach) for reach in (3, 1))
    return AttackTimes(
        event_frames * FRAME_SECONDS,
        frames * FRAME_SECONDS,
        spreads.share_near(frames, 0.1 / FRAME_SECONDS),
        clarity,
        peak / np.maximum(clarity, 1e-9),
    )


def _sounding_columns(events: ScoreEvents, evidence: Evidence, event_seconds: np.ndarray) -> np.ndarray:
    """Each attack's column, with a chord symbol's pitch class put in the octave where it starts most clearly."""
    owners, columns, _ = events.attacks
    chordal = np.flatnonzero(columns >= grams.COLUMN_COUNT)
    members = grams.class_members(columns[chordal])
    frames = (event_seconds[owners[chordal]] / grams.FRAME_SECONDS).astype(int) + np.arange(-1, 2)[:, None]
    onsets = evidence.posteriorgram[ONSET, members, frames.clip(0, evidence.performance.frame_count - 1)[:, :, None]]
    columns = columns.copy()
    columns[chordal] = members[np.arange(len(chordal)), onsets.sum(axis=0).argmax(axis=1)]
    return columns


def _own_side(around: Band, columns: np.ndarray, frames: np.ndarray) -> np.ndarray:
    """Which cells are nearer to their attack's event than to that of another attack of the same pitch."""
    order = np.argsort(columns, kind="stable")
    middles = np.where(np.diff(columns[order]) == 0, (frames[order][1:] + frames[order][:-1]) / 2, np.nan)
    limits = np.empty((2, len(order)))
    limits[:, order] = np.r_[np.nan, middles], np.r_[middles, np.nan]
    low, high = np.repeat(limits, around.widths, axis=1)
    cells = around.frames()
    return ~((cells < low - 0.5) | (cells > high + 0.5))


def _solo_onsets(evidence: Evidence, strips: Strips, events: ScoreEvents, event_seconds: np.ndarray) -> np.ndarray:
    """Listen for each note at the pitch that was really sung or played."""
    owners, columns, _ = events.attacks
    starts = (event_seconds / grams.FRAME_SECONDS).astype(int).clip(0, evidence.posteriorgram.shape[2] - 1)
    stops = np.clip(np.r_[starts[1:], evidence.posteriorgram.shape[2]], starts + 1, starts + 15)
    sums = np.pad(np.cumsum(evidence.posteriorgram[SUSTAIN, : grams.PERCUSSION], axis=1), ((0, 0), (1, 0)))
    held = (sums[:, stops] - sums[:, starts]) / (stops - starts)
    sides = (side(columns + SOLO_SLIPS[:, None]).astype(int).clip(0, len(held) - 1) for side in (np.floor, np.ceil))
    fits = (sum(held[side, owners] for side in sides) / 2 + 0.05) * SLIP_ODDS ** np.abs(SOLO_SLIPS[:, None])
    slips = SOLO_SLIPS[fits.argmax(axis=0)] * (columns != grams.PERCUSSION)
    written, sung = (
        evidence.performance.detail.posteriors(replace(strips, pitches=strips.pitches + slip))[ONSET]
        for slip in (0, slips)
    )
    return 0.7 * sung + 0.3 * written


def _spread_kernel(spread_frames: float) -> np.ndarray:
    """How likely an attack is at each distance from its event."""
    kernel = (1 + (np.arange(-REACH_FRAMES, REACH_FRAMES + 1) / spread_frames) ** 2 / 3) ** -2
    return (kernel / kernel.sum()).astype(np.float32)


def _measured_spread(around: Band, likelihoods: np.ndarray, owners: np.ndarray, event_frames: np.ndarray) -> float:
    """The spread that best explains pairs of attacks in one chord."""
    lower = np.flatnonzero(np.diff(owners) == 0)
    lower = lower[:: len(lower) // 600 + 1]
    if len(lower) < 10:
        return 1.5
    lags = np.arange(2 * REACH_FRAMES + 1)
    starts = np.rint(event_frames[owners[lower]]).astype(int) - around.first[lower] - REACH_FRAMES
    windows = starts.clip(0, around.widths[lower] - len(lags))[:, None] + lags
    one, other = (likelihoods[around.offsets[attack, None] + windows] for attack in (lower, lower + 1))

    def fit(spread: float) -> float:
        kernel = _spread_kernel(spread)
        apart = np.convolve(kernel, kernel)[lags[:, None] - lags + 2 * REACH_FRAMES]
        return float(np.log(((one @ apart) * other).sum(axis=1)).sum())

    # Shared partials make two attacks look closer together than they are.
    return float(2.0 * max(SPREADS_FRAMES, key=fit))


def _sustain_costs(band: Band, rough: OnsetPosteriors) -> np.ndarray:
    """Those of the longer frames, interpolated."""
    owners = np.repeat(np.arange(len(band.first)), band.widths)
    longer = rough.spreads.band
    frames = (band.frames() + 0.5) * (FRAME_SECONDS / grams.FRAME_SECONDS) - longer.first[owners]
    cells = longer.offsets[owners] + frames.clip(0, longer.widths[owners] - 1)
    return np.interp(cells, np.arange(longer.size), rough.sustain_costs)
