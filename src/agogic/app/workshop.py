"""Aligning the takes: new ones in turn in the background, and a corrected one at once."""

import os
import re
import shutil
import weakref
from collections import defaultdict
from collections.abc import Callable
from contextlib import suppress
from dataclasses import dataclass, field
from pathlib import Path
from queue import SimpleQueue
from threading import Lock, RLock, Thread, Timer
from typing import IO

from agogic.api import Alignment, align, load
from agogic.app import materials
from agogic.app.pieces import (
    REMOVED,
    TAKES,
    Choice,
    Outline,
    Piece,
    Row,
    Take,
    load_pieces,
    move_aside,
    new_folder,
    store,
)
from agogic.errors import AgogicError, InputError, MismatchError
from agogic.export.document import json_text
from agogic.inputs.roles import naming_roles
from agogic.methods.base import Progress, no_progress
from agogic.score.model import Score
from agogic.score.select import select
from agogic.threads import in_background

ALIGNING_SHARE = 0.6  # Of a new take's time. The rest goes to its sound and to the drawing of the score.
QUIET_SECONDS = 3.0  # With no further correction for this long, what was left for later is done.


@dataclass(eq=False)
class Work:
    """What is known of a take only while the app runs."""

    result: Alignment | None = None
    revision: int = 0  # It rises with each new result.
    stage: str = ""
    share: float = 0.0
    heard: Callable[[], object] = lambda: None  # Weakly, the recording as it was last aligned.
    lock: RLock = field(default_factory=RLock)

    def report(self, stage: str, share: float) -> None:
        self.stage, self.share = stage, share


