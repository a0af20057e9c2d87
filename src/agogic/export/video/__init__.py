"""A video of the score following the sound."""

from collections.abc import Callable
from functools import lru_cache
from itertools import chain
from pathlib import Path
from tempfile import TemporaryDirectory

from agogic.export.lyric_lines import sung_lines
from agogic.export.video import captions
from agogic.export.video.encoding import write_mp4
from agogic.export.video.picture import HEIGHT, WIDTH, Picture
from agogic.export.video.raster import Rasteriser
from agogic.export.video.rows import USUAL_WIDTH_UNITS, fitted_sheet, rows_of
from agogic.export.video.soundtrack import sound_frames
from agogic.export.video.stage import Stage, View
from agogic.inputs.sources import SourcedResult
from agogic.methods.base import Progress, no_progress
from agogic.result.summary import pass_text
from agogic.result.written import note_index
from agogic.view import performances
from agogic.view.drawing import noteheads_of, sheet_of
from agogic.view.take import NO_LIGHTS, lights


def write_video(result: SourcedResult, path: Path, progress: Progress | None = None) -> None:
    """The video starts where the stretch that was aligned does."""
    seconds = result.end_seconds - result.start_seconds
    progress = progress or no_progress
    progress("making the video", 0.0)
    with TemporaryDirectory() as folder:
        draw = _film(result, Path(folder))

        def picture_at(time_seconds: float) -> Picture:
            progress("making the video", time_seconds / seconds)
            return draw(time_seconds)

        write_mp4(path, seconds, picture_at, sound_frames(result))


def _film(result: SourcedResult, folder: Path) -> Callable[[float], Picture]:
    """The picture at each time. Only what has changed since the last is drawn again."""
    title = performances.title(result)
    rasteriser, stage, lyrics = _setting(result, folder, "".join([title, *result.visits.numbers]))
    places = [f"Bar {number}{pass_text(count)}" for number, count in result.measures[["measure", "pass"]].tolist()]
    heading, lyrics_line = (lru_cache(1)(caption) for caption in (captions.heading, captions.lyrics_line))

    @lru_cache(1)
    def picture(view: View, words: tuple[str, str] | None) -> Picture:
        frame = Picture.blank(WIDTH, HEIGHT)
        frame.paste(heading(rasteriser, title, "" if view.visit is None else places[view.visit]), 0)
        frame.paste(stage.picture(view), captions.HEADING_HEIGHT)
        if words:
            frame.paste(lyrics_line(rasteriser, *words), HEIGHT - captions.LYRICS_HEIGHT)
        return frame

    return lambda seconds: picture(stage.view(seconds), lyrics.at(result.start_seconds + seconds) if lyrics else None)


def _setting(result: SourcedResult, folder: Path, text: str) -> tuple[Rasteriser, Stage, captions.Lyrics | None]:
    """`text` has the characters that will be drawn besides the score's."""
    height, lyrics = HEIGHT - captions.HEADING_HEIGHT, None
    played = range(result.measures["measure_index"].min(), result.measures["measure_index"].max() + 1)
    if result.is_printed:
        rasteriser = Rasteriser(folder, text)
        rows = rows_of(sheet_of(result, [], {}, played, [USUAL_WIDTH_UNITS])[0], rasteriser, height)
        return rasteriser, Stage(result, rows, NO_LIGHTS, height), None
    score = result.inputs.score()
    noteheads, staff_count = noteheads_of(result, [score]), len(set(score.notes[["part", "staff"]].tolist()))
    sheet = fitted_sheet(lambda width: sheet_of(result, [score], noteheads, played, [width])[0], staff_count, height)
    is_roll = not sheet.has_ties
    if is_roll and {syllable.note_index for syllable in score.lyrics} & set(note_index(result, score)):
        lyrics, height = captions.Lyrics(sung_lines(result, score)), height - captions.LYRICS_HEIGHT
    texts = [*(syllable.text for syllable in score.lyrics), *(system.svg for system in chain(*sheet.layouts.values()))]
    rasteriser = Rasteriser(folder, "".join(set(text).union(*texts)), sheet.font_css)
    rows = rows_of(sheet, rasteriser, height)
    return rasteriser, Stage(result, rows, lights(result, score, noteheads, sheet.has_ties), height), lyrics
