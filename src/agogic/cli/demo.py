"""agogic demo"""

import argparse
import sys
from pathlib import Path

from agogic.cli.progress import progress_bar
from agogic.errors import InputError
from agogic.export import check_outputs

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

    folder = arguments.output
    score, audio = (folder / name for name in demo.INPUT_NAMES)
    outputs = [folder / name for name in OUTPUTS]
    check_outputs(outputs)
    taken = [path for path in (score, audio, *outputs) if path.exists()]
    if taken and not (score.is_file() and score.read_bytes() == demo.SCORE_PATH.read_bytes()):
        raise InputError(f"{taken[0]}: already there, and not from an earlier demo; choose another folder with -o")
    demo.write_inputs(folder)
    print(f"Synthesized a performance. Now running: agogic align {score} {audio}", file=sys.stderr)
    with progress_bar() as progress:
        alignment = align(score, audio, progress=progress)
    print(alignment.summary(), file=sys.stderr)
    alignment.save(*outputs)
    print(f"Wrote, in {folder}:", *(f"  {name:<19}{what}" for name, what in OUTPUTS.items()), sep="\n", file=sys.stderr)
    print(f"Open this in a browser: {outputs[-1].resolve().as_uri()}", file=sys.stderr)
    return 0
