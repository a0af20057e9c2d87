"""agogic batch"""

import argparse
import sys
from pathlib import Path

from agogic.cli import BAD_INPUT, options
from agogic.cli.progress import progress_bar
from agogic.cli.streams import complain
from agogic.cli.workers import add_workers, worker_keywords


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.usage = "%(prog)s (MANIFEST.csv | --score SCORE AUDIO...) -o FOLDER [options]"
    parser.epilog = "Run it again to do only what is missing or has changed."
    parser.set_defaults(refuse=parser.error)
    parser.add_argument(
        "files",
        nargs="+",
        type=Path,
        metavar="FILE",
        help="a CSV with the columns score and audio, and optionally case, anchors and parts; with --score, recordings",
    )
    parser.add_argument("--score", type=Path, help="the one piece of which the recordings are performances")
    parser.add_argument("-o", "--output", required=True, type=Path, metavar="FOLDER", help="where the results go")
    parser.add_argument(
        "--formats", default="csv,json", metavar="LIST", help="each case's files, by ending (default: %(default)s)"
    )
    options.add_by(parser)
    parser.add_argument("-q", "--quiet", action="store_true", help="print only failures and moved files")
    add_workers(parser)
    options.add_align_options(parser)


def run(arguments: argparse.Namespace) -> int:
    if not arguments.score and len(arguments.files) > 1:
        arguments.refuse("give one manifest, or --score SCORE and its recordings")
    from agogic.corpus.batch import batch
    from agogic.corpus.outcomes import REPORT

    with progress_bar() as progress:
        done = batch(
            [(arguments.score, audio) for audio in arguments.files] if arguments.score else arguments.files[0],
            arguments.output,
            formats=arguments.formats,
            by=arguments.by,
            progress=progress,
            **worker_keywords(arguments),
            **options.align_keywords(arguments),
        )
    complain(*done.moved, *(f"{outcome.case}: {outcome.cause}" for outcome in done.failures))
    if not arguments.quiet:
        reused = sum(outcome.reused and outcome.status == "aligned" for outcome in done.outcomes)
        earlier = f" ({reused:,} in an earlier run)" if reused else ""
        counts = f"{done.count('aligned'):,} of {len(done.outcomes):,} cases aligned{earlier}"
        print(f"{counts}. To see which to check, open {done.folder / REPORT}", file=sys.stderr)
    return BAD_INPUT if done.failures else 0
