"""The best way through a score's positions, frame by frame, with jumps, leaps and waits.

In each frame the route is at one position of one *lane* (a key), and either plays, earning that position's gain, or
waits, earning nothing. From frame to frame it may
- step 0 or more positions on, or take a *jump* that the score offers;
- stop and wait, or go on from where it waited, by a step of 0 or 1;
- slip into a neighbouring lane, with a step of 1;
- *leap* from anywhere to anywhere.
"""

from collections.abc import Iterable
from typing import NamedTuple

import numpy as np

from agogic.search.compiled import kernel

# How a playing state was reached. Smaller codes are steps; the top bit says that its waiting twin has just stopped.
RESUME, LEAP, SLIP_UP, SLIP_DOWN, FIRST_JUMP, STOPPED = 16, 18, 19, 20, 21, 128


class Moves(NamedTuple):
    """What each move costs. Any cost may be infinite."""

    step_costs: np.ndarray  # For 0, 1, 2... positions.
    jump_sources: np.ndarray
    jump_targets: np.ndarray  # Sorted.
    jump_costs: np.ndarray
    start_costs: np.ndarray  # For each position: to be waiting there before the first frame.
    end_costs: np.ndarray
    landing_costs: np.ndarray  # For each position: added to a leap's cost.
    stop_cost: float
    slip_cost: float = np.inf


class Block(NamedTuple):
    """Consecutive frames, in which the route keeps to a range of positions."""

    first_position: int
    gains: np.ndarray  # (frames, lanes, positions)
    leap_costs: np.ndarray  # For each frame.


class Route(NamedTuple):
    gain: float
    positions: np.ndarray  # For each frame, as are the rest.
    lanes: np.ndarray
    playing: np.ndarray
    leapt: np.ndarray  # Reached by a leap.
    jumped: np.ndarray  # Reached by a jump.


def best_route(blocks: Iterable[Block], moves: Moves, lane_count: int = 1) -> Route:
    """Memory is one byte for each gain, and only one block's gains need exist at a time."""
    playing = np.full((lane_count, len(moves.start_costs)), -np.inf, np.float32)
    waiting = np.tile(-moves.start_costs.astype(np.float32), (lane_count, 1))
    codes_of_jumps = (
        FIRST_JUMP + np.arange(len(moves.jump_targets)) - moves.jump_targets.searchsorted(moves.jump_targets)
    )
    usable = codes_of_jumps < STOPPED
    jumps = np.array([moves.jump_sources, moves.jump_targets, codes_of_jumps], np.int64).compress(usable, axis=1)
    costs = moves.jump_costs[usable], moves.step_costs, moves.landing_costs, [moves.stop_cost, moves.slip_cost]
    prices = [np.array(array, np.float32) for array in costs]
    trail, total = [], 0.0
    for block in blocks:
        codes, leaders = np.empty(block.gains.shape, np.uint8), np.empty(len(block.gains), np.int64)
        block_prices = [np.ascontiguousarray(array, np.float32) for array in block[1:]]
        _advance(playing, waiting, codes, leaders, int(block.first_position), jumps, *block_prices, *prices)
        # Single precision lasts for hours only if the totals stay near 0.
        best = max(playing.max(), waiting.max())
        if np.isfinite(best):
            playing, waiting, total = playing - best, waiting - best, total + float(best)
        trail.append((block.first_position, codes, leaders))
    finals = np.array([waiting, playing]) - moves.end_costs
    state, pieces = np.array(np.unravel_index(finals.argmax(), finals.shape)), []
    first_jumps = np.searchsorted(jumps[1], np.arange(playing.shape[1]))
    for first, codes, leaders in reversed(trail):
        pieces.append(np.empty((len(codes), 3), np.int64))
        _trace_back(state, int(first), codes, leaders, jumps[0], first_jumps, pieces[-1])
    positions, lanes, made = np.concatenate(pieces[::-1]).T
    return Route(total + float(finals.max()), positions, lanes, made >= 0, made == LEAP, made >= FIRST_JUMP)


@kernel
def _advance(
    playing: np.ndarray,
    waiting: np.ndarray,
    codes: np.ndarray,
    leaders: np.ndarray,
    first: int,
    jumps: np.ndarray,
    gains: np.ndarray,
    leap_costs: np.ndarray,
    jump_costs: np.ndarray,
    step_costs: np.ndarray,
    landing_costs: np.ndarray,
    other_costs: np.ndarray,
) -> None:
    """Carry both kinds of state through the block. `leaders` gets the best state before each frame."""
    frame_count, lane_count, width = gains.shape
    position_count = playing.shape[1]
    jump_sources, jump_targets, jump_codes = jumps[0], jumps[1], jumps[2]
    stop_cost, slip_cost = other_costs[0], other_costs[1]
    best = np.empty((lane_count, width), np.float32)
    for frame in range(frame_count):
        # States outside the block's range are left over from the block before.
        low, high = (0, position_count) if frame == 0 else (first, first + width)
        top = np.float32(-np.inf)
        leaders[frame] = 0
        for lane in range(lane_count):
            was_waiting, was_playing = waiting[lane, low:high], playing[lane, low:high]
            for index in range(high - low):
                if max(was_waiting[index], was_playing[index]) > top:
                    top = max(was_waiting[index], was_playing[index])
                    layer = lane + lane_count * (was_playing[index] > was_waiting[index])
                    leaders[frame] = layer * position_count + low + index
        for lane in range(lane_count):
            row, code, landing = best[lane], codes[frame, lane], landing_costs[first:]
            for index in range(width):
                row[index], code[index] = top - leap_costs[frame] - landing[index], LEAP
            for step in range(len(step_costs)):
                _offer(row, code, playing[lane], first - step, step_costs[step], step)
            for step in range(2):
                _offer(row, code, waiting[lane], first - step, np.float32(0), RESUME + step)
            if lane > 0:
                _offer(row, code, playing[lane - 1], first - 1, slip_cost, SLIP_UP)
            if lane + 1 < lane_count:
                _offer(row, code, playing[lane + 1], first - 1, slip_cost, SLIP_DOWN)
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
    leaders: np.ndarray,
    jump_sources: np.ndarray,
    first_jumps: np.ndarray,
    rows: np.ndarray,
) -> None:
    """Move `state` (playing, lane, position) from a block's last frame to the frame before its first."""
    playing, lane, position = state[0], state[1], state[2]
    lane_count, position_count = codes.shape[1], len(first_jumps)
    for frame in range(len(codes) - 1, -1, -1):
        code = np.int64(codes[frame, lane, min(max(position - first, 0), codes.shape[2] - 1)])
        move = code % STOPPED if playing else -1
        rows[frame, 0], rows[frame, 1], rows[frame, 2] = position, lane, move
        if not playing:
            playing = code // STOPPED
        elif move < RESUME:
            position -= move
        elif move < LEAP:
            playing, position = 0, position - (move - RESUME)
        elif move == LEAP:
            layer, position = divmod(leaders[frame], position_count)
            playing, lane = divmod(layer, lane_count)
        elif move < FIRST_JUMP:
            lane, position = lane + (-1 if move == SLIP_UP else 1), position - 1
        else:
            position = jump_sources[first_jumps[position] + move - FIRST_JUMP]
    state[0], state[1], state[2] = playing, lane, position
