"""agogic train"""

import argparse
import sys
from pathlib import Path

from agogic.cli import options
from agogic.cli.progress import progress_bar
from agogic.cli.streams import complain
from agogic.cli.workers import add_workers, worker_keywords
from agogic.methods.learning import LEARNERS, SUPERVISED


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument(
        "manifest",
        type=Path,
        metavar="MANIFEST.csv",
        help=f"with the columns score and audio, and optionally case, parts and truth (for {', '.join(SUPERVISED)})",
    )
    parser.add_argument(
        "--method", default="auto", choices=LEARNERS, metavar="NAME", help=f"{', '.join(LEARNERS)} (default: auto)"
    )
    parser.add_argument("-o", "--output", required=True, type=Path, metavar="MODEL.npz", help="for align --model")
    options.add_settings(parser)
    parser.add_argument("--tune", action="store_true", help="first search for the weights that best match the truth")
    parser.add_argument("-q", "--quiet", action="store_true", help="print no summary")
    also = parser.add_argument_group("what else to write")
    also.add_argument("--alignments", type=Path, metavar="FOLDER", help="each pair's CASE.csv and CASE.json")
    also.add_argument(
        "--history",
        action="append",
        default=[],
        type=Path,
        metavar="FILE",
        help="objective, duality gap and onset loss by iteration (.csv .png .svg .pdf); may be repeated",
    )
    also.add_argument(
        "--tune-map", type=Path, metavar="FILE", help="the onset loss over --tune's grid (default: MODEL.tune.png)"
    )
    also.add_argument("--model-plot", type=Path, metavar="FILE", help="a picture of the learnt matrix")
    add_workers(parser)


def run(arguments: argparse.Namespace) -> int:
    from agogic.corpus.training import train
    from agogic.corpus.training_files import tune_map_beside

    with progress_bar() as progress:
        training = train(
            arguments.manifest,
            arguments.output,
            method=arguments.method,
            settings=dict(arguments.settings),
            tune=arguments.tune,
            alignments=arguments.alignments,
            history=arguments.history,
            tune_map=arguments.tune_map or arguments.tune,
            model_plot=arguments.model_plot,
            progress=progress,
            **worker_keywords(arguments),
        )
    complain(*training.moved, *training.remarks)
    if arguments.quiet:
        return 0
    if training.tuning:
        chosen = " ".join(f"--set {name}={value}" for name, value in training.tuning.settings.items())
        print(f"Tuned: {chosen}", file=sys.stderr)
    if training.history:
        last = training.history[-1]
        figures = {
            "objective": last.objective,
            "onset loss (s)": last.onset_loss_seconds,
        }
        known = "".join(f", {name} {value:.4g}" for name, value in figures.items() if value is not None)
        print(f"Learnt by {arguments.method}: iteration {last.iteration}{known}", file=sys.stderr)
    for row in [row for row in training.history if row.duality_gap is not None][-1:]:
        print(f"Before rounding: objective {row.objective:.4g}, duality gap {row.duality_gap:.4g}", file=sys.stderr)
    tune_map = arguments.tune_map or (arguments.tune and tune_map_beside(arguments.output))
    written = [arguments.output, *arguments.history, tune_map, arguments.model_plot, arguments.alignments]
    print(f"Wrote {', '.join(str(path) for path in written if path)}", file=sys.stderr)
    return 0
