"""Lay the score out in slots again, at the tempi that a route found, so that holding them costs the next nothing."""

from dataclasses import replace

import numpy as np

from agogic.aligner.route.frames import LONGEST_STEP, ScoreFrames
from agogic.aligner.route.search import HEARD_SHARE, RouteFit
from agogic.search.means import running_mean

STEADY_SECONDS = 10.0  # A tempo is measured over this long.
TEMPO_CHANGE = 0.15  # A smaller difference from the usual tempo is more likely the route's own error.
LARGEST_CHANGE = 3.0
OPENING_SLOWDOWNS = 1.6, 10.0  # The route copes with less by itself, and more is no introduction.


def paced_by(fit: RouteFit) -> ScoreFrames:
    """A measure that was not heard gets the tempo of those around it."""
    score, frames = fit.search.gains.score, fit.in_notes[fit.earned[fit.in_notes] > HEARD_SHARE]
    if not len(frames):
        return score
    measures, count = score.grid.measures_of(fit.route.positions[frames]), len(score.score.measures)
    visits = np.bincount(measures, minlength=count)
    heard = np.flatnonzero(visits)
    paces = np.clip(
        np.bincount(measures, _paces(fit)[frames], count) / visits.clip(1), 1 / LARGEST_CHANGE, LARGEST_CHANGE
    )
    stretches = np.log(score.stretch / paces)[heard]
    usual = np.median(np.repeat(stretches, visits[heard]))
    changed = np.abs(stretches - usual) > TEMPO_CHANGE
    usual = np.average(stretches[~changed], weights=visits[heard][~changed]) if not changed.all() else usual
    return replace(score, stretch=np.exp(np.interp(np.arange(count), heard, np.where(changed, stretches, usual))))


def with_slow_opening(fit: RouteFit) -> ScoreFrames | None:
    """If more sound comes before the route settles than the score has time for, that may be a slow introduction with
    no tempo mark. Then the opening measures are stretched to fill it."""
    audio, score, frames = fit.search.gains.audio, fit.search.gains.score, fit.in_notes
    reach = audio.frames_in(STEADY_SECONDS / 2)
    settled = np.flatnonzero(
        (np.abs(_paces(fit) - 1) < 0.2) & (running_mean(fit.route.playing & ~fit.masked, reach) > 0.9)
    )
    if not len(settled) or not len(frames):
        return None
    # The opening ends at the barline before the first notes that are heard in tempo.
    frame = frames[min(np.searchsorted(frames, settled[0] - reach // 2), len(frames) - 1)]
    measure = int(score.grid.measures_of(fit.route.positions[frame]))
    slots = score.grid.first_slots[measure]
    slowdown = (np.sum(1 - audio.hush[:frame]) - (fit.route.positions[frame] - slots)) / max(slots, 1)
    if slots < audio.frames_in(2.0) or not OPENING_SLOWDOWNS[0] < slowdown < OPENING_SLOWDOWNS[1]:
        return None
    return replace(score, stretch=score.stretch * np.where(np.arange(len(score.score.measures)) < measure, slowdown, 1))


def _paces(fit: RouteFit) -> np.ndarray:
    """The slots a frame by which the route moves on around each frame, while it is heard without a break."""
    route, reach = fit.route, fit.search.gains.audio.frames_in(STEADY_SECONDS / 2)
    unbroken = (fit.earned > HEARD_SHARE) & route.playing & ~fit.rushed & ~route.leapt & ~route.jumped
    steps = np.diff(route.positions, prepend=route.positions[0]).clip(0, LONGEST_STEP) * unbroken
    return (running_mean(steps, reach) + 0.02) / (running_mean(unbroken, reach) + 0.02)
