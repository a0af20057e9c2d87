"""The page: one HTML file that holds the score, the sound and the alignments, and needs nothing else."""

import gzip
import hashlib
import json
import re
from base64 import b64encode
from collections.abc import Sequence
from concurrent.futures import ThreadPoolExecutor
from dataclasses import replace
from html import escape
from importlib.resources import files
from string import Template

import numpy as np

from agogic.errors import InputError
from agogic.inputs.sources import SourcedResult
from agogic.result import Result
from agogic.result.written import aligned_measure_index, measure_numbers
from agogic.score.engraving import engraving_source
from agogic.score.model import Score
from agogic.score.readers.isolation import isolated
from agogic.version import __version__
from agogic.view import performances, sound
from agogic.view.engraving import engrave
from agogic.view.roll import piano_roll
from agogic.view.sheet import Notehead, Noteheads, Sheet
from agogic.view.take import take_data

# Each imports only from those before it.
SCRIPTS = ("helpers", "corrections", "take", "player", "score", "timeline", "overview", "controls", "main")
NOT_ENGRAVED = "This score could not be engraved, so it is shown as a piano roll."


def page_html(results: SourcedResult | Sequence[SourcedResult], *, codec: sound.Codec = sound.AAC) -> str:
    """The page for one performance, or for several of one score."""
    results = performances.of_one_score(results)
    scores = [result.inputs.score() for result in results]
    noteheads, numbers = _noteheads(results[0], scores), measure_numbers(results[0], scores[0])
    with ThreadPoolExecutor(1) as pool:  # The engraver has a process of its own, and works while this one encodes.
        drawing = pool.submit(_sheet, results[0], scores, noteheads)
        bit_rate = sound.bit_rate(sum(result.end_seconds - result.start_seconds for result in results))
        sounds = [sound.packed(result.inputs.recording(sound.RATE_HZ).samples, codec, bit_rate) for result in results]
        sheet, notice = drawing.result()
    data = {
        "measures": numbers,
        "layouts": {width: [vars(system) for system in systems] for width, systems in sheet.layouts.items()},
        "takes": [
            take_data(result, result.inputs.score(), name, noteheads, sheet)
            | {"peaks": _text(peaks), "peaksHz": sound.PEAKS_HZ}
            for result, name, (_, peaks) in zip(results, performances.names(results), sounds, strict=True)
        ],
    }
    script = _script()
    return Template(_asset("page.html")).substitute(
        title=escape(performances.title(results[0]) or "Untitled score"),
        version=__version__,
        notice=notice,
        style=_asset("page.css") + sheet.font_css,
        glyphs=sheet.glyphs,
        data=_text(gzip.compress(json.dumps(data, separators=(",", ":"), allow_nan=False).encode(), 6, mtime=0)),
        sounds="\n".join(
            f'<script class="sound" type="{codec.media_type}">{_text(file)}</script>' for file, _ in sounds
        ),
        script=script,
        script_hash=_text(hashlib.sha256(script.encode()).digest()),
    )


def _noteheads(result: Result, scores: Sequence[Score]) -> Noteheads:
    """Number the noteheads of all performances alike, though each may have chosen other parts or measures."""
    measures: dict[str, int] = {}
    for score in scores:
        measures.update(zip(score.note_ids, score.notes["measure_index"].tolist(), strict=True))
        measures.update(score.tied_measures)
        measures.update((slash.id, slash.measure_index) for slash in score.slashes)
        measures.update((chord.id, chord.measure_index) for chord in score.chords if chord.id)
    aligned = aligned_measure_index(result, scores[0]).tolist()
    heads = {note_id: Notehead(number, aligned[index]) for number, (note_id, index) in enumerate(measures.items())}
    for (
        score
    ) in scores:  # A tremolo's strokes, and the notes of a repeated bar, light the notehead that stands for them.
        heads |= {made: heads[drawn] for made, drawn in score.drawn_as.items() if made in heads and drawn in heads}
    return heads


def _sheet(result: SourcedResult, scores: Sequence[Score], noteheads: Noteheads) -> tuple[Sheet, str]:
    """The score as it is best shown, and a notice if that is less than it should be."""
    inputs, notice = result.inputs, ""
    original = inputs.score_source()
    if original is not None:
        try:
            if source := engraving_source(original, number=inputs.number):
                return isolated(engrave, source, noteheads, name=scores[0].name), ""
        except InputError:
            notice = NOT_ENGRAVED
    note_ids, first = np.unique([note_id for score in scores for note_id in score.note_ids], return_index=True)
    notes = np.concatenate([score.notes for score in scores])[first]
    every_note = replace(scores[0], notes=notes, note_ids=tuple(note_ids.tolist()))
    return piano_roll(every_note, noteheads), notice


def _script() -> str:
    """The modules as one, since a lone file has nowhere to import from."""
    modules = "\n".join(_asset(f"{name}.js") for name in SCRIPTS)
    return re.sub(r"^(import [^;]*;\n|export )", "", modules, flags=re.MULTILINE)


def _asset(name: str) -> str:
    return (files("agogic.view") / "assets" / name).read_text(encoding="utf-8")


def _text(data: bytes) -> str:
    return b64encode(data).decode()
