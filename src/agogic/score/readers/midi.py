"""Standard MIDI Files of types 0 and 1. Each channel of each track is a part."""

import math
from bisect import bisect_right

import numpy as np

from agogic import limits
from agogic.errors import InputError
from agogic.files.reading import check_limit
from agogic.score.form import check_unfolded, straight_form
from agogic.score.model import NOTE, UNPITCHED, Measure, Part, Score, Syllable
from agogic.score.readers.midi_events import UNENDED, Track, read_tracks

TRACK_NAME, LYRIC, TEMPO, METER, KEY = 0x03, 0x05, 0x51, 0x58, 0x59
DRUM_CHANNEL = 9
BLACK_KEYS = np.array([0, 1, 0, 1, 0, 0, 1, 0, 1, 0, 1, 0])
UNENDED_QUARTERS = 0.25  # Drum machines often send no note-off.
LYRIC_REACH_QUARTERS = 0.25
Metas = list[tuple[float, bytes]]


def read_midi(data: bytes, name: str) -> Score:
    check_limit(name, len(data), limits.MIDI_BYTES)
    try:
        division, tracks = read_tracks(data)
    except ValueError as error:
        raise InputError(f"{name}: {error}") from error
    # A file may count in film frames instead. It then has no tempo, and a quarter is half a second.
    frame_rate = 256 - (division >> 8) if division & 0x8000 else 0
    ticks_per_quarter = (29.97 if frame_rate == 29 else frame_rate) * (division & 0xFF) / 2 if frame_rate else division
    if not ticks_per_quarter:
        raise InputError(f"{name}: the MIDI header is damaged")

    def metas(kind: int, least_bytes: int) -> Metas:
        found = (meta for track in tracks for meta in track.metas if meta[1] == kind and len(meta[2]) >= least_bytes)
        return sorted(((tick / ticks_per_quarter, content) for tick, _, content in found), key=lambda meta: meta[0])

    notes, parts = _notes_and_parts(tracks, ticks_per_quarter, name)
    end = float((notes["quarter"] + np.maximum(notes["length_quarters"], 1e-3)).max(initial=1e-3))
    measures = _measures(metas(METER, 2), metas(KEY, 1), end, name)
    notes["measure_index"] = np.searchsorted([measure.quarter for measure in measures], notes["quarter"], "right") - 1
    in_flat_key = np.array([measure.key_fifths < 0 for measure in measures])[notes["measure_index"]]
    notes["alter"] = BLACK_KEYS[notes["pitch"] % 12] * np.where(in_flat_key, -1, 1)
    microseconds = [(quarter, int.from_bytes(content[:3])) for quarter, content in metas(TEMPO, 3) if not frame_rate]
    tempi = {0.0: 120.0} | {quarter: 6e7 / each for quarter, each in microseconds if each}
    return Score(
        name,
        notes,
        tuple(f"n{index}" for index in range(len(notes))),
        measures,
        parts,
        straight_form(len(measures)),
        tuple(tempi.items()),
        _track_name(tracks[0]) if tracks and (len(tracks) == 1 or not tracks[0].notes) else "",
        _lyrics(metas(LYRIC, 1), notes),
    )


def _text(content: bytes) -> str:
    try:
        return content.decode().replace("\0", "")
    except UnicodeDecodeError:  # The standard names no encoding, and this is what older programs wrote.
        return content.decode("cp1252", "replace").replace("\0", "")


def _track_name(track: Track) -> str:
    return next((" ".join(_text(content).split()) for _, kind, content in track.metas if kind == TRACK_NAME), "")


