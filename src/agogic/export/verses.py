"""The words that were sung, and when: the right verse on each pass, in lines short enough to read."""

from collections import Counter, defaultdict
from itertools import groupby
from typing import NamedTuple

import numpy as np

from agogic.errors import InputError
from agogic.result import written
from agogic.result.model import Result
from agogic.score.model import Score, Syllable
from agogic.text import one_line

SHARED_SYLLABLES = 3  # So many in a row with no words of this verse are a refrain; fewer are another verse's extras.
BREATH_SECONDS = 0.15
SHORT_LINE, LONG_LINE = 18, 48  # Characters.

Verses = dict[int, Syllable]  # Of one note.


class Sung(NamedTuple):
    start_seconds: float
    end_seconds: float
    text: str  # With a space after it if it ends a word.


def sung_lines(result: Result, score: Score) -> list[list[Sung]]:
    lines: list[list[Sung]] = [[]]
    syllables = _sung(result, score)
    length = 0
    for syllable, following in zip(syllables, [*syllables[1:], None], strict=True):
        lines[-1].append(syllable)
        length += len(syllable.text)
        if following and _ends_line(syllable, following, length):
            lines.append([])
            length = 0
    return lines


def _ends_line(syllable: Sung, following: Sung, length: int) -> bool:
    rest = following.start_seconds - syllable.end_seconds
    mark = syllable.text.rstrip(" \"'\u201d\u201c\u2019\u00bb")[-1:]
    pauses = rest > BREATH_SECONDS or mark in tuple(",;:.!?\u3001\u3002")
    if not syllable.text.endswith(" "):
        return length > 2 * LONG_LINE
    return rest > 10 * BREATH_SECONDS or length > LONG_LINE or (pauses and length > SHORT_LINE)


def _sung(result: Result, score: Score) -> list[Sung]:
    """The syllables of the part that has most, each lasting through its melisma."""
    note_index = written.note_index(result, score)
    verses_of: dict[int, Verses] = defaultdict(dict)
    for syllable in score.lyrics:
        verses_of[syllable.note_index][syllable.verse] = syllable
    parts = score.notes["part"][note_index]
    has_words = np.isin(note_index, list(verses_of))
    if not has_words.any():
        raise InputError(f"{score.name}: no lyrics in what was played, so there is no .vtt or .lrc to write")
    rows = np.flatnonzero(parts == np.bincount(parts[has_words]).argmax())
    worded = rows[has_words[rows]]
    verses = [verses_of[index] for index in note_index[worded].tolist()]
    times_through = _times_through(
        result, score, np.array([index for index, verses in verses_of.items() if len(verses) > 1], int)
    )
    chosen = dict(zip(worded.tolist(), _choose(verses, times_through[worded].tolist()), strict=True))
    sung: list[Sung] = []
    for row, (start, end) in zip(rows.tolist(), result.notes[["seconds", "end_seconds"]][rows].tolist(), strict=True):
        if words := chosen.get(row):
            sung.append(Sung(start, end, one_line(words.text).strip() + " " * words.ends_word))
        elif sung and start < sung[-1].end_seconds + BREATH_SECONDS:
            sung[-1] = sung[-1]._replace(end_seconds=max(end, sung[-1].end_seconds))
    return sung


def _times_through(result: Result, score: Score, notes_with_verses: np.ndarray) -> np.ndarray:
    """Each note's pass, not counting the attempts at a verse that broke off."""
    visits = result.visits
    worded = np.unique([score.notes["quarter"][syllable.note_index] for syllable in score.lyrics])
    in_verses = np.isin(worded, score.notes["quarter"][notes_with_verses])
    counts: Counter[int] = Counter()
    sung_so_far: list[int] = []
    times = []
    for passage_index, visited in groupby(visits.rows[["passage_index", "measure_index"]].tolist(), lambda v: v[0]):
        indices = [index for _, index in visited]
        passage = visits.passages[passage_index]
        if passage_index and passage.departs:
            stopped = visits.passages[passage_index - 1].end_quarter
            mid_verse = in_verses[np.searchsorted(worded, stopped - 1e-6) :][:SHARED_SYLLABLES].any()
            while mid_verse and sung_so_far and sung_so_far[-1] >= indices[0]:
                undone = sung_so_far.pop()
                counts[undone] -= 1
                if undone == indices[0]:
                    break
        counts.update(indices)
        sung_so_far += indices
        times += [counts[index] for index in indices]
    return np.array(times)[result.visit_index()]


def _choose(notes: list[Verses], times_through: list[int]) -> list[Syllable | None]:
    numbers = sorted({number for verses in notes for number in verses})
    wanted = [numbers[(time - 1) % len(numbers)] for time in times_through]
    chosen: list[Syllable | None] = []
    last = 0
    for (verse, present), group in groupby(zip(wanted, notes, strict=True), lambda n: (n[0], n[0] in n[1])):
        run = [verses for _, verses in group]
        for verses in run:
            if present:
                last = verse
            elif last > verse and last in verses:
                pass  # A later ending is on its first pass, but finishes the verse that led to it.
            elif len(run) >= SHARED_SYLLABLES or not chosen:
                last = min(verses)
            else:
                chosen.append(None)
                continue
            chosen.append(verses[last])
    return chosen
