"""The default method: find the route through the score, time the onsets along it, and check the result."""

from dataclasses import dataclass, replace
from typing import NamedTuple

from agogic.aligner.calibration import shipped_calibration
from agogic.aligner.checks import Findings, check
from agogic.aligner.checks.wrong_piece import refuse
from agogic.aligner.evidence import Evidence, evidence_for
from agogic.aligner.harmony import with_chords_voiced
from agogic.aligner.onsets import Onsets, time_onsets
from agogic.aligner.onsets.adaptation import with_model
from agogic.aligner.route import find_passages
from agogic.aligner.route.anchors import pins_on, unmet_anchor
from agogic.aligner.route.passages import PlayedPassages
from agogic.aligner.timing import timing_of
from agogic.analysis.hearing import with_what_was_played
from agogic.audio.pitchgram import RATE_HZ
from agogic.audio.recording import Recording
from agogic.methods.base import Request, Timing
from agogic.methods.settings import read_settings
from agogic.performance.listening import listen
from agogic.performance.model import Performance
from agogic.score.model import Score
from agogic.threads import one_blas_thread

__all__ = ["RATE_HZ", "align", "align_performance", "follow"]

TRIMMINGS = 2  # Notes that were not played can lend support to their neighbours, which shows once they are dropped.


@dataclass(frozen=True)
class Settings:
    """There is nothing to tune."""


class Followed(NamedTuple):
    played: PlayedPassages
    onsets: Onsets
    findings: Findings


def align(score: Score, recording: Recording, request: Request) -> Timing:
    request.progress("listening", 0.1)
    return align_performance(score, listen(recording), request)


def align_performance(score: Score, performance: Performance, request: Request) -> Timing:
    read_settings(Settings, request.settings)
    with one_blas_thread():
        evidence = with_model(evidence_for(score, performance, shipped_calibration()), request)
        followed = follow(score, evidence, request)
        is_accepted = request.force or followed.findings.is_this_piece
        if not is_accepted and request.anchors:
            # An anchor that is at odds with the sound must not make it another piece.
            is_accepted = follow(score, evidence, replace(request, anchors=())).findings.is_this_piece
        if not is_accepted:
            refuse(score, performance)
        timing = timing_of(score, *followed, evidence)
        del followed  # The searches hold much memory.
        if performance.pitchgram is None or score.is_printed:
            return timing
        request.progress("hearing what was played", 0.85)
        manner = {"is_solo": evidence.solo, "is_partial": evidence.is_partial, "expression": request.expression}
        return with_what_was_played(timing, performance.pitchgram, performance.posteriorgram, **manner)


def follow(score: Score, evidence: Evidence, request: Request) -> Followed:
    request.progress("following the score", 0.45)
    played = find_passages(with_chords_voiced(score) if evidence.chordal else score, evidence, request.anchors)
    request.progress("timing the notes", 0.65)
    onsets = time_onsets(played, evidence)
    findings = check(played, onsets, evidence)
    for _ in range(TRIMMINGS):
        if not (findings.credible_spans and findings.is_this_piece):
            break
        credible = played.within(findings.credible_spans, played.timeline.score)
        if unmet_anchor(credible, request.anchors):  # What the user marked as played stays, however faint.
            break
        played = replace(credible, pins=pins_on(credible, request.anchors))
        onsets = time_onsets(played, evidence, onsets)
        findings = check(played, onsets, evidence)._replace(is_this_piece=True)
    return Followed(played, onsets, findings)
