"""Match windows of a few seconds with any place in the score, each at a steady tempo.

That is far cheaper than a search for the route, and departures do not disturb it.
"""

import numpy as np

from agogic.aligner.route.cues import at_pitches, weighted_cues
from agogic.aligner.route.frames import DRUM_PACE, AudioFrames, ScoreFrames
from agogic.aligner.route.gains import chance_of
from agogic.search.lines import best_lines

WINDOW_SECONDS = 9.0
LEAST_WINDOWS = 6
LOG_RATIO_RANGE = np.float32(-1.5), np.float32(2.0)  # The cues are not yet fitted, so no frame may count for much.


class Windows:
    def __init__(
        self, audio: AudioFrames, score: ScoreFrames, weights: np.ndarray, key: int, wanted: np.ndarray, states: int
    ) -> None:
        """Spread evenly over the frames that are most wanted, as many as make about `states` frames times slots."""
        length = min(audio.frames_in(WINDOW_SECONDS / (1 if audio.is_pitched else DRUM_PACE)), audio.count)
        starts = np.arange(0, audio.count - length + 1, length // 2 or 1)
        worth = np.convolve(wanted, np.ones(length), "valid")[starts]
        starts, count = starts[worth >= worth.max() / 2], max(states // (length * score.grid.size), LEAST_WINDOWS)
        starts = np.unique(starts[((np.arange(count) + 0.5) * len(starts) / count).astype(int)])
        self._cues = weighted_cues(audio, weights, (starts[:, None] + np.arange(length)).ravel())
        self._chance = chance_of(self._cues, score, key, np.flatnonzero(~score.grid.dead)).reshape(-1, length, 1)

    def __len__(self) -> int:
        return len(self._chance)

    def fits(self, score: ScoreFrames, transposition: int, slopes: np.ndarray) -> np.ndarray:
        """The mean log ratio along the best line, shaped (windows, slopes). A slope is in slots a frame."""
        heard = at_pitches(self._cues, score, transposition).reshape(*self._chance.shape[:2], -1)
        best = np.empty((len(self), len(slopes)))
        for index, (window, chance) in enumerate(zip(heard, self._chance, strict=True)):
            ratios = window @ score.flat_templates
            ratios -= chance
            ratios.clip(*LOG_RATIO_RANGE, out=ratios)
            best[index] = best_lines(np.multiply(ratios, score.novelty, out=ratios), slopes) / len(window)
        return best
