"""Piano recordings of 4 to 5 minutes through each aligner: the whole process, with compiled code cached."""

import argparse

from bench import Bench, minutes_of, nearest_in_length
from report import at_least, at_most, print_table, print_targets
from timed import AGOGIC, median_run, succeeded, timed

from agogic.corpus.manifest import Case
from agogic.score.read import read_score

MINUTES = 4.5
TIMES_AS_FAST = {"synctoolbox": 20, "librosa": 3}
MOST_MIB = 350


def add_arguments(group: argparse._ArgumentGroup) -> None:
    group.add_argument("--runs", type=int, default=5, metavar="N", help="agogic's, of which the median counts")
    group.add_argument("--peer-runs", type=int, default=3, metavar="N", help="each peer's")


def run(bench: Bench) -> None:
    cases = bench.cases(bench.set_names(["asap"])[0])
    usual = nearest_in_length(cases, MINUTES)
    alike = [case for case in cases if abs(minutes_of(case) - minutes_of(usual)) < 0.5]
    densest = max(alike, key=lambda case: len(read_score(case.score).notes))
    bench.work.mkdir(parents=True, exist_ok=True)
    for case in dict.fromkeys([usual, densest]):
        _compare(bench, case, nearest_in_length(cases, 0))


def _compare(bench: Bench, case: Case, shortest: Case) -> None:
    def command(aligner: str, case: Case) -> list[object]:
        if aligner == "agogic":
            return [*AGOGIC, "align", case.score, case.audio, "-o", bench.work / "speed.csv", *bench.method]
        return [*bench.peer_command(aligner), "--one", case.score, case.audio, bench.work / "speed.csv"]

    runs = {aligner: [] for aligner in ("agogic", *bench.options.peers)}
    for aligner in runs:
        succeeded(timed(*command(aligner, shortest)))  # Fills its caches.
    for _ in range(bench.options.peer_runs):  # In turns, since a shared machine's speed drifts.
        for aligner, costs in runs.items():
            costs += [timed(*command(aligner, case)) for _ in range(bench.options.runs if aligner == "agogic" else 1)]
    costs = {aligner: median_run(costs) for aligner, costs in runs.items()}
    ratios = {aligner: cost.wall_seconds / costs["agogic"].wall_seconds for aligner, cost in costs.items()}
    print_table(
        f"Whole process on {case.name}, {minutes_of(case):.1f} minutes and {len(read_score(case.score).notes):,} notes",
        ["aligner", "wall s", "CPU s", "peak MiB", "times agogic's wall"],
        ([name, cost.wall_seconds, cost.cpu_seconds, cost.peak_mib, ratios[name]] for name, cost in costs.items()),
    )
    rows = [
        [f"times as fast as {peer}", *at_least(ratios[peer], n)] for peer, n in TIMES_AS_FAST.items() if peer in costs
    ]
    print_targets("Speed", [*rows, ["peak MiB", *at_most(costs["agogic"].peak_mib, MOST_MIB)]])
