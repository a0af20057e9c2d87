"""Rebuild Table 1 of Enguehard 2016 on the sets folk and mazurka. Finished figures are kept and not made again."""

import argparse
from functools import cache, partial

import numpy as np
from bench import manifest_text
from papers import Kept, add_common_arguments, aligned
from report import at_most, print_table, print_targets
from timed import AGOGIC, succeeded, timed

from agogic.corpus.manifest import Case, read_manifest
from agogic.corpus.training import Source
from agogic.files.writing import write_text
from agogic.methods.learning import LEARNERS, InProcess
from agogic.papers.enguehard import RATE_HZ
from agogic.papers.enguehard.learning import learn_loaded
from agogic.papers.enguehard.problem import Problem, problem_of
from agogic.papers.enguehard.settings import settings_for

METHODS = ("score", "cpd", "clscore", "clgt", "viterbi", "alt", "fw", "gcg", "auto")
PAPER = {
    "folk": (0.97, 1.04, 0.37, 0.34, 0.57, 0.40, 0.46, 0.48),
    "17-4": (4.07, 4.17, 1.55, 0.14, 2.92, 0.15, 1.58, 1.03),
    "68-3": (1.77, 2.85, 0.75, 0.16, 0.64, 0.27, 1.74, 1.17),
    "24-2": (1.20, 1.87, 0.57, 0.07, 0.22, 0.07, 0.41, 0.25),
    "mix": (3.11, 2.83, 0.98, 0.16, 1.59, 0.19, 1.20, 0.87),
}
MAZURKAS = ("17-4", "68-3", "24-2")
MOST_LOSS_SECONDS = {"clscore": 0.96, "clgt": 0.12, "viterbi": 1.26, "alt": 0.16, "fw": 1.24, "gcg": 0.82, "auto": 0.02}
MOST_TRAINING_SECONDS = {"alt": 60, "fw": 300, "gcg": 300}
MOST_MIB = 2048
JOBS = 2


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    add_common_arguments(parser, "enguehard", METHODS, ("table", "targets", "time"))
    options = parser.parse_args()
    mazurkas = read_manifest(options.folder / "mazurka" / "manifest.csv")
    groups = {name: [case for case in mazurkas if case.piece.endswith(name)][:30] for name in MAZURKAS}
    groups["mix"] = [case for name in MAZURKAS for case in groups[name][:10]]
    groups["folk"] = read_manifest(options.folder / "folk" / "manifest.csv")
    kept = Kept(options)

    def loss(method: str, name: str, count: int | None = None) -> float | None:
        cases = groups[name][:count]
        return kept.figure(method, f"{name} {len(cases)}", partial(_onset_loss_seconds, method, cases, options))

    if "table" in options.tables:
        rows = [
            [name, *(_beside(loss(method, name), paper) for method, paper in zip(METHODS, (*row, None), strict=True))]
            for name, row in PAPER.items()
        ]
        print_table("Onset loss in seconds (the paper's in brackets)", ["data", *METHODS], rows)
    if "targets" in options.tables:
        losses = {method: [loss(method, name, 10) for name in MAZURKAS] for method in MOST_LOSS_SECONDS}
        rows = [
            [m, *at_most(float(np.mean(each)), MOST_LOSS_SECONDS[m])] for m, each in losses.items() if None not in each
        ]
        print_targets("Onset loss in seconds on 10 recordings of a mazurka, averaged over the three", rows)
    if "time" in options.tables:
        _print_times(groups["17-4"], options)


def _onset_loss_seconds(method: str, cases: list[Case], options: argparse.Namespace) -> float:
    if method == "auto" or method not in LEARNERS:
        return aligned(cases, options, method, method=method).overall.mean_ms / 1000
    # As `agogic train` does, but with each recording decoded once for all the methods.
    corpus = InProcess([partial(_problem, case) for case in cases])
    corpus.load(RATE_HZ, lambda problem: problem)
    return learn_loaded(corpus, method, settings_for(method, {})).history[-1].onset_loss_seconds


@cache
def _problem(case: Case, rate_hz: int) -> Problem:
    return problem_of(Source(case)(rate_hz))


def _beside(measured: float | None, paper: float | None) -> str | None:
    return None if measured is None else f"{measured:.3f}" + (f" ({paper:.2f})" if paper else "")


def _print_times(cases: list[Case], options: argparse.Namespace) -> None:
    manifest, rows = options.work / "timed.csv", []
    write_text(manifest, manifest_text(cases))
    for method in filter(options.methods.__contains__, MOST_TRAINING_SECONDS):
        words = ("train", manifest, "--method", method, "-o", options.work / "timed.npz", "--jobs", JOBS)
        cost = succeeded(timed(*AGOGIC, *words))
        rows.append([f"{method}, wall s", *at_most(cost.wall_seconds, MOST_TRAINING_SECONDS[method])])
        rows.append([f"{method}, MiB at most", *at_most((JOBS + 1) * cost.peak_mib, MOST_MIB)])
    print_targets(f"Training on {len(cases)} recordings of {cases[0].piece}, on {JOBS} workers", rows)


if __name__ == "__main__":
    main()
