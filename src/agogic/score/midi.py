"""Standard MIDI files of types 0 and 1."""

import math

import numpy as np
import symusic

from agogic import limits
from agogic.errors import InputError
from agogic.score.form import straight_form
from agogic.score.model import NOTE, UNPITCHED, Measure, Part, Score


def read_midi(data: bytes, name: str) -> Score:
    try:
        midi = symusic.Score.from_midi(data)
    except (RuntimeError, ValueError) as error:
        raise InputError(f"{name}: damaged or incomplete MIDI file") from error
    tracks = [track for track in midi.tracks if track.note_num()]
    notes = np.concatenate([np.zeros(0, NOTE), *(_notes(track, part, midi.tpq) for part, track in enumerate(tracks))])
    notes = notes[np.lexsort((notes["pitch"], notes["quarter"]))]
    measures = _measures(midi, notes, name)
    notes["measure_index"] = np.searchsorted([measure.quarter for measure in measures], notes["quarter"], "right") - 1
    tempi = {0.0: 120.0} | {tempo.time / midi.tpq: tempo.qpm for tempo in midi.tempos if tempo.mspq > 0}
    return Score(
        name,
        notes,
        tuple(f"n{index}" for index in range(len(notes))),
        measures,
        tuple(Part(track.name.strip() or f"Part {part + 1}", track.program) for part, track in enumerate(tracks)),
        straight_form(len(measures)),
        tuple(sorted(tempi.items())),
    )


def _notes(track: symusic.core.TrackTick, part: int, ticks_per_quarter: int) -> np.ndarray:
    columns = track.notes.numpy()
    notes = np.zeros(len(columns["time"]), NOTE)
    notes["quarter"] = columns["time"] / ticks_per_quarter
    notes["length_quarters"] = columns["duration"] / ticks_per_quarter
    notes["pitch"] = UNPITCHED
    notes["drum_key" if track.is_drum else "pitch"] = columns["pitch"]
    notes["velocity"] = columns["velocity"]
    notes["part"] = part
    notes["staff"] = notes["voice"] = 1
    return notes


def _measures(midi: symusic.core.ScoreTick, notes: np.ndarray, name: str) -> tuple[Measure, ...]:
    end = float((notes["quarter"] + np.maximum(notes["length_quarters"], 1e-3)).max(initial=1e-3))
    meters = {0.0: (4, 4)} | {
        meter.time / midi.tpq: (meter.numerator, meter.denominator)
        for meter in midi.time_signatures
        if meter.numerator and meter.denominator and meter.time / midi.tpq < end
    }
    starts = sorted(meters)
    measures: list[Measure] = []
    for start, stop in zip(starts, [*starts[1:], math.inf], strict=True):
        beats, unit = meters[start]
        length = 4 * beats / unit
        count = math.ceil((min(stop, end) - start) / length - 1e-9)
        if len(measures) + count > limits.MEASURES:
            raise InputError(f"{name}: more than {limits.MEASURES:,} measures")
        for quarter in (start + length * np.arange(count)).tolist():
            measures.append(Measure(str(len(measures) + 1), quarter, min(length, stop - quarter), beats, unit))
    return tuple(measures)
