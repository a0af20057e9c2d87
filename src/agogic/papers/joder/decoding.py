"""The four timing models, over the same observation features."""

from collections.abc import Iterator
from typing import NamedTuple

import numpy as np

from agogic.errors import InputError
from agogic.papers.concurrencies import Concurrencies
from agogic.papers.joder.mapping import pitch_vectors
from agogic.papers.joder.neighbourhood import integrated_divergences
from agogic.papers.joder.problem import Observations
from agogic.papers.joder.pruning import pruned_band
from agogic.papers.joder.representations import HOP_SECONDS
from agogic.papers.joder.settings import Settings, has_ties
from agogic.papers.joder.tempogram import cyclic_tempogram
from agogic.search.band import Band, band_between, summed_costs
from agogic.search.convex import Quadratic, cheapest_path
from agogic.search.tempo_path import cheapest_tempo_path

TEMPO_RATIOS = 2 ** (np.arange(-12, 13) / 8)  # To the recording's mean tempo.
LEAST_SCALE_FRAMES = 3  # A shorter concurrency is held no tighter than this, since its ends are rounded to frames.
MAX_BYTES = 4 << 30


class Decoded(NamedTuple):
    boundaries: np.ndarray
    cost: float
    band: Band  # What was searched.


def decode(
    method: str, observations: Observations, concurrencies: Concurrencies, mapping: np.ndarray, settings: Settings
) -> Decoded:
    frames, stretched = observations.frames, observations.stretched(concurrencies)
    templates = (pitch_vectors(concurrencies.counts, settings.noise) @ mapping.T).astype(np.float32)
    if settings.pruning == "on":
        band = pruned_band(frames, templates, concurrencies, stretched, settings.margin)
    else:
        band = band_between(np.zeros(len(stretched)), np.full(len(stretched), len(frames)), len(frames))
    if band.size * (32 + 3 * len(TEMPO_RATIOS) * (method == "htcrf")) > MAX_BYTES:
        advice = "lower the margin, or use auto" if settings.pruning == "on" else "turn pruning on"
        raise InputError(f"{observations.name}: {method} would need over {MAX_BYTES >> 30} GB for this; {advice}")

    quarters = concurrencies.cut_quarters
    quarters_a_frame = TEMPO_RATIOS * np.ptp(quarters) / observations.sounding_seconds * HOP_SECONDS
    cut_frames = quarters / quarters_a_frame[:, None]
    rows = _frame_costs(band, observations, templates, cut_frames, quarters_a_frame * 60 / HOP_SECONDS, settings)
    costs = observations.attack_costs(band, concurrencies, settings.onset_weight)
    inner = np.r_[0, np.ones(len(concurrencies) - 2), 0]  # The score gives the rests at its ends no length.
    if method == "htcrf":
        lengths = np.pad(np.maximum(np.diff(cut_frames), 1), ((0, 0), (1, 1)), constant_values=1).T.copy()
        weights = settings.relative_duration_weight * inner[:, None] / np.maximum(lengths, LEAST_SCALE_FRAMES) ** 2
        changes = settings.tempo_change_weight * np.log(TEMPO_RATIOS / TEMPO_RATIOS[:, None]) ** 2
        every_tempo = (np.broadcast_to(row, (len(TEMPO_RATIOS), row.shape[1])).copy() for row in rows)
        boundaries, _, cost = cheapest_tempo_path(band, costs, every_tempo, Quadratic(lengths, weights), changes)
        return Decoded(boundaries, cost, band)
    costs += summed_costs(band, (row.min(axis=0) for row in rows))
    durations = Quadratic(np.diff(stretched), settings.duration_weight * HOP_SECONDS**2 * inner)
    boundaries, cost = cheapest_path(band, costs, durations if method == "smcrf" else None)
    if settings.ties == "written" and has_ties(method, settings):
        boundaries = _spaced(boundaries, concurrencies, stretched)
    return Decoded(boundaries, cost, band)


def _spaced(boundaries: np.ndarray, concurrencies: Concurrencies, stretched: np.ndarray) -> np.ndarray:
    """By pitch alone, all ways to share frames among identical neighbours cost the same. Take the written rhythm."""
    heard = np.r_[True, np.diff(concurrencies.counts, axis=0).any(axis=1), True]
    heard[[1, -2]] = True
    index = np.arange(len(boundaries))
    spare_frames = np.interp(stretched, stretched[heard], (boundaries - index)[heard])
    return np.where(heard, boundaries, np.rint(spare_frames).astype(np.int64) + index)


def _frame_costs(
    band: Band,
    observations: Observations,
    templates: np.ndarray,
    cut_frames: np.ndarray,
    tempi_per_minute: np.ndarray,
    settings: Settings,
) -> Iterator[np.ndarray]:
    """The pitch and tempo features of each concurrency, by tempo and frame."""
    lengths = np.diff(np.rint(cut_frames).astype(np.int64))
    lengths = np.pad(lengths, ((0, 0), (1, 1)), constant_values=2 * settings.neighbours + 1)
    rows = integrated_divergences(band, observations.frames, templates, lengths, settings.neighbours)
    if not settings.tempogram_weight:
        return rows
    gains = settings.tempogram_weight * cyclic_tempogram(observations.onsets, tempi_per_minute, hop_seconds=HOP_SECONDS)
    return (row - gains[:, first : first + row.shape[1]] for row, first in zip(rows, band.first, strict=False))
