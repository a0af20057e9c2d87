"""Hierarchical pruning: align bars, then beats, and let the concurrencies search only near the paths that did well."""

import numpy as np

from agogic.papers.concurrencies import Concurrencies
from agogic.papers.joder.coarse import averaged, pooled
from agogic.papers.joder.neighbourhood import integrated_divergences
from agogic.papers.joder.representations import HOP_SECONDS
from agogic.search.band import Band, band_around, band_between, nearest_path, summed_costs
from agogic.search.convex import Quadratic, costs_through

FRAMES_A_SEGMENT = 5  # How finely a level's audio is pooled.
WIDENING_FRAMES = 1.0 / HOP_SECONDS
STIFFNESS = 0.005  # Of the coarse levels' duration cost, which keeps a few bars from swallowing the rest.


def pruned_band(
    frames: np.ndarray, templates: np.ndarray, concurrencies: Concurrencies, stretched: np.ndarray, margin: float
) -> Band:
    """`stretched` holds the score's boundaries in frames."""
    earliest, latest = np.zeros(len(stretched)), np.full(len(stretched), float(len(frames)))
    edges = stretched + np.arange(len(stretched)) * 1e-6  # So that no rest at an end is empty.
    for quarters in _bars_and_beats(concurrencies):
        kept = _level(concurrencies, quarters)
        pool = max(int(np.median(np.diff(edges[kept])) / FRAMES_A_SEGMENT), 1)
        pool = min(pool, len(frames) // (len(kept) - 1))
        coarse, lengths = pooled(frames, pool), np.maximum(np.diff(edges[kept]) / pool, 1)
        widest = band_around(nearest_path(edges[kept] / pool, len(coarse)), len(coarse))
        lows, highs = np.clip([earliest[kept] / pool, latest[kept] / pool], widest.first, widest.last)
        band = band_between(lows, highs, len(coarse))

        means = averaged(templates, edges, edges[kept[:-1]], edges[kept[1:]])
        rows = integrated_divergences(band, coarse, means, np.ones((1, len(means)), int), 0)
        weights = np.r_[0, STIFFNESS * pool / lengths[1:-1], 0]
        through = costs_through(band, pool * summed_costs(band, (row[0] for row in rows)), Quadratic(lengths, weights))
        good, places = through <= through[0] + margin + 1e-6, band.frames()
        firsts = np.minimum.reduceat(np.where(good, places, len(coarse)), band.offsets[:-1])
        lasts = np.maximum.reduceat(np.where(good, places, 0), band.offsets[:-1])
        earliest = np.interp(edges, edges[kept], (firsts - 1) * pool) - WIDENING_FRAMES
        latest = np.interp(edges, edges[kept], (lasts + 1) * pool) + WIDENING_FRAMES
    return band_between(earliest, latest, len(frames))


def _bars_and_beats(concurrencies: Concurrencies) -> tuple[np.ndarray, np.ndarray]:
    """As played quarters."""
    timeline = concurrencies.timeline
    measures = timeline.score.measures
    beats = np.concatenate(
        [bar.quarter + np.arange(0, bar.length_quarters, max(4 / bar.beat_unit, 1)) for bar in measures]
    )

    def played(quarters: np.ndarray) -> np.ndarray:
        return np.concatenate(
            [
                quarters[(start <= quarters) & (quarters < end)] - start + offset
                for (start, end, _), offset in zip(timeline.passages, timeline.passage_quarters, strict=False)
            ]
        )

    return played(timeline.score.barline_quarters), played(beats)


def _level(concurrencies: Concurrencies, quarters: np.ndarray) -> np.ndarray:
    """The boundaries nearest to these positions, and those of the rests at either end."""
    cuts, last = concurrencies.cut_quarters, len(concurrencies)
    return np.unique(np.r_[0, 1, np.searchsorted((cuts[:-1] + cuts[1:]) / 2, quarters) + 1, last - 1, last])
