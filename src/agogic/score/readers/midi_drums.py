"""Which notes of a MIDI file are drums, by General MIDI 1 and 2, Roland's GS and Yamaha's XG."""

import re
from operator import itemgetter

import numpy as np

from agogic.score.readers.midi_events import (
    BANK,
    BANK_LSB,
    CONTROL_CHANGE,
    DRUM_CHANNEL,
    PROGRAM_CHANGE,
    SYSTEM,
    Track,
    content_of,
)

PITCHED, DRUMS, GUESSED_DRUMS = range(3)
GM2_RHYTHM_BANK, GM2_MELODY_BANK = 120, 121
XG_KIT_BANKS = (126, 127)  # Effects and drums. In GS, these two hold the MT-32's pitched sounds instead.
# The contents of system-exclusive messages, for any device number.
GM_RESET = re.compile(rb"\x7e.\x09[\x01\x03]", re.S)
GS_RESET = re.compile(rb"\x41.\x42\x12[\x00\x40]\x00\x7f", re.S)
XG_RESET = re.compile(rb"\x43[\x10-\x1f]\x4c\x00\x00[\x7e\x7f]\x00")
GS_RHYTHM_PART = re.compile(rb"\x41.\x42\x12\x40([\x10-\x1f])\x15(.)", re.S)
XG_PART = re.compile(rb"\x43[\x10-\x1f]\x4c\x08([\x00-\x0f])(.)(.)", re.S)
XG_BANK, XG_PROGRAM, XG_PART_MODE = 1, 3, 7  # Its parameters.
GS_CHANNELS = (DRUM_CHANNEL, *range(DRUM_CHANNEL), *range(DRUM_CHANNEL + 1, 16))  # Of each block of addresses.


def drum_notes(
    tracks: list[Track], track_index: np.ndarray, channels: np.ndarray, start_ticks: np.ndarray
) -> tuple[np.ndarray, np.ndarray]:
    """For each note: whether it is a drum, and whether that is a guess."""
    kinds = np.where(channels == DRUM_CHANNEL, DRUMS, PITCHED)
    ports = np.array([track.port for track in tracks], int)
    for port in set(ports.tolist()):
        messages = [
            m for index in np.flatnonzero(ports == port) for m in tracks[index].messages if _chooses_sound(m[1])
        ]
        module = _SoundModule()
        changes = {-1: tuple(module.kinds)}
        for tick, message in sorted(messages, key=itemgetter(0)):
            module.receive(message)
            changes[tick] = tuple(module.kinds)
        own = ports[track_index] == port
        latest = np.searchsorted(list(changes), start_ticks[own], "right") - 1
        kinds[own] = np.array(list(changes.values()), np.int8)[latest, channels[own]]
    return kinds != PITCHED, kinds == GUESSED_DRUMS


def is_reset(message: bytes) -> bool:
    return message[0] == SYSTEM and any(reset.match(content_of(message)) for reset in (GM_RESET, GS_RESET, XG_RESET))


def _chooses_sound(message: bytes) -> bool:
    kind = message[0] & 0xF0
    return message[1] in (BANK, BANK_LSB) if kind == CONTROL_CHANGE else kind == PROGRAM_CHANGE or message[0] == SYSTEM


class _SoundModule:
    """Follows the messages that make a channel play drums or pitches. A bank waits for the next program change."""

    def __init__(self) -> None:
        self.is_gs = self.is_xg = False  # A file may ask for both, and then has to suit either kind of module.
        self._reset()

    def _reset(self) -> None:
        self.kinds = [DRUMS if channel == DRUM_CHANNEL else PITCHED for channel in range(16)]
        self._assigned = list(self.kinds)  # Whatever the bank.
        self._banks: dict[tuple[int, int], int] = {}  # By channel and controller.

    def receive(self, message: bytes) -> None:
        if message[0] & 0xF0 == CONTROL_CHANGE:
            self._banks[message[0] & 0x0F, message[1]] = message[2]
        elif message[0] & 0xF0 == PROGRAM_CHANGE:
            self._apply_bank(message[0] & 0x0F)
        elif is_reset(message):
            self.is_gs |= bool(GS_RESET.match(content_of(message)))
            self.is_xg |= bool(XG_RESET.match(content_of(message)))
            self._reset()
        elif gs := GS_RHYTHM_PART.match(content_of(message)):
            self._assign(GS_CHANNELS[ord(gs[1]) & 0x0F], ord(gs[2]))
        elif xg := XG_PART.match(content_of(message)):
            channel, parameter, value = map(ord, xg.groups())
            self.is_xg = True
            if parameter == XG_BANK:
                self._banks[channel, BANK] = value
            elif parameter == XG_PROGRAM:
                self._apply_bank(channel)
            elif parameter == XG_PART_MODE:
                self._assign(channel, value)

    def _assign(self, channel: int, drum_map: int) -> None:
        self.kinds[channel] = self._assigned[channel] = DRUMS if drum_map else PITCHED

    def _apply_bank(self, channel: int) -> None:
        bank, kind = self._banks.get((channel, BANK)), self._assigned[channel]
        if bank in (GM2_RHYTHM_BANK, GM2_MELODY_BANK):
            kind = DRUMS if bank == GM2_RHYTHM_BANK else PITCHED
        elif bank in XG_KIT_BANKS:
            if self.is_xg:
                kind = DRUMS
            elif kind == PITCHED and not self.is_gs and not self._banks.get((channel, BANK_LSB)):
                kind = GUESSED_DRUMS
        elif bank is not None and self.is_xg and not self.is_gs:
            kind = PITCHED
        self.kinds[channel] = kind
