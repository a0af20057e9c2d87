"""Argument parsing and messages. A command is a module with `add_arguments(parser)` and `run(arguments) -> int`."""

import argparse
import atexit
import os
import sys
from collections.abc import Sequence
from contextlib import suppress
from importlib import import_module
from typing import NoReturn

from agogic.cli.streams import complain, prepare_streams
from agogic.errors import AgogicError, MismatchError
from agogic.inputs.startup import quicken_startup
from agogic.version import __version__

COMMANDS = {
    "demo": "align a short built-in piece, and write its results",
    "app": "open a window in the browser, for working without commands",
    "align": "find when each note of a score was played in a recording",
    "sync": "align performances with each other, with no score",
    "export": "write a saved alignment in other formats, or several as one table",
    "view": "make a page on which the score follows one or more performances",
    "plot": "draw the tempo, notes or path of one or more performances",
    "info": "show a score's parts, measures and form as they are read",
    "batch": "align a collection, on one machine or a cluster",
    "train": "learn a model from a collection",
    "evaluate": "measure results against true onsets",
}
BAD_INPUT, WRONG_USAGE, WRONG_PIECE, INTERRUPTED = 1, 2, 3, 130


class _Parser(argparse.ArgumentParser):
    def error(self, message: str) -> NoReturn:
        self.exit(WRONG_USAGE, f"{self.prog}: {message} (see {self.prog} --help)\n")


def main(words: Sequence[str] | None = None) -> int:
    """Run a command, and return its exit status. With no words, be the `agogic` process."""
    if words is not None:
        return _run(words)
    quicken_startup()
    # As NumPy loads, OpenBLAS would reserve tens of megabytes for each core, for threads that are never used.
    os.environ["OPENBLAS_NUM_THREADS"] = "1"
    status = None
    # Registered first, so it runs after the libraries' own.
    atexit.register(lambda: status is None or _leave(status))
    status = _run(sys.argv[1:])
    return status


def _leave(status: int) -> None:
    """Skip the slow freeing of every object. After a failure a decoder may still be live, and would complain."""
    with suppress(OSError):
        sys.stdout.flush()
    os._exit(status)


def _run(words: Sequence[str]) -> int:
    prepare_streams()
    arguments = _parse(list(words))
    try:
        status: int = import_module(f"{__name__}.{arguments.command}").run(arguments)
        sys.stdout.flush()
    except AgogicError as error:
        return _fail(error, str(error), WRONG_PIECE if isinstance(error, MismatchError) else BAD_INPUT)
    except MemoryError as error:
        return _fail(error, "out of memory; try a shorter stretch, with --start, --end and --measures", BAD_INPUT)
    except KeyboardInterrupt as error:
        return _fail(error, "interrupted", INTERRUPTED)
    except BrokenPipeError:
        # The reader, such as `head`, has had enough. Python would complain again on closing the stream.
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
        return 0
    except OSError as error:
        cause = (error.strerror or str(error)).lower()
        return _fail(error, f"{error.filename or 'standard output'}: {cause}", BAD_INPUT)
    return status


def _parse(words: list[str]) -> argparse.Namespace:
    parser = _Parser(
        prog="agogic",
        description="Align a music score with a recording: when was every note, beat and bar played?",
        epilog="Exit status: 0 done, 1 bad input or a failed case, 2 wrong usage, 3 the recording is not this score.",
    )
    parser.add_argument("--version", action="version", version=f"agogic {__version__}")
    commands = parser.add_subparsers(dest="command", metavar="COMMAND", required=True, title="commands")
    for name, purpose in COMMANDS.items():
        command = commands.add_parser(name, help=purpose, description=f"{purpose[0].upper()}{purpose[1:]}.")
        if words[:1] == [name]:
            import_module(f"{__name__}.{name}").add_arguments(command)
            # Unlike the parser above, this lets options stand between file names.
            return command.parse_intermixed_args(words[1:], argparse.Namespace(command=name))
    if not words:
        parser.exit(WRONG_USAGE, parser.format_help())
    return parser.parse_args(words)


def _fail(error: BaseException, message: str, status: int) -> int:
    """An error's notes tell of the files that were moved aside before it."""
    complain(*getattr(error, "__notes__", ()), message)
    return status
