"""A result's tables as CSV."""

import csv
import io
import re
from collections.abc import Callable, Iterable, Sequence

import numpy as np

from agogic.errors import InputError
from agogic.result.model import BLANKS, DECIMALS, Result

_FORMULA = re.compile(r"(?!-\d+$)(\s*[=+\-@]|[\t\r])")


def rows_to_write(result: Result, by: str) -> np.ndarray:
    """A table that is not empty."""
    table = result.table(by)
    if by != "measure":
        result.require_notes(f"--by {by}")
    if not len(table) and by in ("note", "chord"):
        raise InputError(f"--by {by}: there are no {by}s in what was played; use --by beat or --by measure")
    return table


def played_rows(result: Result, output: object) -> np.ndarray:
    """The table of what was played, unless that is empty."""
    result.require_notes(output)
    if not len(result.played):
        raise InputError(f"{output}: this tells of each note, and there are none in what was played")
    return result.played


def csv_text(result: Result, by: str | None) -> str:
    return table_text(rows_to_write(result, by or result.default_table))


def table_text(table: np.ndarray) -> str:
    names = table.dtype.names or ()
    return write_rows(names, zip(*(cells(name, table[name]) for name in names), strict=True))


def write_rows(header: Sequence[str], rows: Iterable[Sequence[object]]) -> str:
    text = io.StringIO()
    writer = csv.writer(text, lineterminator="\n")
    writer.writerow(header)
    writer.writerows(rows)
    return text.getvalue()


def spreadsheet_text(text: str) -> str:
    """An apostrophe stops a spreadsheet from running the cell as a formula."""
    return ("'" + text if _FORMULA.match(text) else text).replace("\r", "\n")


def cells(name: str, column: np.ndarray) -> list[str]:
    """A column as text. Chords repeat most values, so each is formatted once."""
    if column.dtype == object:
        texts = column.tolist()
        if "".join(texts).isalnum():  # As most ids, statuses and measure numbers are.
            return texts
        safe = {text: spreadsheet_text(text) for text in set(texts)}
        return [safe[text] for text in texts]
    values, places = np.unique(column + 0, return_inverse=True)  # Adding takes the sign off -0.0.
    formatted = np.array(list(map(_formatter(name), values.tolist())), dtype=object)
    formatted[values == BLANKS[name] if name in BLANKS else np.isnan(values)] = ""
    return formatted[places].tolist()


def _formatter(name: str) -> Callable[[float], str]:
    if name == "beat":
        return "{:.10g}".format
    return f"{{:.{DECIMALS[name]}f}}".format if name in DECIMALS else str
