"""What a damaged file has lost, in words for the user."""

import numpy as np

from agogic.audio.recording import Recording

STEP_SECONDS = 0.01
DEAD_SECONDS = 2.0
DEAD_LEVEL = 1e-6  # Of the peak: all that resampling leaves of digital silence.
SOUNDING_LEVEL = 3e-3  # A fade or a decay is below this before it reaches digital silence.
SOUNDING_STEPS = 5
MOST_NAMED = 3

Span = tuple[float, float]  # From and to, in seconds.


def loss_remarks(recording: Recording, holes: list[Span], missing_seconds: float, is_pcm: bool) -> tuple[str, ...]:
    """`holes` are where the time stamps leap, and `missing_seconds` is what the end lacks of the stated length."""
    start, end = recording.start_seconds, recording.start_seconds + recording.seconds
    holes = [hole for hole in holes if hole[1] > start and hole[0] < end]
    remarks = []
    if holes:
        remarks.append(f"the file has lost its sound {_named(holes)}")
    elif is_pcm and (dead := _dead_stops(recording)):
        remarks.append(f"the sound stops dead, as in a damaged file, and is blank {_named(dead)}")
    if missing_seconds:
        remarks.append(f"the sound ends at {end:.1f} s, though the file is said to last {end + missing_seconds:.1f} s")
    return tuple(remarks)


def _dead_stops(recording: Recording) -> list[Span]:
    """Zeros are valid samples, so in uncompressed sound only its sudden end tells a hole from a pause."""
    step = max(round(STEP_SECONDS * recording.rate_hz), 1)
    probes = recording.samples[::step]
    peak = np.abs(probes).max()
    edges = np.flatnonzero(np.diff(np.abs(np.diff(probes)) <= DEAD_LEVEL * peak, prepend=False, append=False))
    runs = step * edges.reshape(-1, 2)
    spans = []
    for first, stop in runs[runs[:, 1] - runs[:, 0] >= DEAD_SECONDS * recording.rate_hz].tolist():
        before = recording.samples[max(first - SOUNDING_STEPS * step, 0) : first + 1]
        if np.ptp(before) > 2 * SOUNDING_LEVEL * peak and np.ptp(recording.samples[first:stop]) < SOUNDING_LEVEL * peak:
            spans.append((first, stop))
    return [(one, other) for one, other in (recording.start_seconds + np.array(spans) / recording.rate_hz).tolist()]


def _named(spans: list[Span]) -> str:
    named = ", ".join(f"from {start:.1f} to {end:.1f} s" for start, end in spans[:MOST_NAMED])
    return named + (f" and in {len(spans) - MOST_NAMED} more places" if len(spans) > MOST_NAMED else "")
