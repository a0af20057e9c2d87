"""The route search against an enumeration of every sequence of states."""

import itertools

import numpy as np
import pytest

from agogic.search.route import Block, Moves, best_route


def random_problem(rng, frames, lanes, positions):
    targets = np.sort(rng.integers(positions, size=3))
    moves = Moves(
        step_costs=rng.uniform(0, 1, 3),
        jump_sources=rng.integers(positions, size=3),
        jump_targets=targets,
        jump_costs=rng.uniform(0, 0.5, 3),
        start_costs=rng.uniform(0, 2, positions),
        end_costs=rng.uniform(0, 2, positions),
        landing_costs=rng.uniform(0, 1, positions),
        stop_cost=rng.uniform(0, 1),
        slip_cost=rng.uniform(0, 1),
    )
    gains = rng.normal(0, 2, (frames, lanes, positions))
    return moves, gains, rng.uniform(0.5, 3, frames)


def move_cost(before, after, moves, leap_cost):
    (was_playing, old_lane, old), (playing, lane, new) = before, after
    if not playing:
        return was_playing * moves.stop_cost if (old_lane, old) == (lane, new) else np.inf
    costs = [leap_cost + moves.landing_costs[new]]
    if lane == old_lane and was_playing:
        costs += [cost for step, cost in enumerate(moves.step_costs) if new - old == step]
        costs += list(moves.jump_costs[(moves.jump_sources == old) & (moves.jump_targets == new)])
    if lane == old_lane and not was_playing and new - old in (0, 1):
        costs.append(0)
    if abs(lane - old_lane) == 1 and was_playing and new - old == 1:
        costs.append(moves.slip_cost)
    return min(costs)


def gain_of(states, moves, gains, leap_costs):
    places = itertools.product(range(gains.shape[1]), range(gains.shape[2]))
    total = -min(moves.start_costs[p] + move_cost((0, lane, p), states[0], moves, leap_costs[0]) for lane, p in places)
    for frame, (playing, lane, position) in enumerate(states):
        total += gains[frame, lane, position] if playing else 0
        total -= move_cost(states[frame - 1], states[frame], moves, leap_costs[frame]) if frame else 0
    return total - moves.end_costs[states[-1][2]]


@pytest.mark.parametrize("seed", range(24))
def test_equals_enumeration(seed):
    rng = np.random.default_rng(seed)
    frames, lanes, positions = [(3, 2, 3), (4, 1, 4)][seed % 2]
    problem = moves, gains, leap_costs = random_problem(rng, frames, lanes, positions)
    # Two blocks, the second confined to a range of positions.
    low = int(rng.integers(2))
    high = positions - int(rng.integers(2))
    blocks = [
        Block(0, gains[:1], leap_costs[:1]),
        Block(low, gains[1:, :, low:high], leap_costs[1:]),
    ]
    route = best_route(blocks, moves, lanes)
    anywhere = list(itertools.product((0, 1), range(lanes), range(positions)))
    confined = [state for state in anywhere if low <= state[2] < high]
    best = max(gain_of(states, *problem) for states in itertools.product(anywhere, *[confined] * (frames - 1)))
    found = list(zip(route.playing.tolist(), route.lanes.tolist(), route.positions.tolist(), strict=True))
    assert route.gain == pytest.approx(best, abs=1e-4)
    assert gain_of(found, *problem) == pytest.approx(best, abs=1e-4)
