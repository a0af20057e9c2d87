"""agogic export"""

import argparse
import sys
from typing import TYPE_CHECKING

from agogic.cli import options
from agogic.export import check_outputs
from agogic.files.writing import encode

if TYPE_CHECKING:
    from agogic.api import Alignment


def add_arguments(parser: argparse.ArgumentParser) -> None:
    options.add_results(parser, count=1)
    options.add_outputs(parser, without="the CSV is printed")


def run(arguments: argparse.Namespace) -> int:
    check_outputs(arguments.outputs, [*arguments.results, arguments.score, *arguments.audio])
    deliver(options.load_results(arguments)[0], arguments)
    return 0


def deliver(alignment: "Alignment", arguments: argparse.Namespace) -> None:
    """Write the outputs that `options.add_outputs` asked for."""
    if arguments.outputs:
        alignment.save(*arguments.outputs, by=arguments.by, sound=arguments.sound)
        return
    from agogic.export.tables import csv_text

    # As bytes, so that it is the same UTF-8 as the file on any console.
    sys.stdout.buffer.write(encode(csv_text(alignment, arguments.by)))
    sys.stdout.buffer.flush()
