import random
import subprocess
import sys

import numpy as np
import pytest

from agogic import kernels
from agogic.kernels import kernel

FACTOR = 3


@kernel
def scaled(number):
    return FACTOR * number


def fill(numbers, shift):
    for index in range(len(numbers)):
        numbers[index] = scaled(numbers[index]) + shift


@pytest.fixture
def compiles(tmp_path, monkeypatch):
    """As in a new process: whether the kernel had to be compiled."""
    monkeypatch.setenv("NUMBA_CACHE_DIR", str(tmp_path))

    def compiles(dtype=np.int64):
        notices, numbers = [], np.array([14, 1], dtype)
        monkeypatch.setattr(kernels, "on_compiling", [lambda: notices.append(True)])
        kernel(fill)(numbers, 1)
        assert numbers.tolist() == [14 * FACTOR + 1, FACTOR + 1]
        return bool(notices)

    assert compiles()
    return compiles


DAMAGE = {
    "emptied": lambda data: b"",
    "cut": lambda data: data[: len(data) // 2],
    "noise": lambda data: random.Random(0).randbytes(len(data)),
    "blanked": lambda data: data[:64] + bytes(100) + data[164:],
}


@pytest.mark.parametrize("damage", DAMAGE)
def test_damaged_code_is_made_again(compiles, tmp_path, damage):
    (path,) = tmp_path.rglob("*.kernel")
    path.write_bytes(DAMAGE[damage](path.read_bytes()))
    assert [compiles(), compiles()] == [True, False]


def test_code_for_other_types_is_not_run(compiles, tmp_path):
    assert compiles(np.float32)
    one, other = tmp_path.rglob("*.kernel")
    one.write_bytes(other.read_bytes())
    assert sorted([compiles(), compiles(np.float32)]) == [False, True]


def test_a_changed_constant_of_a_called_kernel_is_noticed(compiles, monkeypatch):
    from agogic.kernels.compiler import _jitted

    monkeypatch.setitem(globals(), "FACTOR", 5)
    _jitted.cache_clear()
    assert compiles()
    _jitted.cache_clear()


def test_a_cache_that_cannot_be_written_costs_only_time(compiles, tmp_path):
    (path,) = tmp_path.rglob("*.kernel")
    path.unlink()
    path.mkdir()
    assert compiles()


def test_a_user_with_no_home_can_compile(monkeypatch, tmp_path):
    def homeless(*_, **__):
        raise RuntimeError("could not determine the home directory")

    monkeypatch.delenv("NUMBA_CACHE_DIR", raising=False)
    monkeypatch.setattr("agogic.kernels.store.__file__", str(tmp_path / "store.py"))
    monkeypatch.setattr("platformdirs.user_cache_path", homeless)
    kernel(fill)(numbers := np.ones(1), 0)
    assert numbers.tolist() == [FACTOR]
    assert list(tmp_path.rglob("*.kernel"))


def test_arrays_of_any_layout_and_numbers_arrive_whole():
    @kernel
    def add(source, whole, fraction, flag, target):
        for row in range(source.shape[0]):
            for column in range(source.shape[1]):
                target[row, column] = source[row, column] + whole + fraction * flag

    source, target = np.arange(24, dtype=np.uint8).reshape(4, 6)[::-1, ::2].T, np.zeros((3, 4))
    add(source, np.int32(-(2**30)), np.float32(0.5), True, target)
    assert np.array_equal(target, source + (0.5 - 2**30))


def test_a_failure_inside_is_not_silent():
    @kernel
    def stepping(numbers, step):
        numbers[0] = len(numbers[::step])

    with pytest.raises(RuntimeError, match="stepping"):
        stepping(np.zeros(3), 0)


def test_stored_code_runs_without_numba():
    script = """
import sys, numpy
from agogic.search.lines import best_lines
print(best_lines(numpy.eye(3), numpy.ones(1))[0], "numba" in sys.modules)
"""
    runs = [subprocess.run([sys.executable, "-c", script], capture_output=True, text=True) for _ in range(2)]
    assert runs[1].stdout.split() == ["3.0", "False"]
