"""agogic evaluate"""

import argparse
import math
from pathlib import Path
from typing import TYPE_CHECKING

from agogic.cli.progress import progress_bar
from agogic.cli.streams import complain, print_data
from agogic.text import one_line

if TYPE_CHECKING:
    from agogic.corpus.evaluation import Figures

OVERALL = "(all)"


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("manifest", type=Path, metavar="MANIFEST.csv", help="with the columns truth, and case or audio")
    parser.add_argument("results", type=Path, metavar="RESULTS", help="a folder that holds CASE.csv for each case")
    parser.add_argument(
        "--tolerances", type=milliseconds, metavar="MS,MS", help="of the alignment rates (default: 25,50,100,300)"
    )
    parser.add_argument("--csv", action="store_true", help="print CSV in place of a table for reading")


def milliseconds(text: str) -> list[float]:
    tolerances = [float(field) for field in text.split(",")]
    if not all(0 < ms < math.inf for ms in tolerances):
        raise ValueError(text)
    return tolerances


def run(arguments: argparse.Namespace) -> int:
    from agogic.corpus.evaluation import MISSING_SECONDS, TOLERANCES_MS, evaluate
    from agogic.export.tables import spreadsheet_text, write_rows

    with progress_bar() as progress:
        tolerances_ms = arguments.tolerances or TOLERANCES_MS
        evaluation = evaluate(arguments.manifest, arguments.results, tolerances_ms=tolerances_ms, progress=progress)
    named = [(one.case.name, _columns(one.figures)) for one in evaluation.recordings]
    named.append((OVERALL, _columns(evaluation.overall)))
    columns = [column for column, value in named[-1][1].items() if value is not None]
    digits, safe = (3, spreadsheet_text) if arguments.csv else (1, one_line)
    rows = [
        [safe(name), *("" if values[column] is None else f"{values[column]:.{digits}f}" for column in columns)]
        for name, values in named
    ]
    header = ["case", *columns]
    if arguments.csv:
        print_data(write_rows(header, rows))
    else:
        print(_aligned([header, *rows]), end="")
    for one in evaluation.recordings:
        if not one.has_result:
            path = arguments.results / f"{one.case.name}.csv"
            complain(f"{path}: missing, so each onset is {MISSING_SECONDS:g} s off")
    return 0


def _columns(figures: "Figures") -> dict[str, float | None]:
    return {
        "mean_ms": figures.mean_ms,
        "median_ms": figures.median_ms,
        **{f"within{ms:g}_pct": percent for ms, percent in figures.within_percent.items()},
        "unlisted_pct": figures.unlisted_percent,
        "invented_pct": figures.invented_percent,
    }


def _aligned(rows: list[list[str]]) -> str:
    first, *others = (max(map(len, column)) for column in zip(*rows, strict=True))
    return "".join("  ".join([name.ljust(first), *map(str.rjust, cells, others)]) + "\n" for name, *cells in rows)
