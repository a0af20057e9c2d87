"""The sound track of a file, through FFmpeg's libraries."""

import gc
from collections.abc import Iterator
from functools import cached_property
from pathlib import Path
from typing import Any

import av
import av.filter
import numpy as np

from agogic import limits
from agogic.audio.completeness import is_partial_mp3_frame, lacks_bytes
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
EXACT_SEEKERS = ("wav", "w64", "aiff", "flac", "mov", "matroska")
BLOCK_SAMPLES = 1 << 21  # Over all channels. Each block costs a few waits for the interpreter's lock.
VIDEO_SLACK_SECONDS = 0.008  # How far the samples may stray from their time stamps.
SOUND_SLACK_SECONDS = 0.08  # With no picture to keep in step with, only real losses count.
LONGEST_GAP_SECONDS = 60  # A longer leap of the time stamps is taken for a new clock.
MP3_FRAME_SAMPLES = 1152
MOST_BAD_PACKETS = 100


class SoundTrack:
    def __init__(self, path: FilePath, number: int | None = None) -> None:
        checked_size(path)
        self.path = path
        self._url = f"file:{Path(path).absolute()}"
        try:
            with self._open() as container:
                stream = container.streams.best("audio")
                if not isinstance(stream, av.AudioStream):
                    raise InputError(f"{path}: the file has no sound track")
                tracks = container.streams.audio
                if number is not None:
                    if number not in range(1, len(tracks) + 1):
                        raise InputError(f"{path}: there is no sound track {number}; the file has {len(tracks)}")
                    stream = tracks[number - 1]
                choice = f"sound track {tracks.index(stream) + 1} of {len(tracks)} was used; --track chooses another"
                self.choice_remarks = (choice,) if number is None and len(tracks) > 1 else ()
                codec = stream.codec_context
                if not codec or not codec.sample_rate or not codec.channels:
                    raise self._unreadable()
                self._index = stream.index
                self._format = container.format.name.partition(",")[0]
                self._channel_count = codec.channels
                self.rate_hz: int = codec.sample_rate
                pictures = [v for v in container.streams.video if not v.disposition & v.disposition.attached_pic]
                self._video_starts = [float((v.start_time or 0) * (v.time_base or 0)) for v in pictures]
                own = 0 if pictures else float((stream.duration or 0) * (stream.time_base or 0))
                self._stated_seconds = own or (container.duration or 0) / av.time_base
                self._has_header = self._format != "aac" and (self._format != "mp3" or bool(stream.start_time))
        except (av.FFmpegError, UnicodeError) as error:
            raise self._unreadable() from error
        self._bad_packets = 0

    @property
    def can_seek(self) -> bool:
        return self._format in EXACT_SEEKERS

    @property
    def may_be_too_long(self) -> bool:
        """A quick test, which spares most files without a header the counting of their packets."""
        return not 0 < self._stated_seconds < 3600 * limits.AUDIO_HOURS / 10

    @cached_property
    def seconds(self) -> float:
        """The length, as the header gives it or else by counting the packets."""
        return self._stated_seconds if self._has_header and self._stated_seconds > 0 else self._scan[0]

    def is_cut_short(self, decoded_seconds: float) -> bool:
        if self._format == "mp3" and not self._has_header:
            return is_partial_mp3_frame(self._scan[1], self.rate_hz)
        if self._format in ("flac", "mp3") and self._stated_seconds:
            slack_samples = 3 * MP3_FRAME_SAMPLES if self._format == "mp3" else 16
            return decoded_seconds < self._stated_seconds - slack_samples / self.rate_hz
        return lacks_bytes(self.path) or (self._format in ("aac", "flac") and self._bad_packets > 0)

    def blocks(self, seek_seconds: float = 0.0) -> Iterator[tuple[float, list[np.ndarray]]]:
        """Consecutive blocks from `seek_seconds` or earlier: the time of each, and its channels in float32."""
        origin = None
        if self._video_starts or seek_seconds:
            # Time 0 is where a player starts: at the first picture or the first sound.
            first = next(self._frames(0.0, 256), None)
            origin = min([*self._video_starts, first.time or 0.0]) if first else 0.0
        for frame in self._frames(seek_seconds, BLOCK_SAMPLES // self._channel_count):
            origin = frame.time or 0.0 if origin is None else origin
            channels = [np.frombuffer(memoryview(plane), np.float32, frame.samples) for plane in frame.planes]
            yield (frame.time or 0.0) - origin, channels

    def _frames(self, seek_seconds: float, block_samples: int) -> Iterator[av.AudioFrame]:
        """Reading and decoding run inside a filter graph, which lets other threads work for a whole block."""
        graph = av.filter.Graph()
        graph.threads = 1
        try:
            yield from self._pulled(graph, seek_seconds, block_samples)
        finally:
            # A graph and its filters refer to each other, so the open file and 30 MB of buffers would stay until a
            # full garbage collection. PyAV has no close(), and collecting now would cost a twentieth of a short run.
            for registry in gc.get_referents(graph):
                if isinstance(registry, dict | list):
                    registry.clear()

    def _pulled(self, graph: av.filter.Graph, seek_seconds: float, block_samples: int) -> Iterator[av.AudioFrame]:
        try:
            source = graph.add(
                "amovie",
                filename=self._url,
                format_opts=":".join(f"{key}={value}" for key, value in OPEN_OPTIONS.items()),
                stream_index=str(self._index),
                seek_point=str(seek_seconds),
                discontinuity=str(LONGEST_GAP_SECONDS),
                dec_threads="1",
            )
            # Silence takes the place of sound that has dropped out, so that what follows keeps its time.
            slack_seconds = VIDEO_SLACK_SECONDS if self._video_starts else SOUND_SLACK_SECONDS
            steady = graph.add("aresample", f"min_comp=0.001:min_hard_comp={slack_seconds}:osf=fltp")
            sink = graph.add("abuffersink")
            graph.link_nodes(source, steady, sink).configure()
            graph.set_audio_frame_size(block_samples)
        except av.FFmpegError as error:
            raise self._unreadable() from error
        self._bad_packets = 0
        while True:
            try:
                frame = sink.pull()
            except av.EOFError:
                return
            except av.FFmpegError as error:
                self._bad_packets += 1
                if self._bad_packets > MOST_BAD_PACKETS:
                    raise InputError(f"{self.path}: the sound is damaged, or changes format part of the way") from error
            else:
                assert isinstance(frame, av.AudioFrame)
                yield frame

    @cached_property
    def _scan(self) -> tuple[float, bytes]:
        """The packets' total length in seconds, and the last of them."""
        ticks, last = 0, None
        try:
            with self._open() as container:
                stream = container.streams[self._index]
                for packet in container.demux(stream):
                    if packet.size:
                        ticks, last = ticks + (packet.duration or 0), packet
                return float(ticks * (stream.time_base or 0)), bytes(last) if last else b""
        except av.FFmpegError as error:
            raise self._unreadable() from error

    def _open(self) -> av.container.InputContainer:
        return av.open(self._url, container_options=OPEN_OPTIONS, **TAG_OPTIONS)

    def _unreadable(self) -> InputError:
        with Path(self.path).open("rb") as file:
            if file.read(4) == b"MThd":
                return InputError(f"{self.path}: a MIDI file, not a recording; the score comes first, then the audio")
        cause = "the file is cut short" if lacks_bytes(self.path) else "not a sound or video file, or a damaged one"
        return InputError(f"{self.path}: {cause}")
