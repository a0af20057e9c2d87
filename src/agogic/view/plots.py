"""Plots on Matplotlib axes. Each function draws on `ax`, or on new axes of pyplot's, and returns the axes."""

from collections.abc import Sequence
from dataclasses import replace
from typing import Any

import numpy as np
from matplotlib.axes import Axes
from matplotlib.collections import PolyCollection
from matplotlib.patches import Patch
from matplotlib.ticker import FixedLocator, FuncFormatter

from agogic.audio.spectra import folded_spectra, pitch_bank
from agogic.errors import InputError
from agogic.inputs.sound import mono_sound
from agogic.inputs.sources import SourcedResult
from agogic.score.model import UNPITCHED
from agogic.view import performances
from agogic.view.axes import Legend, bar_positions, label_bars, new_axes
from agogic.view.curves import plot_loudness, plot_normalised_tempo, plot_tempo
from agogic.view.lettering import families, plain
from agogic.view.playing import plot_dynamics, plot_intonation

__all__ = [
    "plot",
    "plot_dynamics",
    "plot_intonation",
    "plot_loudness",
    "plot_normalised_tempo",
    "plot_path",
    "plot_spectrogram",
    "plot_tempo",
]

RATE_HZ = 16_000
WINDOW_SAMPLES = 2048
MOST_FRAMES = 3000
RANGE_DB = 55


def plot(
    results: SourcedResult | Sequence[SourcedResult], *, kind: str = "tempo", ax: Axes | None = None, **options: Any
) -> Axes:
    """Any of the plots, by name."""
    kinds = {
        "tempo": plot_tempo,
        "normalised-tempo": plot_normalised_tempo,
        "loudness": plot_loudness,
        "dynamics": plot_dynamics,
        "intonation": plot_intonation,
        "spectrogram": plot_spectrogram,
        "path": plot_path,
    }
    if kind not in kinds:
        raise InputError(f"{kind}: no such plot; choose from {', '.join(kinds)}")
    return kinds[kind](results, ax=ax, **options)  # type: ignore[operator]


def plot_path(
    results: SourcedResult | Sequence[SourcedResult], *, ax: Axes | None = None, labels: Sequence[str] | None = None
) -> Axes:
    """The place in the written score against time. A repeat or a restart drops back, and a cut leaps ahead."""
    results = performances.of_one_score(results)
    ax = ax or new_axes()
    legend = Legend.of(results, labels)
    for result, style in zip(results, legend.styles, strict=True):
        visits, time_map = result.visits, result.time_map
        for passage, start, end in zip(
            visits.passages, visits.passage_quarters, visits.passage_quarters[1:], strict=False
        ):
            inner = (time_map.quarters > start) & (time_map.quarters < end)
            edges = time_map.start_seconds(np.array(start)), time_map.end_seconds(np.array(end))
            seconds = np.r_[edges[0], time_map.seconds[inner], edges[1]].clip(result.start_seconds, result.end_seconds)
            quarters = np.r_[start, time_map.quarters[inner], end] + passage.start_quarter - start
            ax.plot(seconds, bar_positions(visits, quarters), markevery=[0, -1], **style)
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
    label_bars(ax.yaxis, results[0].visits)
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
    sound = mono_sound(replace(result.inputs, start=start, end=end), RATE_HZ)
    (samples,) = sound.read(0, sound.sample_count)
    notes = result.notes[(result.notes["end_seconds"] > start) & (result.notes["seconds"] < end)]
    notes = notes[notes["pitch"] != UNPITCHED]
    sounding = notes["pitch"] + result.transposition_semitones
    low, high = max(sounding.min(initial=60) - 4, 12), min(sounding.max(initial=60) + 14, 118)

    pitches = np.arange(low, high, 0.25)
    bank = pitch_bank(pitches + result.tuning_cents / 100, window_samples=WINDOW_SAMPLES, rate_hz=RATE_HZ)
    hop = max(len(samples) // MOST_FRAMES, RATE_HZ // 200)
    decibels = 20 * np.log10(folded_spectra(samples, bank, window_samples=WINDOW_SAMPLES, hop_samples=hop) + 1e-9)
    ax = ax or new_axes()
    left = start - hop / RATE_HZ / 2
    extent = (left, left + len(decibels) * hop / RATE_HZ, low - 0.125, high - 0.125)
    floor = decibels.max() - RANGE_DB
    # Resampling the levels takes far less time and memory than resampling their colours.
    ax.imshow(
        decibels.T, origin="lower", aspect="auto", extent=extent, cmap="Greys", vmin=floor, interpolation_stage="data"
    )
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
