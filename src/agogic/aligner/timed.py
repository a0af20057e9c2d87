"""From a course to the times of its events and attacks."""

from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np

from agogic.aligner.adaptation import adapted
from agogic.aligner.attacks import Attacks, time_attacks
from agogic.aligner.course import Course
from agogic.aligner.events import Events, time_events
from agogic.aligner.heard import Heard
from agogic.aligner.reading import Reading, reading_of
from agogic.aligner.rhythm import nearby, surprises
from agogic.aligner.strays import with_strays
from agogic.performance import roll as rolls

REACH_SECONDS = 1.2  # How far from the route an event is looked for.
GAP_MARGIN_SECONDS = 3.0
FASTEST_SECONDS = 0.035
CLEARLY_HEARD = 0.1
# Fitted to tell stretches of 16 events of the right score from those of another, as log odds.
SYMPTOM_WEIGHTS, CREDENCE_OFFSET = np.array([8.0, 15.0, -11.0, -15.0]), -14.0
SURE_ENOUGH = 0.9  # Above this share of sure events, adapting to the recording gains nothing.


@dataclass(frozen=True, eq=False)
class Timed:
    """All times are those of `heard`, from which long gaps are cut out."""

    course: Course
    heard: Heard
    reading: Reading
    events: Events
    attacks: Attacks

    @cached_property
    def credence(self) -> np.ndarray:
        """For each event, the log odds that it was played: on average 6 for the right score, and -7 for another."""
        reading, attacks = self.reading, self.attacks
        events, count = reading.attacks[0], len(reading.quarters)
        sure = self.events.share_near(attacks.event_seconds, 0.1)
        faintness = np.maximum(1 - attacks.clarity / CLEARLY_HEARD, 0)
        unheard = np.bincount(events, faintness, count) / np.bincount(events, minlength=count).clip(1)
        slipped = np.diff(reading.keys, prepend=reading.keys[0]) != 0
        out_of_time = np.r_[np.minimum(2 * np.abs(surprises(reading, attacks.event_seconds)), 1), 0]
        # Events squeezed closer than anyone plays will all claim the same few onsets.
        sure *= nearby(np.diff(attacks.event_seconds, append=attacks.event_seconds[-1] + 0.2), 8) > FASTEST_SECONDS
        return SYMPTOM_WEIGHTS @ np.array([sure, 1 - unheard, slipped, out_of_time]) + CREDENCE_OFFSET


def time_course(course: Course, heard: Heard, pins: dict[float, float]) -> Timed:
    heard = heard.without(_idle_frames(course, heard.roll.shape[2]))
    shortened = replace(course, seconds=heard.own_seconds(course.seconds))
    reading = reading_of(shortened, {quarter: float(heard.own_seconds(np.array(at))) for quarter, at in pins.items()})
    events = time_events(reading, heard, reach_seconds=REACH_SECONDS)
    if events.share_near(events.quantile_seconds(0.5), 0.1).mean() < SURE_ENOUGH:
        events = time_events(reading, adapted(heard, reading, events), reach_seconds=2 * REACH_SECONDS)
    return Timed(shortened, heard, reading, events, with_strays(time_attacks(reading, heard, events), reading, heard))


def _idle_frames(course: Course, frame_count: int) -> np.ndarray:
    """The middle of each long wait. An event beside one could be on either side, and a band across it would be huge."""
    idle = np.zeros(frame_count, bool)
    for index in np.flatnonzero(np.diff(course.seconds) > 2.5 * GAP_MARGIN_SECONDS):
        start, stop = course.seconds[index] + GAP_MARGIN_SECONDS, course.seconds[index + 1] - GAP_MARGIN_SECONDS
        idle[int(start / rolls.FRAME_SECONDS) : int(stop / rolls.FRAME_SECONDS)] = True
    return idle
