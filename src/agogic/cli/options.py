"""The options that several commands share."""

import argparse
import math
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any

from agogic.errors import MismatchError
from agogic.export import ENDINGS
from agogic.inputs.options import SOUNDS, AlignOptions, checked_options
from agogic.methods import MODULES


def add_output_files(parser: argparse.ArgumentParser, *, help: str, required: bool = False) -> None:
    parser.add_argument(
        "-o",
        "--output",
        dest="outputs",
        action="append",
        default=[],
        required=required,
        type=Path,
        metavar="OUT",
        help=help,
    )


def add_outputs(parser: argparse.ArgumentParser, *, without: str) -> None:
    """`without` says what happens if no output is named."""
    endings = " ".join(ENDINGS)
    add_output_files(
        parser,
        help=f"a file to write, in the format of its ending ({endings}); may be repeated; without it, {without}",
    )
    add_by(parser)
    parser.add_argument(
        "--sound",
        choices=SOUNDS,
        default="clicks",
        help="what a .wav holds: the recording with clicks (the default) or beside the synthesized score, "
        "the clicks alone, or the recording stretched to the score's grid",
    )
    parser.add_argument(
        "--tempo", type=float, metavar="N", help="stretch to N quarters a minute, in place of the score's own tempi"
    )


def add_by(parser: argparse.ArgumentParser) -> None:
    parser.add_argument(
        "--by",
        choices=("note", "beat", "measure", "chord"),
        help="the rows of tables and labels (default: note; beat for a chord chart), and the clicks (default: beat)",
    )


def add_settings(parser: argparse._ActionsContainer) -> None:
    """`dict(arguments.settings)` is the `settings` of the API."""
    parser.add_argument(
        "--set",
        dest="settings",
        action="append",
        default=[],
        type=_setting,
        metavar="NAME=VALUE",
        help="one of the method's own settings; may be repeated",
    )


def add_align_options(parser: argparse.ArgumentParser) -> None:
    """All that `align_keywords` reads. Anchors belong to one recording, and are not among them."""
    piece = parser.add_argument_group("what to align")
    piece.add_argument("--parts", metavar="PARTS", help="only these parts: names or numbers from 1, joined by commas")
    piece.add_argument("--measures", metavar="FIRST-LAST", help="only these measures, by their printed numbers")
    piece.add_argument("--number", type=int, metavar="N", help="which tune or movement of a file that holds several")
    piece.add_argument("--pages", metavar="PAGES", help="only these pages of a PDF, such as 3-5 or 2,4")
    piece.add_argument("--start", type=seconds, metavar="SECONDS", help="skip the recording before this time")
    piece.add_argument("--end", type=seconds, metavar="SECONDS", help="and after this; times stay the whole file's")
    piece.add_argument("--track", type=int, metavar="N", help="which sound track, from 1, of a file that has several")
    how = parser.add_argument_group("how to align")
    how.add_argument("--method", choices=MODULES, metavar="NAME", help=f"{', '.join(MODULES)} (default: auto)")
    how.add_argument("--model", type=Path, metavar="FILE", help="a model from agogic train; it picks its own method")
    add_settings(how)
    add_force(how)


def add_force(parser: argparse._ActionsContainer) -> None:
    parser.add_argument("--force", action="store_true", help="answer even if a recording seems to be another piece")


@contextmanager
def offering_force() -> Iterator[None]:
    try:
        yield
    except MismatchError as error:
        raise MismatchError(f"{error}; --force writes a result anyway") from error


def align_keywords(arguments: argparse.Namespace) -> dict[str, Any]:
    return checked_options({name: getattr(arguments, name) for name in AlignOptions.__annotations__})


def seconds(text: str) -> float:
    """A number of seconds, or a time such as 1:23.5."""
    fields = [float(field) for field in text.split(":")]
    if len(fields) > 3 or not all(0 <= field < math.inf for field in fields):
        raise ValueError(text)
    return sum(field * 60**place for place, field in enumerate(reversed(fields)))


def _setting(text: str) -> tuple[str, str]:
    name, equals, value = text.partition("=")
    if not (equals and name):
        raise argparse.ArgumentTypeError(f"{text!r} is not NAME=VALUE")
    return name.strip(), value.strip()
