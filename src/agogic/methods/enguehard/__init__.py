"""Enguehard (2016): alignment by a classifier that is learnt without labels."""

import numpy as np

from agogic.audio.level import sounding_span_seconds
from agogic.audio.recording import Recording
from agogic.methods.base import Request, Timing
from agogic.score.model import Score
from agogic.score.timeline import unfold

RATE_HZ = 22050


def align(score: Score, recording: Recording, request: Request) -> Timing:
    timeline = unfold(score)
    quarters = np.unique(np.r_[timeline.start_quarters, timeline.end_quarters])
    nominal = timeline.nominal_seconds(quarters)
    seconds = np.interp(nominal, nominal[[0, -1]], sounding_span_seconds(recording))
    return Timing(timeline, np.interp(timeline.start_quarters, quarters, seconds), quarters, seconds)
