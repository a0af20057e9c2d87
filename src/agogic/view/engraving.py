"""Engrave a score with Verovio, and cut its SVG down to what the page needs."""

import re
from collections.abc import Sequence
from itertools import islice
from typing import Any
from xml.etree import ElementTree
from xml.etree.ElementTree import Element

from agogic.errors import InputError
from agogic.view.sheet import WIDTHS, Bar, Noteheads, Sheet, System

OPTIONS = {
    "adjustPageHeight": True,
    "systemMaxPerPage": 1,
    "expandNever": True,
    "mdivAll": True,
    "font": "Leland",
    "header": "none",
    "footer": "none",
    "minLastJustification": 0.6,
    "pageMarginTop": 50,
    "pageMarginBottom": 20,
    "pageMarginLeft": 40,
    "pageMarginRight": 15,
    "spacingStaff": 10,
    "staffLineWidth": 0.2,
    "stemWidth": 0.24,
    "svgAdditionalAttribute": ["multiRest@num"],
    "svgFormatRaw": True,
    "svgHtml5": True,
    "svgRemoveXlink": True,
    "svgViewBox": True,
    "xmlIdSeed": 1,
}
INNER_UNITS = 10  # Verovio draws in tenths of the unit in which it measures a page.
MOST_LOOKUPS = 50

# A score can carry links and SVG of its own. Only these, which can do nothing but draw, reach the page.
TAGS = {"g", "use", "path", "rect", "ellipse", "polygon", "polyline", "text", "tspan"}
ATTRIBUTES = {
    *("d", "points", "transform", "x", "y", "cx", "cy", "rx", "ry", "width", "height", "visibility"),
    *("stroke-width", "stroke-linecap", "stroke-linejoin", "stroke-dasharray", "fill-opacity"),
    *("font-family", "font-size", "font-style", "font-weight", "text-anchor"),
}
STYLED_CLASSES = {"notehead", "harm", "verse", "ending", "fing", "reh", "tempo", "dir", "dynam", "mNum", "label"}


def engrave(source: str, noteheads: Noteheads, widths: Sequence[int] = WIDTHS, measures: range | None = None) -> Sheet:
    """Lay out MusicXML or MEI text at each width. Verovio may crash, so call this isolated.

    Given `measures`, only the systems that hold them are drawn.
    """
    import verovio

    verovio.enableLog(verovio.LOG_OFF)
    toolkit = verovio.toolkit()
    toolkit.setOptions({**OPTIONS, "pageWidth": widths[0]})
    # In MusicXML a beam with no number is the first, but Verovio would not draw it.
    if not toolkit.loadData(re.sub(r"<beam>(?=begin|continue|end)", '<beam number="1">', source)):
        raise InputError("Verovio cannot read the score")
    glyphs: dict[str, str] = {}
    fonts: set[str] = set()
    layouts: dict[int, list[System]] = {}
    for width in widths:
        if layouts:  # Loading has made the first.
            toolkit.setOptions({"pageWidth": width})
            toolkit.redoLayout()
        systems = layouts[width] = []
        next_measure = 0
        for number in _pages_around(measures, toolkit, noteheads):
            page = _parse(toolkit.renderToSVG(number))
            _gather_definitions(page, glyphs, fonts)
            system = _system(page, noteheads, next_measure)
            if system.bars:
                next_measure = system.bars[-1].stop_measure
                if not measures or (system.bars[0].first_measure < measures.stop and next_measure > measures.start):
                    systems.append(system)
    if not any("data-head" in system.svg for system in systems):
        raise InputError("Verovio engraved none of the score's notes")
    return Sheet(layouts, has_ties=True, glyphs="".join(glyphs.values()), font_css="".join(sorted(fonts)))


def _pages_around(measures: range | None, toolkit: Any, noteheads: Noteheads) -> range:
    """From the page of the last note before the measures to that of the first after them."""
    first, last = 1, toolkit.getPageCount()
    if measures:
        ids = sorted(noteheads, key=lambda note_id: noteheads[note_id].measure_index)
        before = (note_id for note_id in ids[::-1] if noteheads[note_id].measure_index < measures.start)
        after = (note_id for note_id in ids if noteheads[note_id].measure_index >= measures.stop)
        # Each look-up searches the whole score, and gives 0 for what is not drawn.
        first = next(filter(None, map(toolkit.getPageWithElement, islice(before, MOST_LOOKUPS))), first)
        last = next(filter(None, map(toolkit.getPageWithElement, islice(after, MOST_LOOKUPS))), last)
    return range(first, last + 1)


