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
from agogic.aligner.onsets.sections import Section, sections_of
from agogic.aligner.route.passages import PlayedPassages
from agogic.threads import in_parallel

REACH_SECONDS = 1.2  # How far from the route an event is looked for.
SECTION_REACH_SECONDS = 30.0  # How much sound a section has before its events and after them.
SURE_ENOUGH = 0.9  # Above this share of sure events, adapting to the recording gains nothing.


@dataclass(frozen=True, eq=False)
class Onsets:
    events: ScoreEvents
    attacks: AttackTimes
    certainty: np.ndarray  # For each event, the share of its posterior in frames of 40 ms that lies within 100 ms.
    # From each event to the next, with no long wait counted:
    expected_seconds: np.ndarray  # The written time at the nearby tempo.
    surprises: np.ndarray  # The log ratio of the time taken to that.
    sections: dict[bytes, list[np.ndarray]]  # What was found in each, by its fingerprint.


def time_onsets(played: PlayedPassages, evidence: Evidence, earlier: Onsets | None = None) -> Onsets:
    """`earlier` are those of another reading under the same evidence. The sections that they share are reused."""
    gaps = Gaps.between(evidence.performance, played.seconds)
    pins = {quarter: float(gaps.gapless_seconds(np.array(seconds))) for quarter, seconds in played.pins.items()}
    events = events_of(replace(played, seconds=gaps.gapless_seconds(played.seconds), pins=pins))
    whole, known = events_of(played), earlier.sections if earlier else {}
    sections = sections_of(events, whole, evidence.performance.seconds)
    reach_seconds = np.inf if len(sections) == 1 else SECTION_REACH_SECONDS
    timed = in_parallel(
        lambda section: known.get(section.fingerprint) or _time_section(section, evidence, gaps, reach_seconds),
        sections,
    )
    certainty, seconds, attack_seconds, *qualities = map(np.concatenate, zip(*timed, strict=True))
    seconds = np.maximum.accumulate(seconds)
    gapless_seconds = gaps.gapless_seconds(seconds)
    return Onsets(
        whole,
        AttackTimes(seconds, attack_seconds, *qualities),
        certainty,
        expected_seconds(events, gapless_seconds),
        surprises(events, gapless_seconds),
        {section.fingerprint: found for section, found in zip(sections, timed, strict=True)},
    )


def _time_section(section: Section, evidence: Evidence, gaps: Gaps, reach_seconds: float) -> list[np.ndarray]:
    """The certainty of its own events, and then the fields of their `AttackTimes`."""
    events, rough = section.events, section.events.rough_seconds
    start_seconds, performance = gaps.gapless_performance(rough.min() - reach_seconds, rough.max() + reach_seconds)
    evidence = replace(evidence, performance=performance)
    events = replace(events, rough_seconds=rough - start_seconds, pinned_seconds=events.pinned_seconds - start_seconds)

    posteriors = time_events(events, evidence, reach_seconds=REACH_SECONDS)
    seconds, certainty = posteriors.medians()
    if certainty.mean() < SURE_ENOUGH or evidence.chordal:
        evidence_adapted = evidence if evidence.chordal else adapted(evidence, events, seconds, certainty)
        posteriors = time_events(events, evidence_adapted, reach_seconds=2 * REACH_SECONDS, earlier=seconds)
    attacks = with_arpeggios(time_attacks(events, evidence, posteriors), events, performance)

    event_seconds, attack_seconds = (gaps.whole_seconds(each + start_seconds) for each in attacks[:2])
    of_events = posteriors.share_near(attacks.event_seconds, 0.1), event_seconds
    of_attacks = attack_seconds, *attacks[2:]
    return [*(each[section.own_events] for each in of_events), *(each[section.own_attacks] for each in of_attacks)]
