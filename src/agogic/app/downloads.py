"""Every export, under a name that says what it is for."""

from pathlib import Path
from threading import Lock
from typing import Literal, NamedTuple

from agogic import export
from agogic.api import Alignment
from agogic.app.pieces import Outline
from agogic.export.comparison import long_table
from agogic.export.tables import table_text
from agogic.files.writing import Content
from agogic.view import performances
from agogic.view.figure import figure_bytes
from agogic.view.page import page_html

SHARE, PICTURES = "To watch, hear and share", "Pictures of every take"
TABLES, PROGRAMS = "Tables for a spreadsheet", "For other programs"

_plotting = Lock()  # Matplotlib has one style for all threads.


class Download(NamedTuple):
    group: str
    label: str
    ending: str  # What the take's name is followed by; its end picks the format.
    needs: Literal["bars", "beats", "notes", "chords", "lyrics"] = "bars"
    by: str | None = None
    sound: str = "clicks"
    of_all_takes: bool = False
    plot: str = "tempo"


DOWNLOADS = (
    Download(SHARE, "This page as one file, with every take", ".html", of_all_takes=True),
    Download(SHARE, "Video of the score following the sound", ".mp4"),
    Download(SHARE, "The recording with clicks", ".clicks.wav"),
    Download(SHARE, "The recording beside the synthesized score", ".with-score.wav", "beats", sound="score"),
    Download(PICTURES, "Tempo", ".tempo.png", of_all_takes=True),
    Download(PICTURES, "Tempo, for print", ".tempo.pdf", of_all_takes=True),
    Download(PICTURES, "Tempo, for a drawing program", ".tempo.svg", of_all_takes=True),
    Download(
        PICTURES, "Tempo against each take's own average", ".shape.png", of_all_takes=True, plot="normalised-tempo"
    ),
    Download(PICTURES, "Loudness", ".loudness.png", of_all_takes=True, plot="loudness"),
    Download(PICTURES, "The way through the score", ".path.png", of_all_takes=True, plot="path"),
    Download(PICTURES, "Each note's dynamics", ".dynamics.png", "notes", of_all_takes=True, plot="dynamics"),
    Download(PICTURES, "Each note's intonation", ".intonation.png", "notes", of_all_takes=True, plot="intonation"),
    Download(TABLES, "Each bar's time, tempo and loudness", ".bars.csv", by="measure"),
    Download(TABLES, "Each beat's time, tempo and loudness", ".beats.csv", "beats", by="beat"),
    Download(TABLES, "Each note's time", ".notes.csv", "notes", by="note"),
    Download(TABLES, "Each chord's time", ".chords.csv", "chords", by="chord"),
    Download(TABLES, "What was played, with the mistakes", ".played.csv", "notes"),
    Download(TABLES, "The bars of every take, in one table", ".all-bars.csv", by="measure", of_all_takes=True),
    Download(TABLES, "The notes of every take, in one table", ".all-notes.csv", "notes", by="note", of_all_takes=True),
    Download(PROGRAMS, "The clicks alone", ".click-only.wav", sound="click-only"),
    Download(PROGRAMS, "The recording stretched to the score's tempo", ".stretched.wav", "beats", sound="stretched"),
    Download(PROGRAMS, "MIDI of the score, with the take's tempo", ".mid", "beats"),
    Download(PROGRAMS, "MIDI of what was played", ".played.mid", "notes"),
    Download(PROGRAMS, "Audacity: bar labels", ".bars.txt", by="measure"),
    Download(PROGRAMS, "Audacity: note labels", ".notes.txt", "notes", by="note"),
    Download(PROGRAMS, "Audacity: chord labels", ".chords.txt", "chords", by="chord"),
    Download(PROGRAMS, "Sonic Visualiser: bars", ".bars.sv.csv", by="measure"),
    Download(PROGRAMS, "Sonic Visualiser: notes", ".notes.sv.csv", "notes", by="note"),
    Download(PROGRAMS, "Subtitles of the lyrics", ".srt", "lyrics"),
    Download(PROGRAMS, "Subtitles of the lyrics, for the web", ".vtt", "lyrics"),
    Download(PROGRAMS, "Karaoke lyrics", ".lrc", "lyrics"),
    Download(PROGRAMS, "Soundslice sync points", ".soundslice.json", "beats"),
    Download(PROGRAMS, "alphaTab sync points", ".alphatab.json", "beats"),
    Download(PROGRAMS, "Verovio timemap", ".timemap.json", "beats"),
    Download(PROGRAMS, "Match file", ".match", "notes"),
    Download(PROGRAMS, "The whole alignment, for agogic's commands", ".json"),
)


def downloads_for(outline: Outline) -> list[Download]:
    """Those that this score allows."""
    has = {"bars": True, "beats": not outline.is_printed, "notes": outline.has_notes and not outline.is_printed}
    has |= {"chords": outline.has_chords, "lyrics": outline.has_lyrics}
    return [download for download in DOWNLOADS if has[download.needs]]


def content(download: Download, result: Alignment, every_result: list[Alignment], path: Path) -> Content:
    """`path` is where the file is taken to lie."""
    if not download.of_all_takes:
        return export.content(result, path, by=download.by, sound=download.sound)
    if path.suffix == ".html":
        return page_html(every_result)
    if path.suffix == ".csv":
        return table_text(long_table(every_result, performances.names(every_result), download.by))
    with _plotting:
        return figure_bytes(every_result, path.suffix, kind=download.plot)
