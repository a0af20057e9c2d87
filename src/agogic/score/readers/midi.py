"""Standard MIDI Files of types 0 and 1. Each channel of each track is a part."""

import math
from bisect import bisect_right
from operator import itemgetter
from typing import NamedTuple

import numpy as np

from agogic import limits
from agogic.errors import InputError
from agogic.files.reading import check_limit
from agogic.score.form import check_unfolded, straight_form
from agogic.score.model import NOTE, UNPITCHED, Control, Measure, Part, Score, Tempi
from agogic.score.readers.heads import Remarks
from agogic.score.readers.midi_drums import drum_notes
from agogic.score.readers.midi_events import (
    CHANNEL_PREFIX,
    COPYRIGHT,
    DRUM_CHANNEL,
    KEY,
    MARKER,
    META,
    METER,
    PORT,
    SMPTE_OFFSET,
    SYSTEM,
    TEMPO,
    TRACK_NAME,
    UNENDED,
    Track,
    meta_message,
    read_tracks,
)
from agogic.score.readers.midi_lyrics import placed_syllables
from agogic.score.readers.midi_text import read_text

BLACK_KEYS = np.array([0, 1, 0, 1, 0, 0, 1, 0, 1, 0, 1, 0])
UNENDED_QUARTERS = 0.25  # Drum machines often send no note-off.
# These meta events describe the file's own tracks and clock (0 is its sequence number), and so are not controls.
FILE_METAS = (0, TRACK_NAME, CHANNEL_PREFIX, PORT, TEMPO, SMPTE_OFFSET, METER)
SONG_METAS = (COPYRIGHT, MARKER, KEY)  # These belong to no part, in whichever track they stand.
Metas = list[tuple[float, bytes]]
Voice = tuple[int, int]  # A part's track index and channel.


class MidiFile(NamedTuple):
    tracks: list[Track]
    ticks_per_quarter: float
    counts_frames: bool  # Those of a film. It then has no tempo, and a quarter is half a second.

    def metas(self, kind: int, least_bytes: int) -> Metas:
        found = (m for track in self.tracks for m in track.metas if m[1] == kind and len(m[2]) >= least_bytes)
        return sorted(((tick / self.ticks_per_quarter, content) for tick, _, content in found), key=itemgetter(0))

    def tempi(self, remarks: Remarks) -> Tempi:
        given = [] if self.counts_frames else self.metas(TEMPO, 3)
        microseconds = [(quarter, int.from_bytes(content[:3])) for quarter, content in given]
        remarks["impossible tempo{s} left out"] = sum(not each for _, each in microseconds)
        return tuple(({0.0: 120.0} | {quarter: 6e7 / each for quarter, each in microseconds if each}).items())


def open_midi(data: bytes, name: str) -> MidiFile:
    check_limit(name, len(data), limits.MIDI_BYTES)
    try:
        division, tracks = read_tracks(data)
    except ValueError as error:
        raise InputError(f"{name}: {error}") from error
    frame_rate = 256 - (division >> 8) if division & 0x8000 else 0
    ticks_per_quarter = (29.97 if frame_rate == 29 else frame_rate) * (division & 0xFF) / 2 if frame_rate else division
    if not ticks_per_quarter:
        raise InputError(f"{name}: the MIDI header is damaged")
    return MidiFile(tracks, ticks_per_quarter, bool(frame_rate))


def read_midi(data: bytes, name: str) -> Score:
    file = open_midi(data, name)
    tracks, ticks_per_quarter, metas = file.tracks, file.ticks_per_quarter, file.metas
    remarks = Remarks()
    text = read_text(tracks, remarks)
    notes, note_ids, voices = read_notes(tracks, ticks_per_quarter, name, remarks)
    end = float((notes["quarter"] + np.maximum(notes["length_quarters"], 1e-3)).max(initial=1e-3))
    meters = [(at, sign) for at, sign in metas(METER, 2) if sign[0] and sign[1] <= 10]
    remarks["impossible time signature{s} left out"] = len(metas(METER, 0)) - len(meters)
    measures = _measures(meters, metas(KEY, 1), end, name)
    notes["measure_index"] = np.searchsorted([measure.quarter for measure in measures], notes["quarter"], "right") - 1
    in_flat_key = np.array([measure.key_fifths < 0 for measure in measures])[notes["measure_index"]]
    notes["alter"] = BLACK_KEYS[notes["pitch"] % 12] * np.where(in_flat_key, -1, 1)
    tempi = file.tempi(remarks)
    lyrics = placed_syllables(text.lyrics, ticks_per_quarter, notes, [track for track, _ in voices], remarks)
    names_piece = len(tracks) == 1 or (bool(tracks) and not tracks[0].notes)
    return Score(
        name,
        notes,
        note_ids,
        measures,
        _parts(tracks, text.track_names, voices, notes, ticks_per_quarter),
        straight_form(len(measures)),
        tempi,
        text.title or (text.track_names[0] if names_piece else ""),
        lyrics,
        controls=_controls(tracks, voices, ticks_per_quarter),
        remarks=remarks.phrases(),
    )


