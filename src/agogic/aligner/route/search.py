"""One search for the route, at one resolution and tempo."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from functools import cached_property
from typing import NamedTuple

import numpy as np

from agogic.aligner.route.corridors import around_guide, around_leaders
from agogic.aligner.route.frames import DRUM_PACE
from agogic.aligner.route.gains import FrameGains
from agogic.aligner.route.habits import Habits
from agogic.aligner.route.prices import EARLY_END_NATS, Reluctance, leap_costs, masked_gains, moves_through
from agogic.aligner.route.steering import Steering
from agogic.kernels import kernel
from agogic.methods.base import Anchor
from agogic.score.grid import Grid
from agogic.search.means import running_mean
from agogic.search.route import Block, Moves, Route, best_route

ELSEWHERE_SECONDS = 1.5  # Two routes that are closer than this read the score in the same way.
RUSHED_PACE, RUSHED_SHARE = 1.5, 0.8  # Faster than this, while earning less than this of the typical.
HEARD_SHARE = 0.4  # Of what a route typically earns. Where it earns less, its notes are hardly heard.


class Guide(NamedTuple):
    """Another route, without its search's tables."""

    quarters: np.ndarray  # Written, for each of its frames.
    frame_seconds: float


class Leaning(NamedTuple):
    slots: np.ndarray  # For each frame, as is the bonus for playing near there.
    bonuses: np.ndarray


@dataclass(frozen=True, eq=False)
class RouteSearch:
    """It has a lane for each key, and a last one in which the score is played but not heard: it is *masked*."""

    gains: FrameGains
    habits: Habits
    solo: bool
    slips: tuple[int, ...] = (0,)  # The keys, in semitones from the main transposition.
    ends_quietly: bool = False  # Then the playing has stopped by the end, and that stop is no surprise.
    anchors: Sequence[Anchor] = ()
    may_leap: bool | np.ndarray = True  # At all, or in each frame.
    reluctance: Reluctance = field(default_factory=Reluctance)
    guide: Guide | None = None  # Search only near this.
    leaning: Leaning | None = None

    @property
    def grid(self) -> Grid:
        return self.gains.score.grid

    @property
    def frame_seconds(self) -> float:
        return self.gains.audio.frame_seconds

    @property
    def transpositions(self) -> np.ndarray:
        return self.gains.transposition + np.array(self.slips)

    @cached_property
    def moves(self) -> Moves:
        moves = moves_through(self.gains.score, self.habits, self.reluctance, self.slips, self.solo)
        return moves._replace(end_refunds=moves.stop_cost * (self.ends_quietly & (moves.end_costs == 0)))

    def run(self) -> "RouteFit":
        leaders: list[int] = []
        return RouteFit(self, best_route(self._blocks(leaders), self.moves, leaders))

    def _blocks(self, leaders: list[int]) -> Iterator[Block]:
        grid, audio = self.grid, self.gains.audio
        leaps = np.where(self.may_leap, leap_costs(audio, self.habits, self.reluctance), np.inf)
        masked, step_scales = masked_gains(self.gains), audio.novelty * (1 if audio.is_pitched else DRUM_PACE)
        steering = Steering.by(self.anchors, grid, self.frame_seconds, audio.count)
        for frames, slots in self._corridor(leaders):
            span = slice(frames.start, frames.stop)
            first, stop = (0, grid.size) if steering.has_pins_in(frames) else slots
            gains = np.empty((len(frames), len(self.slips) + 1, stop - first), np.float32)
            self.gains.block(frames, self.transpositions, slice(first, stop), gains)
            gains[:, -1] = masked[span, None]
            if self.leaning:
                places, bonuses = self.leaning.slots[span].astype(int) - first, self.leaning.bonuses[span].astype(float)
                _add_bonuses(gains, places, bonuses, audio.frames_in(ELSEWHERE_SECONDS))
            steering.apply(gains, frames, first)
            gains[:, :, np.flatnonzero(grid.dead[first:stop])] = -1e9
            yield Block(first, gains, leaps[span], step_scales[span])

    def _corridor(self, leaders: list[int]) -> Iterator[tuple[range, tuple[int, int]]]:
        count = self.gains.audio.count
        if self.guide is None:
            return around_leaders(count, self.grid.size, leaders)
        slots = self.grid.slots_at(self.guide.quarters)
        return around_guide(count, self.grid.size, self.frame_seconds, slots, self.guide.frame_seconds)


