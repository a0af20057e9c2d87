"""A page that plays the performances, and switches between them at the same moment of the music."""

from collections.abc import Sequence
from typing import Any

import numpy as np

from agogic.result.summary import clock
from agogic.syncing.marks import Mark
from agogic.syncing.model import Pair, Pairs, Source
from agogic.syncing.summary import pitch_text
from agogic.syncing.tempo import relative_tempo
from agogic.syncing.time_map import KNOT
from agogic.view import sound
from agogic.view.bundle import as_text, asset, document, embedded_sounds, filled, packed_data, player_markup

STYLES = ("base", "heading", "transport", "strips", "floating", "small")
SHARED_SCRIPTS = ("helpers", "embedded", "gestures", "player", "takes")
OWN_SCRIPTS = ("recording", "lanes", "sync")
SECTION_SECONDS = 5  # Without the user's marks, the page steps and loops by so much of the reference.


def page_html(synced: Pairs, marks: Sequence[Mark]) -> str:
    reference, sources = synced.reference, synced.sources
    sounds = sound.pack_all([one.inputs for one in sources], sum(one.performance.seconds for one in sources))
    itself = [np.array([(seconds, seconds, 1) for seconds in (reference.start_seconds, reference.end_seconds)], KNOT)]
    maps = [{"summary": "the reference", "runs": _runs(itself, reference, reference), "tempo": [], "doubtful": []}]
    maps += [_map_data(pair, marks) for pair in synced.pairs]
    recordings = [
        {"name": one.name, "startSeconds": one.start_seconds, "seconds": one.performance.seconds, **own}
        | {"peaks": as_text(peaks), "peaksHz": sound.PEAKS_HZ}
        for one, own, (_, peaks) in zip(sources, maps, sounds, strict=True)
    ]
    title = " \N{MIDDLE DOT} ".join(source.name for source in sources)
    body = filled(
        "sync.html",
        __package__,
        **player_markup(title, "section"),
        data=packed_data({"sections": _sections(reference, marks), "recordings": recordings}),
        sounds=embedded_sounds((file for file, _ in sounds), sound.AAC.media_type),
    )
    return document(
        title,
        body,
        styles=[*(asset(f"{name}.css") for name in STYLES), asset("sync.css", __package__)],
        modules=[*(asset(f"{n}.js") for n in SHARED_SCRIPTS), *(asset(f"{n}.js", __package__) for n in OWN_SCRIPTS)],
        sources="media-src blob:",
    )


def _sections(reference: Source, marks: Sequence[Mark]) -> list[dict[str, Any]]:
    """Each starts at one of the marks, and the first at the start."""
    start, end = reference.start_seconds, reference.end_seconds
    named = {
        round(mark.seconds - start, 3): mark.label or clock(mark.seconds)
        for mark in marks
        if start <= mark.seconds < end
    }
    plain = {float(at): "" for at in np.arange(0, end - start, SECTION_SECONDS)}
    return [{"start": at, "label": label} for at, label in ({0.0: ""} | (named or plain)).items()]


def _map_data(pair: Pair, marks: Sequence[Mark]) -> dict[str, Any]:
    """Times count from the start of each sound on the page."""
    facts = [pitch_text(pair), f"confidence {pair.time_map.confidence:.0%}"]
    curves = [np.array(relative_tempo(piece, marks)).T - (pair.reference.start_seconds, 0) for piece in pair.pieces]
    return {
        "summary": " \N{MIDDLE DOT} ".join(filter(None, facts)),
        "runs": _runs(pair.time_map.runs, pair.reference, pair.other),
        "pieces": _runs(pair.pieces, pair.reference, pair.other),
        "tempo": [curve.round(3).tolist() for curve in curves if len(curve)],
        "doubtful": (np.reshape(pair.doubtful, (-1, 2)) - pair.other.start_seconds).round(3).tolist(),
    }


def _runs(runs: Sequence[np.ndarray], reference: Source, other: Source) -> list[dict[str, list[float]]]:
    return [
        {
            "reference": (run["reference_seconds"] - reference.start_seconds).round(4).tolist(),
            "own": (run["seconds"] - other.start_seconds).round(4).tolist(),
        }
        for run in runs
    ]
