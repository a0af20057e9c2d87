"""A network of dilated convolutions along time, run in 16-bit fixed point.

That takes half the instructions of floating point, and moves a log odds by about a hundredth. Channels go in pairs,
with the two values of a point in one int32.
"""

from collections.abc import Mapping
from dataclasses import dataclass
from functools import cached_property
from itertools import pairwise
from typing import Self

import numpy as np

from agogic.kernels import kernel
from agogic.kernels.lanes import LANES, aligned_zeros, broadcast, larger, load, pair_products, smaller, store

UNIT = 320  # What stands for 1 in an input or an output.
GROWTH = 2.0  # By about so much each layer's values exceed the last's, so its unit is that much smaller.
LARGEST = 32_767
MOST_WEIGHT_BITS = 14  # After the point. A sum then has room for four times the largest value.
TILE_POINTS, TILE_CHANNELS = 2 * LANES, 4  # What is summed at once.
RUN_POINTS = 1024  # Few enough to stay in the processor's cache.


@dataclass(frozen=True, eq=False)
class Network:
    """Each layer has three taps, and rectifies what it reads. Each matrix's last column is its bias."""

    entry: np.ndarray  # (channels, inputs), of which the last is a constant 1.
    layers: np.ndarray  # (layers, channels, 3 * channels + 1)
    dilations: np.ndarray
    readout: np.ndarray  # (outputs, channels + 1)

    @classmethod
    def stored(cls, arrays: Mapping[str, np.ndarray], name: str) -> Self:
        return cls(*(arrays[f"{name}_{part}"] for part in ("entry", "layers", "dilations", "readout")))

    @property
    def context_frames(self) -> int:
        return int(self.dilations.sum())

    def outputs(self, inputs: np.ndarray) -> np.ndarray:
        """From int16 shaped (inputs, points), for all the points but the context at either end."""
        plan, weights = self._fixed
        # With room for the last tile to run over. An odd count of lanes spreads the rows over the cache.
        room = aligned_zeros((2, int(plan[:, :2].max()), RUN_POINTS + TILE_POINTS + LANES), np.int32)
        outputs = np.empty((len(self.readout), inputs.shape[1] - 2 * self.context_frames), np.float32)
        _run(inputs, plan, weights, room, outputs)
        return outputs

    @cached_property
    def _fixed(self) -> tuple[np.ndarray, np.ndarray]:
        """For each layer its pairs of channels in and out, taps, dilation and weights' bits; and all the weights.

        These are in the order in which they are used: for each tile of channels, its biases and then each pair's.
        """
        entry = np.pad(self.entry, ((0, 0), (0, 1 + self.entry.shape[1] % 2)))
        matrices = entry, *self.layers, np.pad(self.readout, ((0, -len(self.readout) % TILE_CHANNELS), (0, 0)))
        units = pairwise([UNIT, *(UNIT / GROWTH ** np.arange(len(matrices) - 1)), UNIT])
        plan, weights = [], []
        for matrix, dilation, (unit_in, unit_out) in zip(matrices, [0, *self.dilations, 0], units, strict=True):
            factors = matrix[:, :-1] * (unit_out / unit_in)
            bits = min(int(np.log2(LARGEST / np.abs(factors).max(initial=1))), MOST_WEIGHT_BITS)
            pairs = np.rint(factors * 2**bits).astype(np.int16, order="C").view(np.int32)
            biases = np.rint((matrix[:, -1:] * unit_out + 0.5) * 2**bits).astype(np.int32)
            tiles = np.hstack([biases, pairs]).reshape(len(matrix) // TILE_CHANNELS, TILE_CHANNELS, -1)
            weights.append(tiles.transpose(0, 2, 1).reshape(-1, TILE_CHANNELS))
            taps = 3 if dilation else 1
            plan.append((pairs.shape[1] // taps, len(matrix) // 2, taps, dilation, bits))
        return np.array(plan, np.int64), np.concatenate(weights)


def fixed_point(values: np.ndarray) -> np.ndarray:
    return np.rint(values * np.float32(UNIT)).clip(-LARGEST, LARGEST).astype(np.int16)


@kernel
def _run(inputs: np.ndarray, plan: np.ndarray, weights: np.ndarray, room: np.ndarray, outputs: np.ndarray) -> None:
    context = inputs.shape[1] - outputs.shape[1]
    for first in range(0, outputs.shape[1], RUN_POINTS - context):
        count = min(RUN_POINTS, inputs.shape[1] - first)
        for pair in range(plan[0, 0]):
            lows, highs = inputs[2 * pair, first:], inputs[min(2 * pair + 1, len(inputs) - 1), first:]
            packed = room[0, pair]
            for point in range(count):
                packed[point] = np.int32(highs[point]) << 16 | np.uint16(lows[point])
        used = 0
        for layer in range(len(plan)):
            count -= 2 * plan[layer, 3]
            least = -LARGEST if layer == len(plan) - 1 else 0
            used += _layer(room[layer % 2], room[1 - layer % 2], count, plan[layer], weights[used:], least)
        for output in range(len(outputs)):
            packed, values, shift = room[len(plan) % 2, output // 2], outputs[output, first:], 16 * (output % 2)
            for point in range(count):
                values[point] = np.float32(np.int16(packed[point] >> shift)) * np.float32(1 / UNIT)


@kernel
def _layer(
    source: np.ndarray, target: np.ndarray, count: int, plan: np.ndarray, weights: np.ndarray, least: int
) -> int:
    """Returns how many rows of weights it has used."""
    pairs_in, pairs_out, taps, dilation, bits = plan[0], plan[1], plan[2], plan[3], plan[4]
    row = 0
    for point in range(0, count, TILE_POINTS):
        row = 0
        for out in range(0, pairs_out, 2):
            a = next_a = broadcast(weights[row, 0])
            b = next_b = broadcast(weights[row, 1])
            c = next_c = broadcast(weights[row, 2])
            d = next_d = broadcast(weights[row, 3])
            row += 1
            for tap in range(taps):
                at = point + tap * dilation
                for pair in range(pairs_in):
                    these, following = load(source, (pair, at)), load(source, (pair, at + LANES))
                    of_a, of_b, of_c, of_d = _four(weights, row + pair)
                    a, next_a = a + pair_products(these, of_a), next_a + pair_products(following, of_a)
                    b, next_b = b + pair_products(these, of_b), next_b + pair_products(following, of_b)
                    c, next_c = c + pair_products(these, of_c), next_c + pair_products(following, of_c)
                    d, next_d = d + pair_products(these, of_d), next_d + pair_products(following, of_d)
                row += pairs_in
            store(target, (out, point), _paired(a, b, bits, least))
            store(target, (out, point + LANES), _paired(next_a, next_b, bits, least))
            store(target, (out + 1, point), _paired(c, d, bits, least))
            store(target, (out + 1, point + LANES), _paired(next_c, next_d, bits, least))
    return row


@kernel
def _four(weights: np.ndarray, row: int) -> tuple[int, int, int, int]:
    at = np.uint64(row)  # Spares the check for a negative index.
    return weights[at, 0], weights[at, 1], weights[at, 2], weights[at, 3]


@kernel
def _paired(lows: np.ndarray, highs: np.ndarray, bits: int, least: int) -> np.ndarray:
    lows, highs = smaller(larger(lows >> bits, least), LARGEST), smaller(larger(highs >> bits, least), LARGEST)
    return highs << 16 | lows & 0xFFFF
