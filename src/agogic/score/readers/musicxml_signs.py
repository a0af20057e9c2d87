"""MusicXML's directions and barlines: tempi, words, repeats and jumps."""

import xml.etree.ElementTree as ET

from agogic.score.readers.draft import Draft
from agogic.score.readers.musicxml_values import shape_quarters
from agogic.score.readers.values import hint
from agogic.score.signs import Signs, ending_numbers


def read_direction(direction: ET.Element, draft: Draft, index: int, position: float) -> None:
    sound, bar = direction.find("sound"), draft.bars[index]
    is_tempo = sound is not None and "tempo" in sound.attrib
    words = []
    for kinds in direction.findall("direction-type"):
        for element in kinds:
            if element.tag in ("words", "rehearsal"):
                words.append(element.text or "")
            elif element.tag == "metronome" and not is_tempo:
                unit = shape_quarters(element, "beat-unit", "beat-unit-dot") or 1
                draft.add_tempo(index, position, unit * hint(element.findtext("per-minute")))
                is_tempo = True
    if words:
        bar.read_words(" ".join(words), position, is_tempo=is_tempo)
    if sound is not None:
        read_sound(sound, draft, index, position)
    if not (bar.signs.leaves and (words or sound is not None or position)):
        for kinds in direction.findall("direction-type"):
            _read_marks(kinds, draft.bars[index + (position > 0 and sound is None)].signs)


def read_sound(sound: ET.Element, draft: Draft, index: int, position: float) -> None:
    signs, given = draft.bars[index].signs, sound.attrib
    if "tempo" in given:
        draft.add_tempo(index, position, hint(given["tempo"]))
    if given.keys() & {"dalsegno", "dacapo", "tocoda", "fine"}:
        draft.bars[index].jump_offset_quarters = position
    signs.segno = given.get("segno", signs.segno)
    signs.dal_segno = given.get("dalsegno", signs.dal_segno)
    signs.da_capo |= given.get("dacapo") == "yes"
    signs.coda_heading |= "coda" in given
    signs.to_coda |= "tocoda" in given
    signs.fine |= given.get("fine", "no") != "no"
    signs.opens_repeat |= given.get("forward-repeat") == "yes"


def read_barline(barline: ET.Element, measure: ET.Element, draft: Draft, index: int, position: float) -> None:
    bars, side = draft.bars, barline.get("location")
    closing: tuple[str, ...] = ("light-heavy",)
    if position and side in (None, "middle") and _time_goes_on(barline, measure):
        before = after = here = bars[index].inner_barline(position)
        closing = ("light-heavy", "light-light")
    else:
        before = bars[max(index - (side == "left" and not position), 0)].signs
        after, here = bars[index + (side != "left" and position > 0)].signs, bars[index].signs
    _read_marks(barline, after)
    before.closes_section |= barline.findtext("bar-style") in closing
    for repeat in barline.findall("repeat"):
        if repeat.get("direction") == "forward":
            after.opens_repeat = True
        elif repeat.get("direction") == "backward":
            before.closes_repeat = True
            before.repeat_times = max(before.repeat_times, int(hint(repeat.get("times"))))
            before.repeats_after_jump |= repeat.get("after-jump") == "yes"
    for ending in barline.findall("ending"):
        if ending.get("type") == "start":
            here.ending = here.ending or ending_numbers(ending.get("number", "")) or ending_numbers(ending.text or "")
        else:
            before.closes_ending = True


def _time_goes_on(barline: ET.Element, measure: ET.Element) -> bool:
    elements = list(measure)
    timed = (later for later in elements[elements.index(barline) :] if later.tag in ("note", "forward", "backup"))
    return next((later.tag != "backup" for later in timed if later.find("grace") is None), False)


def _read_marks(parent: ET.Element, signs: Signs) -> None:
    if parent.find("segno") is not None:
        signs.segno = signs.segno or ""
    signs.coda |= parent.find("coda") is not None