class Workshop:
    def __init__(self, folder: Path) -> None:
        self.folder = folder
        self.pieces, self.complaints = load_pieces(folder)
        self.work: dict[Take, Work] = defaultdict(Work)
        self._naming = Lock()
        self._jobs: SimpleQueue[Callable[[], None]] = SimpleQueue()
        # Unlike an executor's thread, this one does not keep Ctrl-C waiting. What it leaves undone is still "waiting".
        Thread(target=self._do_jobs, daemon=True).start()
        for piece in self.pieces:
            for take in piece.takes:
                if take.status == "waiting":
                    self._queue(piece, take)

    def add_piece(self, name: str, content: IO[bytes], number: int | None = None, pages: str | None = None) -> Piece:
        """A score that cannot be read leaves nothing behind."""
        with self._naming:
            folder = new_folder(self.folder, name)
        try:
            path = store(content, folder, name)
            piece = Piece(folder, path.name, number, pages, Outline.of(materials.whole_score(path, number, pages)))
            piece.save()
        except Exception as error:
            shutil.rmtree(folder, ignore_errors=True)
            if isinstance(error, AgogicError):
                raise InputError(in_words(error, folder)) from error
            raise
        self.pieces.append(piece)
        return piece

    def remove_piece(self, piece: Piece) -> None:
        with piece.lock:
            move_aside(piece.folder, self.folder / REMOVED)
            self.pieces.remove(piece)

    def add_take(self, piece: Piece, name: str, content: IO[bytes]) -> None:
        self._queue(piece, piece.add_take(name, content))

    def align_again(self, piece: Piece, take: Take, *, force: bool = False, keep_anchors: bool = True) -> None:
        with piece.lock:
            take.status, take.message, take.force = "waiting", "", take.force or force
            take.anchors = take.anchors if keep_anchors else []
            piece.save()
        self._queue(piece, take)

    def choose(self, piece: Piece, choice: Choice, first: Take | None) -> None:
        """Align every take with other parts or bars, `first` before the others."""
        _chosen_score(piece, choice)
        with piece.lock:
            piece.choice = choice
            for take in sorted(piece.takes, key=lambda take: take is not first):
                self.align_again(piece, take)

    def correct(self, piece: Piece, take: Take, anchors: list[Row]) -> None:
        """If no alignment meets the anchors, nothing changes. Those outside the chosen bars are kept for later."""
        with self.work[take].lock:
            choice = piece.choice
            span = _chosen_score(piece, choice).form.span
            anchors = [*anchors, *(row for row in take.anchors if row["measure_index"] not in span)]
            result = self._align(piece, take, choice, anchors, expression=False)
            self._keep(piece, take, choice, result, anchors, is_complete=False)
            revision = self.work[take].revision
        later = Timer(QUIET_SECONDS, self._jobs.put, [lambda: self.complete(piece, take, revision)])
        later.daemon = True
        later.start()

    def complete(self, piece: Piece, take: Take, revision: int | None = None) -> None:
        """Measure what a correction left out in order to be quick, unless that revision has been overtaken."""
        work = self.work[take]
        with work.lock:
            choice, anchors, begun_at = piece.choice, take.anchors, work.revision
            if take.is_complete or take.status != "ready" or revision not in (None, begun_at):
                return
        result = self._align(piece, take, choice, anchors)  # The next correction need not wait for this.
        with work.lock:
            if work.revision == begun_at and take.status == "ready":
                self._keep(piece, take, choice, result, anchors)

    def warm(self, piece: Piece, take: Take) -> None:
        """Align a take that is not in memory now, so that its first correction is as quick as the others."""

        def job() -> None:
            with self.work[take].lock, suppress(AgogicError):
                self.complete(piece, take)
                if self.work[take].heard() is not materials.recording_at(piece.take_path(take)):
                    self._align(piece, take, piece.choice, take.anchors)

        self._jobs.put(job)

    def results(self, piece: Piece) -> dict[Take, Alignment]:
        """Of the takes that are ready. One whose files have since changed or gone is marked as failed."""
        found = {}
        for take in [take for take in piece.takes if take.status == "ready"]:
            work = self.work[take]
            try:
                work.result = found[take] = work.result or _stored(piece, take)
            except AgogicError as error:
                take.status, take.message = "failed", in_words(error, piece.folder)
        return found

    def _queue(self, piece: Piece, take: Take) -> None:
        self.work[take].report("waiting", 0)
        self._jobs.put(lambda: self._prepare(piece, take))

    def _do_jobs(self) -> None:
        while True:
            with suppress(Exception):  # A full disk, say. The take shows it, and the next one gets its turn.
                self._jobs.get()()

    def _prepare(self, piece: Piece, take: Take) -> None:
        work = self.work[take]
        with work.lock:
            choice, anchors = piece.choice, take.anchors
            if take.status != "waiting" or not self._holds(piece, take):
                return
            try:
                work.report("listening", 0.05)
                result = self._align(piece, take, choice, anchors, lambda s, x: work.report(s, x * ALIGNING_SHARE))
                drawing = in_background(materials.drawing_of, piece, [*self.results(piece).values(), result])
                work.report("preparing the sound", ALIGNING_SHARE)
                materials.sound_of(piece, result)
                work.report("drawing the score", 0.85)
                drawing.result()
                self._keep(piece, take, choice, result, anchors)
            except Exception as error:  # Even a fault in agogic must cost only this take.
                with piece.lock:
                    if piece.choice is choice and self._holds(piece, take):
                        is_refusal = isinstance(error, MismatchError) or "--force" in str(error)
                        take.status, take.message = "refused" if is_refusal else "failed", in_words(error, piece.folder)
                        piece.save()

    def _align(
        self,
        piece: Piece,
        take: Take,
        choice: Choice,
        anchors: list[Row],
        progress: Progress = no_progress,
        *,
        expression: bool = True,
    ) -> Alignment:
        score, span = materials.score_of(piece, choice.movement), _chosen_score(piece, choice).form.span
        with naming_roles(piece.folder / piece.score, piece.take_path(take)):
            recording = materials.recording_at(piece.take_path(take))
        result = align(
            score,
            recording,
            anchors=[row for row in anchors if row["measure_index"] in span] or None,
            parts=choice.parts,
            measures=choice.measures,
            force=take.force,
            progress=progress,
            expression=expression,
        )
        self.work[take].heard = weakref.ref(recording)
        return result

    def _keep(
        self,
        piece: Piece,
        take: Take,
        choice: Choice,
        result: Alignment,
        anchors: list[Row],
        *,
        is_complete: bool = True,
    ) -> None:
        path = piece.alignment_path(take)
        text = json_text(result, result.inputs, path)
        with piece.lock:
            if not self._holds(piece, take):
                return
            take.anchors, take.is_complete = anchors, is_complete
            if piece.choice is choice:  # Else it is already in the queue again.
                take.status = "ready"
            work = self.work[take]
            work.result, work.revision = result, work.revision + 1
            piece.save({path: text})

    def _holds(self, piece: Piece, take: Take) -> bool:
        return piece in self.pieces and take in piece.takes


def in_words(error: Exception, folder: Path) -> str:
    """The command line's message, with files named as the user knows them."""
    if isinstance(error, MemoryError):
        return "out of memory; try a shorter recording"
    if not isinstance(error, AgogicError):
        return f"a fault in agogic: {error!r}"
    text = str(error).replace(f"{folder / TAKES}{os.sep}", "").replace(f"{folder}{os.sep}", "")
    text = re.sub(r"^anchors, line \d+: contradicts line \d+", "two corrections contradict each other", text)
    return re.sub(r"^anchors, line \d+", "a correction cannot be met", text)


def _chosen_score(piece: Piece, choice: Choice) -> Score:
    return select(materials.score_of(piece, choice.movement), parts=choice.parts, measures=choice.measures)


def _stored(piece: Piece, take: Take) -> Alignment:
    result = load(piece.alignment_path(take), score=piece.folder / piece.score, audio=piece.take_path(take))
    if not result.is_printed:
        result.inputs.held_score = _chosen_score(piece, piece.choice)  # Each take would read it again.
    return result
