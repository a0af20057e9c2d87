import pytest
from performing import RATE_HZ, measures, piece

import agogic
from agogic.score.read import read_score


@pytest.fixture
def prepared(tmp_path):
    """Give it measures; get the score, and a function that aligns a take with it."""

    def prepare(bars=None):
        path = piece(tmp_path, bars or measures(32, seed=1))
        return read_score(path), lambda take, **options: agogic.align(
            path, take.samples, sample_rate=RATE_HZ, **options
        )

    return prepare
