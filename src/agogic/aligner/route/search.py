"""One search for the route at one resolution, key and tempo."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from agogic.aligner.route.frames import FrameGains, heard_features, written_features
from agogic.audio.spectra import blocks
from agogic.methods.base import Anchor
from agogic.performance import posteriorgram as grams
from agogic.performance.network import SUSTAIN
from agogic.score.grid import Grid, grid_of
from agogic.score.model import Score
from agogic.search.route import Block, Moves, Route, best_route

BLOCK_FRAMES = 128
CORRIDOR_SECONDS = 25.0
SHUNNED_SECONDS = 2.0
LEAST_MATCH = 0.3

# As shares of what a frame of good playing earns:
WAIT_SHARE = 0.43
STEP_SHARES = np.array([0.25, 0, 0.25, 0.625, 1.125])  # The cost of moving on by 0 to 4 slots.

# Prices, as the time that it takes good playing to earn them:
JUMP_SECONDS = 0.15
STOP_SECONDS = 0.7
TRIM_SECONDS = 1.0  # Starting after the beginning, or ending before the end.
LEAP_SECONDS, HUSHED_LEAP_SECONDS = 1.6, 0.48  # The second after a silence.
MID_BAR_SECONDS = 0.15  # More for a leap that lands off a barline.
PIN_SECONDS = 1000.0  # Missing an anchor, or trimming where that is not allowed.


@dataclass(frozen=True, eq=False)
class AudioFrames:
    """A heard roll in frames of `pooling` of its own."""

    roll: np.ndarray
    pooling: int

    @property
    def frame_seconds(self) -> float:
        return self.pooling * grams.FRAME_SECONDS

    @cached_property
    def features(self) -> np.ndarray:
        return heard_features(self.roll, self.pooling)

    @cached_property
    def hush(self) -> np.ndarray:
        """For each frame, how silent the second before it was, from 0 to 1."""
        silent = np.clip(1 - 2 * (self.features[SUSTAIN] ** 2).sum(axis=0), 0, 1)
        reach = max(round(1 / self.frame_seconds), 1)
        return np.convolve(silent, np.ones(reach) / reach)[: len(silent)]


@dataclass(frozen=True, eq=False)
class ScoreFrames:
    """A score in slots that last one frame each when it is played `stretch` times as slowly as written."""

    score: Score
    pooling: int
    stretch: float

    @cached_property
    def grid(self) -> Grid:
        slot_seconds = self.pooling * grams.FRAME_SECONDS / self.stretch
        return grid_of(self.score, slot_seconds=slot_seconds, longest_step=len(STEP_SHARES) - 1)

    @cached_property
    def features(self) -> np.ndarray:
        return written_features(self.grid, self.pooling)

    @cached_property
    def tacet(self) -> np.ndarray:
        """Which slots lie a second or more from any note."""
        reach = max(round(1 / (self.pooling * grams.FRAME_SECONDS)), 1)
        sounding = (self.features.max(axis=(0, 1)) > 0.01) | self.grid.dead
        return np.convolve(sounding, np.ones(2 * reach + 1))[reach:-reach] == 0


@dataclass(frozen=True, eq=False)
class RouteSearch:
    audio_frames: AudioFrames
    score_frames: ScoreFrames
    transpositions: np.ndarray  # The transposition of each lane.
    match: float  # The gain expected of a frame. Every cost is in proportion to it.
    anchors: Sequence[Anchor] = ()
    guide: "RouteFit | None" = None  # Search only near this.
    shunned: np.ndarray | None = None  # For each frame, a slot near which playing earns nothing.
    slip_seconds: float = np.inf  # A change of key costs what this much playing earns.
    may_leap: bool | np.ndarray = True  # At all, or in each frame.
    may_trim: bool = True  # Start after the beginning, or stop before the end.

    @property
    def second(self) -> float:
        """What a second of good playing earns."""
        return self.match / self.audio_frames.frame_seconds

    @cached_property
    def frame_gains(self) -> FrameGains:
        return FrameGains.of(
            self.audio_frames.features, self.score_frames.features, self.score_frames.grid.dead, self.transpositions
        )

    @cached_property
    def wait_gains(self) -> np.ndarray:
        """A share of a good match; and about what a rest earns, or silence would be lured to one."""
        return np.maximum(WAIT_SHARE * self.match, self.frame_gains.rest_gains - 0.05 * self.match)

    @cached_property
    def pins(self) -> list[tuple[int, int]]:
        """The frame and slot of each anchor."""
        grid, frame_seconds = self.score_frames.grid, self.audio_frames.frame_seconds
        slots = grid.slots_at(np.array([anchor.quarter for anchor in self.anchors])).astype(int).clip(0, grid.size - 1)
        frames = [min(int(anchor.seconds / frame_seconds), len(self.wait_gains) - 1) for anchor in self.anchors]
        return list(zip(frames, slots.tolist(), strict=True))

    @cached_property
    def moves(self) -> Moves:
        grid, second = self.score_frames.grid, self.second
        step_costs = self.match * STEP_SHARES
        sources, targets, lengths = grid.jumps(grid.score.form.links)
        onsets = grid.slots_at(grid.score.notes["quarter"]).astype(int).clip(0, grid.size - 1)
        start_costs, end_costs = np.full((2, grid.size), second * (TRIM_SECONDS if self.may_trim else PIN_SECONDS))
        start_costs[onsets[0]] = 0
        for measure in grid.score.form.final_measures:
            stop = grid.first_slots[measure] + grid.slot_counts[measure]
            end_costs[onsets[onsets < stop].max(initial=0) : stop] = 0
        landing_costs = np.full(grid.size, MID_BAR_SECONDS * second)
        landing_costs[grid.first_slots] = 0
        jumps = sources, targets, step_costs[lengths] + JUMP_SECONDS * second
        stop_cost, slip_cost = STOP_SECONDS * second, self.slip_seconds * second
        return Moves(step_costs, *jumps, start_costs, end_costs, landing_costs, stop_cost, slip_cost)

    def run(self) -> "RouteFit":
        return RouteFit(self, best_route(self._blocks(), self.moves, len(self.transpositions)))

    def _blocks(self) -> Iterator[Block]:
        leap_seconds = np.interp(self.audio_frames.hush, [0, 1], [LEAP_SECONDS, HUSHED_LEAP_SECONDS])
        leap_costs = np.where(self.may_leap, self.second * leap_seconds, np.inf)
        for frames in blocks(len(leap_costs), BLOCK_FRAMES):
            span = slice(frames.start, frames.stop)
            pins = [(frame - frames.start, slot) for frame, slot in self.pins if frame in frames]
            first, stop = (0, self.score_frames.grid.size) if pins else self._corridor(frames)
            gains = self.frame_gains.gains(frames, first, stop)
            gains -= self.wait_gains[span, None, None]
            # While the score is silent for long, others may be playing.
            tacet = np.flatnonzero(self.score_frames.tacet[first:stop])
            gains[:, :, tacet] = np.maximum(gains[:, :, tacet], 0)
            if self.shunned is not None:
                distances = (
                    np.abs(np.arange(first, stop) - self.shunned[span, None, None]) * self.audio_frames.frame_seconds
                )
                gains = np.where(distances < SHUNNED_SECONDS, np.minimum(gains, 0), gains)
            for frame, slot in pins:
                gains[frame, :, slot] += PIN_SECONDS * self.second
            yield Block(first, gains, leap_costs[span])

    def _corridor(self, frames: range) -> tuple[int, int]:
        """The slots around all that the guide passes at about the time of these frames."""
        grid, guide = self.score_frames.grid, self.guide
        if guide is None:
            return 0, grid.size
        ratio = self.audio_frames.pooling / guide.search.audio_frames.pooling
        margin = round(3 / guide.search.audio_frames.frame_seconds) + 2
        passed = guide.route.positions[max(int(frames.start * ratio) - margin, 0) : int(frames.stop * ratio) + margin]
        low, high = grid.slots_at(guide.search.score_frames.grid.quarters_at(np.array([passed.min(), passed.max()])))
        reach = CORRIDOR_SECONDS / self.audio_frames.frame_seconds
        return max(int(low - reach), 0), min(int(high + reach) + 1, grid.size)


@dataclass(frozen=True, eq=False)
class RouteFit:
    search: RouteSearch
    route: Route

    @cached_property
    def gains(self) -> np.ndarray:
        """What each frame earns above chance."""
        played = self.search.frame_gains.along(self.route.lanes, self.route.positions)
        in_notes = self.route.playing & ~self.search.score_frames.tacet[self.route.positions]
        return np.where(in_notes, played.clip(-1), self.search.wait_gains)

    @property
    def match(self) -> float:
        """The gain of a frame where the playing is clearly this score."""
        played = self.gains[self.route.playing & ~self.search.score_frames.tacet[self.route.positions]]
        reach = min(max(round(4 / self.search.audio_frames.frame_seconds), 1), len(played))
        typical = np.percentile(np.convolve(played, np.ones(reach) / reach, "valid"), 60) if reach else 0
        return max(float(typical), LEAST_MATCH)

    @property
    def measured_stretch(self) -> float:
        """How much slower than written the route mostly goes."""
        route, reach = self.route, max(round(3 / self.search.audio_frames.frame_seconds), 2)
        breaks = np.cumsum(route.leapt | route.jumped | ~route.playing)
        steps = (route.positions[reach:] - route.positions[:-reach])[breaks[reach:] == breaks[:-reach]]
        steps = np.sort(steps[steps > 0])
        middle = steps[len(steps) // 4 : len(steps) - len(steps) // 4]
        return self.search.score_frames.stretch * (reach / float(middle.mean()) if len(middle) else 1)
