"""The searches for the route: a first one to learn from, a rough one over the whole score, and a fine one near it."""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from agogic.aligner.evidence import Evidence
from agogic.aligner.route.corridors import MOST_STATES
from agogic.aligner.route.frames import AudioFrames, ScoreFrames
from agogic.aligner.route.gains import FrameGains
from agogic.aligner.route.habits import Habits
from agogic.aligner.route.key_and_tempo import Guess
from agogic.aligner.route.leanings import following, following_share
from agogic.aligner.route.other_keys import SOLO_SLIPS
from agogic.aligner.route.pacing import paced_by, with_slow_opening
from agogic.aligner.route.prices import RELUCTANCE_NATS, Reluctance, trim_nats
from agogic.aligner.route.search import RouteFit, RouteSearch
from agogic.aligner.route.teaching import measured_witness_seconds, taught_search
from agogic.performance import posteriorgram as grams
from agogic.score.model import Score
from agogic.threads import in_parallel

FINEST_POOLING = 2
# A search of the whole score has about USUAL_STATES, unless its frames would then be too long.
USUAL_STATES, USUAL_POOLINGS = 1_000_000, (2, 8)
BLURRING_POOLING = 12  # Longer frames teach the tempi and the cues too poorly for the fine search.
COARSEST_POOLING = 32  # In longer frames, the route is lost.
TAIL_SECONDS, QUIET_SHARE = 2.0, 0.02  # The latter is of the usual power.
OPENING_SECONDS = 20.0  # A late start must gain the following share for this long.


def first_route(score: Score, evidence: Evidence, guesses: Sequence[Guess]) -> RouteFit:
    """The best of a search under each guess, with the usual cues and habits. None of them likes to leap."""
    pooling = _pooling_for(score, evidence.performance.frame_count, guesses[0].stretch)
    audio, power = AudioFrames(evidence, pooling), evidence.performance.power
    ends_quietly = bool(power[-round(TAIL_SECONDS / grams.FRAME_SECONDS) :].mean() < QUIET_SHARE * np.median(power))

    def trial(guess: Guess) -> RouteFit:
        gains = FrameGains(audio, ScoreFrames(score, pooling, guess.stretch), evidence.cue_weights, guess.transposition)
        slips = SOLO_SLIPS if evidence.solo else (0,)
        reluctance = Reluctance(start_nats=trim_nats(gains), leap_nats=2 * RELUCTANCE_NATS)
        return RouteSearch(gains, Habits(), evidence.solo, slips, ends_quietly, reluctance=reluctance).run()

    def merit(fit: RouteFit) -> float:
        """Its gain, less what slow harmony alone would have earned: that is counted again in frame after frame."""
        gains, frames = fit.search.gains, fit.in_notes
        repeats = max(measured_witness_seconds(gains, frames, fit.route.positions[frames]) / gains.witness_seconds, 1)
        return fit.gains.sum() / np.sqrt(repeats) - fit.route.costs.sum() - gains.key_cost

    fits = in_parallel(trial, guesses)
    return max(fits, key=merit) if len(fits) > 1 else fits[0]


def rough_route(search: RouteSearch) -> RouteFit:
    """Find the plainest good route, which is loath to leap or start late; then the best of all, leaning to that."""
    opening = search.gains.usual[: search.gains.audio.frames_in(OPENING_SECONDS)]
    start_nats = following_share(search.gains) * opening.sum()
    start_nats, end_nats = max(start_nats, search.reluctance.start_nats), search.reluctance.end_nats
    plainly = replace(search, reluctance=Reluctance(start_nats, end_nats, 2 * max(start_nats, RELUCTANCE_NATS)))
    plain = plainly.run()
    if slower := with_slow_opening(plain):
        other = replace(plainly, gains=replace(search.gains, score=slower)).run()
        plain = max(plain, other, key=lambda fit: fit.route.gain)
    gains = replace(search.gains, score=paced_by(plain))
    free = replace(search, gains=gains, leaning=following(plain, gains)).run()
    # The bonuses and the new layout are only means: the free route must be the better one without them.
    return max(plain, free, key=lambda fit: fit.net_nats)


def fine_route(rough: RouteFit, search: RouteSearch) -> RouteFit:
    """Make this search in short frames, near the rough route."""
    return _fine_search(rough, search).run()


def _fine_search(rough: RouteFit, search: RouteSearch) -> RouteSearch:
    if search.gains.audio.pooling > BLURRING_POOLING:
        rough = rough_route(_closer(search, rough, USUAL_POOLINGS[1]))
        search = taught_search(rough)
    search = _closer(search, rough, FINEST_POOLING)
    # In short frames, it is cheaper to leap over a hurried bar than to hurry. A new departure must gain more than that.
    expected = search.gains.audio.resampled(rough.about_leaps, rough.search.gains.audio)
    start_nats, end_nats = RELUCTANCE_NATS * (rough.departure_costs[[0, -1]] == 0)
    reluctance = Reluctance(start_nats, end_nats, RELUCTANCE_NATS, except_in=expected)
    return replace(search, leaning=following(rough, search.gains), reluctance=reluctance)


def _closer(search: RouteSearch, fit: RouteFit, pooling: int) -> RouteSearch:
    audio, score = replace(search.gains.audio, pooling=pooling), replace(search.gains.score, pooling=pooling)
    guide = fit.guide
    quarters = audio.resampled(guide.quarters, fit.search.gains.audio)
    return replace(search, gains=replace(search.gains, audio=audio, score=score, guide_quarters=quarters), guide=guide)


def _pooling_for(score: Score, frame_count: int, stretch: float) -> int:
    """How many frames of the posteriorgram to join, so that a search of the whole score is affordable."""
    area = frame_count * score.nominal_seconds(score.barline_quarters[-1:])[0] * stretch / grams.FRAME_SECONDS
    return int(
        max(
            np.clip(np.sqrt(area / USUAL_STATES), *USUAL_POOLINGS),
            min(np.sqrt(area / MOST_STATES) + 1, COARSEST_POOLING),
        )
    )
