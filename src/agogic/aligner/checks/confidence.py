"""The signs that tell whether an attack's time is within 100 ms.

The posteriors know nothing of wrong notes, a wrong route or soft attacks, so signs of those weigh in too.
"""

from functools import reduce

import numpy as np

from agogic.aligner.evidence import Evidence
from agogic.aligner.onsets import Onsets
from agogic.aligner.route.passages import PlayedPassages
from agogic.performance import posteriorgram as grams
from agogic.performance.network import ONSET
from agogic.search.means import running_mean


def note_signs(played: PlayedPassages, onsets: Onsets, evidence: Evidence) -> np.ndarray:
    """A row for each attack."""
    events, attacks, fit = onsets.events, onsets.attacks, played.fit
    frame_seconds = fit.search.frame_seconds
    owners, count = events.attacks.events, len(events.quarters)
    sizes, log_clarity = np.bincount(owners, minlength=count).clip(1), np.log(attacks.clarity + 0.003)
    heard = np.log(np.bincount(owners, attacks.clarity, count) / sizes + 0.003)
    # The time across a departure has no written length.
    surprises = np.r_[0, onsets.surprises.clip(-1, 1), 0]
    surprises[events.departures[0] + 1] = 0
    places = np.concatenate(
        [np.minimum(np.arange(run.stop - run.start), np.arange(run.stop - run.start)[::-1]) for run in events.runs]
    )
    at_edge = 0.7**places
    if not fit.is_excerpt:
        at_edge *= np.minimum(np.arange(count), np.arange(count)[::-1]) > places
    certainty, unmet = _log_odds(onsets.certainty), np.minimum(heard - np.median(heard), 0)

    def on_route(values: np.ndarray, reach_seconds: float) -> np.ndarray:
        reach = round(reach_seconds / frame_seconds)
        return np.interp(attacks.event_seconds + 0.1, played.seconds, running_mean(values[played.frames], reach))

    of_events = [
        certainty,
        running_mean(certainty, 8),
        np.log(sizes),
        unmet,
        running_mean(unmet, 2),
        at_edge,
        at_edge * unmet,
        running_mean(np.abs(surprises[1:]), 4),
        np.minimum(surprises[:-1], surprises[1:]).clip(max=0),
        np.maximum(surprises[:-1], surprises[1:]).clip(0),
        np.abs(attacks.event_seconds - events.rough_seconds[1]).clip(max=1),
        running_mean(np.diff(events.transpositions, prepend=events.transpositions[0]) != 0, 4),
        on_route(fit.gains / fit.search.gains.usual, 0.3).clip(-1, 1),
        on_route(fit.gains / fit.search.gains.usual, 2.0).clip(-1, 1),
        np.log1p(on_route(fit.gains, 8.0).clip(0) / frame_seconds),
        on_route(fit.masked, 1.0),
        np.full(count, np.log(fit.search.gains.typical_nats)),
        np.full(count, evidence.solo),
    ]
    of_attacks = [
        _log_odds(attacks.share_near),
        log_clarity,
        running_mean(log_clarity, 6),
        running_mean(attacks.sharpness, 30),
        events.attacks.columns >= grams.COLUMN_COUNT,
        events.attacks.columns == grams.PERCUSSION,
        *_unwritten_onsets(onsets, evidence),
    ]
    return np.array([*(sign[owners] for sign in of_events), *of_attacks], np.float32).T


def _unwritten_onsets(onsets: Onsets, evidence: Evidence) -> tuple[np.ndarray, np.ndarray]:
    """Against each attack's own onset, how clearly its pitch also starts nearby, where the score does not have it;
    and how much else starts just before it."""
    columns, heard = onsets.events.attacks.columns, evidence.posteriorgram[ONSET]
    frames = np.rint((onsets.attacks.seconds - grams.CENTRE_SECONDS) / grams.FRAME_SECONDS).astype(int)

    def lagged(first: int, last: int) -> np.ndarray:
        return (frames[:, None] + np.arange(first, last + 1)).clip(0, heard.shape[1] - 1)

    is_claimed, anything = np.zeros(heard.shape, bool), heard[: grams.COLUMN_COUNT].sum(axis=0)
    own, together = heard[columns[:, None], lagged(-1, 1)].max(axis=1), anything[lagged(-1, 1)].max(axis=1)
    is_claimed[columns[:, None], lagged(-2, 2)], anything[lagged(-2, 2)] = True, 0
    places = ((columns, lagged(lag, lag)[:, 0]) for lag in range(-18, 19))
    again = reduce(np.maximum, (heard[place] * ~is_claimed[place] for place in places))
    before = anything[lagged(-10, 0)].max(axis=1)
    again, before = again / (own + again + 0.02), before / (together + before + 0.02)
    return again, running_mean(again * before, 10)


def _log_odds(shares: np.ndarray) -> np.ndarray:
    return np.log((shares + 1e-3) / (1 - shares + 1e-3))
