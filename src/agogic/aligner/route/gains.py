"""The route's gains: the log likelihood ratio, in nats, of a frame being one slot rather than anything else."""

from collections.abc import Callable
from dataclasses import dataclass
from functools import cached_property, lru_cache

import numpy as np

from agogic.aligner.route.cues import at_pitches, weighted_cues
from agogic.aligner.route.frames import AudioFrames, ScoreFrames
from agogic.kernels import kernel
from agogic.search.ranges import blocks
from agogic.threads import in_parallel

# "Anything else" is a slot taken at random: in the key or, if that suits the frame better, moved by one of these.
OTHER_INTERVALS = (-5, -3, -1, 2, 4, 5)
SLOTS_IN_KEY, SLOTS_AT_INTERVAL = 256, 24
# Against a whole concert's slots, a movement's key alone would earn much, and the route would linger in its last chord.
PIECE_SECONDS = 480.0
REST_NATS = 0.1  # What a rest earns in silence: next to nothing, or every pause would be lured to one.
UNHEARD_NATS = 3.0  # One witness in twenty says nothing of the slot, however right that is.
SURPLUS_SHARE = 0.25  # A frame that fits better than is typical shows louder playing more than truer.
USUAL_WITNESS_SECONDS = 0.5
RUN_FRAMES, KEPT_RUNS = 768, 48
TRANSPOSED_NATS = 3.0  # Most music is played in its written key.