def read_notes(
    tracks: list[Track], ticks_per_quarter: float, name: str, remarks: Remarks
) -> tuple[np.ndarray, tuple[str, ...], list[Voice]]:
    starts, ends, channels, keys, velocities = np.array([n for t in tracks for n in t.notes], np.int64).reshape(-1, 5).T
    track_index = np.repeat(np.arange(len(tracks)), np.array([len(track.notes) // 5 for track in tracks], int))
    voices, part_index = np.unique(16 * track_index + channels, return_inverse=True)
    if len(voices) > limits.PARTS:
        raise InputError(f"{name}: more than {limits.PARTS:,} parts")
    drums, guessed = drum_notes(tracks, track_index, channels, starts)
    remarks["note{s} read as drums by bank alone, as the file does not say that it is XG"] = int(guessed.sum())
    remarks["pitched note{s} with no end, read as a sixteenth"] = int(((ends == UNENDED) & ~drums).sum())
    notes = np.zeros(len(starts), NOTE)
    notes["quarter"] = starts / ticks_per_quarter
    notes["length_quarters"] = np.where(ends == UNENDED, UNENDED_QUARTERS, (ends - starts) / ticks_per_quarter)
    notes["pitch"], notes["drum_key"] = np.where(drums, UNPITCHED, keys), np.where(drums, keys, 0)
    notes["velocity"], notes["part"], notes["staff"], notes["voice"] = velocities, part_index, 1, 1
    # Stored alignments refer to these ids, so they do not depend on which channels turn out to be drums.
    numbers = np.argsort(np.lexsort((np.where(channels == DRUM_CHANNEL, UNPITCHED, keys), starts)))
    order = np.lexsort((notes["pitch"], starts))
    note_ids = tuple(f"n{number}" for number in numbers[order].tolist())
    return notes[order], note_ids, [divmod(voice, 16) for voice in voices.tolist()]


def _parts(
    tracks: list[Track], track_names: list[str], voices: list[Voice], notes: np.ndarray, ticks_per_quarter: float
) -> tuple[Part, ...]:
    first_ticks = (notes["quarter"][np.unique(notes["part"], return_index=True)[1]] * ticks_per_quarter).round()
    pitched = set(notes["part"][notes["pitch"] != UNPITCHED].tolist())
    parts = []
    for index, ((track_index, channel), first) in enumerate(zip(voices, first_ticks.tolist(), strict=True)):
        changes = [change for change in tracks[track_index].programs if change[1] == channel]
        changes = changes or sorted(change for other in tracks for change in other.programs if change[1] == channel)
        program = next((change[2] for change in reversed(changes) if change[0] <= first), 0)
        own = track_names[track_index] if len(tracks) > 1 or len(voices) == 1 else ""  # Else it is the title.
        parts.append(Part(own or (f"Part {index + 1}" if index in pitched else "Drums"), program))
    return tuple(parts)


def _controls(tracks: list[Track], voices: list[Voice], ticks_per_quarter: float) -> tuple[Control, ...]:
    """Each part's controls open with the meta events for a port and a channel prefix, which say where it plays."""
    ports = [track.port for track in tracks]
    controls = [
        Control(0.0, part, meta_message(kind, bytes([number])))
        for part, (track_index, channel) in enumerate(voices)
        for kind, number in ((PORT, ports[track_index]), (CHANNEL_PREFIX, channel))
    ]
    for track_index, track in enumerate(tracks):
        # A channel's messages may stand in another track than its notes.
        near = [
            (own != track_index, part, channel)
            for part, (own, channel) in enumerate(voices)
            if ports[own] == ports[track_index]
        ]
        by_channel = {channel: part for _, part, channel in sorted(near, reverse=True)}
        own = [part for elsewhere, part, _ in near if not elsewhere]
        meta_part = own[0] if len(own) == 1 else -1
        system_part = min(near)[1] if near and ports[track_index] else -1
        for tick, message in track.messages:
            if message[0] < SYSTEM:
                part = by_channel.get(message[0] & 0x0F, -1)
            elif message[0] != META:
                part = system_part
            elif message[1] not in FILE_METAS:
                part = -1 if message[1] in SONG_METAS else meta_part
            else:
                continue
            controls.append(Control(tick / ticks_per_quarter, part, message))
    return tuple(sorted(controls, key=itemgetter(0)))


def _measures(meter_events: Metas, key_events: Metas, end_quarter: float, name: str) -> tuple[Measure, ...]:
    """A time signature starts a measure, wherever it comes."""
    given = {0.0: (4, 4)} | {at: (sign[0], 2 ** sign[1]) for at, sign in meter_events}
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
