"""Users' CSV files, as people and spreadsheets save them."""

import csv
import io
import math
import re
from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property
from itertools import islice
from pathlib import Path

from agogic import limits
from agogic.errors import InputError
from agogic.files.reading import FilePath, decode_text, read_bytes

SEPARATORS = ",;\t|"
HEADER_SEARCH_ROWS = 50
SPREADSHEET_SIGNATURES = (b"PK\3\4", b"\xd0\xcf\x11\xe0")
_NUMBER = re.compile(
    r"(?P<whole>[-+]?(\d*|[1-9]\d{0,2}(?P<group>[,.'\s])\d{3}((?P=group)\d{3})*))"
    r"((?!(?P=group))(?P<mark>[.,])(?P<decimals>\d*))?(?P<exponent>[eE][-+]?\d+)?"
)
_EITHER = re.compile(r"[-+]?[1-9]\d{0,2}[.,]\d{3}")  # 1,234: decimals or thousands?
_TOTAL = re.compile(r"(grand )?(totals?|sum):?", re.IGNORECASE)
_CLOCK = re.compile(r"(?:(\d{1,3}):)?(\d{1,4}):([0-5]\d(?:[.,]\d*)?)")


@dataclass(frozen=True, eq=False)
class Table:
    """The rows under a header."""

    path: Path
    columns: dict[str, int]  # Each wanted column that the file has, and its place in a row.
    lines: list[int]
    cells: list[list[str]]
    separator: str

    def __len__(self) -> int:
        return len(self.cells)

    def __iter__(self) -> Iterator["Row"]:
        return (Row(self, line, cells) for line, cells in zip(self.lines, self.cells, strict=True))

    @cached_property
    def decimal_marks(self) -> set[str]:
        """The marks of those numbers that can be read in only one way, or else the separator's usual partner."""
        cells = (row[place] for row in self.cells for place in self.columns.values())
        clear = (_NUMBER.fullmatch(cell) for cell in cells if not _EITHER.fullmatch(cell))
        marks = {number["mark"] for number in clear if number and number["decimals"]}
        return marks or ({",", "."} if self.separator == ";" else {"."})


@dataclass(frozen=True, eq=False, slots=True)
class Row:
    table: Table
    line: int
    cells: list[str]

    def __getitem__(self, column: str) -> str:
        """The cell's text; empty if the file lacks the column."""
        place = self.table.columns.get(column)
        return "" if place is None else self.cells[place]

    @property
    def label(self) -> str:
        return f"{self.table.path}, line {self.line}"

    def error(self, cause: str) -> InputError:
        return InputError(f"{self.label}: {cause}")

    def text(self, column: str) -> str:
        """The text of a cell that must not be empty."""
        if not self[column]:
            raise self.error(f"{column} is empty")
        return self[column]

    def number(self, column: str, default: float | None = None) -> float:
        """A finite number. An empty cell is an error, unless there is a default."""
        if default is not None and not self[column]:
            return default
        cell = self.text(column).replace("\u2212", "-")  # The minus of Nordic spreadsheets.
        if _EITHER.fullmatch(cell) and cell[-4] not in self.table.decimal_marks:
            raise self.error(f"{column} {cell!r} could be decimals or thousands; write numbers as in 1234.5")
        if not ((number := _NUMBER.fullmatch(cell)) and (number["whole"].strip("+-") or number["decimals"])):
            raise self.error(f"{column} {cell[:40]!r} is not a number")
        if not math.isfinite(value := float(cell.replace(number["group"] or " ", "").replace(",", "."))):
            raise self.error(f"{column} {cell[:40]!r} is too large")
        return value

    def integer(self, column: str, default: int | None = None) -> int:
        value = self.number(column, default)
        if value != int(value):
            raise self.error(f"{column} {self[column]!r} is not a whole number")
        return int(value)

    def seconds(self, column: str) -> float:
        """A number of seconds, or a time such as 1:23.5."""
        if clock := _CLOCK.fullmatch(self[column]):
            return 3600 * int(clock[1] or 0) + 60 * int(clock[2]) + float(clock[3].replace(",", "."))
        return self.number(column)


def read_table(
    path: FilePath, required: Sequence[str], optional: Sequence[str] = (), *, aliases: Mapping[str, str] | None = None
) -> Table:
    """Read the rows under the first line that names every required column, in any letter case.

    Other columns, empty rows, a closing row of totals and anything above the header are left out. An alias stands for
    its column if the file lacks that.
    """
    data = read_bytes(path, limits.TABLE_BYTES)
    if data.startswith(SPREADSHEET_SIGNATURES):
        raise InputError(f"{path}: a spreadsheet's own format; save it as CSV")
    text = decode_text(data, path)
    separator, header_line = _find_header(text, required, aliases or {}, path)
    rows = ((line, cells) for line, cells in _rows(text, separator, path) if line >= header_line)
    header_cells = next(rows)[1]
    header = _column_names(header_cells, aliases or {})
    columns = {name: header.index(name) for name in (*required, *optional) if name in header}
    if twice := [name for name in columns if header.count(name) > 1]:
        raise InputError(f"{path}, line {header_line}: two columns are called {twice[0]}")
    table = Table(Path(path), columns, [], [], separator)
    for line, cells in rows:
        if any(cells[len(header) :]):
            raise InputError(f"{path}, line {line}: more cells than the header; quote any that contain {separator!r}")
        if cells != header_cells:  # Files that were joined end to end repeat it.
            table.lines.append(line)
            table.cells.append(cells + [""] * (len(header) - len(cells)))
    if table.cells and _is_total(table.cells[-1]):
        del table.lines[-1], table.cells[-1]
    return table


def _is_total(cells: list[str]) -> bool:
    label, *sums = filter(None, cells)
    return bool(_TOTAL.fullmatch(label)) and all(map(_NUMBER.fullmatch, sums))


def _find_header(text: str, required: Sequence[str], aliases: Mapping[str, str], path: FilePath) -> tuple[str, int]:
    """The separator, and the header's line."""
    missing = list(required)
    lines = list(islice(io.StringIO(text, newline=None), HEADER_SEARCH_ROWS))
    for line, content in enumerate(lines, 1):
        for separator in sorted(SEPARATORS, key=content.count, reverse=True):
            names = set(_column_names((cell.strip().strip('"') for cell in content.split(separator)), aliases))
            if names.issuperset(required):
                return separator, line
            missing = min(missing, [name for name in required if name not in names], key=len)
    raise InputError(f"{path}: no column called {' or '.join(missing)}; the header must name {', '.join(required)}")


def _rows(text: str, separator: str, path: FilePath) -> Iterator[tuple[int, list[str]]]:
    """Each row that is not empty, with the line on which it starts."""
    lines = [*io.StringIO(text, newline=None), "\n"]
    reader = csv.reader(lines, delimiter=separator, skipinitialspace=True)
    line = 1
    try:
        for row in reader:
            if reader.line_num == len(lines) and line < len(lines):
                raise csv.Error("a quotation mark is never closed")
            if any(cells := [cell.strip() for cell in row]):
                yield line, cells
            line = reader.line_num + 1
    except csv.Error as error:
        raise InputError(f"{path}, line {line}: not valid CSV ({error})") from error


def _column_names(cells: Iterable[str], aliases: Mapping[str, str]) -> list[str]:
    names = [re.sub(r"[\s_-]+", "_", cell.casefold()) for cell in cells]
    return [aliases[name] if name in aliases and aliases[name] not in names else name for name in names]
