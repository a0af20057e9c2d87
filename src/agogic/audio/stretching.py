"""Move a sound's moments to other times, at its own pitch.

FFmpeg's `atempo` does the stretching, but only at a steady ratio, and it may put a moment 20 ms from its place. So the
sound is cut into slices just before the moments that matter, and each is stretched by itself: a slice's start, with
its attack, is where it should be.
"""

from collections.abc import Iterator, Sequence
from contextlib import suppress
from fractions import Fraction
from pathlib import Path
from typing import NamedTuple

import av
import numpy as np

from agogic.audio import wav
from agogic.audio.spool import Spool
from agogic.errors import InputError
from agogic.threads import in_parallel

LEAD_SECONDS, FADE_SECONDS = 0.02, 0.01  # A slice starts so long before its moment, and fades in for so long.
ATTACK_SECONDS = 0.02  # After its moment, this much is not stretched.
SLACK_SECONDS = 0.002  # It may move this far, to meet the waves of the slice before in phase.
SHORTEST_SECONDS = 0.09
SLOWEST, FASTEST = 1 / 4, 50  # A slice that has more room than that is followed by silence.
WIDEST_RATIO = 1.95  # Either way, of one `atempo`, which goes no slower and would skip samples to go faster.
PADDING_SECONDS = 0.15
SILENCE_SECONDS = 10.0  # Silence is made in blocks of this length.
SLICES_AT_ONCE = 64


class _Slice(NamedTuple):
    """In samples."""

    first: int
    stop: int
    target_first: int
    target_stop: int


def write_stretched(path: Path, sound: Spool, runs: Sequence[tuple[np.ndarray, np.ndarray]], seconds: float) -> None:
    """Each run has rising times in the sound's file, and the times to move them to, all later than the run before's.

    Elsewhere the WAV file is silent. It lasts `seconds`, has the sound's rate, channels and depth, and is turned down
    only if it would clip.
    """
    count = max(round(seconds * sound.rate_hz), 1)
    if count * sound.channel_count * sound.sample_bytes > wav.LARGEST_BYTES:
        raise InputError("the sound would pass a WAV file's limit of 4 GB; choose a stretch with --start and --end")
    slices = [one for times, targets in runs for one in _slices(times - sound.start_seconds, targets, sound.rate_hz)]
    blocks = (block / max(sound.peak, 1) for block in _joined(sound, slices, count))
    with path.open("wb") as file:
        wav.write_wav(
            file, blocks, channel_count=sound.channel_count, rate_hz=sound.rate_hz, sample_bytes=sound.sample_bytes
        )


def _slices(times: np.ndarray, targets: np.ndarray, rate_hz: int) -> Iterator[_Slice]:
    kept = [0]
    for index in range(1, len(times)):
        is_apart = min(times[index] - times[kept[-1]], targets[index] - targets[kept[-1]]) >= SHORTEST_SECONDS
        if is_apart or index == len(times) - 1:
            kept.append(index)
    sources, places = np.rint((np.array([times[kept], targets[kept]]) - LEAD_SECONDS) * rate_hz).astype(int).tolist()
    return (one for one in map(_Slice, sources, sources[1:], places, places[1:]) if one.target_stop > one.target_first)


def _joined(sound: Spool, slices: list[_Slice], count: int) -> Iterator[np.ndarray]:
    """Blocks that add up to `count` samples."""
    fade, slack = round(FADE_SECONDS * sound.rate_hz), round(SLACK_SECONDS * sound.rate_hz)
    position, overhang = 0, np.zeros((sound.channel_count, fade), np.float32)

    def silence_until(stop: int) -> Iterator[np.ndarray]:
        nonlocal position, overhang
        while position < min(stop, count):
            block = np.zeros((len(overhang), round(SILENCE_SECONDS * sound.rate_hz)), np.float32)
            block[:, :fade], overhang = _faded(overhang, block[:, :fade]), 0 * overhang
            yield (block := block[:, : min(stop, count) - position])
            position += block.shape[1]

    for first in range(0, len(slices), SLICES_AT_ONCE):
        batch = slices[first : first + SLICES_AT_ONCE]
        for one, samples in zip(batch, in_parallel(lambda one: _stretched(sound, one), batch), strict=True):
            yield from silence_until(one.target_first)
            samples = samples[:, _in_phase(overhang, samples[:, : fade + 2 * slack]) :]
            samples[:, :fade] = _faded(overhang, samples[:, :fade])
            length = one.target_stop - one.target_first
            overhang = samples[:, length : length + fade]
            block = samples[:, position - one.target_first : max(min(one.target_stop, count) - one.target_first, 0)]
            yield block
            position += block.shape[1]
    yield from silence_until(count)


