"""`align`, `load`, and the `Alignment` that can save and show itself."""

from concurrent.futures import Future, wait
from dataclasses import replace
from functools import partial
from importlib import import_module
from pathlib import Path
from typing import Any, Self, Unpack

import numpy as np
from numpy.typing import ArrayLike

from agogic import export
from agogic.audio.recording import Envelope, Recording
from agogic.errors import InputError, MismatchError
from agogic.files.checksums import describe_files, is_path
from agogic.files.reading import FilePath
from agogic.inputs.options import AlignOptions, check_tempo, checked_options
from agogic.inputs.prepared import PreparedAudio, PreparedScore, inputs_for
from agogic.inputs.roles import midi_remarks, naming_roles
from agogic.inputs.sources import Inputs, SourcedResult
from agogic.inputs.startup import load_libraries, return_freed_memory
from agogic.inputs.take_sound import envelope
from agogic.methods import rate_hz, recipe
from agogic.methods.base import Anchor, Progress, Request, Timing, no_progress
from agogic.result import positions
from agogic.result.build import build
from agogic.result.summary import summary
from agogic.result.written import is_score_of
from agogic.score.model import Score
from agogic.score.readers.midi_take import MidiTake, is_midi
from agogic.threads import in_background

LONG_SECONDS = 3600


class Alignment(SourcedResult):
    """When each note, beat and measure was played: see `notes`, `beats` and `measures`."""

    @classmethod
    def from_timing(
        cls,
        timing: Timing,
        recording: Recording | Envelope | None,
        inputs: Inputs,
        *,
        method: str,
        request: Request | None = None,
    ) -> Self:
        return cls(**vars(build(timing, recording, request or Request(method))), inputs=inputs)

    def save(
        self,
        path: FilePath,
        *more_paths: FilePath,
        by: str | None = None,
        sound: str = "clicks",
        tempo: float | None = None,
        progress: Progress = no_progress,
    ) -> None:
        """Write each file in the format that its ending names.

        `by` ("note", "beat", "measure" or "chord") picks the rows of tables and labels, and where a .wav clicks.
        `sound` is what a .wav holds: the recording with "clicks" or beside the synthesized "score", the clicks alone
        ("click-only"), or the recording "stretched" to the score's grid, at the written tempi or at a steady `tempo`
        in quarters a minute.
        `progress` follows the making of a video.
        """
        check_tempo(sound, tempo)
        export.save(self, (path, *more_paths), by=by, sound=sound, tempo=tempo, progress=progress)

    def to_pandas(self, by: str | None = None) -> Any:
        """The "note", "beat", "measure", "chord" or "played" table as a DataFrame. An absent pitch is missing."""
        from agogic.export.comparison import PLAYED, data_frame

        return data_frame(self.played if by == PLAYED else self.table(by or self.default_table))

    def seconds_at(
        self,
        quarter: ArrayLike | None = None,
        *,
        measure: ArrayLike | None = None,
        beat: ArrayLike = 1,
        pass_number: ArrayLike = 1,
    ) -> Any:
        """When a written position (`quarter`, or `measure` and `beat`) was played; NaN if it was not.

        A number for numbers, and an array for arrays.
        """
        if measure is not None and quarter is None:
            quarter = positions.quarters_of(self, np.asarray(measure), np.asarray(beat, dtype=float))
        elif measure is not None or quarter is None:
            raise InputError("seconds_at: give either quarter or measure")
        return positions.seconds_at(self, np.asarray(quarter, dtype=float), np.asarray(pass_number))[()]

    def position_at(self, seconds: ArrayLike) -> Any:
        """Where the playing was, with the fields quarter, measure, measure_index, beat and pass.

        Where the score was not being played, quarter and beat are NaN and the pass is 0.
        """
        return positions.position_at(self, np.asarray(seconds, dtype=float))[()]

    def summary(self) -> str:
        return summary(self, self.inputs.names)

    def plot(self, kind: str = "tempo", ax: Any = None, **options: Any) -> Any:
        """Draw on Matplotlib axes, and return them.

        The kinds are "tempo", "normalised-tempo", "loudness", "dynamics", "intonation", "spectrogram" and "path".
        """
        from agogic.view.plots import plot

        return plot([self], kind=kind, ax=ax, **options)

    def __repr__(self) -> str:
        counts = [f"{len(table)} {name}" for name in ("notes", "chords") if len(table := getattr(self, name))][:1]
        return f"<Alignment: {', '.join([*counts, f'{len(self.measures)} measures'])}, by {self.method}>"

    def _repr_html_(self) -> str:
        from agogic.view.notebook import notebook_html

        return notebook_html(self)


