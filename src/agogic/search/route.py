"""The best way through a score's positions, frame by frame, with jumps, leaps and waits.

In each frame the route is at one position of one *lane* (a key), and either plays, earning that position's gain, or
waits, earning nothing. From frame to frame it may
- step 0 or more positions on, or take a *jump* that the score offers;
- stop and wait, or go on from where it waited, by a step of 0 or 1;
- slip into another lane, with a step of 1;
- *leap* to any position of its lane. Positions form *zones* of ZONE each, and a leap costs more with each zone that it
  crosses, up to a limit.
"""

from collections.abc import Iterable
from typing import NamedTuple

import numpy as np

from agogic.kernels import kernel
from agogic.kernels.lanes import LANES, aligned_zeros, broadcast, larger, load, place_of_largest, store, where_larger

ZONE = LANES
# How a playing state was reached. Smaller codes are steps; SLIP + n is a slip from lane n. The top bit says
# that the state's waiting twin has just stopped.
RESUME, LEAP, SLIP, FIRST_JUMP, STOPPED = 16, 18, 19, 43, 128


class Moves(NamedTuple):
    """What each move costs. Any cost may be infinite."""

    step_costs: np.ndarray  # For 0, 1, 2... positions.
    jump_sources: np.ndarray
    jump_targets: np.ndarray  # Sorted.
    jump_costs: np.ndarray
    start_costs: np.ndarray  # For each position, or each lane and position: to wait there before the first frame.
    end_costs: np.ndarray
    landing_costs: np.ndarray  # For each position: added to a leap's cost.
    stop_cost: float
    slip_costs: np.ndarray = np.zeros((1, 1))  # Shaped (from, to), for at most 24 lanes.
    zone_costs: tuple[float, float] = (0.0, 0.0)  # Added to a leap's cost for each zone that it goes back, or on,
    far_cost: float = 0.0  # up to this much.
    end_refunds: np.ndarray | float = 0.0  # For each position: given back if the route ends by waiting there.
    staying_share: float = 0.0  # What a step of 0 forfeits of a positive gain. A route's `costs` leave it out.


class Block(NamedTuple):
    """Consecutive frames, in which the route keeps to a range of positions."""

    first_position: int
    gains: np.ndarray  # (frames, lanes, positions)
    leap_costs: np.ndarray  # For each frame.
    step_scales: np.ndarray  # For each frame, a factor of the steps' costs.


class Route(NamedTuple):
    gain: float  # Net of all costs.
    positions: np.ndarray  # For each frame, as are the rest.
    lanes: np.ndarray
    playing: np.ndarray
    leapt: np.ndarray  # Reached by a leap.
    jumped: np.ndarray  # Reached by a jump.
    costs: np.ndarray  # Of the move into the frame. The first has the start's cost too, and the last the end's.


