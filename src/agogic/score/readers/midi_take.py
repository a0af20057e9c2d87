"""A MIDI file as a performance: each key's stroke in seconds, whatever the file's bars and tempi say."""

from collections import defaultdict
from collections.abc import Callable
from dataclasses import dataclass
from operator import itemgetter
from pathlib import Path
from typing import Any

import numpy as np

from agogic import limits
from agogic.errors import InputError
from agogic.files.checksums import is_path
from agogic.files.reading import FilePath, read_bytes
from agogic.score.model import UNPITCHED, seconds_under
from agogic.score.readers.heads import Remarks
from agogic.score.readers.midi import MidiFile, Voice, open_midi, read_notes
from agogic.score.readers.midi_events import (
    CONTROL_CHANGE,
    DATA_ENTRY,
    NRPN,
    PEDAL_DOWN,
    PITCH_BEND,
    RPN,
    SOSTENUTO,
    SUSTAIN,
)

STROKE = np.dtype(
    [
        ("seconds", "f8"),
        ("key_up_seconds", "f8"),
        ("release_seconds", "f8"),  # When the damper falls: the key is up, and no pedal holds the note.
        ("pitch", "i2"),  # The key's MIDI number, or UNPITCHED.
        ("drum_key", "u1"),
        ("velocity", "u1"),
        ("pedal", "u1"),  # How far down the sustain pedal is as the key comes up, from 0 to 127.
        ("cents", "f4"),  # Of the pitch wheel, halfway through the note.
    ]
)
WHEEL = -1  # Stands among the controllers' numbers for the pitch wheel, in cents.
USUAL_BEND_SEMITONES = 2
RING_SECONDS = 1.0  # A take lasts this much longer than its last note.
GRID_QUARTERS, NEAR_GRID_QUARTERS = (1 / 16, 1 / 12), 0.004
ON_GRID_SHARE = 0.5

Controllers = dict[tuple[int, int, int], list[tuple[int, float]]]  # By port, channel and number: ticks and values.


@dataclass(frozen=True, eq=False)
class MidiTake:
    """Times count from `start_seconds`, as a recording's do."""

    name: str
    strokes: np.ndarray  # Of STROKE, in order of time.
    pedalling: np.ndarray  # Shaped (moves, 2): the time and the new depth, of any channel's sustain pedal.
    seconds: float
    start_seconds: float
    is_on_grid: bool
    remarks: tuple[str, ...]


def is_midi(source: Any) -> bool:
    """Whether this is the path of a MIDI file, by its content."""
    try:
        if not is_path(source) or not (path := Path(source)).is_file():
            return False
        with path.open("rb") as file:
            opening = file.read(12)
    except (OSError, ValueError):  # Whoever reads it says what is wrong.
        return False
    return opening.startswith(b"MThd") or (opening.startswith(b"RIFF") and opening.endswith(b"RMID"))


def read_take(path: FilePath, *, start_seconds: float = 0.0, end_seconds: float | None = None) -> MidiTake:
    """The notes that start between these times."""
    name, remarks = str(path), Remarks()
    file = open_midi(read_bytes(path, limits.MIDI_BYTES), name)
    notes, _, voices = read_notes(file.tracks, file.ticks_per_quarter, name, remarks)
    tempi = file.tempi(remarks)
    if not len(notes):
        raise InputError(f"{name}: the MIDI file has no notes")

    def clock(ticks: np.ndarray) -> np.ndarray:
        return seconds_under(tempi, ticks / file.ticks_per_quarter)

    controllers = _controllers(file)
    strokes = _strokes(file, notes, voices, controllers, clock)
    last_seconds = float(strokes["release_seconds"].max()) + RING_SECONDS
    seconds = min(last_seconds, end_seconds or np.inf) - start_seconds
    if seconds > 3600 * limits.AUDIO_HOURS:
        cause = f"longer than the limit of {limits.AUDIO_HOURS} hours; choose a stretch with --start and --end"
        raise InputError(f"{name}: {cause}")
    strokes = strokes[(strokes["seconds"] >= start_seconds) & (strokes["seconds"] < start_seconds + seconds)]
    if not len(strokes):
        raise InputError(f"{name}: no note starts in the chosen stretch; the file lasts {last_seconds:.0f} s")
    for field in ("seconds", "key_up_seconds", "release_seconds"):
        strokes[field] = np.minimum(strokes[field] - start_seconds, seconds)
    moves = [move for (_, _, number), changes in controllers.items() if number == SUSTAIN for move in changes]
    pedalling = np.array(sorted(moves, key=itemgetter(0)), float).reshape(-1, 2)
    pedalling[:, 0] = (clock(pedalling[:, 0]) - start_seconds).clip(0)
    # Of the moves before the stretch, the last still holds.
    pedalling = pedalling[max(pedalling[:, 0].searchsorted(0, "right") - 1, 0) : pedalling[:, 0].searchsorted(seconds)]
    is_on_grid = _keeps_to_grid(notes["quarter"], len(tempi))
    return MidiTake(name, strokes, pedalling, seconds, start_seconds, is_on_grid, remarks.phrases())


