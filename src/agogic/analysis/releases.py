"""When each sound ends, pedal included.

A first network reads each note's strip for signs of damping. A pedal damps many notes at once, and some of them too
faintly to be heard, so a second network also gets what the first found in all the others.
"""

from typing import NamedTuple

import numpy as np

from agogic.analysis.judge import shipped_weights
from agogic.analysis.strokes import ByPitch, coarse_frames
from agogic.audio import pitchgram
from agogic.audio.pitchgram import Pitchgram
from agogic.performance import posteriorgram as grams
from agogic.performance.convolution import UNIT, Network, fixed_point
from agogic.performance.network import COARSE_POOLING, INPUT_STEPS, LONG_OFFSETS, StripReader, Strips
from agogic.search.means import running_mean
from agogic.search.ranges import blocks, expand_ranges
from agogic.threads import in_parallel

PEDAL_SECONDS = 4.0  # The longest that a sound is followed past its written end.
OWN_PARTIALS = [LONG_OFFSETS.index(offset) for offset in (0, 24, 38)]
SHARED_CHANNELS = 6
MANNER_FRAMES = 150  # To either side, how far a player is taken to keep to one touch and one use of the pedal.
BLOCK_FRAMES = 1500


class Ringing(NamedTuple):
    """Each stroke's strip, from its start for as long as it could ring, in order of pitch."""

    order: np.ndarray  # Each strip's stroke.
    strips: Strips
    limit_seconds: np.ndarray  # For each strip.
    inputs: np.ndarray  # In fixed point, shaped (inputs, points). The last row is 1.


def release_seconds(gram: Pitchgram, strokes: np.ndarray) -> np.ndarray:
    """For strokes that sounded."""
    rows, weights = pitchgram.pooled(gram.rows), shipped_weights()
    networks = [Network.stored(weights, name) for name in ("damping", "release")]
    frames, limits = coarse_frames(strokes["seconds"]).clip(0), limit_seconds(gram, strokes)

    def in_block(block: range) -> np.ndarray:
        first, start, stop, last = frames.searchsorted(
            [block.start - MANNER_FRAMES, block.start, block.stop, block.stop + MANNER_FRAMES]
        )
        if start == stop:
            return np.zeros(0)
        ringing = ringing_of(rows, gram.floor, strokes[first:last], limits[first:last])
        ends = _likeliest(ringing, _hazards(ringing, *networks))
        return ends[np.argsort(ringing.order)][start - first : stop - first]

    return np.concatenate(in_parallel(in_block, blocks(int(frames.max()) + 1, BLOCK_FRAMES)))


def limit_seconds(gram: Pitchgram, strokes: np.ndarray) -> np.ndarray:
    """A sound ends when its pitch starts again, if not before."""
    again = strokes["seconds"] + ByPitch(strokes).around(strokes["pitch"], strokes["seconds"])[3]
    latest = np.fmax(strokes["due_seconds"], strokes["seconds"]) + PEDAL_SECONDS
    return np.minimum(np.minimum(again, latest), gram.rows.shape[1] * pitchgram.FRAME_SECONDS)


