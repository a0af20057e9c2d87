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

ZONE = 16
LARGEST_TOTAL = np.float32(1e5)  # Beyond this, within one block, leaps no longer start from the very best state.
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
    zone_count = -(-position_count // ZONE)
    playing, waiting = np.full((2, lane_count, zone_count * ZONE), -np.inf, np.float32)
    waiting[:, :position_count] = -moves.start_costs
    codes_of_jumps = (
        FIRST_JUMP + np.arange(len(moves.jump_targets)) - moves.jump_targets.searchsorted(moves.jump_targets)
    )
    usable = codes_of_jumps < STOPPED
    jumps = np.array([moves.jump_sources, moves.jump_targets, codes_of_jumps], np.int64).compress(usable, axis=1)
    others = [moves.stop_cost, moves.far_cost, *moves.zone_costs]
    costs = moves.jump_costs[usable], moves.step_costs, moves.landing_costs, moves.slip_costs, others
    prices = [np.array(array, np.float32) for array in costs]
    trail, frame_prices, total = [], [], 0.0
    totals, places = (np.empty((2, playing.shape[1]), kind) for kind in (np.float32, np.int32))
    for block in blocks:
        first, (frame_count, _, width) = int(block.first_position), block.gains.shape
        codes = np.empty(block.gains.shape, np.uint8)
        origins = np.empty((frame_count, lane_count, (first + width - 1) // ZONE - first // ZONE + 1), np.int32)
        block_prices = [np.ascontiguousarray(array, np.float32) for array in block[1:]]
        room = [np.empty((lane_count, width), np.float32), totals, places]
        _advance(playing, waiting, codes, origins, first, jumps, *block_prices, *prices, *room)
        # Single precision lasts for hours only if the totals stay near 0.
        best = max(playing.max(), waiting.max())
        if np.isfinite(best):
            playing, waiting, total = playing - best, waiting - best, total + float(best)
        if leaders is not None:
            leaders.append(int(np.maximum(playing, waiting).max(axis=0).argmax()))
        trail.append((first, codes, origins))
        frame_prices.append(block_prices[1:])
    finals = np.array([waiting, playing])[:, :, :position_count] - moves.end_costs
    refunds = np.broadcast_to(moves.end_refunds, position_count)
    finals[0] += refunds
    state, pieces = np.array(np.unravel_index(finals.argmax(), finals.shape)), []
    first_jumps = np.searchsorted(jumps[1], np.arange(playing.shape[1]))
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
    playing: np.ndarray,
    waiting: np.ndarray,
    codes: np.ndarray,
    origins: np.ndarray,
    first: int,
    jumps: np.ndarray,
    gains: np.ndarray,
    leap_costs: np.ndarray,
    step_scales: np.ndarray,
    jump_costs: np.ndarray,
    step_costs: np.ndarray,
    landing_costs: np.ndarray,
    slip_costs: np.ndarray,
    other_costs: np.ndarray,
    best: np.ndarray,
    totals: np.ndarray,
    places: np.ndarray,
) -> None:
    """Carry both kinds of state through the block. `origins` gets the best state to leap from into each zone.

    The last three are room to work in.
    """
    frame_count, lane_count, width = gains.shape
    position_count, first_zone, stop_zone = playing.shape[1], first // ZONE, first // ZONE + origins.shape[2]
    jump_sources, jump_targets, jump_codes = jumps[0], jumps[1], jumps[2]
    stop_cost = other_costs[0]
    tops, leaders = totals[0, : position_count // ZONE], places[0, : position_count // ZONE]
    spread, ranks = totals[1], places[1]
    for frame in range(frame_count):
        # States outside the block's range are left over from the block before.
        low, high = (0, len(tops)) if frame == 0 else (first_zone, stop_zone)
        for lane in range(lane_count):
            _best_origins(playing[lane], waiting[lane], low, high, other_costs, ranks, tops, leaders)
            for zone in range(first_zone, stop_zone):
                origins[frame, lane, zone - first_zone] = leaders[zone]
                inside, top = spread[zone * ZONE :], tops[zone] - leap_costs[frame]
                for index in range(ZONE):
                    inside[index] = top
            row, code, landing, offers = best[lane], codes[frame, lane], landing_costs[first:], spread[first:]
            for index in range(width):
                row[index], code[index] = offers[index] - landing[index], LEAP
            for step in range(len(step_costs)):
                _offer(row, code, playing[lane], first - step, step_costs[step] * step_scales[frame], step)
            for step in range(2):
                _offer(row, code, waiting[lane], first - step, np.float32(0), RESUME + step)
            for other in range(lane_count):
                if other != lane and slip_costs[other, lane] < np.inf:
                    _offer(row, code, playing[other], first - 1, slip_costs[other, lane], SLIP + other)
            for jump in range(len(jump_targets)):
                index, offer = jump_targets[jump] - first, playing[lane, jump_sources[jump]] - jump_costs[jump]
                if 0 <= index < width and offer > row[index]:
                    row[index], code[index] = offer, jump_codes[jump]
        for lane in range(lane_count):
            row, code, gain = best[lane], codes[frame, lane], gains[frame, lane]
            waits, plays = waiting[lane, first:], playing[lane, first:]
            for index in range(width):
                stopping = plays[index] - stop_cost
                code[index] |= np.uint8(STOPPED if stopping > waits[index] else 0)
                waits[index] = max(waits[index], stopping)
                plays[index] = row[index] + gain[index]
            if frame == 0:
                for index in range(position_count):
                    if not first <= index < first + width:
                        waiting[lane, index] = playing[lane, index] = -np.inf


@kernel
def _best_origins(
    playing: np.ndarray,
    waiting: np.ndarray,
    low: int,
    high: int,
    other_costs: np.ndarray,
    ranks: np.ndarray,
    tops: np.ndarray,
    leaders: np.ndarray,
) -> None:
    """For each zone, the best total that a leap can bring there, and its origin: twice the position, +1 if playing."""
    # A whole number that holds both a total and its place has a maximum that is far quicker to find.
    plays, waits, packed = playing[low * ZONE : high * ZONE], waiting[low * ZONE :], ranks[low * ZONE :]
    for index in range(len(plays)):
        total = plays[index] if plays[index] > waits[index] else waits[index]
        total = total if total > -LARGEST_TOTAL else -LARGEST_TOTAL
        total = total if total < LARGEST_TOTAL else LARGEST_TOTAL
        packed[index] = np.int32(total * np.float32(1024)) * np.int32(ZONE) + np.int32(index % ZONE)
    overall = low
    for zone in range(low, high):
        plays, waits = playing[zone * ZONE :], waiting[zone * ZONE :]
        best = ranks[zone * ZONE]
        for index in range(1, ZONE):
            best = max(best, ranks[zone * ZONE + index])
        leader = best % ZONE
        top = max(plays[leader], waits[leader])
        tops[zone], leaders[zone] = top, 2 * (zone * ZONE + leader) + (plays[leader] > waits[leader])
        overall = zone if top > tops[overall] else overall
    far, far_leader, back_cost, on_cost = (
        tops[overall] - other_costs[1],
        leaders[overall],
        other_costs[2],
        other_costs[3],
    )
    for zone in range(low + 1, high):
        if tops[zone - 1] - on_cost > tops[zone]:
            tops[zone], leaders[zone] = tops[zone - 1] - on_cost, leaders[zone - 1]
    for zone in range(high - 1, low - 1, -1):
        if zone + 1 < high and tops[zone + 1] - back_cost > tops[zone]:
            tops[zone], leaders[zone] = tops[zone + 1] - back_cost, leaders[zone + 1]
        if far > tops[zone]:
            tops[zone], leaders[zone] = far, far_leader


@kernel
def _offer(best: np.ndarray, codes: np.ndarray, sources: np.ndarray, shift: int, cost: np.float32, code: int) -> None:
    """Let each best[i] be reached from sources[i + shift]."""
    skipped = max(-shift, 0)
    best, codes, sources = best[skipped:], codes[skipped:], sources[shift + skipped :]
    for index in range(len(best)):
        offer, held, held_code = sources[index] - cost, best[index], codes[index]
        codes[index] = np.uint8(code) if offer > held else held_code
        best[index] = offer if offer > held else held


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
