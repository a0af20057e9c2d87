"""Decoding inside an FFmpeg filter graph, which is the fast way and lets other threads work for a whole block.

A graph can neither follow a change of format nor say what it lost, so it gives up on any file that is not regular.
"""

import gc
import math
from collections.abc import Generator, Iterator
from contextlib import closing

import av
import av.filter
from av.filter.context import FilterContext

from agogic.audio.completeness import ends_in_tag, hole_position, is_chained_ogg
from agogic.audio.media import BARE_STREAMS, HOLE_SECONDS, OPEN_OPTIONS, SAMPLE_FILES, Block, SoundTrack, channels_of

SEEK_LEAD_SECONDS = 5  # Lets a lossy decoder settle.
# Picks each frame's output: 1 until the time stamps leap, 2 for the frame that leaps, and none from then on.
# Variable 0 holds the time at which the next frame is due, and variable 1 whether the leap has come.
UNTIL_A_LEAP = (
    f"if(ld(1), 0, st(1, gt(n, 0) * gt(abs(t - ld(0)), {HOLE_SECONDS})); st(0, t + samples_n / sample_rate); 1 + ld(1))"
)


class IrregularError(Exception):
    """The track has to be read packet by packet."""


def bulk_blocks(track: SoundTrack, start_seconds: float) -> Iterator[Block]:
    """Consecutive blocks from `start_seconds` or earlier."""
    if track.format in BARE_STREAMS and hole_position(track.path) < math.inf:  # Decoders pass over zeros.
        raise IrregularError
    if track.format == "ogg" and is_chained_ogg(track.path):  # The stated length may be only the first link's.
        raise IrregularError
    origin, seek_seconds, seconds = None, 0.0, None
    if track.can_seek and SEEK_LEAD_SECONDS < start_seconds < track.seconds:
        with closing(_frames(track, 0.0, 256)) as frames:
            first = next(frames, None)
        origin = track.origin_seconds(first.time or 0.0 if first else 0.0)
        seek_seconds = start_seconds - SEEK_LEAD_SECONDS
    with closing(_frames(track, seek_seconds, track.block_samples)) as frames:
        for frame in frames:
            if seconds is None:
                stamp = frame.time or 0.0
                seconds = stamp - (track.origin_seconds(stamp) if origin is None else origin)
                if seek_seconds and (frame.time is None or seconds > start_seconds):
                    raise IrregularError
            yield seconds, channels_of(frame)
            seconds += frame.samples / track.rate_hz
    if track.missing_seconds(seconds or 0.0):  # A graph takes an error in reading for the end of the file.
        raise IrregularError


def _frames(track: SoundTrack, seek_seconds: float, block_samples: int) -> Generator[av.AudioFrame, None, None]:
    graph = av.filter.Graph()
    graph.threads = 1
    try:
        sink, leaps = _build(graph, track, seek_seconds)
        graph.set_audio_frame_size(block_samples)
        yield from _pulled(sink, track)
        if leaps and next(_pulled(leaps, track), None):
            raise IrregularError
    except av.FFmpegError as error:
        raise IrregularError from error
    finally:
        # A graph and its filters refer to each other, so the open file and 30 MB of buffers would stay until a
        # full garbage collection. PyAV has no close(), and collecting now would cost a twentieth of a short run.
        for registry in gc.get_referents(graph):
            if isinstance(registry, dict | list):
                registry.clear()


def _build(
    graph: av.filter.Graph, track: SoundTrack, seek_seconds: float
) -> tuple[FilterContext, FilterContext | None]:
    """The sink for the sound and, if the track has time stamps, one for the first frame whose stamp leaps."""
    source = graph.add(
        "amovie",
        filename=track.url,
        format_opts=":".join(f"{key}={value}" for key, value in OPEN_OPTIONS.items()),
        stream_index=str(track.index),
        seek_point=str(seek_seconds),
        dec_threads="1",
    )
    leaps = None
    if track.format not in BARE_STREAMS + SAMPLE_FILES:
        guard, leaps = graph.add("aselect", expr=UNTIL_A_LEAP, outputs="2"), graph.add("abuffersink")
        source.link_to(guard)
        guard.link_to(leaps, 1)
        source = guard
    # Silence takes the place of a moment that has dropped out, so that what follows keeps its time.
    steady = graph.add("aresample", f"min_comp=0.001:min_hard_comp={track.slack_seconds}:osf=fltp")
    # All frames made for one link are as large as its largest. Without a link of their own, the thousand small
    # frames that wait to become a block would each reserve a whole block's memory.
    apart, sink = graph.add("anull"), graph.add("abuffersink")
    graph.link_nodes(source, steady, apart, sink).configure()
    return sink, leaps


def _pulled(sink: FilterContext, track: SoundTrack) -> Iterator[av.AudioFrame]:
    while True:
        try:
            frame = sink.pull()
        except av.EOFError:
            return
        except av.InvalidDataError:
            if track.format != "mp3" or not ends_in_tag(track.path):  # A tag is handed to the decoder as if sound.
                raise
        else:
            assert isinstance(frame, av.AudioFrame)
            yield frame
