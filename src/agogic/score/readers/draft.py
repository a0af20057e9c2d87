"""What a reader of notation collects, bar by bar, and how that becomes a `Score`."""

from collections import defaultdict
from dataclasses import dataclass, field
from functools import cached_property
from itertools import groupby

import numpy as np

from agogic import limits
from agogic.errors import InputError
from agogic.files.reading import check_note_count
from agogic.score.form import check_unfolded, form_of
from agogic.score.model import NOTE, UNPITCHED, Form, Part, Score, Slash, Syllable, Tempi
from agogic.score.readers.bars import Bar, Layout
from agogic.score.readers.chart import Chart
from agogic.score.readers.harmonics import sound_harmonics
from agogic.score.readers.harmony import Harmony, parse_chord
from agogic.score.readers.heads import GRACE, HEAD, RHYTHM_SLASH, Head, Ids, Remarks
from agogic.score.readers.ties import join_ties
from agogic.score.readers.tremolos import written_out
from agogic.score.readers.unplayed import doubling_tablature, silent

UNREADABLE_NOTES = "unreadable note{s} left out"
UNREADABLE_SIGNS = "unreadable sign{s} passed over"
GUESSED_LENGTHS = "note length{s} guessed"
ALTERNATIVE_NOTES = "note{s} of ossia or cue staves left out"
OTHER_LABELS = "harmony label{s} not read as chord symbol{s}"


