"""Plots on Matplotlib axes. Each function draws on `ax`, or on new axes of pyplot's, and returns the axes."""

from collections.abc import Sequence
from itertools import cycle
from typing import Any

import matplotlib
import numpy as np
from matplotlib.axes import Axes
from matplotlib.axis import Axis
from matplotlib.collections import PolyCollection
from matplotlib.lines import Line2D
from matplotlib.patches import Patch
from matplotlib.ticker import FixedLocator, FuncFormatter, MaxNLocator
from matplotlib.typing import LineStyleType

from agogic.audio.spectra import folded_spectra, pitch_bank
from agogic.errors import InputError
from agogic.inputs.sources import SourcedResult
from agogic.result.model import DOUBTFUL_CONFIDENCE
from agogic.result.visits import MeasureVisits
from agogic.score.model import UNPITCHED
from agogic.view import performances
from agogic.view.lettering import families, plain

# Okabe and Ito's colours, which stay apart for colour-blind readers; the markers do the same in black and white.
COLOURS = ("#0072B2", "#D55E00", "#009E73", "#CC79A7", "#E69F00", "#56B4E9", "#000000")
MARKERS = ("o", "s", "^", "D", "v", "P", "X", "*")
PASS_STYLES: tuple[tuple[str, LineStyleType], ...] = (("First time", "-"), ("Second time", "--"), ("Later times", ":"))
GREY = "#666666"
MOST_MARKERS = 40

RATE_HZ = 16_000
WINDOW_SAMPLES = 2048
MOST_FRAMES = 3000
RANGE_DB = 55


def plot(
    results: SourcedResult | Sequence[SourcedResult], *, kind: str = "tempo", ax: Axes | None = None, **options: Any
) -> Axes:
    """Any of the plots, by name."""
    kinds = {"tempo": plot_tempo, "spectrogram": plot_spectrogram, "path": plot_path}
    if kind not in kinds:
        raise InputError(f"{kind}: no such plot; choose from {', '.join(kinds)}")
    return kinds[kind](results, ax=ax, **options)  # type: ignore[operator]


