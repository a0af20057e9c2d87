"""A first look: in what key, and at about what tempo, is the score played?"""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from agogic.aligner.evidence import Evidence
from agogic.aligner.route.search import AudioFrames, RouteFit, RouteSearch, ScoreFrames
from agogic.methods.base import Anchor
from agogic.performance import posteriorgram as grams
from agogic.performance.network import ONSET, SUSTAIN
from agogic.score.model import UNPITCHED, Score
from agogic.threads import in_parallel

TRANSPOSITIONS = np.arange(-30, 31)
FINEST_POOLING = 2
# A trial search has about TRIAL_STATES, unless its frames would then be too long; and never over MOST_STATES.
TRIAL_STATES, USUAL_MOST_POOLING, MOST_STATES = 600_000, 12, 50_000_000
TRIAL_MATCH = 0.5  # Expected before any has been measured.
BURIED_RATIO = 6
CLEAR_MATCH = 0.8  # More than a wrong key reaches.


def key_and_tempo(
    score: Score, evidence: Evidence, anchors: Sequence[Anchor] = (), may_leap: bool = True
) -> RouteSearch:
    """Try likely keys and tempi, and return the search that suits the best."""
    roll = evidence.blurred
    stretches = _likely_stretches(score, roll)
    # One piece in a whole concert: the length says nothing, and the total gain is mostly that of the other music.
    buried = stretches[-1] > BURIED_RATIO * stretches[0]
    stretches, merit = (stretches[:1], _peak_gain) if buried else (stretches, _gain)
    pooling = pooling_for(score, roll.shape[2], max(stretches))
    audio_frames = AudioFrames(roll, pooling)
    paced_scores = [ScoreFrames(score, pooling, stretch) for stretch in stretches]
    size = audio_frames.features.shape[2] * max(score_frames.grid.size for score_frames in paced_scores)
    transpositions = _likely_transpositions(
        audio_frames, paced_scores[0], most=int(np.clip(6 * TRIAL_STATES / size, 3, 12))
    )

    def trial(pair: tuple[ScoreFrames, int]) -> RouteFit:
        return RouteSearch(audio_frames, pair[0], np.array([pair[1]]), TRIAL_MATCH, anchors, may_leap=may_leap).run()

    best = max(in_parallel(trial, [(paced_scores[0], key) for key in transpositions]), key=merit)
    others = [
        (score_frames, key)
        for score_frames in paced_scores[1:]
        for key in sorted({best.search.transpositions[0], transpositions[0]})
    ]
    best = max([best, *in_parallel(trial, others)], key=merit)
    if best.match < CLEAR_MATCH:
        # In chromatic music, or a short excerpt, the common pitches say little about the key.
        others = [(best.search.score_frames, key) for key in range(-6, 7) if key not in transpositions]
        best = max([best, *in_parallel(trial, others)], key=merit)
    return replace(best.search, score_frames=ScoreFrames(score, pooling, best.measured_stretch), match=best.match)


def pooling_for(score: Score, frame_count: int, stretch: float) -> int:
    """How many frames of the roll to join, so that a search of the whole score is affordable."""
    area = frame_count * score.nominal_seconds(score.barline_quarters[-1:])[0] * stretch / grams.FRAME_SECONDS
    usual = np.clip(np.sqrt(area / TRIAL_STATES), FINEST_POOLING, USUAL_MOST_POOLING)
    return int(max(usual, np.sqrt(area / MOST_STATES)))


def _gain(fit: RouteFit) -> float:
    return fit.route.gain


def _peak_gain(fit: RouteFit) -> float:
    """What the best half minute earns."""
    return float(np.convolve(fit.gains, np.ones(round(30 / fit.search.audio_frames.frame_seconds) + 1)).max())


def _likely_stretches(score: Score, roll: np.ndarray) -> list[float]:
    """Guess how much slower than written it is played, from how often notes start and from the two lengths."""
    onsets = np.unique(score.nominal_seconds(score.notes["quarter"]))
    written_seconds = max(onsets[-1] - onsets[0], 1e-3) * (len(onsets) + 1) / len(onsets)
    strength = np.pad(roll[ONSET, : grams.PERCUSSION].max(axis=0), 2)
    peaks = strength[2:-2] >= np.max([strength[lag : len(strength) - 4 + lag] for lag in range(5)], axis=0)
    heard = np.flatnonzero(peaks & (strength[2:-2] > 0.35 * np.percentile(strength, 99))) * grams.FRAME_SECONDS
    if len(heard) < 4 or len(onsets) < 4:
        return [roll.shape[2] * grams.FRAME_SECONDS / (score.nominal_seconds(score.barline_quarters[-1:])[0] + 1e-3)]
    heard_seconds = np.minimum(np.diff(heard), 3).sum()
    by_length = heard_seconds / written_seconds
    # Onsets that are too close to be told apart count as one.
    by_density = by_length
    for _ in range(4):
        audible = np.minimum(np.diff(onsets) * by_density / 0.12, 1).sum()
        by_density = float(np.clip(by_length * audible / len(heard), by_length / 30, by_length * 1000))
    if abs(np.log(by_density / by_length)) < np.log(1.5):
        return [np.sqrt(by_length * by_density)]
    return [by_density, by_length]


def _likely_transpositions(audio_frames: AudioFrames, score_frames: ScoreFrames, *, most: int) -> list[int]:
    """The transpositions under which the same pitches are common, best first; and always the written key."""
    if np.all(score_frames.score.notes["pitch"] == UNPITCHED):
        return [0]
    heard, written = (
        np.sqrt(side.features[SUSTAIN, : grams.PERCUSSION].mean(axis=1)) for side in (audio_frames, score_frames)
    )
    fits = np.correlate(np.pad(heard - heard.mean(), TRANSPOSITIONS[-1]), written - written.mean(), "valid")
    order = np.argsort(-fits, kind="stable")[:most]
    return list(dict.fromkeys([*TRANSPOSITIONS[order[fits[order] >= 0.6 * fits.max()]].tolist(), 0]))
