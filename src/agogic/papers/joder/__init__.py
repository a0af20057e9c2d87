"""Joder (2011): conditional random fields over templates, with ever better models of time."""

from dataclasses import fields, replace

import numpy as np

from agogic.audio.recording import Recording
from agogic.errors import InputError
from agogic.methods.base import Progress, Request, Timing, no_progress
from agogic.methods.model import model_for
from agogic.papers import cuts
from agogic.papers.joder.decoding import decode
from agogic.papers.joder.mapping import heuristic_mapping
from agogic.papers.joder.problem import Observations, observe
from agogic.papers.joder.representations import HOP_SECONDS, RATE_HZ
from agogic.papers.joder.settings import Settings, Sound, settings_for
from agogic.papers.joder.structure import played_timeline
from agogic.score.model import Score

__all__ = ["RATE_HZ", "align"]


def align(score: Score, recording: Recording, request: Request) -> Timing:
    cuts.refuse_anchors(request)
    settings, mapping = _settings_and_mapping(request)
    request.progress("spectra", 0.0)
    return timing_of(request.method, score, observe(recording, settings), mapping, settings, request.progress)


def timing_of(
    method: str,
    score: Score,
    observations: Observations,
    mapping: np.ndarray,
    settings: Settings,
    progress: Progress = no_progress,
) -> Timing:
    progress("form", 0.3)
    timeline = played_timeline(score, observations, mapping, settings)
    concurrencies = observations.concurrencies(timeline)
    progress("onsets", 0.4)
    seconds = cuts.cut_seconds_of(
        decode(method, observations, concurrencies, mapping, settings).boundaries, HOP_SECONDS
    )
    return replace(
        cuts.timing_of(timeline, concurrencies.cut_quarters, seconds), tuning_cents=observations.tuning_cents
    )


def _settings_and_mapping(request: Request) -> tuple[Settings, np.ndarray]:
    model = model_for(request)
    learnt = {field.name: model.settings.get(field.name, "") for field in fields(Sound)} if model else {}
    settings = settings_for(request.method, {**learnt, **request.settings})
    mapping = heuristic_mapping(settings.representation, settings.power)
    if model is None:
        return settings, mapping
    for name in ("representation", "power"):
        if getattr(settings, name) != learnt[name]:
            raise InputError(f"{model.name}: learnt with {name}={learnt[name]}, so it cannot be applied with another")
    mapping = model.array("mapping", *mapping.shape)
    if not 1e-12 <= mapping.min() <= mapping.max() <= 1e12:
        raise InputError(f"{model.name}: damaged model: its mapping is out of range")
    return settings, mapping
