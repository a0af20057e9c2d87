"""The vector instructions do what the plain functions say."""

import numpy as np
import pytest

from agogic.kernels import kernel, machine
from agogic.kernels.lanes import (
    LANES,
    broadcast,
    larger,
    load,
    pair_products,
    place_of_largest,
    smaller,
    square_root,
    store,
    total,
    where_larger,
)


def of_floats(values, results):
    one, other = load(values, (0, 3)), load(values[1], 0)
    store(results, (0, 0), square_root(larger(one, 0.5)) * 3 - other / smaller(one, other))
    store(
        results, (1, 1), where_larger(one, other, broadcast(total(one + other)), broadcast(1.0 * place_of_largest(one)))
    )


def of_integers(values, results):
    one, other = load(values, (0, 3)), load(values[1], 0)
    store(results, (0, 0), pair_products(one, values[1, 0]) + broadcast(7))
    store(results, (1, 1), smaller(larger(one >> 3, -5), other) << 4 | other & 0xFFFF)


def both(function, values):
    plain, compiled = np.zeros((2, *values.shape), values.dtype)
    function(values, plain)
    kernel(function)(values, compiled)
    return plain, compiled


def test_floats():
    plain, compiled = both(of_floats, np.random.default_rng(0).normal(size=(2, 2 * LANES)).astype(np.float32))
    assert compiled == pytest.approx(plain, rel=1e-4)


@pytest.mark.parametrize("lacking", [(), ("avx512",), ("avx",)])
def test_integers_with_each_set_of_instructions(lacking, monkeypatch, tmp_path):
    from agogic.kernels.compiler import _jitted

    triple, name, features = machine.PROCESSOR
    for feature in lacking:
        features = features.replace(f"+{feature}", f"-{feature}")
    monkeypatch.setattr(machine, "PROCESSOR", (triple, name, features))
    monkeypatch.setenv("NUMBA_CACHE_DIR", str(tmp_path))
    _jitted.cache_clear()
    plain, compiled = both(of_integers, np.random.default_rng(0).integers(-(2**31), 2**31, (2, 2 * LANES), np.int32))
    assert np.array_equal(compiled, plain)
