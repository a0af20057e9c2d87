"""Short-time spectra through a filter bank, with a frame in each lane. That is several times as fast as NumPy's FFT.

A frame's even and odd samples are taken as the two parts of a complex signal of half the length, whose transform is
made in passes of radix 4. Any factor that is left over is summed directly, so lengths should be rich in twos.
"""

from functools import cache

import numpy as np

from agogic.kernels import kernel
from agogic.kernels.lanes import LANES, aligned_zeros, broadcast, load, square_root, store


class FilterBank:
    def __init__(self, weights: np.ndarray) -> None:
        """Shaped (bands, bins), for a window of `2 * (bins - 1)` samples."""
        self._weights, touched = np.ascontiguousarray(weights, np.float32), weights != 0
        stops = (touched.shape[1] - touched[:, ::-1].argmax(axis=1)) * touched.any(axis=1)
        self._spans = np.column_stack([touched.argmax(axis=1), stops])

    def bands(
        self, samples: np.ndarray, frames: range, *, window: np.ndarray, hop_samples: int, squared: bool = False
    ) -> np.ndarray:
        """Of the magnitudes or their squares, shaped (bands, frames). Frame t is centred on sample t * hop_samples,
        and beyond its ends the sound is silence."""
        count = -(-len(frames) // LANES) * LANES
        start = frames.start * hop_samples - len(window) // 2
        length = (count + (len(window) - 1) // hop_samples) * hop_samples
        stretch = samples[max(start, 0) : max(start + length, 0)]
        if len(stretch) < length:
            before = min(max(-start, 0), length)
            stretch = np.pad(stretch, (before, length - before - len(stretch)))
        phases = np.ascontiguousarray(stretch.reshape(-1, hop_samples)[:, : len(window)].T, np.float32)
        bands = np.empty((len(self._weights), count), np.float32)
        room = aligned_zeros((len(window) + self._weights.shape[1], LANES))
        terms, bins = room[: len(window)], room[len(window) :]
        _fill_bands(phases, window, *_plan(len(window)), self._weights, self._spans, squared, terms, bins, bands)
        return bands[:, : len(frames)]


@cache
def _plan(length: int) -> tuple[np.ndarray, np.ndarray]:
    """The roots of unity as (cosine, sine), and where the passes leave the terms of each of the first bins."""
    angles, places, rest = -2 * np.pi * np.arange(length) / length, np.zeros(1, int), length // 2
    while rest % 4 == 0:
        rest //= 4
        places = np.concatenate([places + quarter * rest for quarter in range(4)])
    return np.column_stack([np.cos(angles), np.sin(angles)]).astype(np.float32), places


@kernel
def _fill_bands(
    phases: np.ndarray,
    window: np.ndarray,
    roots: np.ndarray,
    places: np.ndarray,
    weights: np.ndarray,
    spans: np.ndarray,
    squared: bool,
    terms: np.ndarray,
    bins: np.ndarray,
    bands: np.ndarray,
) -> None:
    """`phases[i, t]` is sample i of frame t, for as many samples as lie between two frames."""
    half = len(window) // 2
    for frame in range(0, bands.shape[1], LANES):
        for first in range(0, len(window), len(phases)):
            column = frame + first // len(phases)
            for sample in range(first, min(first + len(phases), len(window))):
                store(terms, (sample, 0), load(phases, (sample - first, column)) * window[sample])
        size = half
        while size % 4 == 0:
            _pass(terms, roots, size)
            size //= 4
        for low in range(half // 2 + 1):
            real, imaginary = _summed(terms, roots, places, size, low)
            mirror_real, mirror_imaginary = _summed(terms, roots, places, size, half - low if low else 0)
            even_real, even_imaginary = real + mirror_real, imaginary - mirror_imaginary
            odd_real, odd_imaginary = _turned(imaginary + mirror_imaginary, mirror_real - real, roots, low)
            for place, sign in (low, 1.0), (half - low, -1.0):
                real, imaginary = even_real + odd_real * sign, even_imaginary + odd_imaginary * sign
                power = (real * real + imaginary * imaginary) * 0.25
                store(bins, (place, 0), power if squared else square_root(power))
        for band in range(len(bands)):
            total = broadcast(0.0)
            for place in range(spans[band, 0], spans[band, 1]):
                total += load(bins, (place, 0)) * weights[band, place]
            store(bands, (band, frame), total)


@kernel
def _pass(terms: np.ndarray, roots: np.ndarray, size: int) -> None:
    """Split each transform of this size into four of a quarter of it. A term has two rows: real and imaginary."""
    apart, stride = size // 2, len(roots) // size
    for first in range(0, len(terms), 2 * size):
        for offset in range(size // 4):
            row, root = first + 2 * offset, offset * stride
            a_real, a_imaginary = _term(terms, row)
            b_real, b_imaginary = _term(terms, row + apart)
            c_real, c_imaginary = _term(terms, row + 2 * apart)
            d_real, d_imaginary = _term(terms, row + 3 * apart)
            a_real, c_real = a_real + c_real, a_real - c_real
            a_imaginary, c_imaginary = a_imaginary + c_imaginary, a_imaginary - c_imaginary
            b_real, d_real = b_real + d_real, b_real - d_real
            b_imaginary, d_imaginary = b_imaginary + d_imaginary, b_imaginary - d_imaginary
            _put(terms, row, (a_real + b_real, a_imaginary + b_imaginary))
            _put(terms, row + apart, _turned(c_real + d_imaginary, c_imaginary - d_real, roots, root))
            _put(terms, row + 2 * apart, _turned(a_real - b_real, a_imaginary - b_imaginary, roots, 2 * root))
            _put(terms, row + 3 * apart, _turned(c_real - d_imaginary, c_imaginary + d_real, roots, 3 * root))


@kernel
def _summed(
    terms: np.ndarray, roots: np.ndarray, places: np.ndarray, size: int, index: int
) -> tuple[np.ndarray, np.ndarray]:
    """One bin of the half-length transform, from the `size` terms that the passes have left for it."""
    first = 2 * places[index & (len(places) - 1)]
    real, imaginary = _term(terms, first)
    root, step = 0, 2 * (index & -len(places))
    for offset in range(1, size):
        root += step if root + step < len(roots) else step - len(roots)
        term_real, term_imaginary = _term(terms, first + 2 * offset)
        term_real, term_imaginary = _turned(term_real, term_imaginary, roots, root)
        real, imaginary = real + term_real, imaginary + term_imaginary
    return real, imaginary


@kernel
def _turned(real: np.ndarray, imaginary: np.ndarray, roots: np.ndarray, root: int) -> tuple[np.ndarray, np.ndarray]:
    cosine, sine = roots[root, 0], roots[root, 1]
    return real * cosine - imaginary * sine, imaginary * cosine + real * sine


@kernel
def _term(terms: np.ndarray, row: int) -> tuple[np.ndarray, np.ndarray]:
    return load(terms, (row, 0)), load(terms, (row + 1, 0))


@kernel
def _put(terms: np.ndarray, row: int, term: tuple[np.ndarray, np.ndarray]) -> None:
    store(terms, (row, 0), term[0])
    store(terms, (row + 1, 0), term[1])
