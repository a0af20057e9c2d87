"""agogic export"""

import argparse
from typing import TYPE_CHECKING

from agogic.cli import options
from agogic.cli.streams import print_data
from agogic.errors import InputError
from agogic.export import check_outputs

if TYPE_CHECKING:
    from agogic.api import Alignment


def add_arguments(parser: argparse.ArgumentParser) -> None:
    options.add_results(parser)
    options.add_outputs(parser, without="the CSV is printed")


def run(arguments: argparse.Namespace) -> int:
    check_outputs(arguments.outputs, [*arguments.results, arguments.score, *arguments.audio])
    alignment, *others = options.load_results(arguments)
    if others:
        raise InputError(f"export takes one alignment, not {len(others) + 1}; `agogic batch --formats` writes many")
    deliver(alignment, arguments)
    return 0


def deliver(alignment: "Alignment", arguments: argparse.Namespace) -> None:
    """Write the outputs that `options.add_outputs` asked for."""
    if arguments.outputs:
        alignment.save(*arguments.outputs, by=arguments.by, sound=arguments.sound)
        return
    from agogic.export.tables import csv_text

    print_data(csv_text(alignment, arguments.by))
