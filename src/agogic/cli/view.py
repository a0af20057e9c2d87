"""agogic view"""

import argparse
from pathlib import Path

from agogic.cli.results import add_results, input_paths, load_results
from agogic.errors import InputError
from agogic.files.writing import check_output, write_text


def add_arguments(parser: argparse.ArgumentParser) -> None:
    add_results(parser)
    parser.add_argument("-o", "--output", required=True, type=Path, metavar="PAGE.html", help="the page to write")


def run(arguments: argparse.Namespace) -> int:
    if arguments.output.suffix.lower() != ".html":
        raise InputError(f"{arguments.output}: a page's name ends in .html")
    results = load_results(arguments)
    check_output(arguments.output, input_paths(results))
    from agogic.view.page import page_html

    write_text(arguments.output, page_html(results))
    return 0