def _keeps_to_grid(quarters: np.ndarray, tempo_count: int) -> bool:
    """Whether these notes keep to their file's beats, at a tempo that seldom changes, as a score's do."""
    return bool(share_on_grid(quarters) > ON_GRID_SHARE and tempo_count <= 2 + quarters[-1] / 8)


def share_on_grid(quarters: np.ndarray) -> float:
    """Of the gaps from one onset to the next, those that notation could hold. By chance, about a tenth are."""
    steps, gaps = np.array(GRID_QUARTERS)[:, None], np.diff(np.sort(quarters))
    gaps = gaps[gaps > 0]
    misses = np.abs(gaps - steps * np.maximum(np.rint(gaps / steps), 1)).min(axis=0)
    return float(np.mean(misses < NEAR_GRID_QUARTERS)) if len(gaps) else 1.0


def _strokes(
    file: MidiFile,
    notes: np.ndarray,
    voices: list[Voice],
    controllers: Controllers,
    clock: Callable[[np.ndarray], np.ndarray],
) -> np.ndarray:
    starts, key_ups = (
        np.rint(quarters * file.ticks_per_quarter)
        for quarters in (notes["quarter"], notes["quarter"] + notes["length_quarters"])
    )
    strokes, releases = np.zeros(len(notes), STROKE), key_ups.copy()
    # The tracks that share a channel are one keyboard.
    keyboards = np.array([16 * file.tracks[track].port + channel for track, channel in voices])[notes["part"]]
    for keyboard in set(keyboards.tolist()):
        own = np.flatnonzero((keyboards == keyboard) & (notes["pitch"] != UNPITCHED))
        sustain, sostenuto, wheel = (
            _Controller(controllers.get((keyboard // 16, keyboard % 16, number), []))
            for number in (SUSTAIN, SOSTENUTO, WHEEL)
        )
        caught = sostenuto.down_since(key_ups[own]) >= starts[own]
        ends = sustain.next_up(np.where(caught, sostenuto.next_up(key_ups[own]), key_ups[own]))
        # A pedal that is never lifted holds until the last key is up, and a key that is struck again starts anew.
        ends = np.minimum(np.where(np.isinf(ends), key_ups.max(), ends), _next_starts(starts[own], notes["pitch"][own]))
        releases[own] = np.maximum(ends, key_ups[own])
        strokes["pedal"][own] = sustain.at(key_ups[own])
        strokes["cents"][own] = wheel.at((starts[own] + key_ups[own]) / 2)
    for field, ticks in (("seconds", starts), ("key_up_seconds", key_ups), ("release_seconds", releases)):
        strokes[field] = clock(ticks)
    for field in ("pitch", "drum_key", "velocity"):
        strokes[field] = notes[field]
    return strokes


def _next_starts(starts: np.ndarray, pitches: np.ndarray) -> np.ndarray:
    order, following = np.argsort(pitches, kind="stable"), np.full(len(starts), np.inf)
    again = np.flatnonzero(np.diff(pitches[order]) == 0)
    following[order[again]] = starts[order[again + 1]]
    return following


def _controllers(file: MidiFile) -> Controllers:
    found: Controllers = defaultdict(list)
    for track in file.tracks:
        chosen: dict[int, dict[int, int]] = defaultdict(dict)  # By channel: the parameter that data entry sets.
        semitones: dict[int, int] = {}
        port = track.port
        for tick, message in track.messages:
            kind, channel = message[0] & 0xF0, message[0] & 0x0F
            if kind == PITCH_BEND:
                turn = (message[2] << 7 | message[1]) / 8192 - 1
                found[port, channel, WHEEL].append((tick, 100 * turn * semitones.get(channel, USUAL_BEND_SEMITONES)))
            elif kind != CONTROL_CHANGE:
                continue
            elif message[1] in (SUSTAIN, SOSTENUTO):
                found[port, channel, message[1]].append((tick, message[2]))
            elif message[1] in RPN:
                chosen[channel][message[1]] = message[2]
            elif message[1] in NRPN:
                chosen[channel].clear()
            elif message[1] == DATA_ENTRY and list(chosen[channel].values()) == [0, 0]:  # The wheel's range.
                semitones[channel] = message[2]
    return found


class _Controller:
    """One pedal or wheel through time, in ticks. It starts at 0."""

    def __init__(self, changes: list[tuple[int, float]]) -> None:
        table = np.array([(-1, 0), *changes], float)
        self.ticks, self.values = table[np.argsort(table[:, 0], kind="stable")].T

    def at(self, ticks: np.ndarray) -> np.ndarray:
        return self.values[self.ticks.searchsorted(ticks, "right") - 1]

    def next_up(self, ticks: np.ndarray) -> np.ndarray:
        """The first moment from each of these on at which the pedal is up."""
        lifts = np.r_[self.ticks[self.values < PEDAL_DOWN], np.inf]
        return np.where(self.at(ticks) < PEDAL_DOWN, ticks, lifts[lifts[:-1].searchsorted(ticks, "right")])

    def down_since(self, ticks: np.ndarray) -> np.ndarray:
        """When the pedal last went down, or -1 if it never has."""
        presses = np.r_[-1, self.ticks[1:][np.diff(self.values >= PEDAL_DOWN) & (self.values[1:] >= PEDAL_DOWN)]]
        return presses[presses.searchsorted(ticks, "right") - 1]
