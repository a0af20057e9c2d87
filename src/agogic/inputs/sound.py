"""A result's recording, read again for the outputs that hold its sound."""

from agogic.audio.channels import as_floats, by_channel
from agogic.audio.media import SoundTrack
from agogic.audio.spool import BLOCK_SAMPLES, Spool, spool_channels, spool_mono
from agogic.inputs.sources import Inputs
from agogic.search.ranges import blocks

SYNTHESIS_RATE_HZ = 44_100


def mono_sound(inputs: Inputs, rate_hz: int) -> Spool:
    """The stretch that was aligned."""
    if path := inputs.sound_file():
        return spool_mono(SoundTrack(path, inputs.track), rate_hz, inputs.start or 0.0, inputs.end)
    recording = inputs.recording(rate_hz)
    return Spool([recording.samples], rate_hz, recording.start_seconds)


def recorded_sound(inputs: Inputs, start_seconds: float, end_seconds: float) -> Spool:
    """At least this stretch, with all its channels and at its own rate."""
    if path := inputs.sound_file():
        return spool_channels(SoundTrack(path, inputs.track), start_seconds, end_seconds)
    if inputs.held_samples:
        array, rate_hz = by_channel(inputs.held_samples[0]), round(inputs.held_samples[1])
        spans = blocks(array.shape[1], BLOCK_SAMPLES)
        return Spool((as_floats(array[:, span.start : span.stop]) for span in spans), rate_hz)
    return mono_sound(inputs, SYNTHESIS_RATE_HZ)
