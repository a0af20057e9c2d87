"""The score as it is best shown: engraved, as its printed pages, or as a piano roll."""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from agogic.errors import InputError
from agogic.inputs.sources import SourcedResult
from agogic.result import Result
from agogic.result.written import aligned_measure_index
from agogic.score.engraving import engraving_source
from agogic.score.model import Score
from agogic.score.readers.isolation import isolated
from agogic.view.engraving import engrave
from agogic.view.printed import printed_sheet
from agogic.view.roll import piano_roll
from agogic.view.sheet import WIDTHS, Notehead, Noteheads, Sheet

NOT_ENGRAVED = "This score could not be engraved, so it is shown as a piano roll."


def scores_of(results: Sequence[SourcedResult]) -> list[Score]:
    """None for a printed score: its results know their boxes, and reading its pages again would take long."""
    return [result.inputs.score() for result in results if not result.is_printed]


def noteheads_of(result: Result, scores: Sequence[Score]) -> Noteheads:
    """Number the noteheads of all performances alike, though each may have chosen other parts or measures."""
    if not scores:
        return {}
    measures: dict[str, int] = {}
    for score in scores:
        measures.update(zip(score.note_ids, score.notes["measure_index"].tolist(), strict=True))
        measures.update(score.tied_measures)
        measures.update((slash.id, slash.measure_index) for slash in score.slashes)
        measures.update((chord.id, chord.measure_index) for chord in score.chords if chord.id)
    aligned = aligned_measure_index(result, scores[0]).tolist()
    heads = {note_id: Notehead(number, aligned[index]) for number, (note_id, index) in enumerate(measures.items())}
    # A tremolo's strokes, and the notes of a repeated bar, light the notehead that stands for them.
    for score in scores:
        heads |= {made: heads[drawn] for made, drawn in score.drawn_as.items() if made in heads and drawn in heads}
    return heads


def shown_measures(results: Sequence[Result]) -> range:
    """From the first movement or printed page that was played to the last, since a file may be a whole book."""
    visits, pages = results[0].visits, [box.page for box in results[0].boxes]
    starts = np.unique(pages, return_index=True)[1] if pages else [one.first_measure_index for one in visits.movements]
    edges = np.unique([0, *starts, len(visits.measures)])
    played = np.concatenate([result.measures["measure_index"] for result in results])
    first, stop = edges.searchsorted([played.min(), played.max()], "right")
    return range(edges[first - 1], edges[stop])


def sheet_of(
    result: SourcedResult,
    scores: Sequence[Score],
    noteheads: Noteheads,
    measures: range,
    widths: Sequence[int] = WIDTHS,
) -> tuple[Sheet, str]:
    """At least these measures, laid out for each width or, if they are printed, for the widest.

    With it comes a notice if the score is shown less well than it should be.
    """
    inputs, notice = result.inputs, ""
    original = inputs.score_source()
    if result.is_printed:
        return printed_sheet(original, result.boxes, measures, max(widths)), notice
    if original is not None:
        try:
            if source := engraving_source(original, number=inputs.number, measures=measures):
                return isolated(engrave, source, noteheads, widths, measures, name=scores[0].name), ""
        except InputError:
            notice = NOT_ENGRAVED
    note_ids, first = np.unique([note_id for score in scores for note_id in score.note_ids], return_index=True)
    notes = np.concatenate([score.notes for score in scores])[first]
    every_note = replace(scores[0], notes=notes, note_ids=tuple(note_ids.tolist()))
    return piano_roll(every_note, noteheads, widths), notice
