"""A route in the score's own terms: the passages that it plays, and where it is at each moment."""

from dataclasses import dataclass, field

import numpy as np

from agogic.aligner.route.search import RouteFit
from agogic.score.model import Score
from agogic.score.timeline import SAME_QUARTER, Passage, Timeline, unfold

MOMENT_SECONDS = 0.6


@dataclass(frozen=True, eq=False)
class PlayedPassages:
    """The arrays have an entry for each frame in which the route plays."""

    timeline: Timeline
    seconds: np.ndarray
    quarters: np.ndarray  # Played.
    transpositions: np.ndarray
    gains: np.ndarray  # Above chance.
    pins: dict[float, float] = field(default_factory=dict)  # The anchors' times, by played position.

    def within(self, spans: list[tuple[float, float]]) -> "PlayedPassages":
        """Only these spans of played quarters, each of them after a departure."""
        old, last_frame = self.timeline, len(self.quarters) - 1
        passages: list[Passage] = []
        frames, quarters, elapsed = [], [], 0.0
        for low, high in spans:
            first = len(passages)
            for passage, played in zip(old.passages, old.passage_quarters, strict=False):
                shift = passage.start_quarter - played
                start, end = max(passage.start_quarter, low + shift), min(passage.end_quarter, high + shift)
                if end > start + SAME_QUARTER:
                    passages.append(Passage(round(start, 6), round(end, 6), departs=0 < first == len(passages)))
            first_frame, stop_frame = np.searchsorted(self.quarters, [low, high])
            frames.append(np.arange(first_frame, max(stop_frame, first_frame + 1)).clip(max=last_frame))
            quarters.append(self.quarters[frames[-1]].clip(low, high) - low + elapsed)
            elapsed += high - low
        kept, timeline = np.concatenate(frames), unfold(old.score, passages)
        return PlayedPassages(
            timeline, self.seconds[kept], np.concatenate(quarters), self.transpositions[kept], self.gains[kept]
        )


def even_passages(score: Score, seconds: float) -> PlayedPassages:
    """The whole score, spread evenly over a recording."""
    timeline, shares = unfold(score), np.linspace(0, 1, int(seconds * 10) + 2)
    quarters = shares * timeline.passage_quarters[-1]
    return PlayedPassages(timeline, shares * seconds, quarters, np.zeros(len(shares), int), np.zeros(len(shares)))


def passages_of(fit: RouteFit) -> PlayedPassages | None:
    """None if the route plays no note."""
    route, grid = fit.route, fit.search.score_frames.grid
    frames = np.flatnonzero(route.playing)
    if not len(frames):
        return None
    slots = route.positions[frames]
    passages, firsts = grid.passages(slots, route.jumped[frames], route.leapt[frames])
    # The first note after a departure is easily lost, and is trimmed again if it was not played.
    earlier = grid.quarters_at(np.maximum(slots[firsts] - 1, grid.first_slots[grid.measures_of(slots[firsts])]))
    passages = [
        passage._replace(start_quarter=min(start, passage.start_quarter))
        for passage, start in zip(passages, earlier, strict=True)
    ]
    # A moment missing at either end of the score is a note that was not heard, rather than an excerpt.
    onsets, moment = grid.score.notes["quarter"], round(MOMENT_SECONDS / fit.search.audio_frames.frame_seconds)
    beyond_last = min(onsets[-1] + 2 * SAME_QUARTER, grid.score.barline_quarters[-1])
    for index in np.flatnonzero(slots[firsts] - grid.slots_at(onsets[0]) < moment):
        if index == 0 or passages[index].departs:
            passages[index] = passages[index]._replace(start_quarter=min(onsets[0], passages[index].start_quarter))
    if grid.slots_at(onsets[-1]) - slots[-1] < moment:
        passages[-1] = passages[-1]._replace(end_quarter=max(beyond_last, passages[-1].end_quarter))
    passages = [_tidied(passage, grid.score) for passage in passages]
    timeline = unfold(grid.score, passages)
    if not len(timeline.note_index):
        return None
    starts, ends = np.array([passage[:2] for passage in passages]).T
    passage = np.searchsorted(firsts, np.arange(len(frames)), side="right") - 1
    written = np.clip(grid.quarters_at(slots + 0.5), starts[passage], ends[passage])
    played = np.maximum.accumulate(written - starts[passage] + timeline.passage_quarters[passage])
    return PlayedPassages(
        timeline,
        frames * fit.search.audio_frames.frame_seconds,
        played,
        fit.search.transpositions[route.lanes[frames]],
        fit.gains[frames],
    )


def _tidied(passage: Passage, score: Score) -> Passage:
    """Begin and end on a barline wherever no note lies between it and where the route did."""
    barlines, onsets = score.barline_quarters, np.r_[-np.inf, score.notes["quarter"], np.inf]
    start, end, departs = passage
    barline = barlines[np.searchsorted(barlines, start + SAME_QUARTER) - 1]
    if onsets[np.searchsorted(onsets, start - SAME_QUARTER) - 1] < barline - SAME_QUARTER:
        start = barline
    barline = barlines[np.searchsorted(barlines, end - SAME_QUARTER)]
    if onsets[np.searchsorted(onsets, end - SAME_QUARTER)] > barline - SAME_QUARTER:
        end = barline
    return Passage(round(float(start), 6), round(float(max(start, end)), 6), departs)
