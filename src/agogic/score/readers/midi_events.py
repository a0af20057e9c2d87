"""The bytes of a Standard MIDI File, as notes and meta events in ticks."""

from collections import defaultdict, deque
from dataclasses import dataclass, field

from agogic import limits

NOTE_OFF, NOTE_ON, PROGRAM_CHANGE, CHANNEL_PRESSURE, SYSTEM, META = 0x80, 0x90, 0xC0, 0xD0, 0xF0, 0xFF
END_OF_TRACK = 0x2F
UNENDED = -1


@dataclass
class Track:
    # Five numbers a note: start, end or UNENDED, channel, key and velocity.
    notes: list[int] = field(default_factory=list)
    metas: list[tuple[int, int, bytes]] = field(default_factory=list)  # Tick, type and content.
    programs: list[tuple[int, int, int]] = field(default_factory=list)  # Tick, channel and program.


def read_tracks(data: bytes) -> tuple[int, list[Track]]:
    """The header's division, and the tracks. Raises ValueError."""
    position = data.find(b"MThd", 0, 100)  # An .rmi file wraps it in RIFF.
    if position < 0 or len(data) < position + 14:
        raise ValueError("not a whole MIDI file")
    kind, count, division = (int.from_bytes(data[position + at : position + at + 2]) for at in (8, 10, 12))
    if kind > 1 and count > 1:
        raise ValueError("a MIDI file of type 2 holds separate sequences; save the one you want as type 0 or 1")
    tracks: list[Track] = []
    room = limits.NOTES
    while len(tracks) < count:
        end = position + 8 + int.from_bytes(data[position + 4 : position + 8])
        if end > len(data):
            raise ValueError(f"the file is cut short or damaged in track {len(tracks) + 1} of {count}")
        if data[position : position + 4] == b"MTrk":
            try:
                tracks.append(_read_track(data[position + 8 : end], room))
            except IndexError:
                raise ValueError(f"track {len(tracks) + 1} is damaged") from None
            room -= len(tracks[-1].notes) // 5
        position = end
    return division, tracks


def _read_track(data: bytes, most_notes: int) -> Track:
    track = Track()
    notes = track.notes
    sounding: defaultdict[int, deque[int]] = defaultdict(deque)  # By channel and key: where each note's end goes.
    position = tick = status = 0
    size, most_numbers = len(data), 5 * most_notes
    while position < size:
        if (delta := data[position]) < 0x80:
            position += 1
        else:
            delta, position = _variable_number(data, position)
        tick += delta
        if (byte := data[position]) >= SYSTEM:
            length, start = _variable_number(data, position + 1 + (byte == META))
            if byte == META:
                if data[position + 1] == END_OF_TRACK:
                    break
                track.metas.append((tick, data[position + 1], data[start : start + length]))
            position = start + length
            continue
        if byte >= 0x80:  # Otherwise the status runs on from the last message.
            status = byte
            position += 1
        kind, channel = status & 0xF0, status & 0x0F
        if kind == NOTE_ON and data[position + 1]:
            key = data[position] & 0x7F
            sounding[channel << 7 | key].append(len(notes) + 1)
            notes += (tick, UNENDED, channel, key, data[position + 1] & 0x7F)
            if len(notes) > most_numbers:
                raise ValueError(f"more than {limits.NOTES:,} notes")
        elif kind in (NOTE_OFF, NOTE_ON):
            if waiting := sounding[channel << 7 | data[position] & 0x7F]:
                notes[waiting.popleft()] = tick
        elif kind == PROGRAM_CHANGE:
            track.programs.append((tick, channel, data[position] & 0x7F))
        elif not kind:
            raise IndexError
        position += 1 if kind in (PROGRAM_CHANGE, CHANNEL_PRESSURE) else 2
    if position > size:
        raise IndexError
    return track


def _variable_number(data: bytes, position: int) -> tuple[int, int]:
    """Its value, and the position after it."""
    value = 0
    for at in range(position, position + 4):
        value = value << 7 | data[at] & 0x7F
        if data[at] < 0x80:
            return value, at + 1
    raise IndexError
