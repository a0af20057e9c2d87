import numpy as np
import pytest

from agogic.search.means import convolved, running_mean, running_median


@pytest.mark.parametrize("count", [1, 5, 2500])
def test_running_statistics_equal_their_definitions(count):
    rng = np.random.default_rng(0)
    values, taps, places = rng.normal(size=(2, count)), rng.random(7), rng.integers(count, size=3)
    means = np.array([values[:, max(at - 3, 0) : at + 4].mean(axis=1) for at in range(count)]).T
    assert running_mean(values, 3) == pytest.approx(means, abs=1e-6)
    assert running_mean(values[0], 3, places) == pytest.approx(means[0, places])
    assert convolved(values[0], taps) == pytest.approx(np.convolve(values[0], taps)[3:-3])
    padded = np.pad(values[0], 3, "symmetric")
    assert running_median(values[0], 3, "symmetric").tolist() == [np.median(padded[at : at + 7]) for at in range(count)]