@dataclass(frozen=True, eq=False)
class FrameGains:
    audio: AudioFrames
    score: ScoreFrames
    weights: np.ndarray  # Of the cues.
    transposition: int  # The main one.
    typical_nats: float = 4.0  # The log ratio of a frame at its true slot.
    witness_seconds: float = USUAL_WITNESS_SECONDS  # So much sound counts as one independent witness.
    guide_quarters: np.ndarray | None = None  # For each frame, about where in the score it is.

    @property
    def witnesses(self) -> float:
        """How many a frame is worth at most. A drum's stroke is over within one."""
        return min(self.audio.frame_seconds / self.witness_seconds, 1.0) if self.audio.is_pitched else 1.0

    @property
    def usual(self) -> np.ndarray:
        """What each frame would earn if it fitted as well as is typical."""
        return self.typical_nats * self.witnesses * self.audio.novelty

    @property
    def key_cost(self) -> float:
        return TRANSPOSED_NATS * (self.transposition != 0)

    @cached_property
    def _run_cues(self) -> Callable[[int], np.ndarray]:
        """For each run of frames. Hours of them would take much memory, so only some are kept."""
        audio, weights = self.audio, self.weights
        runs = np.split(np.arange(audio.count), range(RUN_FRAMES, audio.count, RUN_FRAMES))
        return lru_cache(KEPT_RUNS)(lambda run: weighted_cues(audio, weights, runs[run]))

    def _cues(self, frames: np.ndarray) -> np.ndarray:
        """At these frames, which are in order."""
        runs, places = np.divmod(frames, RUN_FRAMES)
        parts = [self._run_cues(run).take(places[runs == run], axis=2) for run in dict.fromkeys(runs.tolist())]
        return np.dstack(parts) if len(parts) > 1 else parts[0]

    @cached_property
    def chance(self) -> np.ndarray:
        live, count = np.flatnonzero(~self.score.grid.dead), round(PIECE_SECONDS / self.audio.frame_seconds)

        def of_run(run: range) -> np.ndarray:
            slots = live
            if self.guide_quarters is not None and len(live) > count:
                middle = live.searchsorted(self.score.grid.slots_at(self.guide_quarters[run[len(run) // 2]]))
                slots = live[np.clip(middle - count // 2, 0, len(live) - count) :][:count]
            return chance_of(self._run_cues(run.start // RUN_FRAMES), self.score, self.transposition, slots)

        return np.concatenate(in_parallel(of_run, blocks(self.audio.count, RUN_FRAMES)))

    def block(self, frames: range, transpositions: np.ndarray, slots: slice, out: np.ndarray) -> None:
        """Fill an array shaped (frames, transpositions, slots)."""
        span, cues = slice(frames.start, frames.stop), self._cues(np.arange(frames.start, frames.stop))
        of_frames, of_slots = (
            (self.chance[span], self.audio.novelty[span]),
            (self._floors[slots], self.score.novelty[slots]),
        )
        for lane, transposition in enumerate(transpositions):
            fits = at_pitches(cues, self.score, transposition) @ self.score.flat_templates[:, slots]
            _temper(fits, *of_frames, *of_slots, self.typical_nats, self.witnesses, lane, out)

    def along(self, slots: np.ndarray, transpositions: np.ndarray) -> np.ndarray:
        """Each frame's gain at its own slot and transposition."""
        ratios = np.empty(len(slots), np.float32)
        for transposition in np.unique(transpositions):
            frames = np.flatnonzero(transpositions == transposition)
            ratios[frames] = self.log_ratios(frames, slots[frames], transposition)
        # As one frame whose slots are all of these.
        gains, novelty = (
            np.empty((1, 1, len(slots)), np.float32),
            np.minimum(self.audio.novelty, self.score.novelty[slots]),
        )
        chance, whole = np.array([[0], [1]], np.float32)
        _temper(ratios[None], chance, whole, self._floors[slots], novelty, self.typical_nats, self.witnesses, 0, gains)
        return gains[0, 0]

    def log_ratios(self, frames: np.ndarray, slots: np.ndarray, transposition: int) -> np.ndarray:
        """Of each of these frames at its own slot, as if it were a witness by itself. `slots` may have several rows."""
        fits = np.empty(slots.shape, np.float32)
        for run in blocks(len(frames), RUN_FRAMES):
            span = slice(run.start, run.stop)
            heard = at_pitches(self._cues(frames[span]), self.score, transposition)
            for row, own in zip(np.atleast_2d(fits), np.atleast_2d(slots), strict=True):
                row[span] = np.einsum("fr,rf->f", heard, self.score.flat_templates.take(own[span], axis=1))
        return np.maximum(fits - self.chance[frames], self._floors[slots])

    @cached_property
    def _floors(self) -> np.ndarray:
        """While the score is silent for long, others may be playing anything."""
        return np.where(self.score.tacet, 0, -UNHEARD_NATS).astype(np.float32)


@kernel
def _temper(
    fits: np.ndarray,
    chance: np.ndarray,
    frame_novelty: np.ndarray,
    floors: np.ndarray,
    slot_novelty: np.ndarray,
    typical_nats: float,
    witnesses: float,
    lane: int,
    gains: np.ndarray,
) -> None:
    """From log likelihoods shaped (frames, slots) to one lane's gains."""
    share, rest = np.float32(SURPLUS_SHARE), np.float32((1 - SURPLUS_SHARE) * typical_nats)
    for frame in range(len(fits)):
        row, out, usual, novelty = fits[frame], gains[frame, lane], chance[frame], frame_novelty[frame]
        for slot in range(len(row)):
            ratio = row[slot] - usual
            ratio = ratio if ratio > floors[slot] else floors[slot]
            softened = share * ratio + rest
            weight = novelty if novelty < slot_novelty[slot] else slot_novelty[slot]
            out[slot] = (ratio if ratio < softened else softened) * weight * np.float32(witnesses)


def chance_of(cues: np.ndarray, score: ScoreFrames, transposition: int, slots: np.ndarray) -> np.ndarray:
    """For each frame of these weighted cues, its log likelihood as any of these slots."""
    rng = np.random.default_rng(0)
    draws = [(0, SLOTS_IN_KEY), *((interval, SLOTS_AT_INTERVAL) for interval in OTHER_INTERVALS)]
    samples = [(shift, score.flat_templates.take(rng.choice(slots, count), axis=1).T) for shift, count in draws]
    fits = np.vstack([sample @ at_pitches(cues, score, transposition + shift).T for shift, sample in samples])
    best = fits.max(axis=0)
    fits -= best
    np.exp(fits, out=fits)
    likelihoods = np.maximum(fits[:SLOTS_IN_KEY].mean(axis=0), fits[SLOTS_IN_KEY:].mean(axis=0))
    return np.maximum(best + np.log(likelihoods), -REST_NATS)