def ringing_of(rows: np.ndarray, floor: np.ndarray, strokes: np.ndarray, limits: np.ndarray) -> Ringing:
    order = np.argsort(strokes["pitch"], kind="stable")
    strokes, limits = strokes[order], limits[order]
    starts, dues, stops = (coarse_frames(each) for each in (strokes["seconds"], strokes["due_seconds"], limits))
    first = np.floor(starts).astype(int).clip(0)
    strips = Strips(strokes["pitch"], first, np.maximum(np.floor(stops).astype(int) - first, 1))
    counts, frames = strips.frame_counts, strips.frames()
    heard = StripReader(rows, strips).read(0, len(frames))

    floors = floor.take(frames * COARSE_POOLING, mode="clip") * np.float32(1 / INPUT_STEPS)
    partials = heard[OWN_PARTIALS] * np.float32(1 / UNIT) + floors
    peaks = partials[:, strips.offsets[:-1] + np.minimum(2, counts - 1)]
    is_written = ~np.isnan(dues)
    age, overdue, left = ((frames - np.repeat(each, counts)).astype(np.float32) for each in (starts, dues, stops))
    overdue, lengths = np.nan_to_num(overdue, nan=100), np.repeat(np.fmax(dues - starts, 1).astype(np.float32), counts)

    def marks(moments: np.ndarray, weights: np.ndarray | float) -> np.ndarray:
        """How much of these falls near each point's frame."""
        moments, count = (moments - first.min()).clip(0), frames.max() - first.min() + 1
        shares = np.r_[(1 - moments % 1) * weights, moments % 1 * weights]
        return np.sqrt(np.bincount(np.r_[moments, moments + 1].astype(int), shares, count), dtype=np.float32)

    everyone = [marks(starts, 1), marks(starts, strokes["pitch"] < np.percentile(strokes["pitch"], 20))]
    everyone.append(marks(dues[is_written], 1))
    known = [
        *(partials - np.repeat(peaks, counts, axis=1)),
        *(row[frames - first.min()] for row in everyone),
        np.log(age + 2),
        np.maximum(2 - age, 0),
        np.maximum(1 - np.abs(overdue), 0),
        overdue / (np.abs(overdue) + 4),
        (overdue / lengths).clip(max=1),
        np.log(lengths),
        np.repeat(is_written, counts),
        1 / np.maximum(1 - left, 1),
    ]
    return Ringing(order, strips, limits, np.vstack([fixed_point(np.array(known, np.float32)), heard]))


def _hazards(ringing: Ringing, damping: Network, release: Network) -> np.ndarray:
    """For each point, the log odds that the sound ends there if it has not ended yet."""
    signs, frames = _applied(damping, ringing.inputs), ringing.strips.frames()
    frames -= frames.min()
    shared = np.array([np.bincount(frames, np.maximum(row, 0)) for row in signs[:SHARED_CHANNELS]], np.float32)
    counts = np.bincount(frames)
    manner = running_mean(shared, MANNER_FRAMES) / (running_mean(counts, MANNER_FRAMES) + 1)
    together = np.vstack([np.log1p(shared), manner, np.log1p(counts), np.ones(len(counts))], dtype=np.float32)
    return _applied(release, np.vstack([fixed_point(signs), fixed_point(together).take(frames, axis=1)]))[0]


def _applied(network: Network, inputs: np.ndarray) -> np.ndarray:
    return network.outputs(np.pad(inputs, ((0, 0), (network.context_frames,) * 2)))


def _likeliest(ringing: Ringing, hazards: np.ndarray) -> np.ndarray:
    """For each strip, the middle of the short stretch in which the sound most probably ends."""
    strips = ringing.strips
    offsets, counts = strips.offsets, strips.frame_counts
    lasting = np.r_[0, np.cumsum(-np.logaddexp(0, hazards.astype(float)))]
    # One more point for each strip takes the chance that the sound lasts to its limit.
    points = expand_ranges(offsets[:-1], counts + 1)
    alive = np.exp(lasting[points] - np.repeat(lasting[offsets[:-1]], counts + 1))
    firsts, lasts = offsets[:-1] + np.arange(len(counts)), offsets[1:] + np.arange(len(counts))
    chances = alive - np.r_[alive[1:], 0]
    chances[lasts] = alive[lasts]
    seconds = expand_ranges(strips.first_frames, counts + 1) * grams.FRAME_SECONDS + grams.CENTRE_SECONDS
    seconds[lasts] = ringing.limit_seconds
    # A long note's end is vaguer.
    places, (low, high) = np.arange(len(points)), np.repeat([firsts, lasts], counts + 1, axis=1)
    reach = 1 + (places - low) // 10
    sums = np.pad(np.cumsum([chances, chances * seconds], axis=1), ((0, 0), (1, 0)))
    near, moments = sums[:, np.minimum(places + reach, high) + 1] - sums[:, np.maximum(places - reach, low)]
    merits = near + chances / 2
    best = np.maximum.reduceat(places * (merits == np.repeat(np.maximum.reduceat(merits, firsts), counts + 1)), firsts)
    return np.where(best == lasts, ringing.limit_seconds, moments[best] / near[best].clip(1e-12))