def _notes_and_parts(tracks: list[Track], ticks_per_quarter: float, name: str) -> tuple[np.ndarray, tuple[Part, ...]]:
    starts, ends, channels, keys, velocities = np.array([n for t in tracks for n in t.notes], np.int64).reshape(-1, 5).T
    track_index = np.repeat(np.arange(len(tracks)), np.array([len(track.notes) // 5 for track in tracks], int))
    voices, firsts, part_index = np.unique(16 * track_index + channels, return_index=True, return_inverse=True)
    if len(voices) > limits.PARTS:
        raise InputError(f"{name}: more than {limits.PARTS:,} parts")
    parts: list[Part] = []
    for voice, first in zip(voices.tolist(), starts[firsts].tolist(), strict=True):
        track, channel = tracks[voice // 16], voice % 16
        changes = [change for change in track.programs if change[1] == channel]
        changes = changes or sorted(change for other in tracks for change in other.programs if change[1] == channel)
        program = next((change[2] for change in reversed(changes) if change[0] <= first), 0)
        own = _track_name(track) if len(tracks) > 1 or len(voices) == 1 else ""  # Else it is the title.
        parts.append(Part(own or ("Drums" if channel == DRUM_CHANNEL else f"Part {len(parts) + 1}"), program))
    notes = np.zeros(len(starts), NOTE)
    notes["quarter"] = starts / ticks_per_quarter
    notes["length_quarters"] = np.where(ends == UNENDED, UNENDED_QUARTERS, (ends - starts) / ticks_per_quarter)
    notes["pitch"] = np.where(channels == DRUM_CHANNEL, UNPITCHED, keys)
    notes["drum_key"] = np.where(channels == DRUM_CHANNEL, keys, 0)
    notes["velocity"], notes["part"], notes["staff"], notes["voice"] = velocities, part_index, 1, 1
    return notes[np.lexsort((notes["pitch"], starts))], tuple(parts)


def _measures(meter_events: Metas, key_events: Metas, end_quarter: float, name: str) -> tuple[Measure, ...]:
    """A time signature starts a measure, wherever it comes."""
    given = {0.0: (4, 4)} | {at: (sign[0], 2 ** sign[1]) for at, sign in meter_events if sign[0] and sign[1] <= 10}
    meters = [(start, beats, unit) for start, (beats, unit) in given.items() if start < end_quarter]
    keys = {0.0: 0} | {
        at: fifths for at, sign in key_events if abs(fifths := int.from_bytes(sign[:1], signed=True)) < 8
    }
    key_starts, key_fifths = list(keys), list(keys.values())
    first_number = 0 if _opens_with_pickup(meters) else 1
    measures: list[Measure] = []
    for (start, beats, unit), stop in zip(meters, [*(meter[0] for meter in meters[1:]), math.inf], strict=True):
        full = 4 * beats / unit
        count = max(math.ceil((min(stop, end_quarter) - start) / full - 1e-9), 1)
        check_unfolded(len(measures) + count, name)
        for quarter in (start + full * np.arange(count)).tolist():
            number, key = str(len(measures) + first_number), key_fifths[bisect_right(key_starts, quarter) - 1]
            measures.append(Measure(number, quarter, min(full, stop - quarter), beats, unit, 1.0, key))
    if not first_number:
        length, beats, unit = meters[1]
        measures[0] = measures[0]._replace(beats=beats, beat_unit=unit, first_beat=1 + beats - length * unit / 4)
    return tuple(measures)


def _opens_with_pickup(meters: list[tuple[float, int, int]]) -> bool:
    """Notation programs export a pickup as one very short measure with a signature of its own."""
    if len(meters) < 2:
        return False
    (_, beats, unit), (length, next_beats, next_unit) = meters[:2]
    share = length * next_unit / (4 * next_beats)
    return length == 4 * beats / unit and share < (1 if beats == 1 else 0.5)


def _lyrics(events: Metas, notes: np.ndarray) -> tuple[Syllable, ...]:
    """Each syllable goes to a note of the part whose rhythm fits the words best."""
    pitched = notes["pitch"] != UNPITCHED
    sung = [(quarter, text) for quarter, content in events if (text := _text(content).replace("\\", " "))]
    if not sung or not pitched.any():
        return ()
    quarters = np.array([quarter for quarter, _ in sung])
    fits = []
    for part in np.unique(notes["part"][pitched]):
        own = np.flatnonzero(notes["part"] == part)
        onsets = notes["quarter"][own]
        nearest = np.searchsorted((onsets[1:] + onsets[:-1]) / 2, quarters)
        near = np.abs(onsets[nearest] - quarters) <= LYRIC_REACH_QUARTERS
        fits.append((near.sum() / (len(own) + len(sung)), np.where(near, own[nearest], -1).tolist()))
    # Karaoke files put spaces between words; notation programs put hyphens inside them.
    spaced = any(text != text.strip() for _, text in sung)
    lyrics = []
    for (_, text), (_, following), note in zip(sung, [*sung[1:], (0, " ")], max(fits)[1], strict=True):
        ends_word = not text.rstrip().endswith("-") and (not spaced or text[-1].isspace() or following[0] in " /\r\n")
        if note >= 0 and (syllable := " ".join(text.strip("/- \r\n").split())):
            lyrics.append(Syllable(note, 1, syllable, ends_word))
    return tuple(lyrics)