def _stretched(sound: Spool, one: _Slice) -> np.ndarray:
    """With the slack before it, and the slack and a fade after it."""
    fade, slack, padding = (round(s * sound.rate_hz) for s in (FADE_SECONDS, SLACK_SECONDS, PADDING_SECONDS))
    length, wanted = max(one.stop - one.first, 0), one.target_stop - one.target_first + fade + 2 * slack
    source = sound.read(one.first - slack, length + fade + 2 * slack)
    attack = round((LEAD_SECONDS + ATTACK_SECONDS) * sound.rate_hz)
    result = np.zeros((len(source), wanted), np.float32)
    if abs(wanted - source.shape[1]) <= slack or min(wanted, source.shape[1]) < attack + 2 * fade:
        result[:, : source.shape[1]] = source[:, :wanted]
        return result
    ratio = float(np.clip((source.shape[1] - attack) / (wanted - attack), SLOWEST, FASTEST))
    # What comes after the slice is the next attack, which must not be heard twice. So the slice is mirrored instead.
    mirrored = np.pad(source[:, attack:], ((0, 0), (0, round(padding * max(ratio, 1)))), "reflect")
    rest = _at_ratio(mirrored, ratio, sound.rate_hz, min(wanted - attack, round((source.shape[1] - attack) / ratio)))
    if attack + rest.shape[1] < wanted - slack:
        rest *= np.minimum(np.arange(rest.shape[1], 0, -1, dtype=np.float32) / padding, 1)
    result[:, :attack], result[:, attack : attack + rest.shape[1]] = source[:, :attack], rest
    return result


def _at_ratio(samples: np.ndarray, ratio: float, rate_hz: int, count: int) -> np.ndarray:
    """`count` samples of it, played that many times as fast. All channels are cut at the same places."""
    stages = max(int(np.ceil(abs(np.log(ratio)) / np.log(WIDEST_RATIO))), 1)
    layout, graph = f"{len(samples)}c" if len(samples) <= 8 else f"{len(samples)} channels", av.filter.Graph()
    graph.link_nodes(
        graph.add_abuffer(format="flt", sample_rate=rate_hz, layout=layout, time_base=Fraction(1, rate_hz)),
        *(graph.add("atempo", f"{ratio ** (1 / stages):.8f}") for _ in range(stages)),
        graph.add("abuffersink"),
    ).configure()
    # The filter is never told that the sound has ended, since FFmpeg may then abort. Silence pushes the rest out.
    silence = np.zeros((len(samples), round(PADDING_SECONDS * rate_hz * max(ratio, 1))), np.float32)
    blocks, pushed, pulled = [], 0, 0
    while pulled < count:
        block = silence if pushed else samples
        frame = av.AudioFrame.from_ndarray(block.T.reshape(1, -1).copy(), format="flt", layout=layout)
        frame.sample_rate, frame.pts = rate_hz, pushed
        graph.push(frame)
        pushed += frame.samples
        with suppress(av.BlockingIOError):
            while isinstance(done := graph.pull(), av.AudioFrame):
                blocks.append(np.frombuffer(memoryview(done.planes[0]), np.float32, done.samples * len(samples)).copy())
                pulled += done.samples
    return np.concatenate(blocks).reshape(-1, len(samples)).T[:, :count]


def _in_phase(ending: np.ndarray, opening: np.ndarray) -> int:
    """Where in the opening the waves are most like the ending's. If nothing is alike, that is its middle."""
    likeness = sum(np.correlate(own, other) for own, other in zip(opening, ending, strict=True))
    lags = np.linspace(-1, 1, opening.shape[1] - ending.shape[1] + 1)
    return int(np.argmax((np.maximum(likeness, 0) + 1e-20) * (1 - lags**2 / 2)))


def _faded(ending: np.ndarray, opening: np.ndarray) -> np.ndarray:
    return ending + (opening - ending) * np.linspace(0, 1, ending.shape[1], dtype=np.float32)
