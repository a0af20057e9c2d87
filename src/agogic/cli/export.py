"""agogic export"""

import argparse
from typing import TYPE_CHECKING

from agogic.cli import options
from agogic.cli.progress import progress_bar
from agogic.cli.results import add_results, batch_folder, input_paths, load_results
from agogic.cli.streams import print_data
from agogic.errors import InputError
from agogic.export import check_outputs, ending_of
from agogic.files.writing import write_files

if TYPE_CHECKING:
    from agogic.api import Alignment


def add_arguments(parser: argparse.ArgumentParser) -> None:
    add_results(parser)
    options.add_outputs(parser, without="the CSV is printed")


def run(arguments: argparse.Namespace) -> int:
    check_outputs(arguments.outputs, [*arguments.results, arguments.score, *arguments.audio])
    alignments = load_results(arguments)
    if len(alignments) > 1 or batch_folder(arguments.results[0], arguments):
        _compare(alignments, arguments)
    else:
        deliver(alignments[0], arguments)
    return 0


def _compare(alignments: list["Alignment"], arguments: argparse.Namespace) -> None:
    """One long table, in which each performance has the name of its JSON."""
    from agogic.export.comparison import PLAYED, long_table
    from agogic.export.tables import table_text
    from agogic.view.performances import file_names

    check_outputs(arguments.outputs, input_paths(alignments))
    tables = {".csv": arguments.by, ".played.csv": PLAYED}
    for path in arguments.outputs:
        if ending_of(path) not in tables:
            others = "`agogic view` and `agogic plot` show them together, and `agogic batch --formats` writes each"
            raise InputError(f"{path}: several alignments make only a .csv or a .played.csv; {others}")
    names = file_names([alignment.inputs.other_paths[0] for alignment in alignments])

    def text(by: str | None) -> str:
        return table_text(long_table(alignments, names, by))

    write_files({path: text(tables[ending_of(path)]) for path in arguments.outputs})
    if not arguments.outputs:
        print_data(text(arguments.by))


def deliver(alignment: "Alignment", arguments: argparse.Namespace) -> None:
    """Write the outputs that `options.add_outputs` asked for."""
    if arguments.outputs:
        with progress_bar() as progress:
            choices = {name: getattr(arguments, name) for name in ("by", "sound", "tempo")}
            alignment.save(*arguments.outputs, **choices, progress=progress)
        return
    from agogic.export.tables import csv_text

    print_data(csv_text(alignment, arguments.by))
