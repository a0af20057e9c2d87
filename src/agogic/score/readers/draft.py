"""What a reader of notation collects, measure by measure, and how that becomes a `Score`."""

import math
from collections import Counter, defaultdict
from dataclasses import dataclass, field

import numpy as np

from agogic import limits
from agogic.errors import InputError
from agogic.files.reading import check_note_count
from agogic.score.form import check_unfolded, form_of
from agogic.score.model import NOTE, Form, Measure, Part, Score, Syllable
from agogic.score.readers.chart import Chart
from agogic.score.readers.ties import join_ties
from agogic.score.signs import Signs

# A notehead. Until `finish`, `quarter` counts from its measure's start, and `grace_rank` is one of the three below.
HEAD = np.dtype([*NOTE.descr, ("starts_tie", "?"), ("stops_tie", "?")])
ORDINARY, GRACE, GRACE_IN_CHORD = range(3)

VELOCITIES = {"ppp": 20, "pp": 35, "p": 50, "mp": 64, "mf": 80, "f": 96, "ff": 112, "fff": 124}
SNARE_DRUM = 38  # For unpitched notes whose instrument the file does not give.
ROUNDING_QUARTERS = 0.02  # Tuplets in whole ticks can miss the barline by this much.


@dataclass(slots=True)
class Bar:
    number: str = ""
    length_quarters: float = 0.0  # Of its fullest part.
    padded_quarters: float = 0.0  # The same with hidden rests and cue notes, which often spill over the barline.
    meter: tuple[int, int] | None = None  # This and the key are given where they change; (0, 4) is no meter.
    key_fifths: int | None = None
    uncounted: bool = False
    signs: Signs = field(default_factory=Signs)


