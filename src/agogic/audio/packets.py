"""Decoding packet by packet: slower than in bulk, but it keeps time through damage and changes of format."""

import math
from collections.abc import Iterator
from itertools import chain, groupby

import av

from agogic.audio.completeness import HOLE_BYTES, hole_position, tag_position
from agogic.audio.media import BARE_STREAMS, HOLE_SECONDS, Block, SoundTrack, channels_of

NEW_CLOCK_BACK_SECONDS = 1.0  # Time stamps that go back further start anew, as where two files were joined.
NEW_CLOCK_AHEAD_SECONDS = 60.0  # So do a broadcast's that leap further, unless packets were lost.
MOST_READ_ERRORS = 100_000  # A broadcast's reader gives one for each 64 kB of damage.


class PacketReader:
    """`holes` and `broke_off` tell what `blocks` has found so far."""

    def __init__(self, track: SoundTrack) -> None:
        self.track = track
        self.holes: list[tuple[float, float]] = []  # From and to, in seconds.
        self.broke_off = False  # Damage has come since the last sound.

    def blocks(self) -> Iterator[Block]:
        """In order, but with gaps where sound is lost."""
        try:
            with self.track.open() as container:
                stream = container.streams.audio[self.track.number - 1]
                stream.codec_context.thread_count = 1
                layout = stream.codec_context.layout
                runs = groupby(self._placed(container, stream), key=lambda placed: placed[0])
                for (seconds, *_), run in runs:
                    converter = av.AudioResampler("fltp", layout, self.track.rate_hz, self.track.block_samples)
                    for frame in chain((frame for _, frame in run), [None]):
                        for block in converter.resample(frame):
                            yield seconds, channels_of(block)
                            seconds += block.samples / self.track.rate_hz
        except (av.FFmpegError, ValueError) as error:
            raise self.track.unreadable() from error

    def _placed(
        self, container: av.container.InputContainer, stream: av.AudioStream
    ) -> Iterator[tuple[tuple, av.AudioFrame]]:
        """Each frame, after the time and the format of the unbroken run that it belongs to."""
        origin = None
        run: tuple = ()
        due = 0.0
        for frame in self._frames(container, stream):
            stamp = frame.time
            if origin is None:
                stated = float((stream.start_time or 0) * (stream.time_base or 0))
                origin = self.track.origin_seconds(stated if self.broke_off else stamp or 0.0)
            leap = 0.0 if stamp is None else stamp - origin - due
            if run and self._is_new_clock(due, leap):
                origin, leap = origin + leap, 0.0
            if leap > HOLE_SECONDS and (run or self.broke_off):
                self.holes.append((due, due + leap))
            self.broke_off = False
            sample_format = (frame.format.name, frame.layout.name, frame.sample_rate)
            if abs(leap) > self.track.slack_seconds or not run:
                due += leap
                run = (due, *sample_format)
            elif run[1:] != sample_format:
                run = (due, *sample_format)
            due += frame.samples / frame.sample_rate
            frame.pts = None
            yield run, frame

    def _is_new_clock(self, due_seconds: float, leap_seconds: float) -> bool:
        if self.track.format in BARE_STREAMS and not self.broke_off:  # FFmpeg counts them at the first frame's rate.
            return True
        if leap_seconds > NEW_CLOCK_AHEAD_SECONDS:
            is_past_the_end = 0 < self.track.stated_seconds < due_seconds + leap_seconds
            return is_past_the_end or (self.track.format in ("mpeg", "mpegts", "flv") and not self.broke_off)
        return leap_seconds < -NEW_CLOCK_BACK_SECONDS

    def _frames(self, container: av.container.InputContainer, stream: av.AudioStream) -> Iterator[av.AudioFrame]:
        """A bare stream ends at its first large hole, since nothing tells how much time is missing there."""
        is_bare = self.track.format in BARE_STREAMS
        hole_byte, tag_byte = (find(self.track.path) if is_bare else math.inf for find in (hole_position, tag_position))
        bad_bytes = 0
        for packet in self._packets(container, stream):
            position = packet.pos or 0
            if position >= hole_byte:
                break
            try:
                frames = packet.decode()
            except av.FFmpegError:
                if position + packet.size <= tag_byte:
                    self.broke_off = True
                    bad_bytes += len(bytes(packet).rstrip(b"\0"))
                    if is_bare and bad_bytes >= HOLE_BYTES:
                        return
            else:
                yield from (frame for frame in frames if isinstance(frame, av.AudioFrame) and frame.sample_rate)
        # Many MP3 files end in a few bytes of padding or of an unknown tag.
        self.broke_off = hole_byte < math.inf or (self.broke_off and self.track.format != "mp3")

    def _packets(self, container: av.container.InputContainer, stream: av.AudioStream) -> Iterator[av.Packet]:
        for _ in range(MOST_READ_ERRORS):
            try:
                yield from container.demux(stream)
                return
            except (av.FFmpegError, IndexError):  # PyAV gives the latter if a stream appears part of the way.
                self.broke_off = True