@kernel
def _add_bonuses(gains: np.ndarray, places: np.ndarray, bonuses: np.ndarray, reach: int) -> None:
    for frame in range(len(gains)):
        for lane in range(gains.shape[1]):
            for place in range(max(places[frame] - reach, 0), min(places[frame] + reach + 1, gains.shape[2])):
                gains[frame, lane, place] += bonuses[frame]


@dataclass(frozen=True, eq=False)
class RouteFit:
    """A search's best route. The arrays have an entry for each frame."""

    search: RouteSearch
    route: Route

    @property
    def guide(self) -> Guide:
        return Guide(self.search.grid.quarters_at(self.route.positions), self.search.frame_seconds)

    @property
    def masked(self) -> np.ndarray:
        return self.route.lanes == len(self.search.slips)

    @cached_property
    def transpositions(self) -> np.ndarray:
        """While it is masked, the key is the last that was heard."""
        heard = np.flatnonzero(~self.masked)
        if not len(heard):
            return np.full(len(self.masked), self.search.gains.transposition)
        latest = heard[np.maximum(np.searchsorted(heard, np.arange(len(self.masked)), "right") - 1, 0)]
        return self.search.transpositions[self.route.lanes[latest]]

    @property
    def main_transposition(self) -> int:
        keys, counts = np.unique(self.transpositions[self.in_notes], return_counts=True)
        return int(keys[counts.argmax()]) if len(keys) else self.search.gains.transposition

    @cached_property
    def gains(self) -> np.ndarray:
        gains = self.search.gains
        heard = gains.along(self.route.positions, self.transpositions)
        return np.where(self.masked, masked_gains(gains), heard) * self.route.playing

    @cached_property
    def earned(self) -> np.ndarray:
        """What the second or two around each frame earns, as a share of what this route typically does."""
        gains, reach = self.search.gains, self.search.gains.audio.frames_in(1.0)
        chances = gains.audio.novelty * np.where(gains.score.tacet[self.route.positions], 0.1, 1)  # Rests earn little.
        shares = running_mean(self.gains, reach) / running_mean(chances, reach)
        return shares / max(np.percentile(shares[self.in_notes], 60) if len(self.in_notes) else 0, 1e-3)

    @property
    def net_nats(self) -> float:
        """What the route earns beyond its costs, with no bonus counted."""
        return float(self.gains.sum() - self.route.costs.sum())

    @property
    def about_leaps(self) -> np.ndarray:
        return running_mean(self.route.leapt, self.search.gains.audio.frames_in(ELSEWHERE_SECONDS / 2)) > 0

    @property
    def departure_costs(self) -> np.ndarray:
        """Those of the leaps, and of a late start or an early end."""
        costs = self.route.costs * self.route.leapt
        costs[0] += self.search.moves.start_costs[0, max(self.route.positions[0] - 1, 0) :][:2].min()
        costs[-1] += self.search.moves.end_costs[self.route.positions[-1]]
        return costs

    @property
    def is_plain(self) -> bool:
        """Heard from the beginning to the end, with no departure."""
        return not (self.departure_costs.any() or self.masked.any() or self.rushed.any())

    @cached_property
    def rushed(self) -> np.ndarray:
        """A route that will not leap makes a cut by rushing through it."""
        paces = running_mean(self.steps, self.search.gains.audio.frames_in(0.75))
        return (paces > RUSHED_PACE) & (self.earned < RUSHED_SHARE)

    @property
    def steps(self) -> np.ndarray:
        """The slots by which the route moves on, leaps and jumps aside."""
        route = self.route
        return np.diff(route.positions, prepend=route.positions[0]) * ~(route.leapt | route.jumped)

    @property
    def is_excerpt(self) -> bool:
        return bool(self.departure_costs[[0, -1]].max() >= EARLY_END_NATS)

    @property
    def in_notes(self) -> np.ndarray:
        """The frames in which notes of the score are heard."""
        return np.flatnonzero(self.route.playing & ~self.masked & ~self.search.gains.score.tacet[self.route.positions])
