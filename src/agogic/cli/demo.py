"""agogic demo"""

import argparse
import sys
from functools import partial
from pathlib import Path

from agogic.cli.progress import progress_bar
from agogic.cli.streams import complain

SUBJECTS = ["demo"]
OUTPUTS = {
    "minuet.csv": "the time of every note",
    "minuet.json": "the whole result, for agogic export, view and plot",
    "minuet.mid": "the performance on a sequencer's grid",
    "minuet.clicks.wav": "the recording, with a click on each beat",
    "minuet.png": "the tempo by bar",
    "minuet.html": "the score, following the recording",
}


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument(
        "-o",
        "--output",
        type=Path,
        default=Path("agogic-demo"),
        metavar="FOLDER",
        help="where to write the score, the recording and the results (default: agogic-demo)",
    )


def run(arguments: argparse.Namespace) -> int:
    from agogic import demo
    from agogic.api import align
    from agogic.export import content
    from agogic.files.folder import OutputFolder

    folder = OutputFolder(arguments.output)
    score, audio = (folder.path / name for name in demo.INPUT_NAMES)
    folder.check_names([*demo.INPUT_NAMES, *OUTPUTS])
    with folder.opened():
        folder.write(demo.INPUT_NAMES, demo.input_content, SUBJECTS)
        print(f"Synthesized a performance. Now running: agogic align {score} {audio}", file=sys.stderr)
        with progress_bar() as progress:
            alignment = align(score, audio, progress=progress)
        print(alignment.summary(), file=sys.stderr)
        folder.write(list(OUTPUTS), partial(content, alignment), SUBJECTS)
    complain(*folder.moved)
    listing = (f"  {name:<19}{what}" for name, what in OUTPUTS.items())
    print(f"Wrote, in {folder.path}:", *listing, sep="\n", file=sys.stderr)
    print(f"Open this in a browser: {(folder.path / 'minuet.html').resolve().as_uri()}", file=sys.stderr)
    return 0
