"""Learn a sound: Enguehard's classifier, fitted to what the heard roll lacks of a first alignment's roll."""

from dataclasses import replace

import numpy as np

from agogic.aligner.events import Events
from agogic.aligner.heard import Heard
from agogic.aligner.reading import Reading
from agogic.audio import pitchgram
from agogic.audio.spectra import blocks
from agogic.methods import ridge
from agogic.performance import roll as rolls
from agogic.performance.network import COARSE_POOLING

CLASS_COUNT = 2 * rolls.COLUMN_COUNT
FEATURE_COUNT = CLASS_COUNT + pitchgram.BIN_COUNT
PENALTY = 3.0
FOLDS = 4
RUN_FRAMES = 100


def adapted(heard: Heard, reading: Reading, events: Events) -> Heard:
    """Correct each run of frames by what the other folds teach, so that a wrong passage cannot confirm itself."""
    parts = fold_sums(heard, reading, events)
    if len(parts) < FOLDS:
        return heard
    others = (ridge.total(parts[:fold] + parts[fold + 1 :]) for fold in range(FOLDS))
    return corrected(heard, [ridge.fit(sums, PENALTY) for sums in others])


def fold_sums(heard: Heard, reading: Reading, events: Events) -> list[ridge.Sums]:
    """The classifier's sums, with runs of frames dealt out to the folds in turn and weighted by how sure they are."""
    frame_count, seconds = heard.roll.shape[2], events.quantile_seconds(0.5)
    frames = (seconds - rolls.CENTRE_SECONDS) / rolls.FRAME_SECONDS + 0.5
    starts, ends = frames[reading.note_events], np.interp(reading.timeline.end_quarters, reading.quarters, frames)
    written = rolls.written_roll(reading.note_columns, starts, np.maximum(ends, starts + 1), frame_count=frame_count)
    lacking = (written - heard.roll).reshape(CLASS_COUNT, -1).T
    trust = np.interp(np.arange(frame_count), frames, events.share_near(seconds, 0.1) ** 4, left=0, right=0) + 1e-6
    runs = [np.array(run) for run in blocks(frame_count, RUN_FRAMES)]
    return [
        ridge.total(ridge.sums_of(_features(heard, run), lacking[run], trust[run]) for run in runs[fold::FOLDS])
        for fold in range(min(FOLDS, len(runs)))
    ]


def corrected(heard: Heard, classifiers: list[ridge.Classifier]) -> Heard:
    """Move the roll halfway to what the classifiers say. They take the runs of frames in turn."""
    roll = heard.roll.copy()
    for index, run in enumerate(blocks(roll.shape[2], RUN_FRAMES)):
        change = classifiers[index % len(classifiers)].predict(_features(heard, np.array(run)))
        roll[:, :, run.start : run.stop] += 0.5 * change.T.reshape(2, rolls.COLUMN_COUNT, -1)
    return replace(heard, roll=roll.clip(0, 1, out=roll))


def _features(heard: Heard, frames: np.ndarray) -> np.ndarray:
    """The heard roll, and each semitone's level and rise, shaped (frames, FEATURE_COUNT)."""
    semitones = slice(pitchgram.LONG_ROW, pitchgram.SHORT_ROW, pitchgram.BINS_A_SEMITONE)
    moments = (heard.row_frames(frames * COARSE_POOLING) + np.array([[-3], [5]])).clip(0, heard.rows.shape[1] - 1)
    before, after = (heard.rows[semitones, moment] * np.float32(1 / pitchgram.RANGE_STEPS) for moment in moments)
    return np.vstack([*heard.roll[:, :, frames], after**3, np.maximum(after**2 - before**2, 0)]).T
