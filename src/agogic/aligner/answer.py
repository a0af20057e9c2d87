"""Put what was found into the form that every method answers in."""

import numpy as np

from agogic.aligner.ambiguity import twins
from agogic.aligner.confidence import attack_confidence
from agogic.aligner.rhythm import expected_seconds
from agogic.aligner.timed import Timed
from agogic.methods.base import Ambiguity, Timing
from agogic.performance import roll as rolls

GRACE_SECONDS = 0.015  # The least by which a grace note comes before the next.
BREAK_SECONDS = 2.0  # A shorter hold-up is part of the playing.


def timing_of(timed: Timed) -> Timing:
    reading, heard = timed.reading, timed.heard
    note_attacks, pinned = reading.attacks[2], reading.pinned_seconds
    confidence = attack_confidence(timed)[note_attacks]
    seconds = _in_order(timed)
    counts = np.bincount(reading.note_events, minlength=len(pinned))
    means = np.bincount(reading.note_events, seconds, len(pinned)) / counts.clip(1)
    event_seconds = np.maximum.accumulate(
        _pinned(np.where(counts, means, timed.attacks.event_seconds), pinned, slice(None))
    )
    seconds = heard.recording_seconds(seconds)
    ambiguities = []
    for notes, other_quarter in twins(timed):
        confidence[notes] /= 2
        ambiguities.append(Ambiguity(float(seconds[notes].min()), float(seconds[notes].max()), other_quarter))
    confidence[~np.isnan(pinned[reading.note_events])] = 1
    knot_quarters, knot_seconds, unmatched = _time_map(timed, event_seconds)
    frames = (event_seconds / rolls.FRAME_SECONDS).astype(int).clip(0, len(heard.tuning_cents) - 1)
    cents = 100 * reading.keys + heard.tuning_cents[frames]
    typical, tenth = float(np.median(cents)), len(cents) // 10 + 1
    return Timing(
        reading.timeline,
        seconds,
        knot_quarters,
        knot_seconds,
        confidence,
        transposition_semitones=round(typical / 100),
        tuning_cents=typical - 100 * round(typical / 100),
        drift_cents=float(np.median(cents[-tenth:]) - np.median(cents[:tenth])),
        unmatched_seconds=unmatched,
        ambiguities=tuple(ambiguities),
    )


def _in_order(timed: Timed) -> np.ndarray:
    """Each note's time, with anchors exact and grace notes before what they lead to."""
    reading = timed.reading
    seconds = _pinned(timed.attacks.seconds[reading.attacks[2]], reading.pinned_seconds, reading.note_events)
    notes = reading.timeline.score.notes[reading.timeline.note_index]
    for grace in np.flatnonzero(notes["grace_rank"] > 0)[::-1]:
        later = slice(grace + 1, grace + 64)
        led_to = (notes["quarter"][later] == notes["quarter"][grace]) & (notes["part"][later] == notes["part"][grace])
        led_to &= (notes["grace_rank"][later] < notes["grace_rank"][grace]) & (
            notes["staff"][later] == notes["staff"][grace]
        )
        seconds[grace] = min(seconds[grace], seconds[later][led_to].min(initial=np.inf) - GRACE_SECONDS)
    return seconds


def _pinned(seconds: np.ndarray, pinned: np.ndarray, events: np.ndarray | slice) -> np.ndarray:
    """Keep the times of these events between the anchors on either side, or on their own."""
    return np.fmin(np.fmax(seconds, np.fmax.accumulate(pinned)[events]), np.fmin.accumulate(pinned[::-1])[::-1][events])


def _time_map(timed: Timed, own_seconds: np.ndarray) -> tuple[np.ndarray, np.ndarray, tuple[tuple[float, float], ...]]:
    """The knots, and the spans that they leave out. Up to a break and after it, the nearby tempo runs on."""
    reading, heard, quarters = timed.reading, timed.heard, timed.reading.quarters
    seconds, expected = heard.recording_seconds(own_seconds), expected_seconds(reading, own_seconds)
    paces = expected / np.diff(quarters) if len(expected) else np.array([0.5])  # Seconds a quarter.
    # A pause is where the route waited for long, and the score gives no reason to.
    played = heard.recording_seconds(timed.course.seconds)
    waits = np.flatnonzero(np.diff(played) > BREAK_SECONDS)
    paused = np.searchsorted(seconds, (played[waits] + played[waits + 1]) / 2) - 1
    breaks = {
        event: (quarters[event + 1], played[wait])
        for event, wait in zip(paused.tolist(), waits, strict=True)
        if 0 <= event < len(expected) and seconds[event + 1] - seconds[event] > 1.5 * expected[event] + BREAK_SECONDS
    }
    breaks |= {event: (seam, 0.0) for event, seam in zip(*reading.departures, strict=True)}
    last = max(reading.timeline.passage_quarters[-1], reading.timeline.end_quarters.max(), quarters[-1] + 1e-3)
    end = min(seconds[-1] + (last - quarters[-1]) * paces[-1], heard.seconds)
    start = max(seconds[0] - max(quarters[0], 0) * paces[0], 0)
    knots = [*zip(quarters, seconds, strict=True), (min(quarters[0], 0), start), (last, end)]
    gaps = [(0, start), (end, heard.seconds)]
    for event, (seam, sounding_until) in breaks.items():
        resumed = max(
            seconds[event + 1] - (quarters[event + 1] - seam) * paces[event], (seconds[event] + seconds[event + 1]) / 2
        )
        stopped = min(max(seconds[event] + (seam - quarters[event]) * paces[event], sounding_until), resumed)
        knots += [(seam, stopped), (seam, resumed)]
        gaps.append((stopped, resumed))
    knot_quarters, knot_seconds = np.array(sorted(set(knots))).T
    unmatched = tuple((float(low), float(high)) for low, high in sorted(gaps) if high - low >= BREAK_SECONDS)
    return knot_quarters, np.maximum.accumulate(knot_seconds).clip(max=heard.seconds), unmatched
