"""What became of each case of a batch, and the files of a batch folder that say so."""

import json
import math
from dataclasses import dataclass, field, fields
from pathlib import Path
from typing import Any, Literal, Self

from agogic.errors import InputError
from agogic.export.tables import spreadsheet_text, write_rows
from agogic.files.folder import Moved
from agogic.files.reading import FilePath
from agogic.files.stored import stored_record
from agogic.result import Result
from agogic.version import __version__

FORMAT, FORMAT_VERSION = "agogic batch", 1
INDEX, SUMMARY, REPORT = "batch.json", "summary.csv", "report.html"

Status = Literal["failed", "mismatch", "aligned", "pending"]
STATUSES: tuple[Status, ...] = ("failed", "mismatch", "aligned", "pending")  # In the order of the report.


@dataclass(frozen=True)
class Outcome:
    """One row of the summary. What the case did not get as far as is None or empty."""

    case: str
    status: Status
    cause: str = ""  # Why it was not aligned.
    confidence: float | None = None  # The share of onsets expected within 100 ms.
    form: str = ""
    transposition_semitones: int | None = None
    tuning_cents: float | None = None
    doubtful_bars: str = ""
    unplayed_bars: str = ""
    unmatched_seconds: float | None = None  # How much of the recording is not the score.
    audio_seconds: float | None = None
    elapsed_seconds: float | None = None
    reused: bool = False  # Its results are those of an earlier run.

    @classmethod
    def of(cls, case: str, result: Result, elapsed_seconds: float) -> Self:
        return cls(
            case,
            "aligned",
            confidence=None if math.isnan(result.confidence) else round(result.confidence, 3),
            form=result.form,
            transposition_semitones=int(result.transposition_semitones) if result.pitch_is_measured else None,
            tuning_cents=round(float(result.tuning_cents), 1) if result.pitch_is_measured else None,
            doubtful_bars=", ".join(dict.fromkeys(span.bars for span in result.doubtful)),
            unplayed_bars=", ".join(span.bars for span in result.unplayed),
            unmatched_seconds=round(float(sum(end - start for start, end in result.unmatched)), 1),
            audio_seconds=round(float(result.end_seconds - result.start_seconds), 2),
            elapsed_seconds=round(elapsed_seconds, 2),
        )


@dataclass(frozen=True, repr=False)
class Batch:
    folder: Path
    outcomes: tuple[Outcome, ...]  # In the order of the manifest.
    endings: tuple[str, ...]  # An aligned case has a file for each.
    moved: tuple[Moved, ...] = field(default=(), compare=False)  # The files that the run moved aside. Not stored.

    @property
    def failures(self) -> list[Outcome]:
        """The cases that failed, or whose recording is not their score."""
        return [outcome for outcome in self.outcomes if outcome.status in ("failed", "mismatch")]

    @property
    def worst_first(self) -> list[Outcome]:
        return sorted(
            self.outcomes, key=lambda one: (STATUSES.index(one.status), 1 if one.confidence is None else one.confidence)
        )

    def count(self, status: Status) -> int:
        return sum(outcome.status == status for outcome in self.outcomes)

    def result_paths(self) -> list[Path]:
        """The JSON of each case that was aligned."""
        if ".json" not in self.endings:
            raise InputError(f"{self.folder}: this batch kept no JSON; run it again with json among its --formats")
        if not self.count("aligned"):
            raise InputError(f"{self.folder}: no case of this batch was aligned")
        return [self.folder / f"{outcome.case}.json" for outcome in self.outcomes if outcome.status == "aligned"]

    def to_pandas(self, by: str | None = None) -> Any:
        """One long table of all the aligned cases' notes, beats, measures or chords, each named in `performance`."""
        from agogic.api import load
        from agogic.export.comparison import data_frame, long_table

        paths = self.result_paths()
        return data_frame(long_table([load(path) for path in paths], [path.stem for path in paths], by))

    def __repr__(self) -> str:
        return f"<Batch in {self.folder}: {self.count('aligned')} of {len(self.outcomes)} cases aligned>"


def index_text(batch: Batch) -> str:
    header = {"format": FORMAT, "version": FORMAT_VERSION, "agogic": __version__, "endings": batch.endings}
    cases = [vars(outcome) for outcome in batch.outcomes]
    return json.dumps({**header, "cases": cases}, indent=1) + "\n"


def summary_text(batch: Batch) -> str:
    def cell(value: Any) -> Any:
        return spreadsheet_text(value) if isinstance(value, str) else value

    columns = [column.name for column in fields(Outcome) if column.name != "reused"]
    rows = ([cell(getattr(outcome, name)) for name in columns] for outcome in batch.outcomes)
    return write_rows(columns, rows)


def load_batch(folder: FilePath) -> Batch:
    """A batch as its last run left it, finished or not."""
    damaged = "not written by `agogic batch`, or damaged"
    with stored_record(Path(folder, INDEX), FORMAT, FORMAT_VERSION, if_damaged=damaged) as index:
        return Batch(Path(folder), tuple(Outcome(**case) for case in index["cases"]), tuple(index["endings"]))