def _parse(svg: str) -> Element:
    return ElementTree.fromstring(svg.replace(' xmlns="http://www.w3.org/2000/svg"', "", 1))


def _gather_definitions(page: Element, glyphs: dict[str, str], fonts: set[str]) -> None:
    """Verovio repeats these on every page; one copy serves all."""
    for glyph in page.iterfind("defs/g"):
        name = _glyph_name(glyph.get("id", ""))
        if name not in glyphs:
            outline = Element("g", id=name)
            _copy_drawing(glyph, outline, {})
            glyphs[name] = ElementTree.tostring(outline, encoding="unicode")
    for style in page.iterfind("style"):
        fonts.update(re.findall(r"@font-face\s*{[^}]*}", style.text or ""))


def _glyph_name(reference: str) -> str:
    """From "E0A4-page" or "#E0A4-page"."""
    return "glyph-" + re.sub(r"\W", "", reference.partition("-")[0])


def _system(page: Element, noteheads: Noteheads, next_measure: int) -> System:
    _, _, width, height = _numbers(page.get("viewBox", ""))
    margin = page.findall("svg/g")[0]
    drawing = Element("svg", viewBox=f"0 0 {width * INNER_UNITS:.0f} {height * INNER_UNITS:.0f}")
    _copy_drawing(margin, ElementTree.SubElement(drawing, "g", transform=margin.attrib["transform"]), noteheads)
    left, top = _numbers(margin.attrib["transform"])
    bars = []
    for measure in margin.iterfind(".//g[@data-class='measure']"):
        ids = (note.get("data-id", "") for note in measure.iterfind(".//g[@data-class='note']"))
        # Trust the notes over the count: Verovio may drop measures, and draws one with a repeat sign inside as one.
        indices = [noteheads[note_id].measure_index for note_id in ids if note_id in noteheads] or [next_measure]
        first, rest = min(indices), measure.find(".//g[@data-class='multiRest']")
        next_measure = max(indices) + (1 if rest is None else int(rest.get("data-num", 1)))
        lines = [_numbers(line.attrib["d"]) for line in measure.iterfind("g[@data-class='staff']/path")]
        if lines:
            box = (lines[0][0] + left, lines[0][2] + left, lines[0][1] + top, lines[-1][1] + top)
            bars.append(Bar(first, next_measure, *(edge / INNER_UNITS for edge in box)))
    return System(ElementTree.tostring(drawing, encoding="unicode"), height, bars)


def _copy_drawing(source: Element, target: Element, noteheads: Noteheads) -> None:
    """Copy the children, leaving out what is unsafe, the score's own colours, and groups that change nothing."""
    for child in source:
        classes = child.get("class", "").split()
        if child.tag not in TAGS or "placeholder" in classes:
            continue
        kept = {name: value for name, value in child.items() if name in ATTRIBUTES}
        if child.get("fill") == "none":
            kept["fill"] = "none"
        if classes[:1] == ["beam"] and _all_hidden(child):  # As in a trill written out for playback.
            kept["visibility"] = "hidden"
        if child.tag == "use":
            kept["href"] = "#" + _glyph_name(child.get("href", ""))
        if classes and classes[0] in STYLED_CLASSES:
            kept["class"] = classes[0]
        if classes[:1] == ["note"] and (notehead := noteheads.get(child.get("data-id", ""))):
            kept["data-head"] = str(notehead.number)
        if classes[:1] == ["harm"] and (symbol := noteheads.get(classes[-1])):  # Verovio drops a chord symbol's id.
            kept["data-head"] = str(symbol.number)
        if child.tag == "g" and not kept:
            _copy_drawing(child, target, noteheads)
            continue
        copy = ElementTree.SubElement(target, child.tag, kept)
        copy.text = child.text
        _copy_drawing(child, copy, noteheads)


def _all_hidden(group: Element) -> bool:
    return all(note.get("visibility") == "hidden" for note in group.iterfind(".//g[@data-class='note']"))


def _numbers(text: str) -> list[float]:
    return [float(number) for number in re.findall(r"-?[\d.]+", text)]
