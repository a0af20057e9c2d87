"""The performance as a MIDI file whose bars are the sequencer's."""

from typing import Any

import numpy as np
import symusic

from agogic.export.grid import Grid
from agogic.result.model import Result
from agogic.result.written import written_notes
from agogic.score.model import UNPITCHED, Score
from agogic.text import one_line

TICK_SECONDS = 0.003  # So that rounding to a tick moves no note by over 1.5 ms.
DRIFT_SECONDS = 0.0002  # How far from its time a barline may fall before the tempo is set anew.
RESOLUTIONS = (480, 960, 1920, 3840, 7680)  # Ticks a quarter.
SNARE = 38


def midi_bytes(result: Result, score: Score) -> bytes:
    grid = Grid.of(result)
    microseconds, edge_seconds = _tempi(grid)
    with_notes = np.searchsorted(edge_seconds[1:-1], result.notes["seconds"], side="right")
    slowest_seconds = microseconds[with_notes].max() / 1e6
    resolution = next(ticks for ticks in RESOLUTIONS if slowest_seconds / ticks <= TICK_SECONDS)
    edge_ticks = np.round(np.array(grid.quarters) * resolution).astype(int)

    midi: Any = symusic.Score(resolution)
    for span in np.flatnonzero(np.diff(microseconds, prepend=0)):
        midi.tempos.append(symusic.Tempo(int(edge_ticks[span]), mspq=int(microseconds[span])))
    for quarter, beats, unit in grid.meters:
        midi.time_signatures.append(symusic.TimeSignature(round(quarter * resolution), beats, unit))
    for quarter, fifths in grid.keys:
        midi.key_signatures.append(symusic.KeySignature(round(quarter * resolution), max(-7, min(fifths, 7)), 0))
    for quarter, text in grid.markers:
        midi.markers.append(symusic.TextMeta(round(quarter * resolution), one_line(text)))

    notes = written_notes(result, score)
    starts, ends = (
        np.interp(result.notes[name], edge_seconds, edge_ticks).round().astype(np.int32)
        for name in ("seconds", "end_seconds")
    )
    drums = notes["pitch"] == UNPITCHED
    keys = np.where(drums, np.where(notes["drum_key"] > 0, notes["drum_key"], SNARE), notes["pitch"]).clip(0, 127)
    track_numbers = 2 * notes["part"] + drums
    for number in np.unique(track_numbers).tolist():
        part, chosen = score.parts[number // 2], track_numbers == number
        track: Any = symusic.Track(one_line(part.name), part.program, is_drum=bool(number % 2))
        track.notes = symusic.Note.from_numpy(
            starts[chosen],
            _lengths(starts[chosen], ends[chosen], keys[chosen]),
            keys[chosen].astype(np.int8),
            notes["velocity"][chosen].clip(1, 127).astype(np.int8),
        )
        midi.tracks.append(track)
    return midi.dumps_midi()


def _tempi(grid: Grid) -> tuple[np.ndarray, np.ndarray]:
    """Each span's microseconds a quarter, and the edges' times. Tempi start from the time written, so none drifts."""
    tempi, seconds, tempo = [], [0.0], 0
    for quarters, wanted in zip(np.diff(grid.quarters).tolist(), grid.seconds[1:], strict=True):
        if not tempo or abs(seconds[-1] + quarters * tempo / 1e6 - wanted) > DRIFT_SECONDS:
            tempo = max(1, round((wanted - seconds[-1]) * 1e6 / quarters))
        tempi.append(tempo)
        seconds.append(seconds[-1] + quarters * tempo / 1e6)
    return np.array(tempi), np.array(seconds)


def _lengths(starts: np.ndarray, ends: np.ndarray, keys: np.ndarray) -> np.ndarray:
    """A note ends by the time its key is struck again, or its release would cut the new one short."""
    stride = int(ends.max()) + 1
    strikes = keys.astype(np.int64) * stride + starts
    ordered = np.r_[np.sort(strikes), np.iinfo(np.int64).max]
    room = ordered[np.searchsorted(ordered, strikes, side="right")] - strikes
    return np.maximum(np.minimum(ends - starts, room), 1).astype(np.int32)
