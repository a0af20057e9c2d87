"""agogic info: a score's parts, measures and form, as they are read."""

import argparse
from bisect import bisect_right
from collections.abc import Iterator
from itertools import groupby
from pathlib import Path
from typing import TYPE_CHECKING

from agogic.score.readers.pitch import pitch_name
from agogic.text import one_line

if TYPE_CHECKING:
    from agogic.score.model import Score

MOST_ITEMS = 12


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("score", type=Path, metavar="SCORE", help="MIDI, MusicXML, MEI, kern, ABC, PDF, PNG or JPEG")
    parser.add_argument("--number", type=int, metavar="N", help="which tune or movement of a file that holds several")
    parser.add_argument("--pages", metavar="PAGES", help="only these pages of a PDF, such as 3-5 or 2,4")
    parser.add_argument(
        "-o", "--output", type=Path, metavar="FILE.pdf", help="draw what was read on the pages of a printed score"
    )


def run(arguments: argparse.Namespace) -> int:
    from agogic.score.read import read_score

    if arguments.output:
        score = _read_and_draw(arguments)
    else:
        score = read_score(arguments.score, number=arguments.number, pages=arguments.pages)
    for label, text in _facts(score):
        print(f"{label:<10}{one_line(text)}")
    return 0


def _read_and_draw(arguments: argparse.Namespace) -> "Score":
    from agogic.errors import InputError
    from agogic.files.writing import check_output, write_files
    from agogic.score.printed.drawing import drawn_pdf
    from agogic.score.printed.reading import read_printed
    from agogic.score.read import chosen_piece, is_printed

    source, output = arguments.score, arguments.output
    if not is_printed(source):
        raise InputError(f"{source}: -o draws on the pages of a PDF or a picture, and this score has none")
    if output.suffix.lower() != ".pdf":
        raise InputError(f"{output}: the drawing is a PDF; end its name with .pdf")
    check_output(output, [source])
    reading = read_printed(source, arguments.pages)
    score = chosen_piece(reading.score, arguments.number)
    write_files({output: drawn_pdf(reading, source)})
    return score


def _facts(score: "Score") -> Iterator[tuple[str, str]]:
    from agogic.result.summary import clock, counted, listed
    from agogic.result.visits import MeasureVisits
    from agogic.score.timeline import passages_of, unfold

    measures, timeline = score.measures, unfold(score)
    if score.title:
        yield "Title", score.title
    if score.is_printed:
        first, last = (score.boxes[score.form.span[end]].page for end in (0, -1))
        yield "Pages", str(first) if first == last else f"{first} to {last}"
    for index in range(len(score.parts)):
        yield "" if index else "Parts", _part(score, index)
    stops = [movement.first_measure_index for movement in score.movements[1:]] + [len(measures)]
    for index, ((title, first), stop) in enumerate(zip(score.movements, stops, strict=False)):
        yield "" if index else "Movements", f"{title}: measures {measures[first].number} to {measures[stop - 1].number}"
    span = score.form.span
    chosen = measures[span.start : span.stop]
    pickup = ", opening with a pickup" if chosen[0].first_beat > 1 else ""
    yield "Measures", f"{len(chosen):,}, numbered {chosen[0].number} to {chosen[-1].number}{pickup}"
    meters = groupby(chosen, lambda measure: f"{measure.beats}/{measure.beat_unit}")
    changes = [f"{meter} from measure {next(run).number}" for meter, run in meters]
    yield "Meter", listed(changes, MOST_ITEMS) if len(changes) > 1 else changes[0].partition(" ")[0]
    start, end = score.barline_quarters[[span.start, span.stop]]
    tempi = [tempo for at, tempo in score.tempi if at <= start][-1:]
    tempi += [tempo for at, tempo in score.tempi if start < at < end]
    slowest, fastest = (f"{pick(tempi):.0f}" for pick in (min, max))
    if not score.is_printed:
        yield "Tempo", f"{slowest if slowest == fastest else f'{slowest} to {fastest}'} quarters a minute"
    for place, (_, order) in enumerate(groupby(score.form.order, lambda index: bisect_right(stops, index))):
        yield "" if place else "Form", MeasureVisits(measures, passages_of(score, list(order))).form
    if choices := list(_choices(score)):
        yield "Choices", "; ".join(choices)
    yield "Notes", f"{len(score.notes):,} written, {len(timeline.note_index):,} played in that form"
    if score.chords:
        names = list(dict.fromkeys(chord.text for chord in score.chords))
        yield "Chords", f"{counted(len(score.chords), 'symbol')}: {listed(names, MOST_ITEMS)}"
    seconds = float(timeline.nominal_seconds(timeline.passage_quarters[-1:])[0])
    if not score.is_printed:
        yield "Length", f"{end - start:g} quarters written, {clock(seconds)} played at that tempo"
    for index, remark in enumerate(score.remarks):
        yield "" if index else "Remarks", remark


def _part(score: "Score", index: int) -> str:
    from agogic.result.summary import counted

    pitches = score.notes["pitch"][score.notes["part"] == index]
    pitched = pitches[pitches >= 0]
    facts = [counted(len(pitches), "note")]
    if len(pitched):
        facts.append(" to ".join(map(pitch_name, (pitched.min(), pitched.max()))))
    if len(pitched) < len(pitches):
        facts.append(f"{len(pitches) - len(pitched):,} unpitched")
    if slashes := sum(slash.part == index for slash in score.slashes):
        facts.append(f"{slashes:,} slash{'es' * (slashes > 1)}")
    if verses := len({sung.verse for sung in score.lyrics if score.notes["part"][sung.note_index] == index}):
        facts.append(counted(verses, "verse"))
    return f"{index + 1} {score.parts[index].name}: {', '.join(facts)}"


def _choices(score: "Score") -> Iterator[str]:
    """Each measure after which a player may go more than one way."""
    final = set(score.form.final_measures)
    for index, successors in enumerate(score.form.successors):
        ways = [score.measures[way].number for way in successors] + ["the end"] * (index in final)
        if len(ways) > 1:
            yield f"after {score.measures[index].number}, {' or '.join(ways)}"
