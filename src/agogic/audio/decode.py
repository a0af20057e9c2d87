"""Sound files, videos and arrays into a mono `Recording`."""

import math
from dataclasses import replace

import numpy as np
from numpy.typing import ArrayLike

from agogic.audio.media import BLOCK_SAMPLES, SoundTrack
from agogic.audio.mixdown import Mixdown
from agogic.audio.recording import Recording
from agogic.errors import InputError
from agogic.files.reading import FilePath

SEEK_LEAD_SECONDS = 5  # Lets a lossy decoder settle.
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
    mixdown = Mixdown(str(path), sound.rate_hz, rate_hz, start_seconds, end_seconds)
    if sound.may_be_too_long:
        mixdown.check_length(sound.seconds)
    seeks = sound.can_seek and SEEK_LEAD_SECONDS < start_seconds < sound.seconds
    for index, (seconds, channels) in enumerate(sound.blocks(start_seconds - SEEK_LEAD_SECONDS if seeks else 0.0)):
        if not index:
            mixdown.skip_to(seconds)
        mixdown.add(channels)
        if mixdown.is_full:
            break
    if not mixdown.is_full and sound.is_cut_short(mixdown.seconds):
        whole = math.floor(mixdown.seconds)
        advice = f"; it holds {whole} s, which --end {whole} would align" if whole else ""
        raise InputError(f"{path}: the file is cut short or damaged{advice}")
    return replace(mixdown.recording(), remarks=sound.choice_remarks)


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
    array = np.atleast_2d(array)
    array = array.T if array.shape[0] > array.shape[1] else array
    if len(array) > MOST_CHANNELS:
        raise InputError(f"{ARRAY_NAME}: more than {MOST_CHANNELS} channels")
    mixdown.check_length(array.shape[1] / source_hz)
    for first in range(0, array.shape[1] if array.size else 0, BLOCK_SAMPLES):
        with np.errstate(over="ignore"):
            block = array[:, first : first + BLOCK_SAMPLES].astype(np.float32, order="C")
        if array.dtype.kind != "f":
            block /= 2 ** (8 * min(array.itemsize, 4) - 1)
            block -= array.dtype.kind == "u"
        mixdown.add(list(block))
    return mixdown.recording()


def duration_seconds(path: FilePath) -> float:
    """The length of a file's sound, without decoding it."""
    return SoundTrack(path).seconds
