"""Time maps as files."""

import re
from collections.abc import Sequence
from contextlib import ExitStack
from functools import partial
from pathlib import Path

import numpy as np

from agogic.export import ending_of
from agogic.export.comparison import with_column
from agogic.export.tables import table_text
from agogic.files.folder import OutputFolder
from agogic.files.reading import FilePath
from agogic.files.writing import Content, check_output, write_files
from agogic.syncing.endings import ONE_EACH, check_outputs
from agogic.syncing.marks import Mark, audacity_text, carried, read_marks, sonic_visualiser_text
from agogic.syncing.model import Pair, Pairs

LONGEST_NAME = 40


def table_of(synced: Pairs) -> np.ndarray:
    tables = [pair.rows() for pair in synced.pairs]
    if len(tables) == 1:
        return tables[0]
    named = zip(tables, synced.pairs, strict=True)
    return np.concatenate([with_column(table, "performance", pair.other.name) for table, pair in named])


def save(synced: Pairs, paths: Sequence[FilePath], labels: FilePath | None) -> tuple[list[Path], list[str]]:
    """Gives the files that were written, and what the user should be told."""
    inputs = [path for source in synced.sources for path in source.inputs.paths]
    check_outputs(paths, inputs, labels)
    marks = [] if labels is None else read_marks(labels, synced.reference)
    named: dict[Path, Content] = {}
    chosen: dict[Path, tuple[Content, Pair]] = {}  # agogic names these, so it must not write over a user's file.
    for path in map(Path, paths):
        if (ending := ending_of(path)) not in ONE_EACH:
            named[path] = _content_of_all(synced, ending, marks)
        elif len(synced.pairs) == 1:
            named[path] = _content_of_one(synced.pairs[0], ending, marks)
        else:
            for pair, name in zip(synced.pairs, _file_names(synced), strict=True):
                own = path.with_name(f"{path.name[: -len(ending)]}.{name}{ending}")
                check_output(own, [*inputs, labels])
                chosen[own] = _content_of_one(pair, ending, marks), pair
    folders = {path: OutputFolder(path.parent) for path in chosen}
    with ExitStack() as stack:
        for path, (content, pair) in chosen.items():
            stack.enter_context(folders[path].opened(only=[path.name]))
            subject = " ".join(f.sha256 for one in (pair.reference, pair.other) for f in one.inputs.files.values())
            folders[path].write([path.name], lambda _: content, [subject])  # noqa: B023 - it is called at once.
        write_files(named)
    return [*named, *chosen], [
        *(str(move) for folder in folders.values() for move in folder.moved),
        *losses(synced, marks),
    ]


def losses(synced: Pairs, marks: list[Mark]) -> list[str]:
    counts = [(pair.other.name, carried(marks, pair)[1]) for pair in synced.pairs if marks]
    return [
        f"{name}: {lost} of the {len(marks)} labels are at places that it does not play"
        for name, lost in counts
        if lost
    ]


def _file_names(synced: Pairs) -> list[str]:
    names = [re.sub(r"[^\w -]+", "-", pair.other.name)[-LONGEST_NAME:] for pair in synced.pairs]
    are_apart = len({name.casefold() for name in names}) == len(names) and "sv" not in map(str.casefold, names)
    return names if are_apart else [f"{number}-{name}" for number, name in enumerate(names, 1)]


def _content_of_one(pair: Pair, ending: str, marks: list[Mark]) -> Content:
    if ending != ".wav":
        return (audacity_text if ending == ".txt" else sonic_visualiser_text)(carried(marks, pair)[0])
    return partial(_write_stretched, pair)


def _write_stretched(pair: Pair, path: Path) -> None:
    from agogic.audio.stretching import write_stretched
    from agogic.inputs.sound import recorded_sound

    sound = recorded_sound(pair.other.inputs, pair.other.start_seconds, pair.other.end_seconds)
    runs = [(piece["seconds"], piece["reference_seconds"]) for piece in pair.pieces]
    write_stretched(path, sound, runs, pair.reference.end_seconds)


def _content_of_all(synced: Pairs, ending: str, marks: list[Mark]) -> str | bytes:
    if ending == ".csv":
        return table_text(table_of(synced))
    if ending == ".html":
        from agogic.syncing.page import page_html

        return page_html(synced, marks)
    from agogic.syncing.plots import figure_bytes

    return figure_bytes(synced, ending, marks)
