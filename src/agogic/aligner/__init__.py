"""The default method: listen, find the route, time the events and then each note, and judge the result."""

from dataclasses import dataclass
from pathlib import Path

from agogic.aligner.adaptation import CLASS_COUNT, FEATURE_COUNT, corrected
from agogic.aligner.anchoring import anchored_course, pins_on
from agogic.aligner.answer import timing_of
from agogic.aligner.course import even_course
from agogic.aligner.heard import Heard, listen
from agogic.aligner.judgement import check_match
from agogic.aligner.timed import Timed, time_course
from agogic.aligner.trimming import credible_spans
from agogic.audio.pitchgram import RATE_HZ
from agogic.audio.recording import Recording
from agogic.methods.base import Request, Timing
from agogic.methods.ridge import Classifier
from agogic.methods.settings import read_settings
from agogic.score.model import Score
from agogic.threads import one_blas_thread

__all__ = ["RATE_HZ", "align", "follow"]


@dataclass(frozen=True)
class Settings:
    """There is nothing to tune."""


def align(score: Score, recording: Recording, request: Request) -> Timing:
    read_settings(Settings, request.settings)
    classifiers = [] if request.model is None else [_stored_classifier(request.model)]
    with one_blas_thread():
        request.progress("listening", 0.1)
        heard = listen(recording).against(score)
        return timing_of(follow(score, corrected(heard, classifiers) if classifiers else heard, request))


def follow(score: Score, heard: Heard, request: Request) -> Timed:
    request.progress("following the score", 0.45)
    course, pins = anchored_course(score, heard, request.anchors)
    request.progress("timing the notes", 0.65)
    timed = time_course(course or even_course(score, heard.seconds), heard, pins)
    if course and (spans := credible_spans(timed)):
        request.progress("leaving out other music", 0.85)
        course = course.within(spans)
        timed = time_course(course, heard, pins_on(course, request.anchors))
    if not request.force:
        check_match(timed)
    return timed


def _stored_classifier(path: Path) -> Classifier:
    from agogic.methods.model import load_model

    model = load_model(path)
    model.check_suits("auto")
    return Classifier(model.array("weights", FEATURE_COUNT, CLASS_COUNT), model.array("bias", CLASS_COUNT))
