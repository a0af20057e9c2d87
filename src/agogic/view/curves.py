"""Tempo and loudness against the written bars, so that repeats and performances overlie."""

from collections.abc import Sequence
from typing import Any

import numpy as np
from matplotlib.axes import Axes
from matplotlib.lines import Line2D
from matplotlib.typing import LineStyleType

from agogic.errors import InputError
from agogic.inputs.sources import SourcedResult
from agogic.result.model import DOUBTFUL_CONFIDENCE
from agogic.view import performances
from agogic.view.axes import COLOURS, GREY, Legend, bar_positions, label_bars, new_axes

Results = SourcedResult | Sequence[SourcedResult]
PASS_STYLES: tuple[tuple[str, LineStyleType], ...] = (("First time", "-"), ("Second time", "--"), ("Later times", ":"))
MOST_MARKERS = 40
MEAN_STYLE: dict[str, Any] = {"color": "black", "linewidth": 2.0}
CROWD_STYLE: dict[str, Any] = {"color": "#9DB4C8", "linewidth": 0.6}


def plot_tempo(
    results: Results, *, ax: Axes | None = None, by: str = "measure", labels: Sequence[str] | None = None
) -> Axes:
    """The tempo of each "measure" or "beat"."""
    results = performances.of_one_score(results)
    curves = [(table, table["tempo"]) for table in _tables(results, by, "tempo")]
    return _draw(results, curves, "Tempo (quarter notes a minute)", ax=ax, by=by, labels=labels)


def plot_normalised_tempo(
    results: Results, *, ax: Axes | None = None, by: str = "measure", labels: Sequence[str] | None = None
) -> Axes:
    """Each tempo as a share of its performance's median, which leaves the shaping; and the geometric mean of all."""
    results = performances.of_one_score(results)
    curves = [(table, 100 * table["tempo"] / _median(table["tempo"])) for table in _tables(results, by, "tempo")]
    places, logs = mean_curve([(table, np.log(shares)) for table, shares in curves])
    title = "Tempo (% of its own median)"
    ax = _draw(results, curves, title, ax=ax, by=by, labels=labels, mean=(places, np.exp(logs)))
    ax.axhline(100, color=GREY, linewidth=0.6, zorder=1)
    return ax


def plot_loudness(
    results: Results, *, ax: Axes | None = None, by: str = "measure", labels: Sequence[str] | None = None
) -> Axes:
    """Recordings are made at different levels, so with several each counts from its own median, and there is a mean."""
    results = performances.of_one_score(results)
    tables = _tables(results, by, "loudness")
    curves = [(table, table["loudness"] - _median(table["loudness"]) * (len(tables) > 1)) for table in tables]
    title = "Loudness (dB from its own median)" if len(tables) > 1 else "Loudness (dB of full scale)"
    return _draw(results, curves, title, ax=ax, by=by, labels=labels, mean=mean_curve(curves))


def mean_curve(curves: Sequence[tuple[np.ndarray, np.ndarray]]) -> tuple[np.ndarray, np.ndarray]:
    """Given tables with a value for each row: a row for each written place, and the mean there.

    Each performance counts once, however often it plays a place.
    """
    rows, values = (np.concatenate(arrays) for arrays in zip(*curves, strict=True))
    owners = np.repeat(np.arange(len(curves)), [len(table) for table, _ in curves])
    rows, values, owners = (array[np.isfinite(values)] for array in (rows, values, owners))
    _, firsts, places = np.unique(rows["quarter"], return_index=True, return_inverse=True)
    cells = np.unique(places * len(curves) + owners, return_inverse=True)[1]
    weights = 1 / np.bincount(cells)[cells]
    return rows[firsts], np.bincount(places, weights * values) / np.bincount(places, weights)


def _tables(results: Sequence[SourcedResult], by: str, what: str) -> list[np.ndarray]:
    if by not in ("measure", "beat"):
        raise InputError(f"{by}: {what} is drawn by measure or by beat")
    if by == "beat":
        results[0].require_notes("--by beat")
    return [result.table(by) for result in results]


def _median(values: np.ndarray) -> float:
    return float(np.nanmedian(values)) if np.isfinite(values).any() else 1.0


def _unbroken_runs(rows: np.ndarray) -> list[np.ndarray]:
    """Split rows of a beat or measure table wherever the playing goes back, or skips a measure."""
    leaps = (np.diff(rows["quarter"]) <= 0) | (np.diff(rows["measure_index"]) > 1)
    return [run for run in np.split(rows, np.flatnonzero(leaps) + 1) if len(run)]


def _draw(
    results: Sequence[SourcedResult],
    curves: Sequence[tuple[np.ndarray, np.ndarray]],
    title: str,
    *,
    ax: Axes | None,
    by: str,
    labels: Sequence[str] | None,
    mean: tuple[np.ndarray, np.ndarray] | None = None,
) -> Axes:
    ax, legend, visits = ax or new_axes(), Legend.of(results, labels), results[0].visits

    def bars_of(rows: np.ndarray) -> np.ndarray:
        return rows["measure_index"] if by == "measure" else bar_positions(visits, rows["quarter"])

    is_crowd = mean is not None and len(results) > len(COLOURS) - 1  # The last colour is the mean's.
    if is_crowd:
        legend.labels, legend.styles = [], [CROWD_STYLE] * len(results)
        legend.notes[f"{len(results)} performances"] = Line2D([], [], **CROWD_STYLE)
    for (table, values), style in zip(curves, legend.styles, strict=True):
        every = -(-len(table) // MOST_MARKERS)
        marked = every == 1 or len(results) > 1  # On a lone curve, a few markers would seem to mean something.
        runs = _unbroken_runs(table)
        for run, heights in zip(runs, np.split(values, np.cumsum([len(run) for run in runs])), strict=False):
            bars, changes = bars_of(run), np.flatnonzero(np.diff(run["pass"])) + 1
            for first, stop in zip([0, *changes], [*changes, len(run)], strict=True):
                joined = slice(max(first - 1, 0), stop)
                _, dashes = PASS_STYLES[min(run["pass"][first], len(PASS_STYLES)) - 1]
                marks: int | list[int] = every if marked or len(run) == 1 else []
                ax.plot(bars[joined], heights[joined], linestyle=dashes, markevery=marks, **style)
            doubtful = run["confidence"] < DOUBTFUL_CONFIDENCE
            if doubtful.any() and not is_crowd:
                ring: dict[str, Any] = {"marker": "o", "markersize": 7, "markerfacecolor": "none", "linestyle": "none"}
                ax.plot(bars[doubtful], heights[doubtful], color=style["color"], markeredgewidth=0.7, **ring)
                legend.notes["Doubtful"] = Line2D([], [], color=GREY, **ring)
    if mean is not None and len(results) > 1:
        gaps = np.flatnonzero(np.diff(mean[0]["measure_index"]) > 1) + 1
        ax.plot(*(np.insert(array.astype(float), gaps, np.nan) for array in (bars_of(mean[0]), mean[1])), **MEAN_STYLE)
        legend.notes["Mean"] = Line2D([], [], **MEAN_STYLE)
    passes = max(result.measures["pass"].max() for result in results)
    for name, dashes in PASS_STYLES[:passes] if passes > 1 else ():
        legend.notes[name] = Line2D([], [], color=GREY, linestyle=dashes)
    label_bars(ax.xaxis, visits)
    ax.set_ylabel(title)
    ax.margins(x=0.01, y=0.08)
    legend.draw(ax)
    return ax
