"""A manifest lists the cases of a collection, one a row."""

import os
import unicodedata
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from pathlib import Path

from agogic.errors import InputError
from agogic.files.reading import FilePath
from agogic.files.tables import Row, read_table

PAIR = ("score", "audio")
ALIASES = {"performance": "audio"}  # It suits MIDI files better.
WORK_COLUMNS = (*PAIR, "case", "truth", "anchors", "parts")
COLUMNS = (*WORK_COLUMNS, "piece", "slack_ms", "unplayed")  # With those that only measuring reads.
LONGEST_NAME_BYTES = 200  # Leaves room for an ending within every common file system's 255.


@dataclass(frozen=True)
class Case:
    """One recording and its score. Paths are absolute, so that they hold on any worker."""

    name: str
    score: Path
    audio: Path
    truth: Path | None = None
    anchors: Path | None = None
    parts: str | None = None
    piece: str = ""  # Shared by the performances of one work.
    slack_seconds: float = 0.0  # How far the truth's clock may be from the recording's.
    unplayed_quarters: tuple[tuple[float, float], ...] | None = None  # Spans known to be left out.
    label: str = ""  # Where it was listed, for messages.

    @property
    def files(self) -> list[Path]:
        return [path for path in (self.score, self.audio, self.truth, self.anchors) if path]


Collection = FilePath | Iterable[Case | tuple[FilePath, FilePath]]  # A manifest, or cases, or (score, audio) pairs.


def read_manifest(path: FilePath, *, required: Sequence[str] = PAIR, columns: Sequence[str] = COLUMNS) -> list[Case]:
    """The cases in the order of their rows. The files that they name are not opened."""
    table = read_table(path, required, columns, aliases=ALIASES)
    if not len(table):
        raise InputError(f"{path}: lists no cases")
    return _with_sound_names([_case(row, [name for name in required if name != "truth"]) for row in table])


def cases_of(
    collection: Collection, *, required: Sequence[str] = PAIR, columns: Sequence[str] = WORK_COLUMNS
) -> list[Case]:
    if isinstance(collection, str | os.PathLike):
        return read_manifest(collection, required=required, columns=columns)
    cases = [entry if isinstance(entry, Case) else _pair(*entry) for entry in collection]
    if not cases:
        raise InputError("the collection has no cases")
    return _with_sound_names(cases)


def files_of(collection: Collection, cases: Iterable[Case]) -> set[Path]:
    """Every file that the collection consists of, its manifest too."""
    manifest = [Path(collection)] if isinstance(collection, str | os.PathLike) else []
    return {*manifest, *(path for case in cases for path in case.files)}


def folded(name: str) -> str:
    """Equal for the names that macOS or Windows takes for one file."""
    return unicodedata.normalize("NFC", name).casefold()


def _pair(score: FilePath, audio: FilePath) -> Case:
    return Case(Path(audio).stem, Path(score).absolute(), Path(audio).absolute(), label=str(audio))


def _case(row: Row, filled: Sequence[str]) -> Case:
    def optional_path(column: str) -> Path | None:
        if not row[column] and column not in filled:
            return None
        return (row.table.path.parent / row.text(column).replace("\\", "/")).absolute()

    score, audio = optional_path("score") or Path(), optional_path("audio") or Path()
    if (slack_ms := row.number("slack_ms", 0)) < 0:
        raise row.error("slack_ms is negative")
    return Case(
        name=row["case"] or audio.stem,
        score=score,
        audio=audio,
        truth=optional_path("truth"),
        anchors=optional_path("anchors"),
        parts=row["parts"] or None,
        piece=row["piece"] or score.stem,
        slack_seconds=slack_ms / 1000,
        unplayed_quarters=_spans(row) if "unplayed" in row.table.columns else None,
        label=row.label,
    )


def _spans(row: Row) -> tuple[tuple[float, float], ...]:
    try:
        return tuple((float(start), float(end)) for start, end in (span.split(":") for span in row["unplayed"].split()))
    except ValueError:
        raise row.error(f"unplayed {row['unplayed']!r} is not spans of quarters, such as 0:16 96:inf") from None


def _with_sound_names(cases: list[Case]) -> list[Case]:
    """Results are named after their cases, so each name must be that of one plain file, and no other case's."""
    seen: dict[str, Case] = {}
    for case in cases:
        name, where = case.name, case.label or case.audio
        if not name.strip("."):
            raise InputError(f"{where}: the case has no name; give one in a column called case")
        if Path(name).name != name or "\\" in name or any(character < " " for character in name):
            raise InputError(f"{where}: the case {name!r} must be a plain file name, with no folder in it")
        if len(os.fsencode(name)) > LONGEST_NAME_BYTES:
            raise InputError(f"{where}: the case's name is longer than {LONGEST_NAME_BYTES} bytes")
        if other := seen.get(folded(name)):
            raise InputError(
                f"{where}: the case {name!r} has the same name as {other.label or other.audio}; "
                "give each its own in a manifest's case column"
            )
        seen[folded(name)] = case
    return cases
