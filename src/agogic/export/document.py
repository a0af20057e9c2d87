"""The versioned JSON, which holds a whole result."""

import json
import os
from pathlib import Path
from typing import Any

import numpy as np

from agogic.errors import InputError
from agogic.export.migrations import migrated
from agogic.export.records import records, written_measures
from agogic.files.checksums import InputFile
from agogic.files.reading import FilePath, read_bytes
from agogic.files.stored import check_version
from agogic.inputs.sources import SELECTION, Inputs
from agogic.result.model import (
    BLANKS,
    CHORD_ROW,
    DECIMALS,
    NOTE_ROW,
    PLAYED_ROW,
    SPAN_ROW,
    STATUS_NAMES,
    Ambiguous,
    Doubtful,
    Marked,
    Pinned,
    Result,
    Unmatched,
    Unplayed,
)
from agogic.result.tables import with_boxes
from agogic.result.timemap import TimeMap
from agogic.result.visits import MeasureVisits
from agogic.score.model import Box, Measure, Movement
from agogic.score.timeline import Passage
from agogic.version import __version__

FORMAT = "agogic alignment"
FORMAT_VERSION = 3
LARGEST_BYTES = 1_000_000_000
LATEST_SECONDS = 1e6
FARTHEST_QUARTERS = 1e9

_SCALARS = {
    "title": str,
    "method": str,
    "start_seconds": float,
    "end_seconds": float,
    "transposition_semitones": int,
    "tuning_cents": float,
    "drift_cents": float,
}
_SPANS: dict[str, Any] = {
    "anchors": Pinned,
    "unplayed": Unplayed,
    "unmatched": Unmatched,
    "ambiguities": Ambiguous,
    "doubtful": Doubtful,
}
_TABLES = {"notes": NOTE_ROW, "beats": SPAN_ROW, "measures": SPAN_ROW, "chords": CHORD_ROW, "played": PLAYED_ROW}
_ENDS = ("release_seconds", "key_up_seconds")


class NotAnAlignmentError(InputError):
    """A JSON file that holds something else."""


def json_text(result: Result, inputs: Inputs, path: FilePath) -> str:
    """The inputs are named relative to the folder of `path`."""
    folder = Path(os.path.realpath(path)).parent
    files = sorted(inputs.files.items(), key=lambda item: item[0] != "score")
    document = {
        "format": FORMAT,
        "format_version": FORMAT_VERSION,
        "agogic_version": __version__,
        "inputs": {role: {"path": _relative(file.path, folder), "sha256": file.sha256} for role, file in files},
        "options": {name: getattr(inputs, name) for name in SELECTION} | result.options,
        **{name: getattr(result, name) for name in _SCALARS},
        "form": result.form,
        "confidence": None if np.isnan(result.confidence) else round(result.confidence, 3),
        **{name: [span._asdict() for span in getattr(result, name)] for name in _SPANS},
        "remarks": result.remarks,
        "movements": [movement._asdict() for movement in result.visits.movements],
        "passages": [passage._asdict() for passage in result.visits.passages],
        "written_measures": dict(zip(Measure._fields, zip(*result.visits.measures, strict=True), strict=True)),
        "boxes": [box._asdict() for box in result.boxes],
        "time_map": {"played_quarter": result.time_map.quarters, "seconds": result.time_map.seconds},
        "note_played_quarters": result.note_played_quarters,
        "played_note_rows": result.played_note_rows,
        **{name: _columns(getattr(result, name)) for name in _TABLES},
    }
    # One line a field: the head of the file can be read by eye, and the fast encoder does the rest.
    lines = (f'"{name}": {json.dumps(value, default=_plain, allow_nan=False)}' for name, value in document.items())
    return "{\n" + ",\n".join(lines) + "\n}\n"


def read_json(path: FilePath) -> tuple[Result, Inputs]:
    try:
        document = json.loads(read_bytes(path, LARGEST_BYTES), parse_constant=int)  # Which refuses NaN and Infinity.
    except (ValueError, RecursionError) as error:
        raise InputError(f"{path}: not an alignment's JSON; `agogic align -o NAME.json` writes one") from error
    if not isinstance(document, dict) or document.get("format") != FORMAT:
        raise NotAnAlignmentError(f"{path}: this JSON is not an alignment; `agogic align -o NAME.json` writes one")
    try:
        check_version(path, document["format_version"], FORMAT_VERSION)
        with np.errstate(all="raise"):
            result, inputs = _parse(migrated(document), Path(os.path.realpath(path)))
            _check(result)
        return result, inputs
    except KeyError as error:
        raise InputError(f"{path}: the alignment is damaged: it has no {error}") from error
    except (TypeError, ValueError, IndexError, AttributeError, ArithmeticError) as error:
        raise InputError(f"{path}: the alignment is damaged: {error}") from error


