"""Cut other music out of a route: the route takes whatever sounds a little like the score."""

import numpy as np

from agogic.aligner.checks.credence import credence_of
from agogic.aligner.onsets import Onsets
from agogic.aligner.onsets.rhythm import nearby
from agogic.aligner.route.passages import PlayedPassages
from agogic.score.timeline import SAME_QUARTER

# In merit, of which an event that was clearly played has about 10:
EDGE_MERIT = 5  # What it takes to move the edge of a cut or an excerpt.
END_MERIT = 300  # What it takes to doubt the score's own beginning or end.
PAUSE_MERIT = 80  # The same, where a pause sets it off from the rest.
RUN_MERIT = 150  # What a run needs in all, unless its events average GOOD_MERIT.
GOOD_MERIT = 2.5
CONVINCING_CREDENCE = 2.0
PAUSE_SECONDS = 2.5
FULL_SAY_SECONDS = 0.25
FIT_WEIGHT = 20
NEUTRAL_FIT = 0.75  # Of the recording's best. Other music reaches about 0.55.


def credible_spans(played: PlayedPassages, onsets: Onsets) -> list[tuple[float, float]] | None:
    """The played quarters left when each run is trimmed to its best stretch. None: keep the route as it is."""
    events, timeline = onsets.events, onsets.events.timeline
    merit = _merit(played, onsets)
    seams = timeline.passage_quarters[[True, *(passage.departs for passage in timeline.passages[1:]), True]]
    note_quarters = timeline.score.notes["quarter"]
    written = np.full(len(merit), np.nan)
    written[events.note_events] = note_quarters[timeline.note_index]
    seconds = onsets.attacks.event_seconds
    pauses = (np.diff(seconds) > PAUSE_SECONDS) & (onsets.surprises > 0.7)
    spans, kept = [], np.zeros(len(merit), bool)
    for run in events.runs:
        sums = np.r_[0, np.cumsum(merit[run])]
        inner = np.r_[END_MERIT, np.where(pauses[run.start : run.stop - 1], PAUSE_MERIT, END_MERIT), END_MERIT]
        opens, closes = written[run.start] == note_quarters[0], written[run.stop - 1] == note_quarters[-1]
        before, after = (
            sums + sign * np.where(natural, inner, EDGE_MERIT) for sign, natural in ((1, opens), (-1, closes))
        )
        before[0], after[-1] = sums[0], sums[-1]
        stop = int(np.argmax(after - np.minimum.accumulate(before)))
        start = int(before[: stop + 1].argmin())
        whole = stop - start == len(sums) - 1
        if sums[stop] - sums[start] < (min(RUN_MERIT, GOOD_MERIT * stop) if whole else RUN_MERIT):
            continue
        kept[run.start + start : run.start + stop] = True
        seam = min(np.searchsorted(seams, events.quarters[run.stop - 1] + SAME_QUARTER), len(seams) - 1)
        low = events.quarters[run.start + start] if start else seams[max(seam - 1, 0)]
        high = events.quarters[run.start + stop] if run.start + stop < run.stop else seams[seam]
        spans.append((float(low), float(high)))
    if kept.all() or not kept.any():
        return None
    # The best bits of the wrong piece must not pass for an excerpt of the right one.
    kept_seconds = np.diff(seconds).clip(max=1)[kept[:-1]].sum()
    convincing = credence_of(onsets)[kept].mean() > CONVINCING_CREDENCE and (kept.mean() > 0.5 or kept_seconds > 20)
    return spans if convincing else None


def _merit(played: PlayedPassages, onsets: Onsets) -> np.ndarray:
    """Each event's credence and fit to the route, measured against this recording's own best."""
    credence = credence_of(onsets)
    fit = np.interp(onsets.attacks.event_seconds + 0.1, played.seconds, nearby(played.gains, 2))
    best_credence, best_fit = (np.percentile(nearby(values, 16), 90) for values in (credence, fit))
    merit = credence - min(0, best_credence - 7) + FIT_WEIGHT * (np.minimum(fit / max(best_fit, 0.1), 1) - NEUTRAL_FIT)
    # A flurry of short notes is hard to hear, and says no more than one long note.
    merit *= np.clip(np.gradient(np.r_[onsets.attacks.event_seconds, np.inf])[:-1] / FULL_SAY_SECONDS, 0.1, 1)
    return np.where(np.isnan(onsets.events.pinned_seconds), merit, 1e6)
