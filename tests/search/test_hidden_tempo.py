"""Forward-backward with hidden tempo against an enumeration of all boundaries and tempi."""

import itertools

import numpy as np
import pytest

from agogic.search.band import Band
from agogic.search.hidden_tempo import (
    STRETCHES,
    TOO_SHORT,
    Rhythm,
    boundary_posteriors,
    tempo_transitions,
)
from agogic.search.spreads import Spreads


def enumerated_posteriors(band, costs, rhythm):
    totals = np.zeros(band.size)
    for path in itertools.product(*(range(a, b + 1) for a, b in zip(band.first, band.last, strict=True))):
        if np.any(np.diff(path) < 0):
            continue
        # One axis for the tempo before the first event, and one more for each event's.
        joint = np.ones(len(STRETCHES))
        for event, length in enumerate(np.diff(path)):
            ratio = (length + rhythm.slack_frames) / (rhythm.frames[event] * STRETCHES + rhythm.slack_frames)
            fit = (1 + (np.log(ratio) / rhythm.looseness[event]) ** 2) ** -2
            fit *= TOO_SHORT if length < rhythm.least_frames[event] else 1
            joint = joint[..., None] * rhythm.transitions[rhythm.transition_index[event]] * fit
        cells = band.cells_of(np.array(path))
        totals[cells] += joint.sum() * np.exp(-costs[cells].sum())
    return totals / totals[band.cells(0)].sum()


@pytest.mark.parametrize("seed", range(20))
def test_equals_enumeration(seed):
    rng = np.random.default_rng(seed)
    events = seed % 4
    first = np.cumsum(rng.integers(0, 4, events + 1))
    last = np.maximum.accumulate(first + rng.integers(0, 4, events + 1))
    band = Band(first, np.r_[0, np.cumsum(last - first + 1)])
    transitions = tempo_transitions(np.array([0.05, 0.3]))
    lengths = rng.uniform(0.5, 5, events), rng.uniform(0.1, 1, events), rng.integers(3, size=events)
    rhythm = Rhythm(*lengths, rng.integers(2, size=events), transitions, 1.5)
    costs = rng.normal(0, 3, band.size)
    assert boundary_posteriors(band, costs, rhythm) == pytest.approx(
        enumerated_posteriors(band, costs, rhythm), abs=1e-6
    )


def test_quantiles_and_shares_treat_a_cell_as_a_frame_wide():
    band = Band(np.array([10, 20]), np.array([0, 4, 6]))
    spreads = Spreads(band, np.array([0, 1, 0, 0, 0.5, 0.5]))
    assert spreads.quantile_frames(0.5) == pytest.approx([11, 20.5])
    assert spreads.share_near(np.array([11, 20]), 0.5) == pytest.approx([1, 0.5])
