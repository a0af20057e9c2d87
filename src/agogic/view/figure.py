"""Plots as files, in a style that suits a paper."""

import io
from collections.abc import Callable, Sequence
from typing import Any

import matplotlib
from matplotlib.figure import Figure

from agogic.inputs.sources import SourcedResult
from agogic.view import performances
from agogic.view.lettering import families, plain
from agogic.view.plots import plot, plot_spectrogram

PAGE_INCHES = 7.0  # The text width of a two-column paper.
STYLE: dict[Any, Any] = {
    "font.family": ["DejaVu Sans"],
    "font.size": 8.5,
    "axes.titlesize": 9.5,
    "axes.titlelocation": "left",
    "axes.linewidth": 0.6,
    "legend.fontsize": 8,
    "pdf.fonttype": 42,  # Publishers refuse the default, Type 3.
    "svg.hashsalt": "agogic",
    "savefig.dpi": 300,
}
UNDATED: dict[str, dict[str, Any]] = {".png": {}, ".svg": {"Date": None}, ".pdf": {"CreationDate": None}}


def figure_bytes(results: Sequence[SourcedResult], suffix: str, *, kind: str = "tempo", **options: Any) -> bytes:
    """A .png, .svg or .pdf file. Performances overlie each other, but for spectrograms, which are stacked."""
    results = performances.of_one_score(results)
    names, title = performances.names(results), performances.title(results[0])

    def overlay(figure: Figure) -> None:
        heading = [title, *names] if len(results) == 1 else [title]
        ax = plot(results, kind=kind, ax=figure.subplots(), **options)
        ax.set_title(plain(" \N{EM DASH} ".join(dict.fromkeys(filter(None, heading)))), family=families(*heading))

    def stack(figure: Figure) -> None:
        for result, name, ax in zip(results, names, figure.subplots(len(results), squeeze=False).flat, strict=True):
            plot_spectrogram(result, ax=ax, **options).set_title(plain(name), family=families(name))

    if kind == "spectrogram":
        return figure_file(stack, suffix, size_inches=(PAGE_INCHES, 3.6 * len(results)))
    return figure_file(overlay, suffix, size_inches=(PAGE_INCHES, 3.0))


def figure_file(draw: Callable[[Figure], object], suffix: str, *, size_inches: tuple[float, float]) -> bytes:
    """The same drawing always gives the same bytes."""
    buffer = io.BytesIO()
    with matplotlib.rc_context(STYLE):
        figure = Figure(figsize=size_inches, layout="constrained")
        draw(figure)
        figure.savefig(buffer, format=suffix[1:], metadata=UNDATED[suffix])
    return buffer.getvalue()
