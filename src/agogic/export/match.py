"""The Vienna match file, version 1.0.0: the score as it was played, paired note by note with the performance."""

import re
from fractions import Fraction
from functools import cache
from urllib.parse import quote

import numpy as np

from agogic.result.model import Result
from agogic.result.summary import one_line
from agogic.score.model import UNPITCHED

CLOCK_UNITS, CLOCK_MICROSECONDS = 480, 500_000
LARGEST_DENOMINATOR = 1024
KEYS = ("Cb", "Gb", "Db", "Ab", "Eb", "Bb", "F", "C", "G", "D", "A", "E", "B", "F#", "C#")
STEPS = {0: "C", 2: "D", 4: "E", 5: "F", 7: "G", 9: "A", 11: "B"}
ACCIDENTALS = {-2: "bb", -1: "b", 0: "n", 1: "#", 2: "x"}


def match_text(result: Result) -> str:
    route, rows = result.route, result.notes
    visits, index = route.visits, route.visits["measure_index"]
    # The format counts bars and beats straight through, from the first whole bar.
    beat_lengths = route.beat_lengths_quarters[index]
    first_beats = route.beat(index, visits["quarter"])
    visit_beats = np.r_[0, np.cumsum(visits["length_quarters"] / beat_lengths)]
    if first_beats[0] > 1:
        visit_beats -= visit_beats[1]
    first_number = route.numbers[index[0]]
    first_bar = int(first_number) if re.fullmatch(r"[0-9]{1,6}", first_number) else int(first_beats[0] == 1)
    played_edges = np.r_[visits["played_quarter"], route.passage_quarters[-1]]

    notes = result.inputs.score().notes[result.note_index()]
    visit = result.visit_index()
    played = visits["played_quarter"][visit] + notes["quarter"] - visits["quarter"][visit]
    lengths = notes["length_quarters"]
    beats = route.beat(index[visit], notes["quarter"])
    whole_beats = np.floor(beats + 1e-6)
    onset_beats = np.interp(played, played_edges, visit_beats)
    beyond = np.maximum(played + lengths - played_edges[-1], 0) / beat_lengths[-1]
    end_beats = np.interp(played + lengths, played_edges, visit_beats) + beyond
    pitches = np.where(notes["pitch"] == UNPITCHED, notes["drum_key"], notes["pitch"])
    ticks_a_second = CLOCK_UNITS * 1e6 / CLOCK_MICROSECONDS
    suffixes = [f"-{number}" for number in rows["pass"].tolist()] if visits["pass"].max() > 1 else [""] * len(rows)
    columns = (
        [_name(note_id) + suffix for note_id, suffix in zip(rows["note_id"], suffixes, strict=True)],
        map(_spelling, pitches.tolist(), notes["alter"].tolist()),
        (first_bar + visit).tolist(),
        whole_beats.astype(int).tolist(),
        map(_fraction, ((beats - whole_beats) * beat_lengths[visit]).round(6).tolist()),
        map(_fraction, lengths.round(6).tolist()),
        onset_beats.tolist(),
        end_beats.tolist(),
        np.maximum(notes["voice"], 1).tolist(),
        np.maximum(notes["staff"], 1).tolist(),
        np.where(notes["grace_rank"] > 0, ",grace", "").tolist(),
        range(len(rows)),
        pitches.tolist(),
        np.round(rows["seconds"] * ticks_a_second).astype(int).tolist(),
        np.round(rows["end_seconds"] * ticks_a_second).astype(int).tolist(),
        notes["velocity"].tolist(),
        notes["part"].tolist(),
    )
    line = "snote({},{},{}:{},{},{},{:.4f},{:.4f},[v{},staff{}{}])-note(n{},{},{},{},{},0,{})."
    lines = [*_header(result), *_signatures(result, first_bar, first_beats, visit_beats), *map(line.format, *columns)]
    return "\n".join(lines) + "\n"


def _header(result: Result) -> list[str]:
    files = {role: file.path.name for role, file in result.inputs.files.items()}
    info = {
        "matchFileVersion": "1.0.0",
        "piece": result.title,
        "scoreFileName": files.get("score"),
        "audioFileName": files.get("audio"),
        "midiClockUnits": str(CLOCK_UNITS),
        "midiClockRate": str(CLOCK_MICROSECONDS),
    }
    # The format has no way to quote its own punctuation.
    plain = str.maketrans("(),[]", "     ")
    return [f"info({name},{' '.join(one_line(text).translate(plain).split())})." for name, text in info.items() if text]


def _signatures(result: Result, first_bar: int, first_beats: np.ndarray, visit_beats: np.ndarray) -> list[str]:
    lines, current = [], {}
    for visit, index in enumerate(result.route.visits["measure_index"].tolist()):
        measure = result.route.measures[index]
        key = KEYS[max(-7, min(measure.key_fifths, 7)) + 7]
        for name, value in (("keySignature", key), ("timeSignature", f"{measure.beats}/{measure.beat_unit}")):
            if current.get(name) != value:
                current[name] = value
                beat, share = divmod(round(float(first_beats[visit]), 6), 1)
                place = f"{first_bar + visit}:{beat:.0f},{_fraction(share * 4 / measure.beat_unit)}"
                lines.append(f"scoreprop({name},{value},{place},{visit_beats[visit]:.4f}).")
    return lines


def _name(note_id: str) -> str:
    return note_id if note_id.isalnum() else quote(note_id, safe="")


@cache
def _fraction(quarters: float) -> str:
    """Of a whole note."""
    return str(Fraction(quarters / 4).limit_denominator(LARGEST_DENOMINATOR))


@cache
def _spelling(pitch: int, alter: int) -> str:
    alter = next(a for a in (alter, 0, 1) if a in ACCIDENTALS and (pitch - a) % 12 in STEPS)
    octave, natural = divmod(pitch - alter, 12)
    return f"[{STEPS[natural]},{ACCIDENTALS[alter]}],{octave - 1}"