def best_route(blocks: Iterable[Block], moves: Moves, leaders: list[int] | None = None) -> Route:
    """Memory is about one byte for each gain, and only one block's gains need exist at a time.

    After each block, the position that leads is added to `leaders`, where the maker of the next can see it.
    """
    lane_count, position_count = len(moves.slip_costs), len(moves.end_costs)
    size = -(-position_count // ZONE) * ZONE
    # Waiting and playing. They have one more zone at the start, for the steps to read.
    states = aligned_zeros((2, lane_count, ZONE + size))
    states[:] = -np.inf
    at_positions = states[:, :, ZONE : ZONE + position_count]
    at_positions[0] = -moves.start_costs
    codes_of_jumps = (
        FIRST_JUMP + np.arange(len(moves.jump_targets)) - moves.jump_targets.searchsorted(moves.jump_targets)
    )
    usable = codes_of_jumps < STOPPED
    jumps = np.array([moves.jump_sources, moves.jump_targets, codes_of_jumps], np.int64).compress(usable, axis=1)
    others = [moves.stop_cost, moves.far_cost, *moves.zone_costs, moves.staying_share]
    landing_costs = np.r_[moves.landing_costs, np.zeros(size - position_count)]
    costs = moves.jump_costs[usable], moves.step_costs, landing_costs, moves.slip_costs, others
    prices = [np.array(array, np.float32) for array in costs]
    shapes = (lane_count, size), (size // ZONE,)
    room = [aligned_zeros(shape, kind) for shape in shapes for kind in (np.float32, np.int32)]
    trail, frame_prices, total, earlier = [], [], 0.0, (0, position_count)
    for block in blocks:
        first, (frame_count, _, width) = int(block.first_position), block.gains.shape
        codes = np.empty(block.gains.shape, np.uint8)
        origins = np.empty((frame_count, lane_count, (first + width - 1) // ZONE - first // ZONE + 1), np.int32)
        block_prices = [np.ascontiguousarray(array, np.float32) for array in block[1:]]
        span = np.array([first, min(first, earlier[0]), max(first + width, earlier[1])])
        _advance(states, codes, origins, span, jumps, *block_prices, *prices, *room)
        earlier, live = (first, first + width), at_positions[:, :, first : first + width]
        # Single precision lasts for hours only if the totals stay near 0.
        if np.isfinite(best := live.max()):
            live -= best
            total += float(best)
        if leaders is not None:
            leaders.append(first + int(live.max(axis=(0, 1)).argmax()))
        trail.append((first, codes, origins))
        frame_prices.append(block_prices[1:])
    finals = at_positions - moves.end_costs
    refunds = np.broadcast_to(moves.end_refunds, position_count)
    finals[0] += refunds
    state, pieces = np.array(np.unravel_index(finals.argmax(), finals.shape)), []
    first_jumps = np.searchsorted(jumps[1], np.arange(size))
    for first, codes, origins in reversed(trail):
        pieces.append(np.empty((len(codes), 3), np.int64))
        _trace_back(state, first, codes, origins, jumps[0], first_jumps, pieces[-1])
    positions, lanes, made = np.concatenate(pieces[::-1]).T
    paid = _move_costs(np.r_[state[2], positions], np.r_[state[1], lanes], made, moves, *np.hstack(frame_prices))
    paid[-1] -= refunds[positions[-1]] * (made[-1] < 0)
    return Route(total + float(finals.max()), positions, lanes, made >= 0, made == LEAP, made >= FIRST_JUMP, paid)


def _move_costs(
    positions: np.ndarray,
    lanes: np.ndarray,
    made: np.ndarray,
    moves: Moves,
    leap_costs: np.ndarray,
    step_scales: np.ndarray,
) -> np.ndarray:
    """`positions` and `lanes` begin before the first frame, and `made` has each frame's code, or -1 if it waits."""
    by_code = np.zeros(STOPPED)
    by_code[: len(moves.step_costs)] = moves.step_costs
    costs, leapt, jumped = by_code[made] * step_scales, made == LEAP, made >= FIRST_JUMP
    costs[1:][(made[1:] < 0) & (made[:-1] >= 0)] = moves.stop_cost
    costs += np.where(np.diff(lanes), moves.slip_costs[lanes[:-1], lanes[1:]], 0)
    zones, (back_cost, on_cost) = np.diff(positions // ZONE), moves.zone_costs
    reach_costs = np.minimum(np.maximum(-zones * back_cost, zones * on_cost), moves.far_cost)
    costs[leapt] = (leap_costs + reach_costs + moves.landing_costs[positions[1:]])[leapt]
    costs[jumped] = moves.jump_costs[moves.jump_targets.searchsorted(positions[1:][jumped]) + made[jumped] - FIRST_JUMP]
    costs[0] += np.broadcast_to(moves.start_costs, (len(moves.slip_costs), len(moves.end_costs)))[
        lanes[0], positions[0]
    ]
    costs[-1] += moves.end_costs[positions[-1]]
    return costs


@kernel
def _advance(
    states: np.ndarray,
    codes: np.ndarray,
    origins: np.ndarray,
    span: np.ndarray,
    jumps: np.ndarray,
    gains: np.ndarray,
    leap_costs: np.ndarray,
    step_scales: np.ndarray,
    jump_costs: np.ndarray,
    step_costs: np.ndarray,
    landing_costs: np.ndarray,
    slip_costs: np.ndarray,
    other_costs: np.ndarray,
    offers: np.ndarray,
    offer_codes: np.ndarray,
    tops: np.ndarray,
    leaders: np.ndarray,
) -> None:
    """Carry both kinds of state through the block. `origins` gets the best state to leap from into each zone.

    `span` has the block's first position, and a range that also holds the block before. The last four are room.
    """
    frame_count, lane_count, width = gains.shape
    waiting, playing, first = states[0], states[1], span[0]
    first_zone, stop_zone = first // ZONE, first // ZONE + origins.shape[2]
    stop_cost, staying_share = other_costs[0], other_costs[4]
    for frame in range(frame_count):
        low, high = (span[1] // ZONE, (span[2] - 1) // ZONE + 1) if frame == 0 else (first_zone, stop_zone)
        scale = step_scales[frame]
        for lane in range(lane_count):
            _best_origins(playing[lane], waiting[lane], low, high, other_costs, tops, leaders)
            for zone in range(first_zone, stop_zone):
                origins[frame, lane, zone - first_zone], at = leaders[zone], (zone + 1) * ZONE
                best = broadcast(tops[zone] - leap_costs[frame]) - load(landing_costs, zone * ZONE), broadcast(LEAP)
                for step in range(1, len(step_costs)):
                    best = _better(best, load(playing, (lane, at - step)) - step_costs[step] * scale, step)
                for step in range(2):
                    best = _better(best, load(waiting, (lane, at - step)), RESUME + step)
                store(offers, (lane, zone * ZONE), best[0])
                store(offer_codes, (lane, zone * ZONE), best[1])
            for other in range(lane_count):
                if other != lane and slip_costs[other, lane] < np.inf:
                    for at in range(first_zone * ZONE, stop_zone * ZONE, ZONE):
                        slipped = load(playing, (other, ZONE + at - 1)) - slip_costs[other, lane]
                        best = _better((load(offers, (lane, at)), load(offer_codes, (lane, at))), slipped, SLIP + other)
                        store(offers, (lane, at), best[0])
                        store(offer_codes, (lane, at), best[1])
            for jump in range(jumps.shape[1]):
                target, offer = jumps[1, jump], playing[lane, ZONE + jumps[0, jump]] - jump_costs[jump]
                if offer > offers[lane, target]:
                    offers[lane, target], offer_codes[lane, target] = offer, jumps[2, jump]
        for lane in range(lane_count):
            row, row_codes = offers[lane, first:], offer_codes[lane, first:]
            code, gain, staying_cost = codes[frame, lane], gains[frame, lane], step_costs[0] * scale
            waits, plays = waiting[lane, ZONE + first :], playing[lane, ZONE + first :]
            for index in range(width):
                held, earned, offer, waited = plays[index], gain[index], row[index], waits[index]
                staying = held - staying_cost - staying_share * (earned if earned > 0 else np.float32(0))
                stopping, moved = held - stop_cost, row_codes[index]
                code[index] = (0 if staying > offer else moved) | (STOPPED if stopping > waited else 0)
                waits[index] = stopping if stopping > waited else waited
                plays[index] = (staying if staying > offer else offer) + earned
            if frame == 0:
                for index in range(span[1], span[2]):
                    if not first <= index < first + width:
                        waiting[lane, ZONE + index] = playing[lane, ZONE + index] = -np.inf


@kernel
def _better(best: tuple[np.ndarray, np.ndarray], offer: np.ndarray, code: int) -> tuple[np.ndarray, np.ndarray]:
    """The best totals and their codes, with one more offer."""
    return larger(offer, best[0]), where_larger(offer, best[0], broadcast(code), best[1])


@kernel
def _best_origins(
    playing: np.ndarray,
    waiting: np.ndarray,
    low: int,
    high: int,
    other_costs: np.ndarray,
    tops: np.ndarray,
    leaders: np.ndarray,
) -> None:
    """For each zone, the best total that a leap can bring there, and its origin: twice the position, +1 if playing."""
    far_cost, back_cost, on_cost = other_costs[1], other_costs[2], other_costs[3]
    top = overall = np.float32(-np.inf)
    leader = overall_leader = 2 * low * ZONE
    for zone in range(low, high):
        at = (zone + 1) * ZONE
        at += place_of_largest(larger(load(playing, at), load(waiting, at)))
        own, own_leader = max(playing[at], waiting[at]), 2 * (at - ZONE) + (playing[at] > waiting[at])
        overall, overall_leader = (own, own_leader) if own > overall else (overall, overall_leader)
        top, leader = (top - on_cost, leader) if top - on_cost > own else (own, own_leader)
        tops[zone], leaders[zone] = top, leader
    top, far = np.float32(-np.inf), overall - far_cost
    for zone in range(high - 1, low - 1, -1):
        top, leader = (top - back_cost, leader) if top - back_cost > tops[zone] else (tops[zone], leaders[zone])
        tops[zone], leaders[zone] = (far, overall_leader) if far > top else (top, leader)


@kernel
def _trace_back(
    state: np.ndarray,
    first: int,
    codes: np.ndarray,
    origins: np.ndarray,
    jump_sources: np.ndarray,
    first_jumps: np.ndarray,
    rows: np.ndarray,
) -> None:
    """Move `state` (playing, lane, position) from a block's last frame to the frame before its first."""
    playing, lane, position = state[0], state[1], state[2]
    for frame in range(len(codes) - 1, -1, -1):
        index = min(max(position - first, 0), codes.shape[2] - 1)
        code = np.int64(codes[frame, lane, index])
        move = code % STOPPED if playing else -1
        rows[frame, 0], rows[frame, 1], rows[frame, 2] = position, lane, move
        if not playing:
            playing = code // STOPPED
        elif move < RESUME:
            position -= move
        elif move < LEAP:
            playing, position = 0, position - (move - RESUME)
        elif move == LEAP:
            position, playing = divmod(np.int64(origins[frame, lane, (first + index) // ZONE - first // ZONE]), 2)
        elif move < FIRST_JUMP:
            lane, position = move - SLIP, position - 1
        else:
            position = jump_sources[first_jumps[position] + move - FIRST_JUMP]
    state[0], state[1], state[2] = playing, lane, position
