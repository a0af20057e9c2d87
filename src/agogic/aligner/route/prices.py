"""What the route's moves cost: the negative log of how likely a player is to make each, in nats."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from agogic.aligner.route.frames import LONGEST_STEP, AudioFrames, ScoreFrames
from agogic.aligner.route.gains import FrameGains
from agogic.aligner.route.habits import NEAR_SECONDS, Habits
from agogic.performance.posteriorgram import FRAME_SECONDS
from agogic.score.grid import Grid
from agogic.search.route import ZONE, Moves

JUMP_NATS = 1.0  # To take a written repeat or jump.
STOP_NATS = 6.0
# A slot that has explained one frame says less about the next. Or else a route would linger on a chord that the pedal
# holds, while fainter notes go by.
STAYING_SHARE = 0.5
LATE_START_NATS, EARLY_END_NATS = 10.0, 7.0
ALMOST_SECONDS = 8.0  # Few stop this near the end: it is likelier that the end is hard to hear.
LAST_MOMENT_SECONDS = 1.0  # Nor do they leap to the last chord.
UNCHOSEN_NATS = 5.0  # To start or land outside the measures that the user chose.
MID_BAR_NATS = 1.5  # To land off a barline.
MASK_NATS = 4.0  # For the notes to pass out of hearing, and again to come back.
MASKED_SHARE = 0.02  # The clearer the notes are, the less likely that they stay so: this much for each typical nat.
SILENT_NATS = 4.0  # For each second of silence in which they are said to be masked.
MOMENT_SECONDS = 0.3  # Times and places that are closer than this count as one.
NEAR_SHARE = 0.85  # Of leaps. The rest go anywhere.
AHEAD_SECONDS = 3.0  # How far a player usually skips ahead.
FAR_SECONDS = 120.0  # A reluctant search pays its extra price again for a leap this long.
SLIP_NATS = 12.0, 14.0, 16.0, 18.0, 20.0  # To change key by one to five semitones.
SOLO_SLIP_NATS = (2.0,)  # A lone amateur's key may wander note by note.
RELUCTANCE_NATS = 25.0


class Reluctance(NamedTuple):
    """What a search adds to the usual prices, to find the plainest reading. Short returns after a silence are free."""

    start_nats: float = 0.0  # For a late start.
    end_nats: float = 0.0  # For an early end.
    leap_nats: float = 0.0  # For a leap while there is sound, and again for one that goes far.
    almost_nats: float = RELUCTANCE_NATS  # For ending just short of the end, or leaping to it.
    except_in: np.ndarray | bool = False  # The frames in which a leap is expected.


def trim_nats(gains: FrameGains) -> float:
    """The reluctance to take the recording for an excerpt. The shorter it is than the score, the likelier that is."""
    # Drums alone earn too little to pay for it.
    return RELUCTANCE_NATS * min(gains.audio.count / gains.score.grid.size, 1) * gains.audio.is_pitched


def leap_costs(audio: AudioFrames, habits: Habits, reluctance: Reluctance) -> np.ndarray:
    """For each frame, of a leap to one place close by."""
    rates = habits.leaps_while_sounding ** (1 - audio.hush) * habits.leaps_after_silence**audio.hush
    chances = rates * MOMENT_SECONDS * NEAR_SHARE * MOMENT_SECONDS / (2 * NEAR_SECONDS)
    return np.where(reluctance.except_in, 0, reluctance.leap_nats * (1 - audio.hush)) - np.log(chances)


def masked_gains(gains: FrameGains) -> np.ndarray:
    """What each frame earns while the score is played but not heard."""
    return -MASKED_SHARE * gains.typical_nats * gains.usual - SILENT_NATS * gains.audio.frame_seconds * gains.audio.hush


def moves_through(score: ScoreFrames, habits: Habits, reluctance: Reluctance, keys: Sequence[int], solo: bool) -> Moves:
    """With a lane for each key, and then the masked one."""
    grid, slot_seconds = score.grid, score.pooling * FRAME_SECONDS
    step_costs = habits.slide_nats * slot_seconds * np.abs(np.arange(LONGEST_STEP + 1) - 1)
    sources, targets, lengths = grid.jumps(grid.score.form.links)
    start_costs, end_costs, landing_costs = _place_costs(grid, slot_seconds, reluctance)
    by_interval = np.r_[0, SOLO_SLIP_NATS if solo else SLIP_NATS, np.inf]
    slip_costs = by_interval.take(np.abs(np.subtract.outer(keys, keys)), mode="clip")
    far_nats = 0 if np.any(reluctance.except_in) else reluctance.leap_nats
    back_nats, ahead_nats = 1 / np.array([NEAR_SECONDS, AHEAD_SECONDS]) + far_nats / FAR_SECONDS
    # A habit of short returns says nothing about far leaps, so they do not share its discount.
    far_odds = (1 - NEAR_SHARE) / NEAR_SHARE * 2 * NEAR_SECONDS / (grid.size * slot_seconds)
    discount = max(np.log(habits.leaps_after_silence / Habits().leaps_after_silence), 0)
    return Moves(
        step_costs,
        sources,
        targets,
        step_costs[lengths] + JUMP_NATS,
        start_costs + np.r_[np.zeros(len(keys)), MASK_NATS][:, None],
        end_costs,
        landing_costs,
        STOP_NATS,
        np.pad(slip_costs, (0, 1), constant_values=MASK_NATS),
        zone_costs=(ZONE * slot_seconds * back_nats, ZONE * slot_seconds * ahead_nats),
        far_cost=max(-np.log(far_odds), 0) + discount + far_nats,
        staying_share=STAYING_SHARE,
    )


def _place_costs(grid: Grid, slot_seconds: float, reluctance: Reluctance) -> np.ndarray:
    """To start, to end and to land at each slot."""
    usual = LATE_START_NATS + reluctance.start_nats, EARLY_END_NATS + reluctance.end_nats, MID_BAR_NATS
    costs = starts, ends, landings = np.tile(np.array(usual)[:, None], grid.size)
    onsets = grid.slots_at(grid.score.notes["quarter"]).astype(int).clip(0, grid.size - 1)
    starts[onsets[0]] = landings[np.r_[grid.first_slots, onsets[0]]] = 0
    for measure in sorted(grid.score.form.final_measures, reverse=True):
        stop = grid.first_slots[measure] + grid.slot_counts[measure]
        last = onsets[onsets < stop].max(initial=0)
        left_seconds = (last - np.arange(stop)).clip(0) * slot_seconds
        ends[:stop] += reluctance.almost_nats * np.exp(-left_seconds / ALMOST_SECONDS)
        landings[:stop] += reluctance.almost_nats * (left_seconds < LAST_MOMENT_SECONDS)
        ends[last:stop] = 0
    if chosen := grid.score.chosen_quarters:
        first, stop = np.rint(grid.slots_at(np.array(chosen))).astype(int)
        inside = onsets[(first <= onsets) & (onsets < stop)]
        costs[::2] += UNCHOSEN_NATS * ((np.arange(grid.size) < first) | (np.arange(grid.size) >= stop))
        starts[inside[:1]] = ends[inside.max(initial=first) : stop] = 0
    return costs
