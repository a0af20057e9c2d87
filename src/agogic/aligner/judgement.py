"""Is this really the score? A route can be pieced together through any music, but its events will not hold up."""

from dataclasses import replace

import numpy as np

from agogic.aligner.heard import Heard
from agogic.aligner.scouting import scouted
from agogic.aligner.survey import LEAST_MATCH, Hearing
from agogic.aligner.timed import Timed
from agogic.errors import MismatchError
from agogic.performance.network import ONSET
from agogic.score.model import Score

LEAST_CREDENCE = -1.6
EXCERPT_CREDENCE = 18  # More that an excerpt needs, over all its events.


def check_match(timed: Timed) -> None:
    """Raise MismatchError unless the events hold up or, where onsets are too soft for that, the held pitches do."""
    score, heard, count = timed.course.timeline.score, timed.heard, len(timed.credence)
    # Any sound is like a few notes from somewhere in a score.
    is_excerpt = 2 * len(timed.reading.note_events) < len(score.notes)
    if timed.credence.mean() > LEAST_CREDENCE + is_excerpt * EXCERPT_CREDENCE / count:
        return
    unbroken = max(run.stop - run.start for run in timed.reading.runs) > count / 2
    # A short route can follow any score by luck.
    if not (unbroken and _direction_advantage(score, heard) > max(1 + 4.5 / np.sqrt(count), 1.2)):
        cause = "no long stretch of it has the score's notes in the score's rhythm"
        raise MismatchError(f"{heard.name}: this does not seem to be {score.name}: {cause}")


def _direction_advantage(score: Score, heard: Heard) -> float:
    """How many times better the held pitches follow the score than they do when the recording is played backwards."""
    search = replace(scouted(score, heard), match=LEAST_MATCH)
    held = heard.blurred_roll.copy()
    held[ONSET] = 0
    hearings = (Hearing(roll, search.hearing.pooling) for roll in (held, held[:, :, ::-1]))
    forwards, backwards = (replace(search, hearing=hearing).run().route.gain for hearing in hearings)
    # Counted from what half a minute would earn, so that two small gains cannot make a large ratio.
    allowance = 30 * search.second
    return (max(forwards, 0) + allowance) / (max(backwards, 0) + allowance)
