"""What the judge of a stroke is shown: the sound around it, the score around it, and the recording's manner."""

from collections.abc import Sequence

import numpy as np

from agogic.analysis.strokes import ByPitch, coarse_frames, is_written
from agogic.analysis.timbre import PITCH_BINS, share_out
from agogic.audio import pitchgram
from agogic.audio.pitchgram import LEVEL_ROW, LONG_ROW, SHORT_ROW, STEPS_A_DECIBEL, Pitchgram
from agogic.kernels import kernel
from agogic.performance import posteriorgram as grams
from agogic.performance.network import LONG_OFFSETS, ONSET, SHORT_OFFSETS, SUSTAIN
from agogic.search.means import running_mean

# Lags are in frames of the pitchgram or of the posteriorgram, and offsets in its rows.
LONG_LAGS, SHORT_LAGS, LEVEL_LAGS = (-16, -7, 3, 8, 15, 28), (-6, -3, -1, 1, 3, 6), (-4, -1, 1, 4)
PARTIAL_OFFSETS = (-2, -1, 0, 1, 2, 22, 24, 25, 26, 36, 38, 39, 40, 48, 49, 56, 62, 67, 68, 72)
CONFUSABLE_SEMITONES = (-24, -19, -12, -7, -2, -1, 0, 1, 2, 12, 19)
CONTEXT_SEMITONES = (-28, -24, -19, -12, -7, -5, -2, -1, 1, 2, 5, 7, 12, 19)
NEARBY_STROKES = 20
DECIBELS_A_NEPER = 20 / np.log(10)


