"""Where a recording sounds."""

import numpy as np

from agogic.audio.recording import Recording

BLOCK_SECONDS = 0.02
QUIET_POWER_RATIO = 1e-3  # 30 dB under the loud blocks.


def sounding_span_seconds(recording: Recording) -> tuple[float, float]:
    """From the first sound to the last, leaving out the silence or faint noise at either end."""
    size = min(round(BLOCK_SECONDS * recording.rate_hz), len(recording.samples))
    blocks = recording.samples[: len(recording.samples) // size * size].reshape(-1, size)
    power = np.einsum("ij,ij->i", blocks, blocks)
    sounding = np.flatnonzero(power >= QUIET_POWER_RATIO * np.median(power[power >= min(power.mean(), power.max())]))
    return float(sounding[0] * size / recording.rate_hz), float((sounding[-1] + 1) * size / recording.rate_hz)
