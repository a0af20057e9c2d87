"""The route search against an enumeration of every sequence of states."""

import itertools

import numpy as np
import pytest

from agogic.search.lines import best_lines
from agogic.search.route import ZONE, Block, Moves, best_route


def random_problem(rng, frames, lanes, positions):
    moves = Moves(
        step_costs=rng.uniform(0, 1, 3),
        jump_sources=rng.integers(positions, size=3),
        jump_targets=np.sort(rng.integers(positions, size=3)),
        jump_costs=rng.uniform(0, 0.5, 3),
        start_costs=rng.uniform(0, 2, (lanes, positions)),
        end_costs=rng.uniform(0, 2, positions),
        landing_costs=rng.uniform(0, 1, positions),
        stop_cost=rng.uniform(0, 1),
        slip_costs=rng.choice([0.2, 0.7, np.inf], (lanes, lanes)),
        zone_costs=tuple(rng.uniform(0.2, 1, 2)),
        far_cost=rng.uniform(0.5, 2.5),
        end_refunds=rng.uniform(0, 2, positions),
        staying_share=rng.choice([0, 0.5]),
    )
    return moves, rng.normal(0, 2, (frames, lanes, positions)), rng.uniform(0.5, 3, frames), rng.uniform(0, 2, frames)


def move_cost(before, after, moves, leap_cost, step_scale, gains):
    (was_playing, old_lane, old), (playing, lane, new) = before, after
    if not playing:
        return was_playing * moves.stop_cost if (old_lane, old) == (lane, new) else np.inf
    if lane != old_lane:
        return moves.slip_costs[old_lane, lane] if was_playing and new - old == 1 else np.inf
    reach_cost = min(abs(new // ZONE - old // ZONE) * moves.zone_costs[new > old], moves.far_cost)
    costs = [leap_cost + reach_cost + moves.landing_costs[new]]
    if was_playing:
        forfeit = moves.staying_share * max(gains[lane, new], 0) * (new == old)
        costs += [cost * step_scale + forfeit for step, cost in enumerate(moves.step_costs) if new - old == step]
        costs += list(moves.jump_costs[(moves.jump_sources == old) & (moves.jump_targets == new)])
    elif new - old in (0, 1):
        costs.append(0)
    return min(costs)


def best_gain(choices, moves, gains, leap_costs, step_scales):
    """Of all the sequences that take one of `choices[frame]` in each frame, as one array with an axis for each."""
    starts = [(0, *place) for place in np.ndindex(moves.start_costs.shape)]
    totals = -moves.start_costs.ravel()
    for frame, (befores, afters) in enumerate(itertools.pairwise([starts, *choices])):
        prices = leap_costs[frame], step_scales[frame], gains[frame]
        costs = np.array([[move_cost(before, after, moves, *prices) for after in afters] for before in befores])
        totals = totals[..., None] - costs + [playing * gains[frame, lane, at] for playing, lane, at in afters]
    return (totals - [moves.end_costs[at] - moves.end_refunds[at] * (not plays) for plays, _, at in choices[-1]]).max()


@pytest.mark.parametrize("seed", range(48))
def test_equals_enumeration(seed):
    rng = np.random.default_rng(seed)
    frames, lanes, positions = [(4, 3, 3), (5, 1, 4), (3, 1, 3 * ZONE + 2)][seed % 3]
    problem = moves, gains, leap_costs, step_scales = random_problem(rng, frames, lanes, positions)
    # Two blocks, the second confined to a range of positions.
    low, high = int(rng.integers(positions // 2 + 1)), positions - int(rng.integers(2))
    blocks = [
        Block(0, gains[:1], leap_costs[:1], step_scales[:1]),
        Block(low, gains[1:, :, low:high], leap_costs[1:], step_scales[1:]),
    ]
    route = best_route(blocks, moves)
    anywhere = list(itertools.product((0, 1), range(lanes), range(positions)))
    best = best_gain([anywhere, *[[state for state in anywhere if low <= state[2] < high]] * (frames - 1)], *problem)
    found = zip(route.playing.tolist(), route.lanes.tolist(), route.positions.tolist(), strict=True)
    earned = gains[np.arange(frames), route.lanes, route.positions] @ route.playing
    assert route.gain == pytest.approx(best, abs=1e-4)
    assert best_gain([[state] for state in found], *problem) == pytest.approx(best, abs=1e-4)
    if not moves.staying_share:
        assert earned - route.costs.sum() == pytest.approx(best, abs=1e-4)


@pytest.mark.parametrize("seed", range(4))
def test_the_best_lines_equal_enumeration(seed):
    gains, slopes = np.random.default_rng(seed).normal(size=(7, 12)), np.array([0.6, 1, 1.7, 3])
    padded, frames = np.pad(gains, ((0, 0), (0, 30))), np.arange(7)
    sums = [
        [padded[frames, start + np.rint(slope * frames).astype(int)].sum() for start in range(12)] for slope in slopes
    ]
    assert best_lines(gains, slopes) == pytest.approx(np.max(sums, axis=1), abs=1e-5)
