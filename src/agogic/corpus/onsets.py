"""Tables of onsets, true or found."""

from dataclasses import dataclass
from pathlib import Path

import numpy as np

from agogic.errors import InputError
from agogic.export.document import read_json
from agogic.files.tables import read_table
from agogic.result.model import DECIMALS, TABLES


@dataclass(frozen=True, eq=False)
class Onsets:
    """One entry a row. What the file leaves empty, or has no column for, is NaN."""

    seconds: np.ndarray
    quarter: np.ndarray
    pitch: np.ndarray
    measure_index: np.ndarray
    confidence: np.ndarray

    @property
    def by_measure(self) -> bool:
        """Whether, as a truth, it gives the starts of measures in place of notes."""
        return bool(np.isnan(self.quarter).all())


def read_truth(path: Path) -> Onsets:
    """Columns: seconds, and either quarter (with pitch, if known) or measure_index."""
    table = read_table(path, ("seconds",), ("quarter", "pitch", "measure_index"))
    position = "quarter" if "quarter" in table.columns else "measure_index"
    if position not in table.columns:
        raise InputError(f"{path}: no column called quarter or measure_index")
    if not len(table):
        raise InputError(f"{path}: lists no onsets")
    nothing = np.full(len(table), np.nan)
    places = {"quarter": nothing, "measure_index": nothing, position: np.array([row.number(position) for row in table])}
    seconds = np.array([row.seconds("seconds") for row in table])
    pitch = np.array([row.number("pitch", np.nan) for row in table])
    return Onsets(seconds, pitch=pitch, confidence=nothing, **places)


def read_found(path: Path) -> Onsets:
    """Any aligner's result, with at least seconds and quarter. Rows that have no time are left out."""
    optional = ("pitch", "measure_index", "confidence")
    table = read_table(path, ("seconds", "quarter"), optional)
    rows = [row for row in table if row["seconds"]]
    columns = {name: [row.number(name) for row in rows] for name in ("seconds", "quarter")}
    columns |= {name: [row.number(name, np.nan) for row in rows] for name in optional}
    return Onsets(**{name: np.array(values) for name, values in columns.items()})


def read_downbeats(path: Path, found: Onsets) -> Onsets | None:
    """The bar table of an alignment's JSON. None unless there is one, and most of `found` came from it."""
    try:
        result, _ = read_json(path)
    except InputError:  # Another aligner's results may have no JSON, or one of their own.
        return None
    own_seconds = np.concatenate([result.table(by)["seconds"] for by in TABLES])
    if np.isin(found.seconds.round(DECIMALS["seconds"]), own_seconds).mean() <= 0.5:
        return None
    bars = result.measures
    return Onsets(
        bars["seconds"], bars["quarter"], np.full(len(bars), np.nan), bars["measure_index"], bars["confidence"]
    )
