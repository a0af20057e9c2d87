"""The second stage: time each event near the route, and then each note near its event."""

from dataclasses import dataclass, replace

import numpy as np

from agogic.aligner.evidence import Evidence
from agogic.aligner.onsets.adaptation import adapted
from agogic.aligner.onsets.arpeggios import with_arpeggios
from agogic.aligner.onsets.event_times import time_events
from agogic.aligner.onsets.events import ScoreEvents, events_of
from agogic.aligner.onsets.gaps import Gaps
from agogic.aligner.onsets.note_times import AttackTimes, time_attacks
from agogic.aligner.onsets.rhythm import expected_seconds, surprises
from agogic.aligner.route.passages import PlayedPassages

REACH_SECONDS = 1.2  # How far from the route an event is looked for.
SURE_ENOUGH = 0.9  # Above this share of sure events, adapting to the recording gains nothing.


@dataclass(frozen=True, eq=False)
class Onsets:
    events: ScoreEvents
    attacks: AttackTimes
    certainty: np.ndarray  # For each event, the share of its posterior in frames of 40 ms that lies within 100 ms.
    # From each event to the next, with no long wait counted:
    expected_seconds: np.ndarray  # The written time at the nearby tempo.
    surprises: np.ndarray  # The log ratio of the time taken to that.


def time_onsets(played: PlayedPassages, evidence: Evidence) -> Onsets:
    gaps = Gaps.between(evidence.performance, played.seconds)
    evidence = replace(evidence, performance=gaps.gapless_performance())
    pins = {quarter: float(gaps.gapless_seconds(np.array(seconds))) for quarter, seconds in played.pins.items()}
    events = events_of(replace(played, seconds=gaps.gapless_seconds(played.seconds), pins=pins))

    posteriors = time_events(events, evidence, reach_seconds=REACH_SECONDS)
    seconds, certainty = posteriors.medians()
    if certainty.mean() < SURE_ENOUGH or evidence.chordal:
        evidence_adapted = evidence if evidence.chordal else adapted(evidence, events, seconds, certainty)
        posteriors = time_events(events, evidence_adapted, reach_seconds=2 * REACH_SECONDS, earlier=seconds)
    attacks = with_arpeggios(time_attacks(events, evidence, posteriors), events, evidence.performance)

    seconds = attacks.event_seconds
    return Onsets(
        events_of(played),
        attacks._replace(event_seconds=gaps.whole_seconds(seconds), seconds=gaps.whole_seconds(attacks.seconds)),
        posteriors.share_near(seconds, 0.1),
        expected_seconds(events, seconds),
        surprises(events, seconds),
    )