@dataclass
class Draft:
    name: str
    title: str = ""
    parts: list[Part] = field(default_factory=list)
    bars: defaultdict[int, Bar] = field(default_factory=lambda: defaultdict(Bar))
    bar_count: int = 0  # A sign at the very end makes an entry in `bars` beyond this.
    heads: list[Head] = field(default_factory=list)
    head_ids: list[str] = field(default_factory=list)
    lyrics: list[Syllable] = field(default_factory=list)  # Indexed by notehead.
    tempi: dict[tuple[int, float], float] = field(default_factory=dict)  # By bar index and quarters into it.
    tablatures: set[tuple[int, int]] = field(default_factory=set)  # Each is a part and a staff.
    chart: Chart = field(default_factory=Chart)
    ids: Ids = field(default_factory=Ids)
    remarks: Remarks = field(default_factory=Remarks)

    def add_head(self, head: Head, head_id: str) -> None:
        self.heads.append(head)
        self.head_ids.append(head_id)

    def add_tempo(self, index: int, offset_quarters: float, per_minute: float) -> None:
        if 1 <= per_minute <= 10_000:
            self.tempi.setdefault((index, round(offset_quarters, 6)), per_minute)

    def add_direction(
        self, index: int, offset_quarters: float, words: str, glyphs: set[str], *, is_tempo: bool
    ) -> None:
        """`glyphs` are the names and characters of the signs that stand with the words."""
        self.bars[index].read_words(words, offset_quarters, is_tempo=is_tempo)
        if not self.bars[index].signs.leaves:
            marked = self.bars[index + (offset_quarters > 0)].signs
            marked.segno = "" if {"segno", "\U0001d10b", "\ue047"} & glyphs else marked.segno
            marked.coda |= bool({"coda", "\U0001d10c", "\ue048"} & glyphs)

    def symbols_among(self, labels: list[str]) -> list[Harmony | None]:
        """A line of labels that are mostly not chord symbols is an analysis, in which "D7" is a dominant."""
        harmonies = list(map(parse_chord, labels))
        if 2 * harmonies.count(None) >= len(labels):
            harmonies = [None] * len(labels)
        self.remarks[OTHER_LABELS] += harmonies.count(None)
        return harmonies

    def check_size(self, more_heads: int = 0) -> None:
        check_unfolded(self.bar_count, self.name)
        check_note_count(self.name, len(self.heads) + more_heads)
        if len(self.parts) > limits.PARTS:
            raise InputError(f"{self.name}: more than {limits.PARTS:,} parts")

    @cached_property
    def layout(self) -> Layout:
        """To be asked for once every bar and sign has been read."""
        if not self.bar_count:
            raise InputError(f"{self.name}: the score has no notes")
        return Layout([self.bars[index] for index in range(self.bar_count)])

    def finish(self, form: Form | None = None) -> Score:
        """`form` is for formats that say more than their signs do."""
        layout, tempi = self.layout, self._tempi()
        if form is None:
            form = form_of(layout.signs, self.name, may_nest=layout.measures[0].first_beat == 1)
        heads, order = self._sounding_heads(tempi)
        ids = [self.head_ids[index] for index in order.tolist()]

        first_head, offsets = join_ties(heads, layout.measures, form)
        np.maximum.at(heads["length_quarters"], first_head, offsets + heads["length_quarters"])
        heads["length_quarters"] = heads["length_quarters"].round(9)
        np.logical_or.at(heads["ornamented"], first_head, heads["ornamented"].copy())
        starts_chain, is_note = first_head == np.arange(len(heads)), heads["pitch"] >= UNPITCHED
        struck = np.flatnonzero(starts_chain & is_note)
        continued = np.flatnonzero(~starts_chain & is_note).tolist()
        note_of = np.searchsorted(struck, first_head)
        tied = defaultdict(list)
        for head in continued:
            tied[int(note_of[head])].append((ids[head], float(offsets[head])))
        notes = heads[struck][list(NOTE.names or ())].astype(NOTE)
        slashes = _slashes(heads, np.flatnonzero(starts_chain & ~is_note), ids)
        self.remarks["slash mark{s} with no chord symbols to play"] += 0 if self.chart.chords else len(slashes)
        return Score(
            self.name,
            notes,
            tuple(ids[head] for head in struck.tolist()),
            layout.measures,
            tuple(self.parts),
            form,
            tempi,
            " ".join(self.title.split()),
            self._lyrics(order[is_note], note_of[is_note]),
            {note: tuple(later) for note, later in tied.items()},
            {ids[head]: int(heads["measure_index"][head]) for head in continued},
            drawn_as=self.ids.drawn_as,
            chords=self.chart.placed_chords(layout, form, notes),
            chord_parts=frozenset(chord.part for chord in self.chart.chords),
            slashes=slashes,
            movements=layout.movements,
            remarks=self.remarks.phrases(),
        )

    def _sounding_heads(self, tempi: Tempi) -> tuple[np.ndarray, np.ndarray]:
        """The noteheads that sound, placed and sorted, and the index of each one's id."""
        heads = np.array(self.heads, HEAD)
        bar_indices, offsets = heads["measure_index"].copy(), heads["quarter"].copy()
        heads["quarter"], heads["measure_index"] = self.layout.place(bar_indices, offsets)
        unplayed = doubling_tablature(heads, self.tablatures)
        self.remarks["tablature note{s} left out as doubling the notation"] += int(unplayed.sum())
        self.remarks["silent note{s} left out"] += int((quiet := silent(heads) & ~unplayed).sum())
        unplayed |= quiet
        if heads["harmonic"].any():
            unplayed[sound_harmonics(heads, self.parts, self.remarks)] = True
        if heads["tremolo"].any():
            starts, per_minute = np.array(tempi).T
            quarter_seconds = 60 / per_minute[np.searchsorted(starts, heads["quarter"], side="right") - 1]
            bar_starts = np.array([measure.quarter for measure in self.layout.whole])[bar_indices]
            strokes, sources = written_out(heads, quarter_seconds, self.remarks, self.name)
            for first, same in groupby([self.head_ids[source] for source in sources.tolist()]):
                self.head_ids += [self.ids.claim_undrawn(f"{first}s{n}", first) for n, _ in enumerate(same, 2)]
            origins = np.r_[np.arange(len(heads)), sources]
            heads, unplayed = np.concatenate([heads, strokes]), unplayed[origins]
            offsets = np.maximum(heads["quarter"] - bar_starts[origins], 0)
            heads["quarter"], heads["measure_index"] = self.layout.place(bar_indices[origins], offsets)
        kept = np.flatnonzero(~unplayed)
        heads = heads[kept]
        _rank_graces(heads)
        order = np.lexsort((heads["pitch"], -heads["grace_rank"], heads["measure_index"], heads["quarter"]))
        return heads[order], kept[order]

    def _lyrics(self, head_indices: np.ndarray, note_indices: np.ndarray) -> tuple[Syllable, ...]:
        note_of = dict(zip(head_indices.tolist(), note_indices.tolist(), strict=True)) if self.lyrics else {}
        lyrics = [sung._replace(note_index=note_of[sung.note_index]) for sung in self.lyrics if sung[0] in note_of]
        self.remarks["syllable{s} without a sounding note left out"] += len(self.lyrics) - len(lyrics)
        return tuple(sorted(lyrics, key=lambda syllable: syllable[:2]))

    def _tempi(self) -> Tempi:
        marks = sorted(mark for mark in self.tempi.items() if mark[0][0] < self.bar_count)
        # A mark that stands just after a pickup or a rest is the opening tempo.
        tempi = {0.0: marks[0][1] if marks and marks[0][0][0] <= 1 else 120.0}
        tempi |= {self.layout.whole[index].quarter + offset: per_minute for (index, offset), per_minute in marks}
        return tuple(sorted(tempi.items()))


def _slashes(heads: np.ndarray, indices: np.ndarray, ids: list[str]) -> tuple[Slash, ...]:
    """One for each stroke of each part, however many noteheads show it."""
    slashes: dict[tuple[float, int], Slash] = {}
    rows = heads[indices][["quarter", "length_quarters", "measure_index", "part", "pitch"]].tolist()
    for index, (quarter, length, measure_index, part, kind) in zip(indices.tolist(), rows, strict=True):
        if length:
            slash = Slash(quarter, length, measure_index, part, kind == RHYTHM_SLASH, ids[index])
            slashes.setdefault((quarter, part), slash)
    return tuple(slashes.values())


def _rank_graces(heads: np.ndarray) -> None:
    """Count each voice's grace notes back from their main note."""
    graces = np.flatnonzero(heads["grace_rank"])[::-1]
    counts: dict[tuple, int] = defaultdict(int)
    ranks = []
    for *place, kind in heads[graces][["part", "voice", "quarter", "grace_rank"]].tolist():
        ranks.append(min(counts[tuple(place)] + 1, 10_000))
        counts[tuple(place)] += kind == GRACE
    heads["grace_rank"][graces] = ranks
