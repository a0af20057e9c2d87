import random
from pathlib import Path

import numba
import pytest

from agogic.search.compiled import kernel


def tripled(number):
    return 3 * number


def compiles():
    """As in a new process: whether the kernel had to be compiled."""
    fresh = kernel(tripled)
    assert fresh(14) == 42
    return bool(fresh.stats.cache_misses)


def blanked(data):
    """A block of zeros in the machine code leaves a file that still unpickles."""
    return data[:300] + bytes(200) + data[500:]


DAMAGE = {
    "emptied": lambda data: b"",
    "cut": lambda data: data[: len(data) // 2],
    "noise": lambda data: random.Random(0).randbytes(len(data)),
    "blanked": blanked,
}


@pytest.fixture
def cache(tmp_path, monkeypatch):
    monkeypatch.setattr(numba.config, "CACHE_DIR", str(tmp_path))
    assert compiles()
    return Path(kernel(tripled).stats.cache_path)


@pytest.mark.parametrize("damage", DAMAGE)
@pytest.mark.parametrize("ending", [".nbi", ".nbc"])
def test_a_damaged_cache_is_made_again(cache, ending, damage):
    (path,) = cache.glob(f"*{ending}")
    path.write_bytes(DAMAGE[damage](path.read_bytes()))
    assert [compiles(), compiles()] == [True, False]


def test_code_for_other_types_is_not_run(cache):
    assert kernel(tripled)(0.5) == 1.5
    for_integers, for_floats = sorted(cache.glob("*.nbc"))
    for_integers.write_bytes(for_floats.read_bytes())
    assert compiles()


def test_a_cache_that_cannot_be_written_costs_only_time(cache):
    (index,) = cache.glob("*.nbi")
    index.unlink()
    index.mkdir()
    assert compiles()
