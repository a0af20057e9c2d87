"""The performance as a Verovio timemap, which players built on Verovio follow."""

import json
from collections import defaultdict
from itertools import pairwise
from typing import Any

import numpy as np

from agogic.errors import InputError
from agogic.result.model import Result
from agogic.result.written import note_ids, played_chords, played_slashes, tied_noteheads
from agogic.score.model import Score


def timemap_text(result: Result, score: Score) -> str:
    """A repeated note keeps its id, since the engraving has it once."""
    instants: dict[int, dict[str, Any]] = defaultdict(dict)
    notes = result.notes
    starts, ends = (_milliseconds(notes[name]) for name in ("seconds", "end_seconds"))
    ties = _tied_on(result, score)
    rows = zip(note_ids(result, score), starts, ends, result.note_played_quarters.round(5).tolist(), strict=True)
    for row, (note_id, start, end, played) in enumerate(rows):
        instants[start].setdefault("qstamp", max(played, 0))
        for later_id, handover, later_end in ties.get(row, ()):
            handover = max(handover, start + 1)
            _sound(instants, note_id, start, handover)
            note_id, start, end = later_id, handover, later_end
        _sound(instants, note_id, start, max(end, start + 1))
    # A chart with no notes may have nothing but its chord symbols to follow.
    for marks in [played_slashes(result, score)] + [played_chords(result)] * (not len(notes)):
        edges = (_milliseconds(marks[name]) for name in ("seconds", "end_seconds"))
        for mark_id, start, end in zip(marks["id"], *edges, strict=True):
            _sound(instants, mark_id, start, max(end, start + 1))
    for events in instants.values() if score.drawn_as else ():  # Such as a tremolo's strokes, which share a notehead.
        for kind in events.keys() & {"on", "off"}:
            events[kind] = list(dict.fromkeys(score.drawn_as.get(one, one) for one in events[kind]))
    if not instants:
        raise InputError(f"{score.name}: nothing that was played has a place in a timemap")

    tempi = result.measures[result.measures["tempo"] > 0]
    times = sorted(instants)
    at = np.minimum(np.searchsorted(times, _milliseconds(tempi["seconds"])), len(times) - 1)
    for (_, before), (place, tempo) in pairwise([(0, None), *zip(at.tolist(), tempi["tempo"].tolist(), strict=True)]):
        if tempo != before:
            instants[times[place]]["tempo"] = tempo
    between = result.time_map.played_quarters(np.array(times) / 1000).round(3).tolist()
    quarters = np.maximum.accumulate([instants[t].pop("qstamp", q) for t, q in zip(times, between, strict=True)])
    entries = [{"tstamp": t, "qstamp": q, **instants[t]} for t, q in zip(times, quarters.tolist(), strict=True)]
    return json.dumps(entries) + "\n"


def _sound(instants: dict[int, dict[str, Any]], note_id: str, start: int, end: int) -> None:
    if note_id:
        instants[start].setdefault("on", []).append(note_id)
        instants[end].setdefault("off", []).append(note_id)


def _tied_on(result: Result, score: Score) -> dict[int, list[tuple[str, int, int]]]:
    """By row: the id, start and end of each later notehead of a tie that the performance came through."""
    ties = defaultdict(list)
    heads = tied_noteheads(result, score)
    ends = _milliseconds(result.notes["end_seconds"][heads["row"]])
    for head, start, end in zip(heads[["row", "note_id"]].tolist(), _milliseconds(heads["seconds"]), ends, strict=True):
        ties[head[0]].append((head[1], start, end))
    return ties


def _milliseconds(seconds: np.ndarray) -> list[int]:
    return np.round(seconds * 1000).astype(int).tolist()
