"""Was an event really played? The signs by which a route through other music gives itself away."""

import numpy as np

from agogic.aligner.onsets import Onsets
from agogic.aligner.onsets.rhythm import nearby

FASTEST_SECONDS = 0.035
CLEARLY_HEARD = 0.1
# Fitted to tell stretches of 16 events of the right score from those of another, as log odds.
SYMPTOM_WEIGHTS, CREDENCE_OFFSET = np.array([8.0, 15.0, -11.0, -15.0]), -14.0


def credence_of(onsets: Onsets) -> np.ndarray:
    """For each event, the log odds that it was played: on average 6 for the right score, and -7 for another."""
    events, attacks = onsets.events, onsets.attacks
    owners, count = events.attacks.events, len(events.quarters)
    faintness = np.maximum(1 - attacks.clarity / CLEARLY_HEARD, 0)
    unheard = np.bincount(owners, faintness, count) / np.bincount(owners, minlength=count).clip(1)
    slipped = np.diff(events.transpositions, prepend=events.transpositions[0]) != 0
    out_of_time = np.r_[np.minimum(2 * np.abs(onsets.surprises), 1), 0]
    # Events squeezed closer than anyone plays will all claim the same few onsets.
    spaced = nearby(np.diff(attacks.event_seconds, append=attacks.event_seconds[-1] + 0.2), 8) > FASTEST_SECONDS
    return SYMPTOM_WEIGHTS @ np.array([onsets.certainty * spaced, 1 - unheard, slipped, out_of_time]) + CREDENCE_OFFSET
