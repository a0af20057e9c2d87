"""What a route teaches the next search: the key, the tempi, the cues that tell, and how much a frame is worth."""

from dataclasses import replace

import numpy as np

from agogic.aligner.route.cues import cue_choices, fit_weights
from agogic.aligner.route.gains import FrameGains
from agogic.aligner.route.habits import habits_of
from agogic.aligner.route.pacing import paced_by
from agogic.aligner.route.prices import Reluctance, trim_nats
from agogic.aligner.route.search import RouteFit, RouteSearch

SELF_TAUGHT_SHARE = 0.5  # A route agrees with the cues that found it, so its frames count for only so much.
LEAST_TYPICAL_NATS = 0.5
WITNESS_SECONDS = 0.25, 2.0  # The range.
NOTE_WITNESSES = 1.25  # However clear a note is, it is worth no more.
SUM_SECONDS, ENOUGH_SUMS = 4.0, 400  # Sums of gains over this long are about independent.


def taught_search(fit: RouteFit) -> RouteSearch:
    """A search of the whole score, as this route shows it should be made, in the keys that it used."""
    gains = _taught_gains(fit)
    gains = replace(gains, score=paced_by(fit))
    # A change of the main key by an octave takes all the others with it.
    used = np.r_[fit.transpositions[fit.route.playing] - fit.main_transposition, 0]
    habits, slips = habits_of(fit.route, gains.audio), tuple(np.unique(used).tolist())
    # That a part is not heard at first, or at last, says little against its being played.
    edge_nats = trim_nats(gains) * gains.audio.evidence.is_partial
    reluctance = Reluctance(start_nats=edge_nats, end_nats=edge_nats)
    return replace(fit.search, gains=gains, habits=habits, slips=slips, reluctance=reluctance, leaning=None)


def _taught_gains(fit: RouteFit) -> FrameGains:
    gains, frames, evidence = fit.search.gains, fit.in_notes, fit.search.gains.audio.evidence
    if not len(frames):
        return gains
    key = fit.main_transposition
    frames = frames[fit.transpositions[frames] == key]
    slots = fit.route.positions[frames]
    key = max((key, key - 12, key + 12), key=lambda key: gains.log_ratios(frames, slots, key).sum())
    choices = cue_choices(gains.audio, gains.score, frames, slots, key)
    share = min(len(frames) * gains.witnesses / len(choices), 1) * SELF_TAUGHT_SHARE
    weights = fit_weights(choices, evidence.cue_weights, evidence.calibration.cue_precision / share)
    gains = replace(gains, weights=weights, transposition=key)
    typical = max(float(np.median(gains.log_ratios(frames, slots, key))), LEAST_TYPICAL_NATS)
    onset_slots = np.unique(gains.score.grid.slots_at(gains.score.score.notes["quarter"]))
    note_seconds = np.median(np.diff(onset_slots, append=gains.score.grid.size)) * gains.audio.frame_seconds
    seconds = max(measured_witness_seconds(gains, frames, slots), note_seconds / NOTE_WITNESSES)
    return replace(gains, typical_nats=typical, witness_seconds=float(np.clip(seconds, *WITNESS_SECONDS)))


def measured_witness_seconds(gains: FrameGains, frames: np.ndarray, slots: np.ndarray) -> float:
    """Compare the route with copies of it that are out of step. A true log likelihood ratio's variance by chance
    equals its lead over chance, and this is the scale at which that holds for sums over some seconds."""
    reach = gains.audio.frames_in(SUM_SECONDS)
    count = len(frames) // reach * reach
    if count < 3 * reach:
        return gains.witness_seconds
    copies = np.clip(ENOUGH_SUMS * reach // count, 6, 30)
    shifts = np.r_[0, np.random.default_rng(0).integers(reach // 2, count - reach // 2, copies)]
    ratios = gains.log_ratios(frames, np.array([np.roll(slots, shift) for shift in shifts]), gains.transposition)
    sums = (ratios * gains.audio.novelty[frames])[:, :count].reshape(len(shifts), -1, reach).sum(axis=2)
    lead, spread = sums[0].mean() - np.median(sums[1:]), np.subtract(*np.percentile(sums[1:], [75, 25])) / 1.35
    return gains.audio.frame_seconds * spread**2 / max(lead, 1e-3)
