"""Find the route: what was played, in what order, and roughly when."""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from agogic.aligner.evidence import Evidence
from agogic.aligner.route.key_and_tempo import FINEST_POOLING, TRIAL_STATES, key_and_tempo
from agogic.aligner.route.search import AudioFrames, RouteFit, RouteSearch, ScoreFrames
from agogic.methods.base import Anchor
from agogic.score.model import Score
from agogic.search.route import Route

# A departure stands if the plain route would lose this share of its gain, or of a good match for some four seconds.
DEPARTURE_SHARE, DEPARTURE_PEAK = 0.25, 0.4
# Of a good match: what the score still earns under an unwritten trill, but not in silence or applause.
MASKED_SHARE = 0.15


def fit_route(score: Score, evidence: Evidence, *, anchors: Sequence[Anchor] = (), may_leap: bool = True) -> RouteFit:
    """Search the whole score in long frames, then near that route in short ones."""
    search = key_and_tempo(score, evidence, anchors, may_leap)
    # The pitch may drift further than the tuning was followed; a lone amateur's, a long way and note by note.
    most_drift, slip_seconds = (9, 0.15) if evidence.solo else (2, 0.8)
    size = search.audio_frames.features.shape[2] * search.score_frames.grid.size
    drift = min(int(TRIAL_STATES / size * (30 if evidence.solo else 3)), most_drift)
    lanes = search.transpositions[0] + np.arange(-drift, drift + 1)
    guide = _plainest(replace(search, transpositions=lanes, slip_seconds=slip_seconds))
    used = lanes[guide.route.lanes[guide.route.playing]] if guide.route.playing.any() else search.transpositions
    return _plainest(
        replace(
            guide.search,
            audio_frames=AudioFrames(evidence.blurred, FINEST_POOLING),
            score_frames=ScoreFrames(score, FINEST_POOLING, guide.measured_stretch),
            transpositions=np.arange(used.min(), used.max() + 1),
            # Among many keys chance is lower, which flatters the guide's match.
            match=min(guide.match, 1.2 * search.match),
            guide=guide,
        )
    )


def _plainest(search: RouteSearch) -> RouteFit:
    """The best route, less each departure that gains only a little at a time.

    A departure has a fixed price, so given long enough, a passage that is merely a little more alike would repay it.
    """
    found = search.run()
    if found.route.leapt.any():
        found = _spliced(found, replace(search, may_leap=False).run())
    played = found.route.positions[found.route.playing]
    if len(played) and (played[0] > search.moves.start_costs.argmin() + 1 or search.moves.end_costs[played[-1]] > 0):
        # The same departures may also lead from the very beginning, or to the very end.
        found = _spliced(found, replace(search, may_leap=found.route.leapt, may_trim=False).run())
    return found


def _spliced(free: RouteFit, plain: RouteFit) -> RouteFit:
    """Follow the plain route wherever, from parting to meeting again, it earns nearly as much as the free one."""
    one, other = free.route, plain.route
    apart = (one.positions != other.positions) | (one.playing != other.playing) | one.leapt
    edges = np.flatnonzero(np.diff(apart, prepend=False, append=False)).reshape(-1, 2)
    taken = np.zeros(len(apart), bool)
    reach = round(2 / free.search.audio_frames.frame_seconds) + 1
    moved = np.abs(np.subtract(*one.positions.take(np.arange(len(apart)) + np.array([[reach], [-reach]]), mode="clip")))
    idle = ~one.playing | (moved < reach / 2)  # Waiting, or lingering on one sound.
    for start, stop in edges:
        span = slice(start, stop)
        losses = free.gains[span] - plain.gains[span]
        if plain.search.may_trim and start > 0 and stop < len(apart):
            # Between two parts that both routes agree on, music that is hard to make out is most likely the score.
            masked = idle[span] & other.playing[span]
            losses = np.where(masked, MASKED_SHARE * free.search.match - plain.gains[span], losses)
        earned = free.gains[span] - free.search.wait_gains[span]
        # A short stretch that fits far worse is a real departure, however well the rest fits.
        window = min(2 * reach, len(losses))
        worst = np.convolve(losses, np.ones(window) / window, "valid").max()
        pinned = any(start <= frame < stop for frame, _ in free.search.pins)
        close = losses.sum() < DEPARTURE_SHARE * earned.sum() and worst < DEPARTURE_PEAK * free.search.match
        taken[start : stop + 1] = close and not pinned
    fields = (np.where(taken, theirs, ours) for ours, theirs in zip(one[1:], other[1:], strict=True))
    return RouteFit(free.search, Route(one.gain, *fields))
