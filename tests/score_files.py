"""Small scores written in a line, and short ways to look at what was read."""

import re
import struct

from agogic.score.engraving import engraving_source
from agogic.score.read import read_score

SIGNS = {
    "|:": '<barline location="left"><repeat direction="forward"/></barline>',
    ":|": '<barline location="right"><repeat direction="backward"/></barline>',
    ":|3": '<barline location="right"><repeat direction="backward" times="3"/></barline>',
    "|]": '<barline location="right"><bar-style>light-heavy</bar-style></barline>',
    "]": '<barline location="right"><ending number="1" type="stop"/></barline>',
    "segno": "<direction><direction-type><segno/></direction-type></direction>",
    "coda": "<direction><direction-type><coda/></direction-type></direction>",
}
NOTE = re.compile(r"(?P<chord>\+?)(?P<grace>g?)(?P<stop>~?)([A-G])(#?)(\d)(?:\*(?P<length>\d+))?(?P<start>~?)")


def _element(word):
    if word in SIGNS:
        return SIGNS[word]
    if word[0] == "<":
        return word
    if word[0] == "[":
        return f'<barline location="left"><ending number="{word[1:]}" type="start"/></barline>'
    if word[0] == '"':
        return f"<direction><direction-type><words>{word[1:-1]}</words></direction-type></direction>"
    note = NOTE.fullmatch(word)
    ties = "".join(f'<tie type="{kind}"/>' for kind in ("stop", "start") if note[kind])
    duration = "" if note["grace"] else f"<duration>{note['length'] or 4}</duration>"
    pitch = f"<pitch><step>{note[4]}</step><alter>{len(note[5])}</alter><octave>{note[6]}</octave></pitch>"
    return f"<note>{'<grace/>' * len(note['grace'])}{'<chord/>' * len(note['chord'])}{pitch}{duration}{ties}</note>"


def musicxml(*parts):
    """Each part is measures in 4/4 joined by " / ".

    A note is C4*2 (two quarters; four by default), +E4 (in the chord), gD4 (grace), C4~ and ~C4 (tied).
    Besides SIGNS there are [1 (an ending), "words", and <raw elements/>.
    """
    opening = "<attributes><divisions>1</divisions><time><beats>4</beats><beat-type>4</beat-type></time></attributes>"
    listing = body = ""
    for part, text in enumerate(parts, 1):
        listing += f'<score-part id="P{part}"><part-name>Violin {"I" * part}</part-name></score-part>'
        body += f'<part id="P{part}">'
        for number, measure in enumerate(text.split(" / "), 1):
            content = "".join(map(_element, re.findall(r'"[^"]*"|<.*>|\S+', measure)))
            body += f'<measure number="{number}">{opening * (number == 1)}{content}</measure>'
        body += "</part>"
    return f'<?xml version="1.0"?><score-partwise version="4.0"><part-list>{listing}</part-list>{body}</score-partwise>'


def note(name, quarters=4, more="", attributes=""):
    """A MusicXML note such as "F#4", or a rest for "r", with more elements and attributes."""
    pitch = f"<pitch><step>{name[0]}</step><alter>{name.count('#')}</alter><octave>{name[-1]}</octave></pitch>"
    return f"<note {attributes}>{'<rest/>' if name == 'r' else pitch}<duration>{quarters}</duration>{more}</note>"


def abc(body):
    return f"X:1\nM:4/4\nL:1/4\n{body}\n"


def kern(*lines, spines=1):
    return "\n".join([*lines, "\t".join(["*-"] * spines), ""])


def mei_notes(*names, duration=4):
    return "".join(f'<note pname="{name[0]}" oct="{name[1]}" dur="{duration}"/>' for name in names)


def mei(section, definition='<staffGrp><staffDef n="1" lines="5"/></staffGrp>', attributes=""):
    return (
        '<mei xmlns="http://www.music-encoding.org/ns/mei" meiversion="5.0"><music><body><mdiv><score>'
        f'<scoreDef meter.count="4" meter.unit="4" {attributes}>{definition}</scoreDef>'
        f"<section>{section}</section></score></mdiv></body></music></mei>"
    )


def mei_measure(layer, signs="", attributes=""):
    return f'<measure {attributes}><staff n="1"><layer n="1">{layer}</layer></staff>{signs}</measure>'


def midi(*tracks, kind=1, division=96):
    """Each track is its events in hexadecimal."""
    chunks = [bytes.fromhex(f"{track} 00 ff 2f 00") for track in tracks]
    header = b"MThd" + struct.pack(">IHHH", 6, kind, len(tracks), division)
    return header + b"".join(b"MTrk" + struct.pack(">I", len(chunk)) + chunk for chunk in chunks)


def written(folder, content, name="score"):
    path = folder / name
    path.write_bytes(content.encode() if isinstance(content, str) else content)
    return path


def read(folder, content, **options):
    return read_score(written(folder, content), **options)


def order(score):
    return " ".join(score.measures[index].number for index in score.form.order)


def pitches(score):
    return score.notes["pitch"].tolist()


def engraved(folder, content):
    """The SVG of the score's first page."""
    import verovio

    toolkit = verovio.toolkit()
    toolkit.setOptions({"expandNever": True})
    assert toolkit.loadData(engraving_source(written(folder, content)))
    return toolkit.renderToSVG(1)


def sounds(score):
    """Each note's position, length and pitch."""
    rows = score.notes[["quarter", "length_quarters", "pitch"]].tolist()
    return [(round(quarter, 3), round(length, 3), pitch) for quarter, length, pitch in rows]
