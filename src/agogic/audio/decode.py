"""Sound files, videos and arrays into a mono `Recording`."""

import math
from collections.abc import Callable, Iterator
from dataclasses import replace
from functools import partial

import numpy as np
from numpy.typing import ArrayLike

from agogic.audio.bulk import IrregularError, bulk_blocks
from agogic.audio.channels import as_floats, by_channel
from agogic.audio.losses import loss_remarks
from agogic.audio.media import BLOCK_SAMPLES, Block, SoundTrack
from agogic.audio.mixdown import Mixdown
from agogic.audio.packets import PacketReader
from agogic.audio.recording import Recording
from agogic.errors import InputError
from agogic.files.reading import FilePath
from agogic.threads import read_ahead

MOST_CHANNELS = 64
ARRAY_NAME = "the audio array"


def read_audio(
    path: FilePath,
    *,
    rate_hz: int,
    start_seconds: float = 0.0,
    end_seconds: float | None = None,
    track: int | None = None,
) -> Recording:
    """Decode a file's sound, or the stretch of it between two times. `track` counts sound tracks from 1."""
    sound = SoundTrack(path, track)
    choice = f"sound track {sound.number} of {sound.count} was used; --track chooses another"
    choices = (choice,) if track is None and sound.count > 1 else ()
    try:
        recording = _decoded(sound, partial(Mixdown, str(path), sound.rate_hz, rate_hz, start_seconds, end_seconds))
    except InputError as error:
        raise InputError("; ".join([str(error), *choices])) from error
    return replace(recording, remarks=(*choices, *recording.remarks))


def _decoded(track: SoundTrack, new_mixdown: Callable[[], Mixdown]) -> Recording:
    mixdown, packets = new_mixdown(), PacketReader(track)
    if track.may_be_too_long:
        mixdown.check_length(track.seconds)
    try:
        _fill(mixdown, read_ahead(bulk_blocks(track, mixdown.start_seconds)))
    except IrregularError:
        _fill(mixdown := new_mixdown(), packets.blocks())
    if not mixdown.is_full and track.is_cut_short(mixdown.seconds, packets.broke_off):
        whole = math.floor(mixdown.seconds)
        advice = f"; it holds {whole} s, which --end {whole} would align" if whole else ""
        raise InputError(f"{track.path}: the file is cut short or damaged{advice}")
    recording = mixdown.recording()
    missing_seconds = 0.0 if mixdown.is_full else track.missing_seconds(mixdown.seconds)
    return replace(recording, remarks=loss_remarks(recording, packets.holes, missing_seconds, track.is_pcm))


def _fill(mixdown: Mixdown, blocks: Iterator[Block]) -> None:
    for seconds, channels in blocks:
        mixdown.add_at(seconds, channels)
        if mixdown.is_full:
            break


def from_array(
    samples: ArrayLike,
    sample_rate_hz: float,
    *,
    rate_hz: int,
    start_seconds: float = 0.0,
    end_seconds: float | None = None,
) -> Recording:
    """Take samples with channels along the shorter axis, if there are two. Integers span their type's range."""
    try:
        array, source_hz = np.asarray(samples), float(sample_rate_hz)
    except (TypeError, ValueError) as error:
        raise InputError(f"{ARRAY_NAME}: the samples must be an array of numbers, and their rate a number") from error
    if array.dtype.kind not in "fiu" or array.ndim not in (1, 2):
        raise InputError(f"{ARRAY_NAME}: expected real numbers in 1 or 2 dimensions, not {array.dtype} {array.shape}")
    mixdown = Mixdown(ARRAY_NAME, source_hz, rate_hz, start_seconds, end_seconds)
    array = by_channel(array)
    if len(array) > MOST_CHANNELS:
        raise InputError(f"{ARRAY_NAME}: more than {MOST_CHANNELS} channels")
    mixdown.check_length(array.shape[1] / source_hz)
    for first in range(0, array.shape[1] if array.size else 0, BLOCK_SAMPLES):
        mixdown.add(list(as_floats(array[:, first : first + BLOCK_SAMPLES])))
    return mixdown.recording()


def duration_seconds(path: FilePath) -> float:
    """The length of a file's sound, without decoding it."""
    return SoundTrack(path).seconds
