from itertools import product

import numpy as np
import pytest
from enumeration import all_paths, cell_costs, events_by_frame, full_band, one_hot, paths_in, small_cases

from agogic.search.change_points import change_points
from agogic.search.convex import Quadratic, cheapest_path, costs_through
from agogic.search.markov_posteriors import markov_posteriors
from agogic.search.tempo_path import cheapest_tempo_path


def assert_is_cheapest(found, paths, cost_of):
    assert found.cost == pytest.approx(min(map(cost_of, paths)), abs=1e-9)
    assert found.cost == pytest.approx(cost_of(found.boundaries), abs=1e-9)


def test_every_cell_of_a_band_lies_on_a_path():
    for _, band, _ in small_cases(100):
        assert {cell for path in paths_in(band) for cell in band.cells_of(path)} == set(range(band.size))


def test_more_events_than_frames_are_refused():
    with pytest.raises(ValueError, match="cannot fit"):
        full_band(3, 4)


def test_dtw_is_exact():
    for _, band, costs in small_cases(100):
        found = cheapest_path(band, cell_costs(band, costs))
        assert_is_cheapest(found, paths_in(band), lambda path, costs=costs: np.vdot(one_hot(path), costs))


@pytest.mark.parametrize("power", [0, 1, 2])
def test_the_queue_is_exact(power):
    for random, band, costs in small_cases(200, power):
        lengths = random.uniform(1, 5, costs.shape[1])
        weights = 10 ** random.uniform(-2, 2) / lengths**power

        def cost_of(path, costs=costs, lengths=lengths, weights=weights):
            return np.vdot(one_hot(path), costs) + weights @ (np.diff(path) - lengths) ** 2

        cells, paths = cell_costs(band, costs), paths_in(band)
        assert_is_cheapest(cheapest_path(band, cells, Quadratic(lengths, weights)), paths, cost_of)
        through = np.full(band.size, np.inf)
        for path in paths:
            np.minimum.at(through, band.cells_of(path), cost_of(path))
        assert costs_through(band, cells, Quadratic(lengths, weights)) == pytest.approx(through, abs=1e-9)


@pytest.mark.parametrize("shape", [np.abs, np.square, np.cosh, lambda excess: np.maximum(excess, 0)])
def test_bisection_is_exact_for_any_convex_cost(shape):
    for random, band, costs in small_cases(150):
        lengths = random.uniform(1, 5, costs.shape[1])

        def duration_cost(event, durations, lengths=lengths):
            return shape(durations - lengths[event])

        def cost_of(path, costs=costs, lengths=lengths):
            return np.vdot(one_hot(path), costs) + shape(np.diff(path) - lengths).sum()

        assert_is_cheapest(cheapest_path(band, cell_costs(band, costs), duration_cost), paths_in(band), cost_of)


def test_forbidden_cells_are_avoided():
    for random, band, costs in small_cases(150):
        cells = np.where(random.random(band.size) < 0.2, np.inf, cell_costs(band, costs))
        lengths = random.uniform(1, 5, costs.shape[1])
        least = min(cells[band.cells_of(p)].sum() + ((np.diff(p) - lengths) ** 2).sum() for p in paths_in(band))
        assert cheapest_path(band, cells, Quadratic(lengths, np.ones_like(lengths))).cost == pytest.approx(least)


def test_the_case_that_the_printed_algorithm_gets_wrong():
    band = full_band(3, 2)
    costs = cell_costs(band, np.array([[0.0, 0], [0, 1], [0, 0]]))
    found = cheapest_path(band, costs, Quadratic(np.ones(2), np.ones(2)))
    assert (np.diff(found.boundaries).tolist(), found.cost) == ([2, 1], 1)


def test_hidden_tempo_is_exact():
    for random, band, costs in small_cases(40):
        frames, events = costs.shape
        frame_costs = random.normal(size=(events, 3, frames)).astype(np.float32)
        cells, changes = random.normal(size=band.size), random.random((3, 3)) * (1 - np.eye(3))
        lengths, weights = random.uniform(1, 4, (events, 3)), random.uniform(0, 2, (events, 3))

        def cost_of(path, tempi, parts=(band, frame_costs, cells, changes, lengths, weights)):
            band, frame_costs, cells, changes, lengths, weights = parts
            each, by_frame = (np.arange(len(tempi)), tempi), events_by_frame(path)
            matching = frame_costs[by_frame, tempi[by_frame], np.arange(path[-1])].sum(dtype=float)
            timing = weights[each] @ (np.diff(path) - lengths[each]) ** 2 + changes[tempi[:-1], tempi[1:]].sum()
            return matching + timing + cells[band.cells_of(path)].sum()

        rows = (frame_costs[i, :, band.first[i] : band.last[i + 1]].copy() for i in range(events))
        found = cheapest_tempo_path(band, cells, rows, Quadratic(lengths, weights), changes)
        sequences = np.array(list(product(range(3), repeat=events)))
        assert found.cost == pytest.approx(min(cost_of(p, t) for p in paths_in(band) for t in sequences), abs=1e-9)
        assert found.cost == pytest.approx(cost_of(found.boundaries, found.tempi), abs=1e-9)


@pytest.mark.parametrize("longest", [4, 11])
def test_change_points_are_exact(longest):
    for _, _, features in small_cases(60):
        frames, segments = features.shape
        paths = [path for path in all_paths(frames, segments) if np.diff(path).max() <= longest]

        def deviation(path, features=features):
            return sum(((part - part.mean(axis=0)) ** 2).sum() for part in np.split(features, path[1:-1]))

        if paths:
            assert_is_cheapest(change_points(features, segments, longest), paths, deviation)
        else:
            with pytest.raises(ValueError, match="cannot make"):
                change_points(features, segments, longest)


def test_forward_backward_is_exact():
    for _, band, costs in small_cases(100):
        paths = paths_in(band)
        logs = np.array([-np.vdot(one_hot(path), costs) for path in paths])
        normaliser, cells = np.logaddexp.reduce(logs), np.zeros(band.size)
        for path, log in zip(paths, logs, strict=True):
            cells[band.cells_of(path)] += np.exp(log - normaliser)
        found = markov_posteriors(band, cell_costs(band, costs))
        assert found.log_normaliser == pytest.approx(normaliser, abs=1e-9)
        assert found.cells == pytest.approx(cells, abs=1e-9)
