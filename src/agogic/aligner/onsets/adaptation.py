"""Learn a sound: Enguehard's classifier, fitted to what the posteriorgram lacks of a first alignment's notes."""

from dataclasses import replace

import numpy as np

from agogic.aligner.evidence import Evidence
from agogic.aligner.onsets.events import ScoreEvents
from agogic.methods import ridge
from agogic.methods.base import Request
from agogic.methods.model import model_for
from agogic.performance import posteriorgram as grams
from agogic.performance.model import LEVEL_COUNT
from agogic.performance.network import COARSE_POOLING
from agogic.search.ranges import blocks

CLASS_COUNT = 2 * grams.COLUMN_COUNT
FEATURE_COUNT = CLASS_COUNT + 2 * LEVEL_COUNT
FIRST_NETWORK = "581c79f665d39007"  # That of the models that name none.
PENALTY = 3.0
FOLDS = 4
RUN_FRAMES = 100


def adapted(evidence: Evidence, events: ScoreEvents, seconds: np.ndarray, certainty: np.ndarray) -> Evidence:
    """Correct each run of frames by what the other folds teach, so that a wrong passage cannot confirm itself."""
    parts = fold_sums(evidence, events, seconds, certainty)
    if len(parts) < FOLDS:
        return evidence
    others = (ridge.total(parts[:fold] + parts[fold + 1 :]) for fold in range(FOLDS))
    return corrected(evidence, [ridge.fit(sums, PENALTY) for sums in others])


def with_model(evidence: Evidence, request: Request) -> Evidence:
    """Correct the posteriorgram by the request's stored model, unless that corrects what another network hears."""
    if (model := model_for(request)) is None:
        return evidence
    if model.settings.get("network", FIRST_NETWORK) != evidence.performance.listener:
        remark = f"{model.name} was not used, since it was fitted on another network; train it again"
        return replace(evidence, remarks=(remark,))
    classifier = ridge.Classifier(model.array("weights", FEATURE_COUNT, CLASS_COUNT), model.array("bias", CLASS_COUNT))
    return corrected(evidence, [classifier])


def fold_sums(evidence: Evidence, events: ScoreEvents, seconds: np.ndarray, certainty: np.ndarray) -> list[ridge.Sums]:
    """The classifier's sums, with runs of frames dealt out to the folds in turn and weighted by how sure they are."""
    frame_count = evidence.performance.frame_count
    frames = (seconds - grams.CENTRE_SECONDS) / grams.FRAME_SECONDS + 0.5
    starts, ends = frames[events.note_events], np.interp(events.timeline.end_quarters, events.quarters, frames)
    single = events.note_columns < grams.COLUMN_COUNT
    spans = starts[single], np.maximum(ends, starts + 1)[single]
    written = grams.written_roll(events.note_columns[single], *spans, frame_count=frame_count)
    lacking = (written - evidence.performance.posteriorgram).reshape(CLASS_COUNT, -1).T
    trust = np.interp(np.arange(frame_count), frames, certainty**4, left=0, right=0) + 1e-6
    runs = [np.array(run) for run in blocks(frame_count, RUN_FRAMES)]
    return [
        ridge.total(ridge.sums_of(_features(evidence, run), lacking[run], trust[run]) for run in runs[fold::FOLDS])
        for fold in range(min(FOLDS, len(runs)))
    ]


def corrected(evidence: Evidence, classifiers: list[ridge.Classifier]) -> Evidence:
    """Move the posteriorgram halfway to what the classifiers say. They take the runs of frames in turn."""
    roll = evidence.performance.posteriorgram.copy()
    for index, run in enumerate(blocks(roll.shape[2], RUN_FRAMES)):
        change = classifiers[index % len(classifiers)].predict(_features(evidence, np.array(run)))
        roll[:, :, run.start : run.stop] += 0.5 * change.T.reshape(2, grams.COLUMN_COUNT, -1)
    return replace(evidence, performance=replace(evidence.performance, posteriorgram=roll.clip(0, 1, out=roll)))


def _features(evidence: Evidence, frames: np.ndarray) -> np.ndarray:
    """The posteriorgram, and each semitone's level and rise, shaped (frames, FEATURE_COUNT)."""
    before, after = (evidence.performance.detail.levels(frames * COARSE_POOLING + lag) for lag in (-3, 5))
    return np.vstack(
        [*evidence.performance.posteriorgram[:, :, frames], after**3, np.maximum(after**2 - before**2, 0)]
    ).T