def _parse(document: dict[str, Any], path: Path) -> tuple[Result, Inputs]:
    options = dict(document["options"])
    files = {
        role: InputFile(Path(os.path.realpath(path.parent / file["path"])), file["sha256"])
        for role, file in document["inputs"].items()
    }
    inputs = Inputs(files, other_paths=[path], **{name: options.pop(name) for name in SELECTION})
    visits = MeasureVisits(
        written_measures(document),
        records(Passage, document["passages"]),
        records(Movement, document["movements"]),
    )
    knots = np.array([document["time_map"]["played_quarter"], document["time_map"]["seconds"]], dtype=float)
    played_quarters = np.array(document["note_played_quarters"], dtype=float)
    fields: dict[str, Any] = {name: convert(document[name]) for name, convert in _SCALARS.items()}
    fields |= {name: records(span, document[name]) for name, span in _SPANS.items()}
    fields["anchors"] = tuple(records(Marked if "mark" in one else Pinned, [one])[0] for one in document["anchors"])
    fields |= {name: _table(document[name], dtype) for name, dtype in _TABLES.items()}
    if boxes := records(Box, document["boxes"]):
        fields["measures"] = with_boxes(fields["measures"], boxes)
    result = Result(
        boxes=boxes,
        options=options,
        visits=visits,
        time_map=TimeMap(*knots),
        note_played_quarters=played_quarters,
        played_note_rows=np.array(document["played_note_rows"], dtype=int),
        remarks=tuple(map(str, document["remarks"])),
        **fields,
    )
    return result, inputs


def _check(result: Result) -> None:
    """What the outputs rely on."""
    visits, time_map = result.visits, result.time_map
    tables = (result.notes, result.chords, result.beats, result.measures)
    times: list[Any] = [table[name] for table in tables for name in ("seconds", "end_seconds")]
    times += [time_map.seconds, *result.unmatched, *(span[:2] for span in result.ambiguities)]
    times += [(result.start_seconds, result.end_seconds), *(span[2:] for span in result.doubtful)]
    times += [result.played["seconds"], *(np.nan_to_num(result.played[name]) for name in _ENDS)]
    if not (np.abs(np.concatenate(times)) < LATEST_SECONDS).all():
        raise ValueError("a time is missing or impossible")
    positions = [table[name] for table in tables for name in ("quarter", "beat")]
    positions += [time_map.quarters, result.note_played_quarters, visits.barline_quarters, visits.passage_quarters]
    if not (np.abs(np.concatenate([*positions, visits.first_beats])) < FARTHEST_QUARTERS).all():
        raise ValueError("a position is missing or impossible")
    columns = [
        table[name] for table in (*tables, result.played) for name in table.dtype.names or () if name in DECIMALS
    ]
    if (np.abs(np.concatenate(columns)) > FARTHEST_QUARTERS).any():
        raise ValueError("a table has an impossible number")
    if not all(0 < number < FARTHEST_QUARTERS for m in visits.measures for number in (m.beats, m.beat_unit)):
        raise ValueError("a time signature is impossible")
    if not (len(time_map.seconds) and abs(result.transposition_semitones) + abs(result.tuning_cents) / 100 < 128):
        raise ValueError("the time map or the pitch is impossible")
    if not all(0 <= movement.first_measure_index < len(visits.measures) for movement in visits.movements):
        raise ValueError("a movement starts outside the score")
    if len(result.boxes) not in (0, len(visits.measures)) or not all(
        box.page >= 1 and 0 <= box.left <= box.right <= 1 and 0 <= box.top <= box.bottom <= 1 for box in result.boxes
    ):
        raise ValueError("a printed measure's box is missing or impossible")
    place = ["measure_index", "pass"]
    if (
        len(result.note_played_quarters) != len(result.notes)
        or (visits.rows["length_quarters"] < 0).any()
        or not np.array_equal(result.measure_visits()[place], result.measures[place])
    ):
        raise ValueError("its tables do not follow its passages")
    rows, statuses = result.played_note_rows, {*result.played["status"], *result.notes["status"]}
    if (
        not np.array_equal(np.sort(rows[~result.is_added]), np.arange(len(result.notes)))
        or not ((rows >= 0) & (rows < len(result.notes))).all()
        or not statuses <= set(STATUS_NAMES)
    ):
        raise ValueError("what was played does not follow its notes")


def _columns(table: np.ndarray) -> dict[str, np.ndarray]:
    columns = {name: table[name] for name in table.dtype.names or ()}
    for name, column in columns.items():
        missing = column == BLANKS[name] if name in BLANKS else column.dtype == float and np.isnan(column)
        if np.any(missing):
            columns[name] = np.where(missing, np.array(None), column)
    return columns


def _table(columns: dict[str, list[Any]], dtype: np.dtype) -> np.ndarray:
    table = np.zeros(len(columns["seconds"]), dtype)
    for name in dtype.names or ():
        column = columns[name]
        if name in BLANKS:
            column = [BLANKS[name] if value is None else value for value in column]
        table[name] = list(map(str, column)) if dtype[name].hasobject else column
    return table


def _relative(path: Path, folder: Path) -> str:
    # No relative path leads to another drive.
    return (Path(os.path.relpath(path, folder)) if path.anchor == folder.anchor else path).as_posix()


def _plain(value: Any) -> Any:
    if isinstance(value, np.ndarray | np.generic):
        return value.tolist()
    return list(value) if isinstance(value, range | set | frozenset) else str(value)