@dataclass
class Draft:
    name: str
    title: str = ""
    parts: list[Part] = field(default_factory=list)
    bars: defaultdict[int, Bar] = field(default_factory=lambda: defaultdict(Bar))
    bar_count: int = 0  # A sign at the very end makes an entry in `bars` beyond this.
    heads: list[tuple] = field(default_factory=list)  # Of HEAD.
    head_ids: list[str] = field(default_factory=list)
    lyrics: list[Syllable] = field(default_factory=list)  # Indexed by notehead.
    tempi: dict[tuple[int, float], float] = field(default_factory=dict)  # By measure index and quarters into it.
    chart: Chart = field(default_factory=Chart)
    _remarks: Counter[str] = field(default_factory=Counter)
    _used_ids: set[str] = field(default_factory=set)

    def remark(self, phrase: str, count: int = 1) -> None:
        """Count something that was left out or guessed. "{s}" in the phrase marks a plural."""
        self._remarks[phrase] += count

    def claim_id(self, own: str | None, made: str) -> str:
        """The file's id for a notehead, or the one made for it if that is missing or taken."""
        if not own or own in self._used_ids:
            own = made
            while own in self._used_ids:
                own += "x"
        self._used_ids.add(own)
        return own

    def add_tempo(self, index: int, offset_quarters: float, per_minute: float) -> None:
        if 1 <= per_minute <= 10_000:
            self.tempi.setdefault((index, round(offset_quarters, 6)), per_minute)

    def check_size(self, more_heads: int = 0) -> None:
        check_unfolded(self.bar_count, self.name)
        check_note_count(self.name, len(self.heads) + len(self.chart.slashes) + more_heads)
        if len(self.parts) > limits.PARTS:
            raise InputError(f"{self.name}: more than {limits.PARTS:,} parts")

    def signs(self) -> list[Signs]:
        return [self.bars[index].signs for index in range(self.bar_count)]

    def finish(self, form: Form | None = None) -> Score:
        """`form` is for formats that say more than their signs do."""
        if not self.bar_count:
            raise InputError(f"{self.name}: the score has no notes")
        measures = self._measures()
        if form is None:
            form = form_of(self.signs(), self.name, may_nest=measures[0].first_beat == 1)
        heads = np.array(self.heads, HEAD)
        starts = np.array([measure.quarter for measure in measures])
        lengths = np.array([measure.length_quarters for measure in measures])
        heads["quarter"] = np.minimum(heads["quarter"], lengths[heads["measure_index"]])
        heads["quarter"] = (heads["quarter"] + starts[heads["measure_index"]]).round(9)
        _rank_graces(heads)
        order = np.lexsort((heads["pitch"], -heads["grace_rank"], heads["measure_index"], heads["quarter"]))
        heads = heads[order]
        ids = [self.head_ids[index] for index in order.tolist()]

        first_head, offsets = join_ties(heads, measures, form)
        struck = first_head == np.arange(len(heads))
        note_of = (np.cumsum(struck) - 1)[first_head]
        notes = heads[struck][list(NOTE.names or ())].astype(NOTE)
        np.maximum.at(notes["length_quarters"], note_of, offsets + heads["length_quarters"])
        notes["length_quarters"] = notes["length_quarters"].round(9)
        np.logical_or.at(notes["ornamented"], note_of, heads["ornamented"])
        tied = defaultdict(list)
        for head in np.flatnonzero(~struck).tolist():
            tied[int(note_of[head])].append((ids[head], float(offsets[head])))
        note_of_written = note_of[np.argsort(order)].tolist()
        lyrics = [syllable._replace(note_index=note_of_written[syllable.note_index]) for syllable in self.lyrics]
        return Score(
            self.name,
            notes,
            tuple(ids[head] for head in np.flatnonzero(struck).tolist()),
            measures,
            tuple(self.parts),
            form,
            self._tempi(measures),
            " ".join(self.title.split()),
            tuple(sorted(lyrics, key=lambda syllable: syllable[:2])),
            {note: tuple(later) for note, later in tied.items()},
            {ids[head]: int(heads["measure_index"][head]) for head in np.flatnonzero(~struck).tolist()},
            chords=self.chart.placed_chords(measures, form, notes),
            chord_parts=frozenset(chord.part for chord in self.chart.chords),
            slashes=self.chart.placed_slashes(measures),
            remarks=tuple(f"{n:,} {phrase.format(s='s' * (n != 1))}" for phrase, n in self._remarks.items() if n),
        )

    def _measures(self) -> tuple[Measure, ...]:
        measures = []
        quarter, meter, key, counted = 0.0, (0, 4), 0, 0
        unfilled = math.inf  # What the measure before lacks, unless it was a pickup itself.
        after_repeat = False
        for index in range(self.bar_count):
            bar = self.bars[index]
            meter = bar.meter or meter
            key = key if bar.key_fifths is None else bar.key_fifths
            length = round(max(bar.length_quarters, bar.padded_quarters), 9)
            beats, unit = meter if meter[0] else (math.ceil(length) or 4, 4)
            full = 4 * beats / unit
            spills = bar.length_quarters < full + ROUNDING_QUARTERS and full < length <= full + 1
            if not length or spills or abs(length - full) < ROUNDING_QUARTERS:
                length = full
            opens = bar.uncounted or bar.signs.opens_repeat or after_repeat
            closes = bar.signs.closes_repeat or bar.signs.ending is not None or index == self.bar_count - 1
            completes = abs(length - unfilled) < ROUNDING_QUARTERS and bar.signs.ending is None
            leads_in = (not index and index < self.bar_count - 1) or (opens and not closes)
            pickup = bool(meter[0]) and length < full and (completes or leads_in)
            first_beat = round(1 + (full - length) * unit / 4, 9) if pickup else 1.0
            counted = int(bar.number) if bar.number.isdecimal() and len(bar.number) < 9 else counted + (not pickup)
            measures.append(Measure(bar.number or str(counted), quarter, length, beats, unit, first_beat, key))
            quarter = round(quarter + length, 9)
            unfilled = math.inf if pickup else full - length
            after_repeat = bar.signs.closes_repeat
        return tuple(measures)

    def _tempi(self, measures: tuple[Measure, ...]) -> tuple[tuple[float, float], ...]:
        marks = sorted(self.tempi.items())
        # A mark that stands just after a pickup or a rest is the opening tempo.
        tempi = {0.0: marks[0][1] if marks and marks[0][0][0] <= 1 else 120.0}
        tempi |= {measures[index].quarter + offset: per_minute for (index, offset), per_minute in marks}
        return tuple(sorted(tempi.items()))


def checked(value: float, low: float, high: float, what: str) -> float:
    if not low <= value <= high:
        raise ValueError(f"{what} {value:g} is out of range")
    return value


def meter_of(pairs: list[tuple[str, str]]) -> tuple[int, int]:
    """One time signature from the upper and lower numbers of a compound one, such as 3+2/8 or 2/4 + 3/8."""
    fractions = [
        (sum(map(float, upper.split("+"))), int(checked(int(lower), 1, 1024, "beat unit"))) for upper, lower in pairs
    ]
    unit = max(lower for _, lower in fractions)
    beats = checked(sum(upper * unit / lower for upper, lower in fractions), 0, 10_000, "number of beats")
    return (round(beats), unit) if beats % 1 == 0 else (round(2 * beats), 2 * unit)


def _rank_graces(heads: np.ndarray) -> None:
    """Count each voice's grace notes back from their main note."""
    graces = np.flatnonzero(heads["grace_rank"])[::-1]
    counts: dict[tuple, int] = defaultdict(int)
    ranks = []
    for *place, kind in heads[graces][["part", "voice", "quarter", "grace_rank"]].tolist():
        ranks.append(min(counts[tuple(place)] + 1, 10_000))
        counts[tuple(place)] += kind == GRACE
    heads["grace_rank"][graces] = ranks
