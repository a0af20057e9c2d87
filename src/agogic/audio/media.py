"""What a file says about its sound track, through FFmpeg's libraries."""

import re
from functools import cached_property
from pathlib import Path
from typing import Any

import av
import numpy as np

from agogic import limits
from agogic.audio.completeness import ends_in_zeros, is_partial_mp3_frame, lacks_bytes, mp3_header_seconds
from agogic.errors import InputError
from agogic.files.reading import FilePath, checked_size

# No playlists and no protocols, so that a file can make FFmpeg open nothing but itself.
OPEN_OPTIONS = {
    "protocol_whitelist": "file",
    "max_probe_packets": "4",  # By default, seconds of each WAV are searched for a hidden codec.
    "format_whitelist": "aac,ac3,aiff,amr,ape,asf,au,avi,caf,eac3,flac,flv,matroska,mov,mp3,mpeg,mpegts,ogg,w64,wav,wv",
}
# PyAV 18, the last for Python 3.11, must be told to accept tags that are not UTF-8. Later ones lack the option.
TAG_OPTIONS: dict[str, Any] = {"metadata_errors": "ignore"} if av.__version__.startswith("18.") else {}
SAMPLE_FILES = ("wav", "w64", "aiff", "au", "caf")  # In these, a byte's place gives its time, if the codec is PCM.
BARE_STREAMS = ("mp3", "aac", "ac3", "eac3", "amr")  # No time stamps: what is lost moves all that follows.
BLOCK_SAMPLES = 1 << 19  # Over all channels. Each block costs a few waits for the interpreter's lock.
TIGHT_SLACK_SECONDS = 0.008  # How far the samples may stray from their time stamps.
LOOSE_SLACK_SECONDS = 0.08  # Live recorders' stamps jitter. With no picture to keep in step with, only losses count.
HOLE_SECONDS = 0.2  # A longer leap of the time stamps is lost sound.
SHORTFALL_SECONDS = 1.0  # Containers round their lengths, and count their codecs' delays.
MP3_FRAME_SAMPLES = 1152

Block = tuple[float, list[np.ndarray]]  # Its time, and its channels in float32.


def channels_of(frame: av.AudioFrame) -> list[np.ndarray]:
    return [np.frombuffer(memoryview(plane), np.float32, frame.samples) for plane in frame.planes]