def plot_tempo(
    results: SourcedResult | Sequence[SourcedResult],
    *,
    ax: Axes | None = None,
    by: str = "measure",
    labels: Sequence[str] | None = None,
) -> Axes:
    """The tempo of each "measure" or "beat" against the written bars, so that repeats and performances overlie."""
    results = performances.of_one_score(results)
    if by not in ("measure", "beat"):
        raise InputError(f"{by}: tempo is drawn by measure or by beat")
    ax = ax or _new_axes()
    legend = _Legend(results, labels)
    for result, style in zip(results, legend.styles, strict=True):
        table = result.table(by)
        every = -(-len(table) // MOST_MARKERS)
        marked = every == 1 or len(results) > 1  # On a lone curve, a few markers would seem to mean something.
        for run in performances.unbroken_runs(table):
            bars = run["measure_index"] if by == "measure" else _bar_positions(result.visits, run["quarter"])
            changes = np.flatnonzero(np.diff(run["pass"])) + 1
            for first, stop in zip([0, *changes], [*changes, len(run)], strict=True):
                joined = slice(max(first - 1, 0), stop)
                _, dashes = PASS_STYLES[min(run["pass"][first], len(PASS_STYLES)) - 1]
                marks: int | list[int] = every if marked or len(run) == 1 else []
                ax.plot(bars[joined], run["tempo"][joined], linestyle=dashes, markevery=marks, **style)
            doubtful = run["confidence"] < DOUBTFUL_CONFIDENCE
            if doubtful.any():
                ring: dict[str, Any] = {"marker": "o", "markersize": 7, "markerfacecolor": "none", "linestyle": "none"}
                ax.plot(bars[doubtful], run["tempo"][doubtful], color=style["color"], markeredgewidth=0.7, **ring)
                legend.notes["Doubtful"] = Line2D([], [], color=GREY, **ring)
    passes = max(result.measures["pass"].max() for result in results)
    for name, dashes in PASS_STYLES[:passes] if passes > 1 else ():
        legend.notes[name] = Line2D([], [], color=GREY, linestyle=dashes)
    _label_bars(ax.xaxis, results[0].visits)
    ax.set_ylabel("Tempo (quarter notes a minute)")
    ax.margins(x=0.01, y=0.08)
    legend.draw(ax)
    return ax


def plot_path(
    results: SourcedResult | Sequence[SourcedResult], *, ax: Axes | None = None, labels: Sequence[str] | None = None
) -> Axes:
    """The place in the written score against time. A repeat or a restart drops back, and a cut leaps ahead."""
    results = performances.of_one_score(results)
    ax = ax or _new_axes()
    legend = _Legend(results, labels)
    for result, style in zip(results, legend.styles, strict=True):
        visits, time_map = result.visits, result.time_map
        for passage, start, end in zip(
            visits.passages, visits.passage_quarters, visits.passage_quarters[1:], strict=False
        ):
            inner = (time_map.quarters > start) & (time_map.quarters < end)
            edges = time_map.start_seconds(np.array(start)), time_map.end_seconds(np.array(end))
            seconds = np.r_[edges[0], time_map.seconds[inner], edges[1]].clip(result.start_seconds, result.end_seconds)
            quarters = np.r_[start, time_map.quarters[inner], end] + passage.start_quarter - start
            ax.plot(seconds, _bar_positions(visits, quarters), markevery=[0, -1], **style)
    if len(results) == 1:
        doubtful = [(span.start_seconds, span.end_seconds) for span in results[0].doubtful]
        shadings: dict[str, tuple[Sequence, dict[str, Any]]] = {
            "Doubtful": (doubtful, {"facecolor": "#E69F0044"}),
            "Not the score": (results[0].unmatched, {"facecolor": "none", "edgecolor": "#BBBBBB", "hatch": "////"}),
        }
        for name, (spans, shading) in shadings.items():
            for start, end in spans:
                ax.axvspan(start, end, linewidth=0, **shading)
                legend.notes[name] = Patch(linewidth=0, **shading)
    _label_bars(ax.yaxis, results[0].visits)
    ax.set_xlabel("Time (s)")
    ax.margins(x=0.01, y=0.03)
    legend.draw(ax)
    return ax


def plot_spectrogram(
    results: SourcedResult | Sequence[SourcedResult],
    *,
    ax: Axes | None = None,
    start: float | None = None,
    end: float | None = None,
) -> Axes:
    """The notes, as outlines, over the recording's spectrum. `start` and `end` pick a stretch, in seconds."""
    result, *others = performances.of_one_score(results)
    if others:
        raise InputError("a spectrogram shows one performance; give each its own axes")
    start = result.start_seconds if start is None else max(start, result.start_seconds)
    end = result.end_seconds if end is None else min(end, result.end_seconds)
    if not end - start >= 0.1:
        aligned = f"{result.start_seconds:g} to {result.end_seconds:g} s"
        raise InputError(f"{performances.names([result])[0]}: start and end must pick a stretch within {aligned}")
    first, stop = (round((seconds - result.start_seconds) * RATE_HZ) for seconds in (start, end))
    samples = result.inputs.recording(RATE_HZ).samples[first:stop]
    notes = result.notes[(result.notes["end_seconds"] > start) & (result.notes["seconds"] < end)]
    notes = notes[notes["pitch"] != UNPITCHED]
    sounding = notes["pitch"] + result.transposition_semitones
    low, high = max(sounding.min(initial=60) - 4, 12), min(sounding.max(initial=60) + 14, 118)

    pitches = np.arange(low, high, 0.25)
    bank = pitch_bank(pitches + result.tuning_cents / 100, window_samples=WINDOW_SAMPLES, rate_hz=RATE_HZ)
    hop = max(len(samples) // MOST_FRAMES, RATE_HZ // 200)
    decibels = 20 * np.log10(folded_spectra(samples, bank, window_samples=WINDOW_SAMPLES, hop_samples=hop) + 1e-9)
    ax = ax or _new_axes()
    left = start - hop / RATE_HZ / 2
    extent = (left, left + len(decibels) * hop / RATE_HZ, low - 0.125, high - 0.125)
    ax.imshow(decibels.T, origin="lower", aspect="auto", extent=extent, cmap="Greys", vmin=decibels.max() - RANGE_DB)
    times = np.c_[notes["seconds"], notes["end_seconds"]][:, [0, 1, 1, 0]]
    boxes = np.stack([times, sounding[:, None] + [-0.5, -0.5, 0.5, 0.5]], axis=-1)
    width = 0.7 if end - start < 60 else 0.3
    ax.add_collection(PolyCollection(list(boxes), facecolors="none", edgecolors="#F2600C", linewidths=width))

    ax.set(xlim=(start, end), ylim=extent[2:], xlabel="Time (s)", ylabel="Pitch")
    ax.yaxis.set_major_locator(FixedLocator(range(12, 121, 12)))
    ax.yaxis.set_major_formatter(FuncFormatter(lambda pitch, _: f"C{pitch // 12 - 1:.0f}"))
    bars = result.measures[(result.measures["seconds"] >= start) & (result.measures["seconds"] <= end)]
    bars = bars[:: len(bars) // 20 + 1]
    above = ax.secondary_xaxis("top")
    above.set_xticks(bars["seconds"], [plain(number) for number in bars["measure"]], family=families(*bars["measure"]))
    above.set_xlabel("Bar")
    return ax


class _Legend:
    """A style for each performance, and the key to them and to any other marks."""

    def __init__(self, results: Sequence[SourcedResult], labels: Sequence[str] | None) -> None:
        if labels is not None and len(labels) != len(results):
            raise InputError(f"labels: {len(labels)} given, for {len(results)} alignments")
        self.labels = labels or (performances.names(results) if len(results) > 1 else [])
        self.styles: list[dict[str, Any]] = [
            {"color": colour, "marker": marker, "markersize": 3, "linewidth": 1.2}
            for _, colour, marker in zip(results, cycle(COLOURS), cycle(MARKERS))
        ]
        self.notes: dict[str, Line2D | Patch] = {}

    def draw(self, ax: Axes) -> None:
        ax.grid(color="#E6E6E6", linewidth=0.6)
        ax.set_axisbelow(True)
        ax.spines[["top", "right"]].set_visible(False)
        handles = [*(Line2D([], [], **style) for style in self.styles[: len(self.labels)]), *self.notes.values()]
        if handles:
            texts = [*map(plain, self.labels), *self.notes]
            columns = -(-len(handles) // 14)
            font = {"family": families(*self.labels), "size": matplotlib.rcParams["legend.fontsize"]}
            ax.legend(handles, texts, loc="upper left", bbox_to_anchor=(1, 1), frameon=False, ncols=columns, prop=font)


def _new_axes() -> Axes:
    from matplotlib import pyplot  # Only here, since it chooses a window system.

    return pyplot.subplots(figsize=(8, 3.5), layout="constrained")[1]


def _bar_positions(visits: MeasureVisits, quarters: np.ndarray) -> np.ndarray:
    """Measure indices, with fractions for places inside a measure."""
    return np.interp(quarters, visits.barline_quarters, np.arange(len(visits.barline_quarters)))


class _BarLocator(MaxNLocator):
    """Ticks at the measures whose printed numbers are round."""

    def __init__(self, visits: MeasureVisits) -> None:
        super().__init__(nbins="auto", integer=True, steps=[1, 2, 4, 5, 10], min_n_ticks=1)
        middle = len(visits.numbers) // 2
        self.shift = int(visits.numbers[middle]) - middle if visits.numbers[middle].isdecimal() else 0

    def tick_values(self, vmin: float, vmax: float) -> Any:
        return np.asarray(super().tick_values(vmin + self.shift, vmax + self.shift)) - self.shift


def _label_bars(axis: Axis, visits: MeasureVisits) -> None:
    numbers = dict(enumerate(visits.numbers))
    axis.set_major_locator(_BarLocator(visits))
    axis.set_major_formatter(FuncFormatter(lambda index, _: plain(numbers.get(index, ""))))
    axis.set_tick_params(labelfontfamily=families(*visits.numbers))
    axis.set_label_text("Bar")
