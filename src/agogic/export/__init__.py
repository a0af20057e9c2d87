"""A result as the files that other tools open. A name's ending picks the format, whose module is imported on use."""

from collections.abc import Iterable, Sequence
from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING, Any, Literal, NamedTuple

from agogic.errors import InputError
from agogic.files.reading import FilePath
from agogic.files.writing import Content, check_output, write_files

if TYPE_CHECKING:
    from agogic.inputs.sources import SourcedResult
    from agogic.methods.base import Progress


class Format(NamedTuple):
    needs: Literal["bars", "notes", "lyrics"] = "bars"  # The least that the score must give.
    shows_expression: bool = False  # It holds the played notes' ends, velocities or cents.


PICTURES = (".png", ".svg", ".pdf")
FORMATS = {
    **dict.fromkeys((".csv", ".sv.csv", ".txt", ".wav", ".mp4", *PICTURES), Format()),
    **dict.fromkeys((".json", ".html"), Format(shows_expression=True)),
    **dict.fromkeys((".mid", ".midi", ".timemap.json", ".alphatab.json", ".soundslice.json"), Format("notes")),
    **dict.fromkeys((".played.csv", ".played.mid", ".match"), Format("notes", shows_expression=True)),
    **dict.fromkeys((".vtt", ".srt", ".lrc"), Format("lyrics")),
}
ENDINGS = tuple(sorted(FORMATS))


def ending_of(path: FilePath) -> str:
    """The longest that fits."""
    if fitting := list(filter(Path(path).name.lower().endswith, ENDINGS)):
        return max(fitting, key=len)
    raise InputError(f"{path}: the name's ending picks the format; use one of {' '.join(ENDINGS)}")


def format_of(path: FilePath) -> Format:
    return FORMATS[ending_of(path)]


def shows_expression(paths: Iterable[FilePath]) -> bool:
    return any(format_of(path).shows_expression for path in paths)


def check_outputs(paths: Sequence[FilePath], inputs: Iterable[FilePath | None] = ()) -> None:
    """Refuse, before any work, the names that `save` would refuse."""
    inputs = list(inputs)
    for path in paths:
        check_output(path, inputs)
        ending_of(path)


def save(result: "SourcedResult", paths: Sequence[FilePath], **choices: Any) -> None:
    """Write every file or, if one cannot be made, none. The choices are those of `content`."""
    check_outputs(paths, result.inputs.paths)
    write_files({Path(path): content(result, path, **choices) for path in paths})


def content(
    result: "SourcedResult",
    path: FilePath,
    *,
    by: str | None = None,
    sound: str = "clicks",
    tempo: float | None = None,
    progress: "Progress | None" = None,
) -> Content:
    """Sound and video come as a function, which writes them straight to the disk however long they are."""
    if format_of(path).needs != "bars":
        result.require_notes(path)
    match ending_of(path):
        case ".csv":
            from agogic.export.tables import csv_text

            return csv_text(result, by)
        case ".played.csv":
            from agogic.export.tables import played_rows, table_text

            return table_text(played_rows(result, path))
        case ".played.mid":
            from agogic.export.midi import played_midi_bytes

            return played_midi_bytes(result, result.inputs.score())
        case ".json":
            from agogic.export.document import json_text

            return json_text(result, result.inputs, path)
        case ".sv.csv":
            from agogic.export.labels import sonic_visualiser_text

            return sonic_visualiser_text(result, by or result.default_table)
        case ".txt":
            from agogic.export.labels import audacity_text

            return audacity_text(result, by or result.default_table)
        case ".mid" | ".midi":
            from agogic.export.midi import midi_bytes

            return midi_bytes(result, result.inputs.score())
        case ".match":
            from agogic.export.match import match_text

            pedalling = result.inputs.pedalling() if (result.played["pedal"] >= 0).any() else None
            return match_text(result, result.inputs.score(), result.inputs.names, pedalling)
        case ".timemap.json":
            from agogic.export.verovio_timemap import timemap_text

            return timemap_text(result, result.inputs.score())
        case ".vtt":
            from agogic.export.lyrics import vtt_text

            return vtt_text(result, result.inputs.score())
        case ".srt":
            from agogic.export.lyrics import srt_text

            return srt_text(result, result.inputs.score())
        case ".alphatab.json":
            from agogic.export.sync_points import alphatab_text

            return alphatab_text(result, by)
        case ".soundslice.json":
            from agogic.export.sync_points import soundslice_text

            return soundslice_text(result, by)
        case ".mp4":
            from agogic.export.video import write_video

            return partial(write_video, result, progress=progress)
        case ".lrc":
            from agogic.export.lyrics import lrc_text

            return lrc_text(result, result.inputs.score(), word_times=by == "note")
        case ".wav":
            from agogic.export.sound import write_sound

            return partial(write_sound, result, by=by, sound=sound, tempo=tempo)
        case ".html":
            from agogic.view.page import page_html

            return page_html([result])
        case ending:
            from agogic.view.figure import figure_bytes

            return figure_bytes([result], ending, by="beat" if by == "beat" else "measure")
