"""Align one pair: by change points, by a saved model, or by learning from that pair alone."""

from dataclasses import replace

import numpy as np

from agogic.errors import InputError
from agogic.methods.base import Request, Timing
from agogic.methods.learning import InProcess, Pair
from agogic.methods.model import Model
from agogic.methods.ridge import Classifier
from agogic.papers.concurrencies import PITCHES
from agogic.papers.enguehard.learning import learn
from agogic.papers.enguehard.problem import Sound, problem_of
from agogic.papers.enguehard.settings import Settings, settings_to_apply
from agogic.search.change_points import change_points

LONGEST_SEGMENT_SECONDS = 10.0
MAX_CHANGE_POINT_CELLS = 200_000_000  # 1.6 GB; about half an hour of piano.


def by_change_points(pair: Pair) -> Timing:
    problem = problem_of(pair, Settings())
    problem.restart(Settings(), problem.pitches())
    frames, segments = len(problem.features), len(problem.lengths)
    if frames * segments > MAX_CHANGE_POINT_CELLS:
        raise InputError(f"{problem.name}: too long for cpd, whose memory grows with the square of the length")
    longest_frames = max(round(LONGEST_SEGMENT_SECONDS / problem.hop_seconds), 2 * int(problem.lengths.max()) + 1)
    problem.take(change_points(problem.features, segments, longest_frames).boundaries)
    return problem.timing()


def by_model(pair: Pair, model: Model, request: Request) -> Timing:
    settings = settings_to_apply(model, request.settings)
    pitches = model.array("pitches", None).astype(int)
    if not np.isin(pitches, range(PITCHES)).all():
        raise InputError(f"{model.name}: damaged model: its pitches are not MIDI numbers")
    problem = problem_of(pair, settings)
    classes, features = len(pitches) + 1, problem.features.shape[1]
    sound: Sound = (
        model.array("means", classes, features)
        if model.method == "viterbi"
        else Classifier(model.array("weights", features, classes), model.array("bias", classes))
    )
    if len(problem.pitches()) and not np.isin(problem.pitches(), pitches).any():
        raise InputError(f"{model.name}: has learnt none of the pitches of {pair.score.name}")
    problem.restart(settings, pitches)
    problem.decode(sound)
    return problem.timing()


def by_learning(pair: Pair, request: Request) -> Timing:
    if request.method == "clgt":
        raise InputError("clgt: learns from true onsets, so it needs a model from `agogic train --method clgt`")
    corpus = InProcess([lambda rate_hz: pair])
    learnt = learn(corpus, request)
    return replace(corpus.map(learnt.timing)[0], remarks=learnt.remarks)
