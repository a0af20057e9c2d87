"""Read a printed score: pages into systems, systems into bars, and bars into a `Score`."""

from collections.abc import Iterator
from dataclasses import dataclass
from typing import Any

import numpy as np

from agogic.errors import InputError
from agogic.files.reading import FilePath
from agogic.score.model import NOTE, Measure, Movement, Part, Score
from agogic.score.printed.barring import rebarred
from agogic.score.printed.bars import PrintedBar, find_bars
from agogic.score.printed.keys import Key, read_keys
from agogic.score.printed.pages import chosen_pages, open_pages
from agogic.score.printed.pitches import PrintedNote, read_notes
from agogic.score.printed.repeats import read_form
from agogic.score.printed.rhythm import Meter, bar_lengths, columns_of, read_meters
from agogic.score.printed.scan import scans_of
from agogic.score.printed.symbols import Kind, likely
from agogic.score.printed.systems import System, find_systems
from agogic.score.readers.heads import VELOCITIES, Remarks
from agogic.score.signs import Signs
from agogic.threads import in_parallel, one_blas_thread

MOST_PAGES = 300
MOST_DOUBT = 0.2  # Heavily worn pages that are still followed have under half of this.
PROBED_PAGES = 12  # If so many pages, spread through a file, have no staves, the rest are not looked at.


@dataclass(frozen=True, eq=False)
class Reading:
    """A score, and what on the pages it came from."""

    score: Score
    bars: list[PrintedBar]  # One for each measure, as are the signs.
    signs: list[Signs]
    notes: list[PrintedNote]


def read_printed(path: FilePath, pages: Any = None) -> Reading:
    with open_pages(path) as file, one_blas_thread():
        chosen = chosen_pages(pages, file.count, path)
        if len(chosen) > MOST_PAGES:
            raise InputError(f"{path}: more than {MOST_PAGES} pages; choose the piece's own with --pages")

        def systems_on(page: int) -> list[System]:
            return next(filter(None, map(find_systems, scans_of(file, page))), [])

        probed = chosen[:: -(-len(chosen) // PROBED_PAGES) or 1]
        found = dict(zip(probed, in_parallel(systems_on, probed), strict=True))
        if not any(found.values()):
            if len(probed) < len(chosen):
                raise InputError(f"{path}: no staves on {len(probed)} pages that were tried; say where with --pages")
            raise InputError(f"{path}: no staves of five lines were found{' on those pages' * (pages is not None)}")
        others = [page for page in chosen if page not in found]
        found.update(zip(others, in_parallel(systems_on, others), strict=True))
    illegible = [page for page in chosen if found[page] and _doubt(found[page]) > MOST_DOUBT]
    systems = [system for page in chosen if page not in illegible for system in found[page]]
    if not systems:
        raise InputError(f"{path}: the print is too faint or too coarse to read; scan it again, in shades of grey")
    remarks = Remarks({"page{s} without staves passed over": sum(not each for each in found.values())})
    unread = [f"too faint or too coarse to read: page {', '.join(map(str, illegible))}"] * bool(illegible)
    return _reading_of(systems, str(path), (*remarks.phrases(), *unread))


def _doubt(systems: list[System]) -> float:
    """The share of a page's barlines that the network expects to have got wrong."""
    chances = likely(np.concatenate([staff for system in systems for staff in system.staves]), Kind.BARLINE, least=0)
    return float(
        np.minimum(chances["probability"], 1 - chances["probability"]).sum() / (chances["probability"].sum() + 1)
    )


def _reading_of(systems: list[System], name: str, remarks: tuple[str, ...]) -> Reading:
    bars = find_bars(systems)
    if not bars:
        raise InputError(f"{name}: no notes were found on its staves")
    bars = rebarred(bars)
    contents, keys = [columns_of(bar) for bar in bars], read_keys(bars)
    meters = list(read_meters(bars, contents))
    lengths = bar_lengths(bars, contents, meters)
    notes = read_notes(bars, contents, keys, np.r_[0, np.cumsum(lengths)])
    form, signs = read_form(bars, name)
    staff_count = max(len(bar.system.staves) for bar in bars)
    struck = sorted((note for note in notes if not note.tied_to), key=lambda note: (note.quarter, note.pitch))
    starts = [index for index, bar in enumerate(bars) if not index or bar.opens_movement]
    score = Score(
        name,
        _note_table(struck, bars, staff_count),
        tuple(f"n{number}" for number, _ in enumerate(struck, 1)),
        tuple(_measures(bars, meters, lengths, keys)),
        tuple(Part(f"Staff {number + 1}") for number in range(staff_count)),
        form,
        movements=tuple(
            Movement(f"piece {number} (page {bars[start].system.page})", start)
            for number, start in enumerate(starts, 1)
            if len(starts) > 1
        ),
        boxes=tuple(bar.system.box(bar.left, bar.right) for bar in bars),
        remarks=("read from print: only bars are given, and their numbers are counted", *remarks),
    )
    return Reading(score, bars, signs, notes)


def _note_table(notes: list[PrintedNote], bars: list[PrintedBar], staff_count: int) -> np.ndarray:
    table = np.zeros(len(notes), NOTE)
    for field in ("quarter", "pitch", "alter"):
        table[field] = [getattr(note, field) for note in notes]
    table["length_quarters"] = [note.end_quarter - note.quarter for note in notes]
    table["measure_index"] = [note.bar_index for note in notes]
    # Where a system has fewer staves, it is mostly the soloist at the top who rests.
    table["part"] = [note.staff + staff_count - len(bars[note.bar_index].system.staves) for note in notes]
    table["velocity"], table["staff"], table["voice"] = VELOCITIES["mf"], 1, 1
    return table


def _measures(
    bars: list[PrintedBar], meters: list[Meter], lengths: list[float], keys: list[list[Key]]
) -> Iterator[Measure]:
    """Numbered as engravers do: from 1 in each piece, a pickup as 0, and both parts of a split bar alike."""
    quarter, number, lacking = 0.0, 0, 0.0
    for index, (bar, meter, length) in enumerate(zip(bars, meters, lengths, strict=True)):
        if opens := not index or bar.opens_movement:
            number = 0
        leads_in = length < meter.quarters and (opens or length <= lacking)
        number += not leads_in
        first_beat = 1 + leads_in * (meter.quarters - length) * meter.unit / 4
        yield Measure(str(number), quarter, length, *meter, first_beat, keys[index][-1].fifths)
        quarter, lacking = quarter + length, 0.0 if leads_in else meter.quarters - length
