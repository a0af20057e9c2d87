"""Timed MIDI messages as the bytes of a Standard MIDI File of type 1."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from agogic.score.readers.midi_events import END_OF_TRACK, NOTE_OFF, NOTE_ON, meta_message
from agogic.search.ranges import expand_ranges

KEY_PRESS = np.dtype([("start_tick", "i8"), ("end_tick", "i8"), ("key", "u1"), ("velocity", "u1")])
RELEASE_VELOCITY = 64  # What the standard asks of a keyboard that measures none.


class MidiTrack(NamedTuple):
    messages: list[tuple[int, bytes]]  # With their ticks, and as they stand in a file.
    presses: np.ndarray = np.zeros(0, KEY_PRESS)
    channel: int = 0  # Of the presses.


def file_bytes(tracks: Sequence[MidiTrack], ticks_per_quarter: int, end_tick: int) -> bytes:
    header = b"".join(number.to_bytes(2) for number in (1, len(tracks), ticks_per_quarter))
    chunks = [(b"MThd", header), *((b"MTrk", _track_bytes(track, end_tick)) for track in tracks)]
    return b"".join(kind + len(content).to_bytes(4) + content for kind, content in chunks)


def _track_bytes(track: MidiTrack, end_tick: int) -> bytes:
    """At one tick, keys are released first, then the messages come in their order, and then keys are pressed."""
    presses = track.presses
    releases = np.full((len(presses), 3), [NOTE_OFF | track.channel, 0, RELEASE_VELOCITY], np.uint8)
    strikes = np.full((len(presses), 3), NOTE_ON | track.channel, np.uint8)
    releases[:, 1], strikes[:, 1], strikes[:, 2] = presses["key"], presses["key"], presses["velocity"]
    messages = [message for _, message in track.messages]
    content = b"".join([releases.tobytes(), *messages, strikes.tobytes(), meta_message(END_OF_TRACK, b"")])
    sizes = np.full(2 * len(presses) + len(messages) + 1, 3)
    sizes[len(presses) : len(presses) + len(messages)] = [len(message) for message in messages]
    ticks = np.r_[presses["end_tick"], np.array([tick for tick, _ in track.messages], int), presses["start_tick"]]
    ticks = np.r_[ticks, ticks.max(initial=end_tick)]
    order = np.argsort(ticks, kind="stable")

    # A delta time has seven bits a byte, in as few of four bytes as it needs, with the top bit set in all but the last.
    groups = np.diff(ticks[order], prepend=0)[:, None] >> np.array([21, 14, 7, 0])
    delta_sizes = np.maximum(np.count_nonzero(groups, axis=1), 1)
    deltas = (groups & 0x7F | np.array([0x80, 0x80, 0x80, 0])).astype(np.uint8)
    pool = np.r_[deltas.ravel(), np.frombuffer(content, np.uint8)]
    delta_starts = 4 * np.arange(1, len(ticks) + 1) - delta_sizes
    starts = np.c_[delta_starts, deltas.size + (np.cumsum(sizes) - sizes)[order]]
    return pool[expand_ranges(starts.ravel(), np.c_[delta_sizes, sizes[order]].ravel())].tobytes()
