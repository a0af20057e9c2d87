"""A MIDI score's pedals, controllers and other events, at the times at which the performance came to them."""

import math
from bisect import bisect_left
from typing import NamedTuple

import numpy as np

from agogic.export.midi_settings import Settings
from agogic.result.model import Result
from agogic.result.visits import NEAR_QUARTERS
from agogic.score.model import Control, Score
from agogic.score.readers.midi_events import (
    BANK,
    BANK_LSB,
    CHANNEL_PREFIX,
    CONTROL_CHANGE,
    COPYRIGHT,
    INSTRUMENT_NAME,
    KEY,
    META,
    PORT,
    PROGRAM_CHANGE,
    SYSTEM,
    TEXT,
    content_of,
)


class Address(NamedTuple):
    port: int
    channel: int


class PlayedControl(NamedTuple):
    seconds: float
    part: int
    message: bytes


def addresses(score: Score) -> dict[int, Address]:
    """Where each part of a MIDI score plays. Other scores have none."""
    opening = score.controls[: 2 * len(score.parts)]
    ports, channels = (
        {part: message[-1] for _, part, message in opening if message[:2] == bytes([META, kind])}
        for kind in (PORT, CHANNEL_PREFIX)
    )
    return {part: Address(ports.get(part, 0), channel) for part, channel in channels.items()}


def played_controls(result: Result, score: Score) -> list[PlayedControl]:
    """In order. Where the playing jumps, the pedals are lifted, and all is set as it stands at the new place."""
    spans = _spans(result)
    first_note_quarter = score.notes["quarter"].min(initial=spans[0][1])
    setup: list[Control] = []
    rest: list[Control] = []
    for control in score.controls:
        if control.message[0] != META or control.message[1] not in (PORT, CHANNEL_PREFIX):
            (setup if control.quarter <= first_note_quarter and _sets_up(control) else rest).append(control)
    if not setup and not rest:
        return []
    controls = setup + rest
    quarters = [-math.inf] * len(setup) + [control.quarter for control in rest]
    settings = Settings(controls, {part: address.port for part, address in addresses(score).items()})
    # No control may come after a note that it was written before, though a chord's notes have times of their own.
    order = np.argsort(result.note_played_quarters)
    note_quarters = result.note_played_quarters[order]
    next_onsets = np.minimum.accumulate(np.r_[result.notes["seconds"][order], result.end_seconds][::-1])[::-1]

    def seconds_of(played_quarters: np.ndarray) -> list[float]:
        latest = next_onsets[note_quarters.searchsorted(played_quarters - NEAR_QUARTERS)]
        return np.minimum(result.time_map.start_seconds(played_quarters), latest).clip(0).tolist()

    played = [PlayedControl(0.0, part, message) for _, part, message in setup]
    place = len(setup)
    for index, (start, end, to_played) in enumerate(spans):
        first, stop = (bisect_left(quarters, quarter - NEAR_QUARTERS) for quarter in (start, end))
        # The events before the first note and after the last belong to a performance that has those notes.
        if not index and score.form.order[0] == 0 and start <= first_note_quarter:
            first = len(setup)
        is_ending = index == len(spans) - 1 and _reaches_the_end(score, end)
        stop = len(controls) if is_ending else stop
        entry, *times = seconds_of(np.array([start, *quarters[first:stop]]) + to_played)
        played += [PlayedControl(entry, *each) for each in settings.jump(place, first)]
        played += [PlayedControl(time, *each[1:]) for time, each in zip(times, controls[first:stop], strict=True)]
        if not is_ending:
            exit_quarters = np.array([end + to_played])
            leaving = min(*result.time_map.end_seconds(exit_quarters), *seconds_of(exit_quarters))
            played += [PlayedControl(leaving, *each) for each in settings.lifting(stop)]
        place = stop
    in_order = np.maximum.accumulate([control.seconds for control in played]).tolist()
    return [PlayedControl(seconds, *control[1:]) for seconds, control in zip(in_order, played, strict=True)]


def _spans(result: Result) -> list[tuple[float, float, float]]:
    """Each stretch played without a jump: its written start and end, and what turns those into played quarters."""
    spans: list[tuple[float, float, float]] = []
    for (start, end, _), played in zip(result.visits.passages, result.visits.passage_quarters.tolist(), strict=False):
        if spans and abs(start - spans[-1][1]) < NEAR_QUARTERS:
            spans[-1] = (spans[-1][0], end, spans[-1][2])
        else:
            spans.append((start, end, played - start))
    return spans


def _reaches_the_end(score: Score, end_quarter: float) -> bool:
    return score.form.order[-1] == len(score.measures) - 1 and end_quarter > score.notes["quarter"].max(initial=0)


def _sets_up(control: Control) -> bool:
    """Whether an event before the first note is sent once, at the file's start, which gives a synthesizer time."""
    status, number = control.message[:2]
    if status == META:
        is_header = number == TEXT and content_of(control.message).startswith(b"@")
        return is_header or number in (COPYRIGHT, INSTRUMENT_NAME, KEY)
    kind = status & 0xF0
    return kind in (SYSTEM, PROGRAM_CHANGE) or (kind == CONTROL_CHANGE and number in (BANK, BANK_LSB))
