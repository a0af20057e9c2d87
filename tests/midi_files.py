"""MIDI files written by another library, from events at positions in quarters."""

import mido

from agogic.score.read import read_score

TICKS = 480


def note(quarter, length, key, channel=0, velocity=80):
    return [
        (quarter, mido.Message("note_on", note=key, channel=channel, velocity=velocity)),
        (quarter + length, mido.Message("note_off", note=key, channel=channel)),
    ]


def tune(quarters, channel=0, lowest=60):
    return [event for index, quarter in enumerate(quarters) for event in note(quarter, 1, lowest + index % 12, channel)]


def controller(quarter, number, value, channel=0):
    return quarter, mido.Message("control_change", control=number, value=value, channel=channel)


def program(quarter, number, channel=0):
    return quarter, mido.Message("program_change", program=number, channel=channel)


def exclusive(quarter, hexadecimal):
    return quarter, mido.Message("sysex", data=bytes.fromhex(hexadecimal))


def meta(quarter, kind, **fields):
    return quarter, mido.MetaMessage(kind, **fields)


def score_of(folder, *tracks, encoding="latin-1"):
    file = mido.MidiFile(ticks_per_beat=TICKS, charset=encoding)
    for events in tracks:
        file.tracks.append(track := mido.MidiTrack())
        last = 0
        for quarter, message in sorted(events, key=lambda event: event[0]):
            track.append(message.copy(time=round(quarter * TICKS) - last))
            last = round(quarter * TICKS)
    file.save(folder / "score.mid")
    return read_score(folder / "score.mid")
