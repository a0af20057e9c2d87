"""The probability that an attack's time is within 100 ms."""

import numpy as np

from agogic.aligner.checks.credence import credence_of
from agogic.aligner.onsets import Onsets
from agogic.aligner.onsets.rhythm import nearby


def attack_confidence(onsets: Onsets) -> np.ndarray:
    """The posteriors know nothing of wrong notes, a wrong route or soft attacks, so signs of those weigh in too."""
    attacks = onsets.attacks
    events, log_clarity = onsets.events.attacks.events, np.log(attacks.clarity + 0.003)
    out_of_time = np.r_[np.abs(onsets.surprises).clip(max=1), 0]
    # A logistic regression on piano, wind, string, sung and band recordings, and a few of the wrong piece.
    event_log_odds = (
        -1.42
        + 0.24 * _log_odds(onsets.certainty)
        + 0.18 * nearby(credence_of(onsets), 8)
        - 2.45 * nearby(out_of_time, 4)
    )
    log_odds = (
        event_log_odds[events]
        + 0.23 * np.log(np.bincount(events)[events])
        + 0.38 * _log_odds(attacks.share_near)
        + 0.27 * log_clarity
        + 0.23 * nearby(log_clarity, 6)
        + 2.22 * nearby(attacks.sharpness, 30)
    )
    return 1 / (1 + np.exp(-log_odds))


def _log_odds(shares: np.ndarray) -> np.ndarray:
    return np.log((shares + 1e-3) / (1 - shares + 1e-3))
