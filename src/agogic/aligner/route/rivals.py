"""Stretches that the sound cannot place, because another reading is as plausible and fits as well."""

from collections.abc import Iterator
from dataclasses import replace

import numpy as np

from agogic.aligner.route.leanings import following, shunning
from agogic.aligner.route.search import ELSEWHERE_SECONDS, RouteFit, RouteSearch
from agogic.methods.base import Ambiguity
from agogic.search.ranges import true_runs

CLOSE_NATS = 1.6  # Readings within about five to one of each other are both possible.
NOISE_NATS = 0.9  # Two copies of a passage fall differently among the slots, and differ by this times the gain's root.
# Shares of the gain that shunning costs. A short rival close by needs more; anywhere, that would pay for more leaps.
FAR_SHARE, NEAR_SHARE = 0.06, 0.25


def find_rivals(fine: RouteFit, search: RouteSearch) -> tuple[Ambiguity, ...]:
    """Retrace the fine route with this search of the whole score; then search again, shunning what is not in doubt."""
    left_over = (1 - fine.search.gains.audio.hush) * ~fine.route.playing + fine.rushed
    if not fine.departure_costs.any() and left_over.sum() * fine.search.frame_seconds < 2 * ELSEWHERE_SECONDS:
        return ()
    search = replace(search, reluctance=search.reluctance._replace(almost_nats=0))  # It is no evidence between twins.
    fit = replace(search, leaning=following(fine, search.gains, least_share=0.5)).run()
    others = np.full(len(fit.gains), -1)  # The rival's slot, in each frame that has one.
    for share, rivalry in (FAR_SHARE, search), (NEAR_SHARE, replace(search, guide=fit.guide, may_leap=fit.about_leaps)):
        # One rival shows that a cut could be earlier, and it takes another to show that it could be later.
        for _ in range(2):
            rival, undoubted = replace(rivalry, leaning=shunning(fit, others < 0, share)).run(), others < 0
            for frames in _as_good(fit, rival):
                others[frames] = np.where(others[frames] < 0, rival.route.positions[frames], others[frames])
            if np.sum(undoubted & (others >= 0)) * search.frame_seconds < ELSEWHERE_SECONDS / 3:
                break
    onsets, found = search.grid.score.notes["quarter"], []
    runs = true_runs(others >= 0)
    for start, stop in runs[np.diff(runs)[:, 0] * search.frame_seconds >= ELSEWHERE_SECONDS]:
        quarter = onsets[np.abs(onsets - search.grid.quarters_at(others[start] + 0.5)).argmin()]
        found.append(Ambiguity(start * search.frame_seconds, stop * search.frame_seconds, float(quarter)))
    return tuple(found)


def _as_good(fit: RouteFit, rival: RouteFit) -> Iterator[slice]:
    """The frames of each stretch in which the rival plays elsewhere, with no more departures and about as much gain."""
    ours, theirs, margin = fit.route, rival.route, fit.search.gains.audio.frames_in(ELSEWHERE_SECONDS)
    # Where both leap, each run is judged by itself.
    for start, stop in true_runs(
        (np.abs(ours.positions - theirs.positions) > margin) & ~(ours.leapt & rival.about_leaps)
    ):
        both = start + np.flatnonzero(ours.playing[start:stop] & theirs.playing[start:stop])
        span = slice(max(start - margin, 0), stop + margin)  # With the moves by which they part and meet.
        gain = fit.gains[span].sum()
        shortfall = gain - ours.costs[span].sum() - rival.gains[span].sum() + theirs.costs[span].sum()
        as_plausible = rival.departure_costs[span].sum() < fit.departure_costs[span].sum() + CLOSE_NATS
        if as_plausible and shortfall < CLOSE_NATS + NOISE_NATS * np.sqrt(max(gain, 0)) and len(both) > margin / 3:
            yield slice(both[0], both[-1] + 1)