class SoundTrack:
    """`number` counts a file's sound tracks from 1. Without one, the track is the one that a player would take."""

    def __init__(self, path: FilePath, number: int | None = None) -> None:
        checked_size(path)
        self.path = path
        self.url = f"file:{Path(path).absolute()}"
        try:
            with self.open() as container:
                tracks = container.streams.audio
                stream = self._chosen(container, number)
                self.number, self.count, self.index = tracks.index(stream) + 1, len(tracks), stream.index
                codec = stream.codec_context
                if not codec or not codec.sample_rate or not codec.channels:
                    raise self.unreadable()
                self.format = container.format.name.partition(",")[0]
                self.is_pcm = codec.name.startswith("pcm_")
                self.block_samples = BLOCK_SAMPLES // codec.channels
                self.rate_hz: int = codec.sample_rate
                pictures = [v for v in container.streams.video if not v.disposition & v.disposition.attached_pic]
                self._video_starts = [float((v.start_time or 0) * (v.time_base or 0)) for v in pictures]
                self._own_seconds = _track_seconds(stream)
                whole_seconds = (container.duration or 0) / av.time_base
                self.stated_seconds = whole_seconds if pictures else self._own_seconds or whole_seconds
                has_mp3_header = self.format == "mp3" and bool(stream.start_time)
                self._has_header = self.format not in BARE_STREAMS or has_mp3_header  # Or else the length is a guess.
                if has_mp3_header:
                    self._own_seconds = min(self._own_seconds, mp3_header_seconds(path, self.rate_hz))
        except (av.FFmpegError, UnicodeError) as error:
            raise self.unreadable() from error

    def _chosen(self, container: av.container.InputContainer, number: int | None) -> av.AudioStream:
        tracks = container.streams.audio
        best = container.streams.best("audio")
        if not isinstance(best, av.AudioStream):
            raise InputError(f"{self.path}: the file has no sound track")
        if number is not None and number not in range(1, len(tracks) + 1):
            raise InputError(f"{self.path}: there is no sound track {number}; the file has {len(tracks)}")
        return best if number is None else tracks[int(number) - 1]

    @property
    def slack_seconds(self) -> float:
        is_tight = self._video_starts or self.format in ("mov", "mpeg", "mpegts")
        return TIGHT_SLACK_SECONDS if is_tight else LOOSE_SLACK_SECONDS

    @property
    def can_seek(self) -> bool:
        """Whether the time stamp that a seek lands on is the time that reading from the start would give."""
        if self.format in ("mov", "matroska"):
            return self.slack_seconds == TIGHT_SLACK_SECONDS
        return self.format == "flac" or (self.format in SAMPLE_FILES and self.is_pcm)

    @property
    def may_be_too_long(self) -> bool:
        """A quick test, which spares most files without a header the counting of their packets."""
        return not 0 < self.stated_seconds < 3600 * limits.AUDIO_HOURS / 10

    @cached_property
    def seconds(self) -> float:
        """The length, as the header gives it or else by counting the packets."""
        return self.stated_seconds if self._has_header and self.stated_seconds > 0 else self._scan[0]

    def origin_seconds(self, first_stamp_seconds: float) -> float:
        """The time stamp of time 0, which is where a player starts: at the first picture or the first sound."""
        return min([*self._video_starts, first_stamp_seconds])

    def missing_seconds(self, decoded_seconds: float) -> float:
        """By how much the sound falls short of the length that the file states, where that is beyond rounding."""
        missing = (self._own_seconds or self.stated_seconds) - decoded_seconds
        return missing if self._has_header and missing > SHORTFALL_SECONDS else 0.0

    def is_cut_short(self, decoded_seconds: float, broke_off: bool) -> bool:
        """`broke_off` says that the decoder met damage and gave no sound after it."""
        if self.format in ("flac", "mp3") and self._has_header and self._own_seconds:
            slack_samples = 3 * MP3_FRAME_SAMPLES if self.format == "mp3" else 16
            return decoded_seconds < self._own_seconds - slack_samples / self.rate_hz
        if self.format in BARE_STREAMS or self.format == "flac":
            return broke_off or (self.format == "mp3" and is_partial_mp3_frame(self._scan[1], self.rate_hz))
        if lacks_bytes(self.path):
            return True
        # Some containers get their length from the last packet that can be read.
        measures_itself = self.format in ("ogg", "mpeg", "mpegts") or not self.stated_seconds
        in_doubt = measures_itself or self.missing_seconds(decoded_seconds) > 0
        return in_doubt and (broke_off or (self.format not in SAMPLE_FILES and ends_in_zeros(self.path)))

    @cached_property
    def _scan(self) -> tuple[float, bytes]:
        """The packets' total length in seconds, and the last of them."""
        ticks, last = 0, None
        try:
            with self.open() as container:
                stream = container.streams[self.index]
                for packet in container.demux(stream):
                    if packet.size:
                        ticks, last = ticks + (packet.duration or 0), packet
                return float(ticks * (stream.time_base or 0)), bytes(last) if last else b""
        except av.FFmpegError as error:
            raise self.unreadable() from error

    def open(self) -> av.container.InputContainer:
        return av.open(self.url, container_options=OPEN_OPTIONS, **TAG_OPTIONS)

    def unreadable(self) -> InputError:
        cause = "the file is cut short" if lacks_bytes(self.path) else "not a sound or video file, or a damaged one"
        return InputError(f"{self.path}: {cause}")


def _track_seconds(stream: av.AudioStream) -> float:
    """A track's own length, or 0. Matroska has it only as a tag."""
    if not stream.duration and (tag := re.fullmatch(r"(\d+):(\d+):(\d+\.?\d*)", stream.metadata.get("DURATION", ""))):
        return 3600 * float(tag[1]) + 60 * float(tag[2]) + float(tag[3])
    return float((stream.duration or 0) * (stream.time_base or 0))
