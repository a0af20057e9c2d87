"""The files behind a result: found again when an output needs them, and checked."""

from contextlib import suppress
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

import numpy as np

from agogic.audio.recording import Recording
from agogic.errors import InputError
from agogic.files.checksums import InputFile, checksum, describe_files, is_path
from agogic.inputs.take_sound import synthesized
from agogic.result.model import Result
from agogic.score.model import Score
from agogic.score.readers.midi_take import MidiTake, is_midi, read_take

# The options that pick a part of the files.
SCORE_SELECTION, AUDIO_SELECTION = ("number", "pages", "parts", "measures"), ("start", "end", "track")
SELECTION = (*SCORE_SELECTION, *AUDIO_SELECTION)


@dataclass(eq=False)
class Inputs:
    """The files by role (score, audio, anchors, model), and which part of them was aligned."""

    files: dict[str, InputFile] = field(default_factory=dict)
    number: int | None = None
    parts: Any = None
    measures: Any = None
    start: float | None = None
    end: float | None = None
    track: int | None = None
    pages: Any = None
    other_paths: list[Path] = field(default_factory=list)  # Not to be written over either; a loaded JSON is first.
    # What stands in for a file, or has been read from one already:
    held_score: Score | None = None
    held_source: Any = None  # A partitura or music21 score.
    held_samples: tuple[np.ndarray, float] | None = None  # With their rate in Hz.

    @property
    def paths(self) -> list[Path]:
        return [*(file.path for file in self.files.values()), *self.other_paths]

    @property
    def names(self) -> dict[str, str]:
        """The files' names, by role."""
        return {role: file.path.name for role, file in self.files.items()}

    @property
    def audio_path(self) -> Path | None:
        return self.files["audio"].path if "audio" in self.files else None

    def score_source(self) -> Any:
        """The score's file or else the partitura or music21 score; None if there is neither."""
        return self._checked_path("score") if "score" in self.files else self.held_source

    def score(self) -> Score:
        """The parts and measures that were aligned."""
        return self.held_score or self.read_score_again(self._checked_path("score"))

    def recording(self, rate_hz: int) -> Recording:
        """The stretch that was aligned."""
        return self.read_audio(None if self.held_samples else self._checked_path("audio"), rate_hz)

    def sound_file(self) -> Path | None:
        """The recording's own file, for an output that keeps its channels. None if only `recording` can give sound."""
        path = None if self.held_samples else self._checked_path("audio")
        return None if is_midi(path) else path

    def pedalling(self) -> np.ndarray:
        """Of a MIDI performance: rows of a time in the file, and the depth that the sustain pedal goes to then."""
        take = self.read_take(self._checked_path("audio"))
        return take.pedalling + np.array([take.start_seconds, 0])

    def read_score(self, source: Any) -> Score:
        self.held_score = self.selected(self._read_whole(source))
        return self.held_score

    def read_score_again(self, source: Any) -> Score:
        """The release that aligned it may have had other names for its parts and measures; the whole then serves."""
        self.held_score = score = self._read_whole(source)
        with suppress(InputError):
            self.held_score = self.selected(score)
        return self.held_score

    def selected(self, score: Score) -> Score:
        if self.parts is None and self.measures is None:
            return score
        from agogic.score.select import select

        return select(score, parts=self.parts, measures=self.measures)

    def read_take(self, path: Any) -> MidiTake:
        if self.track not in (None, 1):
            raise InputError(f"{path}: a MIDI file has no sound track {self.track}; all its notes are the performance")
        return read_take(path, start_seconds=self.start or 0.0, end_seconds=self.end)

    def read_audio(self, path: Any, rate_hz: int) -> Recording:
        """A MIDI performance is synthesized."""
        if is_midi(path):
            return synthesized(self.read_take(path), rate_hz)
        from agogic.audio.decode import from_array, read_audio

        start_seconds = self.start or 0.0
        if self.held_samples:
            return from_array(*self.held_samples, rate_hz=rate_hz, start_seconds=start_seconds, end_seconds=self.end)
        return read_audio(path, rate_hz=rate_hz, start_seconds=start_seconds, end_seconds=self.end, track=self.track)

    def relocate(self, *, score: Any = None, audio: Any = None) -> None:
        """Look for the inputs elsewhere. A file must be the very one that was aligned, if that was a file."""
        given = describe_files(score=score, audio=audio)
        for role, file in given.items():
            if role in self.files and file.sha256 != self.files[role].sha256:
                raise InputError(f"{file.path}: not the {role} file that was aligned ({self.files[role].path.name})")
        self.other_paths = [*self.other_paths, *(file.path for file in self.files.values())]
        self.files |= given
        if score is not None and not is_path(score):
            self.read_score_again(score)

    def _read_whole(self, source: Any) -> Score:
        from agogic.score.read import read_score

        self.held_source = None if is_path(source) else source
        return read_score(source, number=self.number, pages=self.pages)

    def _checked_path(self, role: str) -> Path:
        if role not in self.files:
            raise InputError(f"this output needs the {role} as a file, and none was aligned; give one with --{role}")
        path, sha256 = self.files[role]
        if not path.is_file():
            raise InputError(f"{path}: the {role} file is no longer there; say where it is with --{role}")
        if checksum(path) != sha256:
            raise InputError(f"{path}: changed since it was aligned; align again, or give the original with --{role}")
        return path


@dataclass(frozen=True, eq=False, repr=False)
class SourcedResult(Result):
    """A result together with its inputs, for the outputs that also need the score or the recording."""

    inputs: Inputs
