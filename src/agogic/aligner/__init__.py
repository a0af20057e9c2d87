"""The default method: find the route through the score, time the onsets along it, and check the result."""

from dataclasses import dataclass, replace

from agogic.aligner.checks.ambiguity import find_twins
from agogic.aligner.checks.confidence import attack_confidence
from agogic.aligner.checks.other_music import credible_spans
from agogic.aligner.checks.wrong_piece import events_hold_up, held_pitches_follow, refuse
from agogic.aligner.evidence import Evidence, evidence_for
from agogic.aligner.onsets import Onsets, time_onsets
from agogic.aligner.onsets.adaptation import with_model
from agogic.aligner.route import find_passages
from agogic.aligner.route.anchors import pins_on
from agogic.aligner.route.passages import even_passages
from agogic.aligner.timing import timing_of
from agogic.audio.pitchgram import RATE_HZ
from agogic.audio.recording import Recording
from agogic.methods.base import Request, Timing
from agogic.methods.settings import read_settings
from agogic.performance.listening import listen
from agogic.performance.model import Performance
from agogic.score.model import Score
from agogic.threads import one_blas_thread

__all__ = ["RATE_HZ", "align", "align_performance", "follow"]


@dataclass(frozen=True)
class Settings:
    """There is nothing to tune."""


def align(score: Score, recording: Recording, request: Request) -> Timing:
    request.progress("listening", 0.1)
    return align_performance(score, listen(recording), request)


def align_performance(score: Score, performance: Performance, request: Request) -> Timing:
    read_settings(Settings, request.settings)
    with one_blas_thread():
        return follow(score, with_model(evidence_for(score, performance), request), request)[0]


def follow(score: Score, evidence: Evidence, request: Request) -> tuple[Timing, Onsets]:
    request.progress("following the score", 0.45)
    found = find_passages(score, evidence, request.anchors)
    played = found or even_passages(score, evidence.performance.seconds)
    request.progress("timing the notes", 0.65)
    onsets = time_onsets(played, evidence)
    if found and (spans := credible_spans(played, onsets)):
        request.progress("leaving out other music", 0.85)
        played = played.within(spans)
        played = replace(played, pins=pins_on(played, request.anchors))
        onsets = time_onsets(played, evidence)
    if not (request.force or events_hold_up(onsets) or held_pitches_follow(onsets, evidence)):
        refuse(score, evidence.performance)
    twins = list(find_twins(played, onsets, evidence))
    return timing_of(played, onsets, attack_confidence(onsets), twins, evidence.performance), onsets