class Signs:
    def __init__(self, gram: Pitchgram, posteriorgram: np.ndarray, strokes: np.ndarray) -> None:
        self._rows, self._posteriorgram, self._strokes = gram.rows, posteriorgram, strokes
        self._columns = strokes["pitch"] - grams.LOWEST_PITCH
        self._frames = np.rint(strokes["seconds"] / pitchgram.FRAME_SECONDS).astype(np.int64)
        self._coarse = np.rint(coarse_frames(strokes["seconds"])).astype(np.int64)
        self._written = strokes[is_written(strokes)]
        self._by_pitch = ByPitch(self._written)
        self._shares = share_out(gram.rows, strokes)
        floor = gram.floor.take(self._frames, mode="clip") / (STEPS_A_DECIBEL * DECIBELS_A_NEPER)
        loudness = np.log(self._shares.gains + 1) + floor
        usual = np.median(loudness[is_written(strokes)])
        self.usual_decibels = float(usual * DECIBELS_A_NEPER)  # The signs count from this.
        self._summary = self._summarised(floor - floor[is_written(strokes)].mean(), loudness - usual)

    def read(self, chosen: slice) -> np.ndarray:
        """A row for each of these strokes."""
        columns, frames, coarse = self._columns[chosen], self._frames[chosen], self._coarse[chosen]
        bins, level = PITCH_BINS[columns], np.zeros_like(columns)
        heard = self._posteriorgram[:, : grams.PERCUSSION]
        levels = [
            _patches(self._rows[LONG_ROW:SHORT_ROW], bins, frames, LONG_OFFSETS, LONG_LAGS),
            _patches(self._rows[SHORT_ROW:LEVEL_ROW], bins, frames, SHORT_OFFSETS, SHORT_LAGS),
            _patches(self._rows[LEVEL_ROW:], level, frames, range(8), LEVEL_LAGS),
        ]
        posteriors = [
            _patches(heard[ONSET], columns, coarse, CONFUSABLE_SEMITONES, (-1, 0, 1)),
            _patches(heard[ONSET], columns, coarse, (0,), (-5, -4, -3, -2, 2, 3, 4, 5)),
            _patches(heard[SUSTAIN], columns, coarse, CONFUSABLE_SEMITONES, (-2, 2, 5)),
            _patches(heard[SUSTAIN], columns, coarse, (0,), (-7, -4, -1, 0, 1, 3, 8, 12)),
        ]
        rest = self._shared(chosen), self._context(self._strokes[chosen]), self._summary[chosen]
        return np.concatenate([*levels, *map(np.sqrt, posteriors), *rest], axis=1, dtype=np.float32)

    def _shared(self, chosen: slice) -> np.ndarray:
        """At each partial, the stroke's own share and that of all else that is written."""
        shares, columns = self._shares, self._columns[chosen]
        own = _patches(shares.templates, columns, PITCH_BINS[columns], (0,), PARTIAL_OFFSETS)
        own *= shares.gains[chosen, None]
        others = _patches(shares.explained, shares.moments[chosen], PITCH_BINS[columns], (0,), PARTIAL_OFFSETS)
        others -= own * is_written(self._strokes[chosen])[:, None]
        return np.log(np.maximum(np.hstack([own, others]), 1))

    def _context(self, strokes: np.ndarray) -> np.ndarray:
        """Whether the written notes that could be taken for it start with it, are held, or still ring."""
        # In order of pitch, each search starts near the last.
        order = np.argsort(strokes["pitch"], kind="stable")
        pitches, seconds = strokes["pitch"][order], strokes["seconds"][order]
        others = self._by_pitch.around(pitches + np.array(CONTEXT_SEMITONES)[:, None], seconds)
        own = self._by_pitch.around(pitches[None], seconds, apart_seconds=1e-3)
        before, since, _, until = (np.concatenate(pair) for pair in zip(others, own, strict=True))
        held = (self._written["due_seconds"][before] > seconds + 0.05) & (since < 60)
        since, until = since.astype(np.float32), until.astype(np.float32)
        nearness = 0.05 / (0.05 + since), 0.05 / (0.05 + until), 1 / (1 + since)
        return np.concatenate([*nearness, held]).T[np.argsort(order)]

    def _summarised(self, floor: np.ndarray, loudness: np.ndarray) -> np.ndarray:
        """How it compares with the written strokes: those nearby, those of its pitch, and all."""
        written, seconds, shares = is_written(self._strokes), self._strokes["seconds"], self._shares
        onsets = _patches(self._posteriorgram[ONSET], self._columns, self._coarse, (0,), (-1, 0, 1)).sum(axis=1)
        sustain = _patches(self._posteriorgram[SUSTAIN], self._columns, self._coarse, (0,), (2,))[:, 0]
        qualities = np.array([np.sqrt(onsets), sustain, loudness, shares.misfits])
        places = np.minimum(np.cumsum(written) - written, written.sum() - 1)
        nearby = running_mean(qualities[:, written], NEARBY_STROKES)[:, places]
        overall = qualities[:, written].mean(axis=1, keepdims=True)
        counts = np.bincount(self._columns[written], minlength=grams.PERCUSSION)[self._columns] - written
        sums = np.array([np.bincount(self._columns, row * written)[self._columns] for row in qualities])
        at_pitch = (sums - qualities * written + 2 * overall) / (counts + 2)
        times = seconds[written]
        chord_size = times.searchsorted(seconds + 0.05) - times.searchsorted(seconds - 0.05) - written
        until_next = np.r_[times, np.inf][times.searchsorted(seconds + 0.07)] - seconds
        unexplained = running_mean(onsets * ~written, 4 * NEARBY_STROKES) / (
            running_mean(onsets, 4 * NEARBY_STROKES) + 0.01
        )
        signs = [
            *qualities,
            *nearby,
            *at_pitch,
            *np.broadcast_to(overall, qualities.shape),
            floor,
            np.log1p(counts),
            np.log1p(chord_size),
            np.log(until_next.clip(max=2)),
            unexplained,
            self._columns,
            np.abs(self._columns - self._columns[written].mean()),
            self._columns - self._columns[written].mean(),
            coarse_frames(seconds) - self._coarse,
            np.log(np.nan_to_num(self._strokes["due_seconds"] - seconds, nan=0.3).clip(0.05, 1)),
            written,
        ]
        return np.array(signs, np.float32).T


def _patches(
    picture: np.ndarray, rows: np.ndarray, columns: np.ndarray, row_offsets: Sequence[int], lags: Sequence[int]
) -> np.ndarray:
    """For each point of a picture, the values at these offsets from it, and 0 beyond the edges."""
    patches = np.zeros((len(rows), len(row_offsets), len(lags)), np.float32)
    _cut(picture, rows, columns, np.array(row_offsets), np.array(lags), patches)
    return patches.reshape(len(rows), -1)


@kernel
def _cut(
    picture: np.ndarray,
    rows: np.ndarray,
    columns: np.ndarray,
    row_offsets: np.ndarray,
    lags: np.ndarray,
    patches: np.ndarray,
) -> None:
    for point in range(len(rows)):
        for down in range(len(row_offsets)):
            row = rows[point] + row_offsets[down]
            if 0 <= row < picture.shape[0]:
                for across in range(len(lags)):
                    column = columns[point] + lags[across]
                    if 0 <= column < picture.shape[1]:
                        patches[point, down, across] = picture[row, column]
