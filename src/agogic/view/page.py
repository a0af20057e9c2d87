"""The page: one HTML file that holds the score, the sound and the alignments, and needs nothing else."""

from collections.abc import Sequence
from typing import Any, NamedTuple, TypedDict

from agogic.inputs.sources import SourcedResult
from agogic.result.written import measure_numbers
from agogic.score.model import Score
from agogic.threads import in_background
from agogic.view import performances, sound
from agogic.view.bundle import asset, document, embedded_sounds, filled, packed_data, player_markup
from agogic.view.drawing import noteheads_of, scores_of, sheet_of, shown_measures
from agogic.view.sheet import Noteheads
from agogic.view.take import take_data

# Each imports only from those before it.
SCRIPTS = (
    *("helpers", "embedded", "gestures", "menu", "corrections", "take", "player", "heard", "takes", "readout"),
    *("follower", "lyrics", "system", "score", "pointing", "timeline", "overview", "correcting", "controls", "page"),
)
STYLES = ("base", "heading", "score", "transport", "strips", "floating", "small")


class DrawnScore(TypedDict):
    """All that the page shows of the score, as plain data."""

    title: str
    measures: list[str]
    layouts: dict[int, list[dict[str, Any]]]
    has_ties: bool
    glyphs: str
    font_css: str
    notice: str


class Host(NamedTuple):
    """What differs between the offline page and the app's."""

    modules: Sequence[str]  # The last one opens the page.
    sources: str  # For the content policy.
    markup: str
    heading: str = ""  # More buttons.
    style: str = ""


def page_html(results: SourcedResult | Sequence[SourcedResult], *, codec: sound.Codec = sound.AAC) -> str:
    """The page for one performance, or for several of one score."""
    results = performances.of_one_score(results)
    scores = scores_of(results)
    noteheads = noteheads_of(results[0], scores)
    drawing = in_background(drawn_score, results, scores, noteheads)  # The engraver has a process of its own.
    seconds = sum(result.end_seconds - result.start_seconds for result in results)
    sounds, drawn = sound.pack_all([result.inputs for result in results], seconds, codec), drawing.result()
    takes = [
        take_data(result, name, noteheads, peaks, has_ties=drawn["has_ties"])
        for result, name, (_, peaks) in zip(results, performances.names(results), sounds, strict=True)
    ]
    markup = embedded_sounds((file for file, _ in sounds), codec.media_type)
    return hosted_page(drawn, {"takes": takes}, Host([asset("offline.js")], "media-src blob:", markup))


def drawn_score(results: Sequence[SourcedResult], scores: Sequence[Score], noteheads: Noteheads) -> DrawnScore:
    first = results[0]
    sheet, notice = sheet_of(first, scores, noteheads, shown_measures(results))
    return DrawnScore(
        title=performances.title(first) or "Untitled score",
        measures=measure_numbers(first, scores[0]) if scores else first.visits.numbers.tolist(),
        layouts={width: [vars(system) for system in systems] for width, systems in sheet.layouts.items()},
        has_ties=sheet.has_ties,
        glyphs=sheet.glyphs,
        font_css=sheet.font_css,
        notice=notice,
    )


def hosted_page(drawn: DrawnScore, data: dict[str, Any], host: Host) -> str:
    """The host's script gets `data`, with the score's measures and layouts added."""
    data = {"measures": drawn["measures"], "layouts": drawn["layouts"], **data}
    body = filled(
        "page.html",
        **player_markup(drawn["title"], "bar"),
        heading=host.heading,
        notice=drawn["notice"],
        help=asset("help.html"),
        glyphs=drawn["glyphs"],
        data=packed_data(data),
        markup=host.markup,
    )
    return document(
        drawn["title"],
        body,
        styles=[*(asset(f"{name}.css") for name in STYLES), drawn["font_css"], host.style],
        modules=[*(asset(f"{name}.js") for name in SCRIPTS), *host.modules],
        sources=host.sources,
    )