def align(
    score: Any,
    audio: FilePath | np.ndarray | PreparedAudio,
    *,
    sample_rate: float | None = None,
    anchors: Any = None,
    expression: bool = True,
    progress: Progress = no_progress,
    **options: Unpack[AlignOptions],
) -> Alignment:
    """Find when each note of `score` was played in `audio`.

    `score` is a path, or a partitura or music21 score. `audio` is the path of a recording or of a MIDI performance,
    or samples with their `sample_rate` in Hz.
    Either may instead come from `read_score` or `listen`, whose work is then not done again.
    `method` is by default the one that suits `model` or, without one, "auto"; `settings` are that method's own.
    `anchors` are known points: a CSV file, rows with its columns, or an earlier alignment's `anchors`.
    `parts`, `measures`, `number` and `pages` pick from the score, and `track`, `start` and `end` (in seconds) from
    the recording; positions and times stay those of the whole files.
    With `expression=False` the notes heard in sound get no ends, velocities or cents, which is quicker.
    `progress` is called with a stage's name and the share of the job that is done.

    Raises InputError for what cannot be used, and MismatchError if the recording is not this score, unless `force`.
    """
    given = checked_options(options)
    model = None if given["model"] is None else Path(given["model"])
    method = given["method"] or _default_method(model)
    inputs = inputs_for(score, audio, sample_rate, given)
    describing = in_background(lambda: describe_files(score=score, audio=audio, anchors=anchors, model=model))
    with naming_roles(score, audio):
        written, recording, take = _read(inputs, score, audio, method, progress)
    if take:
        remarks = midi_remarks(written, take, force=given["force"])
        recording = replace(recording, remarks=(*recording.remarks, *remarks))
    chosen = recipe(method)
    known: tuple[Anchor, ...] = ()
    if anchors is not None:
        from agogic.inputs.anchors import read_anchors

        known = read_anchors(anchors, written, recording.start_seconds, recording.start_seconds + recording.seconds)
    request = Request(method, model, known, given["force"], given["settings"], progress, expression=expression)
    try:
        if take and method == "auto":
            from agogic.aligner.midi_take import align_take

            timing = align_take(written, take, request)
        elif not hasattr(chosen, "align_performance"):
            timing = chosen.align(written, recording, request)
        elif isinstance(audio, PreparedAudio):
            timing = chosen.align_performance(written, audio.performance, request)
        else:
            from agogic.performance.listening import listen_to, reduced

            progress("listening", 0.1)
            assert isinstance(recording, Recording)
            if recording.seconds > LONG_SECONDS:  # The samples and their pitchgram together are the run's peak.
                return_freed_memory()
            recording, gram = reduced(recording)
            timing = chosen.align_performance(written, listen_to(recording, gram), request)
    except MismatchError as error:  # The wrong sound track, for one, seems to be the wrong piece.
        raise MismatchError("; ".join([str(error), *recording.remarks])) from None
    inputs.files |= describing.result()
    return Alignment.from_timing(timing, recording, inputs, method=method, request=request)


def _read(
    inputs: Inputs, score: Any, audio: Any, method: str, progress: Progress
) -> tuple[Score, Recording | Envelope, MidiTake | None]:
    """The default method takes a MIDI performance's notes as they are, and the others listen to them synthesized."""
    prepared = audio if isinstance(audio, PreparedAudio) else None
    take = prepared.take if prepared else inputs.read_take(audio) if is_midi(audio) else None
    # The score is read and the method imported while the sound decodes.
    decoding: Future[Any]
    if take and method == "auto":
        decoding = in_background(envelope, take)
    else:
        import_module("agogic.audio.decode")  # In turn with the other imports, it would be ready far later.
        read_audio = prepared.recording if prepared else partial(inputs.read_audio, audio)
        decoding = in_background(read_audio, rate_hz(method))
    written = inputs.held_score or inputs.read_score(score)
    recipe(method)
    load_libraries()
    progress("reading", 0.0)
    while wait([decoding], timeout=0.25).not_done:
        progress("reading", 0.0)
    return written, decoding.result(), take


def load(path: FilePath, *, score: Any = None, audio: FilePath | PreparedAudio | None = None) -> Alignment:
    """Open an alignment's JSON. `score` and `audio` say where its inputs are, if they have moved or were no files."""
    from agogic.export.document import read_json

    result, inputs = read_json(path)
    if isinstance(score, PreparedScore):
        score = score.inputs.score_source()
    if isinstance(audio, PreparedAudio):
        inputs.held_samples = audio.inputs.held_samples
        audio = None if inputs.held_samples else audio.inputs.files["audio"].path
    has_checksum = is_path(score) and "score" in inputs.files
    inputs.relocate(score=score, audio=audio)
    if score is not None and not has_checksum and not is_score_of(result, inputs.score()):
        raise InputError(f"{inputs.score().name}: not the score that was aligned in {path}")
    return Alignment(**vars(result), inputs=inputs)


def _default_method(model: FilePath | None) -> str:
    if model is None:
        return "auto"
    from agogic.methods.model import load_model

    return load_model(model).aligner
