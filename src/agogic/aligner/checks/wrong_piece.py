"""Is this really the score? A route can be pieced together through any music, but its events will not hold up."""

from dataclasses import replace
from typing import NoReturn

import numpy as np

from agogic.aligner.checks.credence import credence_of
from agogic.aligner.evidence import Evidence
from agogic.aligner.onsets import Onsets
from agogic.aligner.route.key_and_tempo import key_and_tempo
from agogic.aligner.route.search import LEAST_MATCH, AudioFrames
from agogic.errors import MismatchError
from agogic.performance.model import Performance
from agogic.performance.network import ONSET
from agogic.score.model import Score

LEAST_CREDENCE = -1.6
EXCERPT_CREDENCE = 18  # More that an excerpt needs, over all its events.


def events_hold_up(onsets: Onsets) -> bool:
    credence = credence_of(onsets)
    # Any sound is like a few notes from somewhere in a score.
    is_excerpt = 2 * len(onsets.events.note_events) < len(onsets.events.timeline.score.notes)
    return credence.mean() > LEAST_CREDENCE + is_excerpt * EXCERPT_CREDENCE / len(credence)


def held_pitches_follow(onsets: Onsets, evidence: Evidence) -> bool:
    """Search the route again, forwards and backwards, for music whose onsets are too soft to hold up."""
    count = len(onsets.events.quarters)
    unbroken = max(run.stop - run.start for run in onsets.events.runs) > count / 2
    # A short route can follow any score by luck.
    return unbroken and _direction_advantage(onsets.events.timeline.score, evidence) > max(
        1 + 4.5 / np.sqrt(count), 1.2
    )


def refuse(score: Score, performance: Performance) -> NoReturn:
    cause = "no long stretch of it has the score's notes in the score's rhythm"
    raise MismatchError(f"{performance.name}: this does not seem to be {score.name}: {cause}")


def _direction_advantage(score: Score, evidence: Evidence) -> float:
    """How many times better the held pitches follow the score than they do when the recording is played backwards."""
    search = replace(key_and_tempo(score, evidence), match=LEAST_MATCH)
    held = evidence.blurred.copy()
    held[ONSET] = 0
    directions = (AudioFrames(roll, search.audio_frames.pooling) for roll in (held, held[:, :, ::-1]))
    forwards, backwards = (replace(search, audio_frames=audio_frames).run().route.gain for audio_frames in directions)
    # Counted from what half a minute would earn, so that two small gains cannot make a large ratio.
    allowance = 30 * search.second
    return (max(forwards, 0) + allowance) / (max(backwards, 0) + allowance)
