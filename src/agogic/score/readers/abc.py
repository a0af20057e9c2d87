"""ABC files: choosing a tune, and the order of its parts."""

import re
import xml.etree.ElementTree as ET
from collections import defaultdict
from itertools import pairwise

from agogic.errors import InputError
from agogic.files.reading import check_note_count
from agogic.score.form import check_unfolded, form_of, with_order
from agogic.score.model import Score
from agogic.score.readers.abc_text import FIELD, tune_lines
from agogic.score.readers.abc_tune import Tune
from agogic.score.readers.draft import OTHER_LABELS, Draft
from agogic.score.readers.musicxml import draft_musicxml, print_numbers


def read_abc(text: str, name: str, number: int | None) -> tuple[Score, ET.Element]:
    """The tune, and its MusicXML."""
    lines = tune_lines(text, name, number)
    check_note_count(name, sum(len(re.findall("[A-Ga-g]", line)) for _, line in lines if not FIELD.match(line)))
    tune = Tune()
    place = name
    try:
        for line_number, line in lines:
            place = f"{name}, line {line_number}"
            tune.read_line(line)
        place = name
        root = tune.musicxml()
    except ValueError as error:
        raise InputError(f"{place}: {error}") from error
    draft = draft_musicxml(root, name)
    draft.remarks.update(tune.remarks)
    labels = "".join(chord.harmony.text for chord in draft.chart.chords)
    if len(labels) > 2 and "ABCDEFG".startswith(labels):  # Rehearsal letters, written in the manner of chords.
        draft.remarks[OTHER_LABELS] += len(labels)
        draft.chart.chords.clear()
    part_starts = _mark_sections(root, draft)
    form = form_of(draft.layout.signs, name)
    letters = _spell_out(tune.part_order, name)
    if letters and set(letters) <= set(part_starts.values()):
        form = with_order(form, _order_of_parts(letters, part_starts, form.order, name))
    print_numbers(root, draft)
    return draft.finish(form), root


def _mark_sections(root: ET.Element, draft: Draft) -> dict[int, str]:
    """In ABC a repeat goes back no further than a double bar or its part's start. Returns those starts."""
    part_starts = {}
    for part in root.iterfind("part"):
        for index, measure in enumerate(part):
            if label := measure.findtext("direction/direction-type/rehearsal"):
                part_starts[index] = label[0]
            draft.bars[index - 1].signs.closes_section |= bool(label)
            draft.bars[index].signs.closes_section |= measure.find("barline/bar-style") is not None
    return part_starts


def _spell_out(part_order: str, name: str) -> str:
    """ "(AB)2C" as "ABABC". Empty if the field is only a remark."""
    text = re.sub(r"[.\s]", "", part_order)
    if not re.fullmatch(r"[A-Z()\d]{1,1000}", text):
        return ""
    groups: list[list[str]] = [[]]
    for token in re.findall(r"\d{1,9}|.", text):
        if token == "(":
            groups.append([])
        elif token == ")" and len(groups) > 1:
            closed = groups.pop()
            groups[-1].append("".join(closed))
        elif token.isdigit() and groups[-1]:
            check_unfolded(sum(len(run) for group in groups for run in group) + len(groups[-1][-1]) * int(token), name)
            groups[-1][-1] *= int(token)
        else:
            groups[-1].append(token)
    return "".join(run for group in groups for run in group)


def _order_of_parts(letters: str, part_starts: dict[int, str], written_order: tuple[int, ...], name: str) -> list[int]:
    letter_of: dict[int, str] = {}
    for first, stop in pairwise([*sorted(part_starts), max(written_order) + 1]):
        letter_of |= dict.fromkeys(range(first, stop), part_starts[first])
    played = defaultdict(list)
    for index in written_order:
        played[letter_of.get(index)].append(index)
    check_unfolded(sum(len(played[letter]) for letter in letters), name)
    return [index for letter in (None, *letters) for index in played[letter]] or list(written_order)
