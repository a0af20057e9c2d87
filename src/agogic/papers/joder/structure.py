"""Structure changes: which repeats and jumps were taken, found frame by frame through the form graph."""

import numpy as np

from agogic.papers.joder.coarse import averaged, pooled
from agogic.papers.joder.mapping import divergences, own_terms, pitch_vectors
from agogic.papers.joder.problem import Observations
from agogic.papers.joder.representations import HOP_SECONDS
from agogic.papers.joder.settings import Settings
from agogic.score.grid import Grid, grid_of
from agogic.score.model import Score
from agogic.score.timeline import Passage, Timeline, passages_of, unfold
from agogic.search.ranges import blocks
from agogic.search.route import Block, Moves, best_route

POOL_FRAMES = 8
BLOCK_FRAMES = 256
MOST_POOLED_FRAMES = 8000
STEP_COSTS = np.array([0.5, 0.0, 0.5, 1.5])  # For 0, 1, 2 or 3 slots in a pooled frame.
SHORTEST_REPEAT_MEASURES = 3  # Of those not written: a shorter one would pass for a long fermata.
MOST_SECTIONS = 16  # With more, only the written jumps are followed.


def played_timeline(score: Score, observations: Observations, mapping: np.ndarray, settings: Settings) -> Timeline:
    full = unfold(score)
    pool = max(POOL_FRAMES, len(observations.frames) // MOST_POOLED_FRAMES)
    frames = pooled(observations.frames, pool)
    written_seconds = np.ptp(full.nominal_seconds(np.r_[full.start_quarters[0], full.end_quarters.max()]))
    slot_seconds = pool * HOP_SECONDS * written_seconds / observations.sounding_seconds
    grid = grid_of(score, slot_seconds=slot_seconds, longest_step=len(STEP_COSTS) - 1)
    templates, dead = _slot_templates(grid, observations, mapping, settings), grid.dead

    def block(span: range) -> Block:
        own = frames[span.start : span.stop]
        costs = divergences(own, templates, own_terms(own))
        gains = np.where(dead, -np.inf, pool * (costs[-1] - costs[:-1]).T)  # Waiting is a rest.
        return Block(0, gains[:, None], np.full(len(own), np.inf), np.ones(len(own)))

    route = best_route(map(block, blocks(len(frames), BLOCK_FRAMES)), _moves(grid, settings.jump_cost))
    if not np.isfinite(route.gain) or not route.playing.any():
        return full
    measures = grid.measures_of(route.positions[route.playing])
    jumps = np.flatnonzero(route.jumped[route.playing])
    firsts, lasts = np.r_[score.form.order[0], measures[jumps]], np.r_[measures[jumps - 1], measures[-1]]
    departs = [
        False,
        *(first not in score.form.successors[last] for first, last in zip(firsts[1:], lasts, strict=False)),
    ]
    barlines = score.barline_quarters
    played = unfold(score, list(map(Passage, barlines[firsts].tolist(), barlines[lasts + 1].tolist(), departs)))
    return played if len(played.note_index) else full


def _slot_templates(grid: Grid, observations: Observations, mapping: np.ndarray, settings: Settings) -> np.ndarray:
    """Each slot's, then a rest's."""
    order = grid.score.form.order
    timeline = unfold(grid.score, passages_of(grid.score, range(min(order), max(order) + 1)))
    written = observations.concurrencies(timeline)
    templates = (pitch_vectors(written.counts, settings.noise) @ mapping.T).astype(np.float32)
    cuts = grid.slots_at(written.cut_quarters + timeline.passages[0].start_quarter)
    slots = np.arange(grid.size, dtype=float)
    return np.r_[averaged(templates, np.r_[cuts[0] - 1, cuts, cuts[-1] + 1], slots, slots + 1), templates[:1]]


def _moves(grid: Grid, jump_cost: float) -> Moves:
    """Written jumps are free. Any other from a section's end to a section's start has a price."""
    form = grid.score.form
    first, last = min(form.order), max(form.order)
    written = form.links
    starts = {first, *(other for _, other in written), *(one + 1 for one, _ in written if one < last)}
    ends = {last, *(start - 1 for start in starts if start > first)}
    unwritten = [(end, start) for end in ends for start in starts if start not in form.successors[end]]
    unwritten = [(end, start) for end, start in unwritten if not 0 < end + 1 - start < SHORTEST_REPEAT_MEASURES]
    jumps = [grid.jumps(written), grid.jumps(unwritten if len(starts) <= MOST_SECTIONS else [])]
    sources, targets, steps = np.concatenate(jumps, axis=1)
    costs = STEP_COSTS[steps] + np.repeat([0, jump_cost], [len(jump[0]) for jump in jumps])
    order = np.argsort(targets, kind="stable")
    start_costs, end_costs = np.full((2, grid.size), np.inf)
    start_costs[grid.first_slots[form.order[0]]] = 0
    end_costs[(grid.first_slots + grid.slot_counts - 1)[list(form.final_measures)]] = 0
    return Moves(
        STEP_COSTS, sources[order], targets[order], costs[order], start_costs, end_costs, np.zeros(grid.size), 0.0
    )
