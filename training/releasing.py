"""Fit the two networks that find when each sound ends."""

from typing import NamedTuple

import numpy as np
import torch
from fit import Trainee, steppers_for
from misprints import timed_strokes
from takes import Take
from torch.nn import functional

from agogic.analysis.releases import MANNER_FRAMES, SHARED_CHANNELS, limit_seconds, ringing_of
from agogic.analysis.strokes import coarse_frames, without_unisons
from agogic.audio.pitchgram import pooled
from agogic.performance.convolution import UNIT

DAMPING_CHANNELS, RELEASE_CHANNELS, SIGN_COUNT = 24, 16, 16
DAMPING_DILATIONS, RELEASE_DILATIONS = (1, 2, 4), (1, 3, 8)
DAMPER_SECONDS = 0.09
STRETCH_SECONDS = 14
STRETCHES_A_STEP = 2


class Stretch(NamedTuple):
    """By point."""

    inputs: torch.Tensor
    frames: torch.Tensor
    ringing: torch.Tensor  # The chance that the sound has not ended before.
    ending: torch.Tensor  # And then, that it ends here.


def stretch_of(take: Take, rng) -> Stretch:
    gram, strokes = take.performance.pitchgram, timed_strokes(take.notes, take.scene, rng)
    strokes["due_seconds"][rng.random(len(strokes)) < 0.03] = np.nan
    kept = without_unisons(strokes)
    strokes, releases = strokes[kept], take.notes["release_seconds"][kept]
    if take.scene == "pianist":  # A real damper falls some time after its key or the pedal is let go.
        lag = rng.uniform(0, DAMPER_SECONDS) * rng.lognormal(0, 0.25, len(strokes))
        is_damped = releases < limit_seconds(gram, strokes) - 0.025
        releases = np.where(is_damped, np.maximum(releases - lag, strokes["seconds"] + 0.03), releases)
        is_short = is_damped & (strokes["due_seconds"] < limit_seconds(gram, strokes) - 0.025)
        strokes["due_seconds"] = np.maximum(strokes["due_seconds"] - is_short * lag.mean(), strokes["seconds"] + 0.03)
    start = rng.choice(strokes["seconds"])
    chosen = np.abs(strokes["seconds"] - start) < STRETCH_SECONDS / 2
    rows, limits = pooled(gram.rows), limit_seconds(gram, strokes)
    ringing = ringing_of(rows, gram.floor, strokes[chosen], limits[chosen])
    # A sound that is cut off by its own next stroke does not end before that.
    ends = np.where(releases > limits - 0.025, np.inf, coarse_frames(releases))[chosen][ringing.order]
    frames = ringing.strips.frames()
    left = np.repeat(ends, ringing.strips.frame_counts) - frames
    fields = (
        ringing.inputs.T / np.float32(UNIT),
        frames - frames.min(),
        (left + 1).clip(0, 1).astype("f4"),
        (1 - left).clip(0, 1).astype("f4"),
    )
    return Stretch(*map(torch.from_numpy, fields))


def applied(network: Trainee, inputs: torch.Tensor) -> torch.Tensor:
    return network(functional.pad(inputs, (0, 0, *[sum(network.dilations)] * 2))[None])[0].T


def with_shared(signs: torch.Tensor, frames: torch.Tensor) -> torch.Tensor:
    """As the package pools them."""
    counts = torch.bincount(frames).float()[:, None]
    shared = torch.zeros(len(counts), SHARED_CHANNELS).index_add(0, frames, signs[:, :SHARED_CHANNELS].relu())
    places = torch.arange(len(counts))
    low, high = (places - MANNER_FRAMES).clamp(0), (places + MANNER_FRAMES + 1).clamp(max=len(counts))
    sums = functional.pad(torch.hstack([shared, counts]).cumsum(0), (0, 0, 1, 0))
    means = (sums[high] - sums[low]) / (high - low)[:, None]
    together = torch.hstack(
        [shared.log1p(), means[:, :-1] / (means[:, -1:] + 1), counts.log1p(), torch.ones_like(counts)]
    )
    return torch.hstack([signs, together.index_select(0, frames)])


def fit_releases(takes: list[Take], *, steps: int, seed: int) -> dict[str, np.ndarray]:
    torch.manual_seed(seed)
    torch.backends.mkldnn.enabled = False  # It prepares itself anew for each length of input.
    rng = np.random.default_rng(seed)

    def drawn() -> Stretch:
        return stretch_of(takes[rng.integers(len(takes))], rng)

    sample = torch.cat([drawn().inputs[::8] for _ in range(100)])
    damping = Trainee(sample[None], DAMPING_CHANNELS, DAMPING_DILATIONS, [0.0] * SIGN_COUNT)
    release = Trainee(
        torch.randn(1, 9999, SIGN_COUNT + 2 * SHARED_CHANNELS + 2), RELEASE_CHANNELS, RELEASE_DILATIONS, [-3.0]
    )
    steppers = steppers_for([damping, release], steps)
    for _ in range(steps):
        damping.zero_grad()
        release.zero_grad()
        for stretch in (drawn() for _ in range(STRETCHES_A_STEP)):
            hazards = applied(release, with_shared(applied(damping, stretch.inputs), stretch.frames))[:, 0]
            loss = functional.binary_cross_entropy_with_logits(
                hazards, stretch.ending, stretch.ringing, reduction="sum"
            )
            (loss / (stretch.ringing.sum() + 500)).backward()
        for stepper in steppers:
            stepper.step()
    return damping.arrays("damping") | release.arrays("release")
