"""Some of a score's parts, measures or movements. Positions, indices and ids stay those of the whole score."""

import re
from collections.abc import Sequence
from dataclasses import replace
from itertools import groupby

import numpy as np

from agogic.errors import InputError
from agogic.score.form import with_order
from agogic.score.model import ChordSymbol, Form, Score

Label = str | int


def select(
    score: Score, *, parts: Label | Sequence[Label] | None = None, measures: Label | Sequence[Label] | None = None
) -> Score:
    """`parts`: names, or numbers from 1, as a sequence or joined by commas. Chord symbols stay if one of them has
    symbols or slashes.

    `measures`: printed numbers, as "9-16", "9-", "-16", 9 or (9, 16). The form then starts at `form.order[0]`.
    """
    selection = score if parts is None else _of_parts(score, _part_indices(score, parts))
    if measures is not None:
        selection = _of_measures(selection, _measure_indices(score, measures))
    if selection.is_silent:
        raise InputError(f"{score.name}: the chosen parts and measures have no notes")
    return selection


def select_movement(score: Score, number: int) -> Score:
    """`number` counts from 1."""
    starts = [*(movement.first_measure_index for movement in score.movements), len(score.measures)]
    if not 1 <= number < len(starts):
        raise InputError(f"{score.name}: there is no movement {number}; the file has {len(score.movements)}")
    return replace(_of_measures(score, range(starts[number - 1], starts[number])), context=None)


def _of_parts(score: Score, chosen: list[int]) -> Score:
    slashes = tuple(slash for slash in score.slashes if slash.part in chosen)
    chords = score.chords if slashes or score.chord_parts.intersection(chosen) else ()
    return replace(_with_notes(score, np.isin(score.notes["part"], chosen)), chords=chords, slashes=slashes)


def _of_measures(score: Score, span: range) -> Score:
    start, end = score.barline_quarters[[span.start, span.stop]].tolist()
    indices = score.notes["measure_index"]
    return replace(
        _with_notes(score, (span.start <= indices) & (indices < span.stop)),
        form=_form_within(score.form, span),
        chords=_chords_within(score.chords, span, start, end),
        slashes=tuple(slash for slash in score.slashes if slash.measure_index in span),
        context=replace(score, chosen_quarters=(start, end)),
    )


def _with_notes(score: Score, keep: np.ndarray) -> Score:
    new_index = {old: new for new, old in enumerate(np.flatnonzero(keep).tolist())}
    return replace(
        score,
        notes=score.notes[keep],
        note_ids=tuple(score.note_ids[old] for old in new_index),
        lyrics=tuple(s._replace(note_index=new_index[s.note_index]) for s in score.lyrics if keep[s.note_index]),
        tied_noteheads={new_index[old]: heads for old, heads in score.tied_noteheads.items() if keep[old]},
    )


def _chords_within(chords: tuple[ChordSymbol, ...], span: range, start: float, end: float) -> tuple[ChordSymbol, ...]:
    """Cut to the span, so that the harmony in force at its start begins there."""
    cuts = ((chord, max(chord.quarter, start), min(chord.quarter + chord.length_quarters, end)) for chord in chords)
    return tuple(
        chord._replace(quarter=first, length_quarters=stop - first, measure_index=max(chord.measure_index, span.start))
        for chord, first, stop in cuts
        if stop - first > 1e-6
    )


def _part_indices(score: Score, parts: Label | Sequence[Label]) -> list[int]:
    names = [part.name.casefold() for part in score.parts]
    if isinstance(parts, str):
        parts = [parts] if parts.strip().casefold() in names else re.split("[,;]", parts.strip(",; "))
    indices = []
    for label in parts if isinstance(parts, Sequence) else [parts]:
        wanted = " ".join(str(label).casefold().split())
        exact = [index for index, name in enumerate(names) if wanted in (str(index + 1), name)]
        partial = [index for index, name in enumerate(names) if wanted in name and not wanted.isdecimal()]
        if not exact and (not wanted or len(partial) != 1):
            listing = ", ".join(f"{index} {part.name}" for index, part in enumerate(score.parts, 1))
            cause = "several parts match" if wanted and partial else "there is no part"
            raise InputError(f"{score.name}: {cause} {str(label).strip()!r}; the parts are {listing}")
        indices += exact or partial
    return indices


def _measure_indices(score: Score, measures: Label | Sequence[Label]) -> range:
    """Where the numbering starts again, the first measure so numbered is meant."""
    span = score.form.span
    numbers = [measure.number for measure in score.measures[span.start : span.stop]]
    if isinstance(measures, range):
        measures = [*measures[:1], *measures[-1:]]
    elif isinstance(measures, str) or not isinstance(measures, Sequence):
        measures = re.split(r"-|\u2013|:|\.\.", str(measures))
    labels = [str(label).strip() for label in measures]
    if len(labels) not in (1, 2) or not any(labels):
        raise InputError(f"{score.name}: give the measures as FIRST-LAST, such as 9-16")
    for label in filter(None, labels):
        if label not in numbers:
            raise InputError(f"{score.name}: there is no measure {label}; they run from {numbers[0]} to {numbers[-1]}")
    first = numbers.index(labels[0]) if labels[0] else 0
    if not labels[-1]:
        return span[first:]
    if labels[-1] not in numbers[first:]:
        raise InputError(f"{score.name}: measure {labels[-1]} comes before measure {labels[0]}")
    stop = numbers.index(labels[-1], first)
    while stop < len(numbers) and numbers[stop] == labels[-1]:  # A repeat sign may split a measure in two.
        stop += 1
    return span[first:stop]


def _form_within(form: Form, span: range) -> Form:
    """Keep the steps inside the span. Its reading is the whole score's fullest unbroken stay in it."""
    stays = [list(stay) for inside, stay in groupby(form.order, span.__contains__) if inside]
    order = max(reversed(stays), key=lambda stay: len(set(stay)), default=list(span))
    if form.order[-len(order) :] != tuple(order):
        order = order[: len(order) - order[::-1].index(max(order))]  # Not on into a repeat that the span cuts off.
    successors = tuple(
        tuple(choice for choice in choices if choice in span and index in span)
        for index, choices in enumerate(form.successors)
    )
    final = {*form.final_measures}
    exits = [index for index in span if index in final or max(form.successors[index], default=0) >= span.stop]
    return with_order(Form(successors, tuple(sorted({*exits, span[-1]})), ()), order)
