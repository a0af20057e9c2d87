"""What it costs to ask for help, and to run for the first time."""

import tempfile

from bench import Bench, nearest_in_length
from report import at_most, print_targets
from timed import AGOGIC, median_run, succeeded, timed


def run(bench: Bench) -> None:
    case = nearest_in_length(bench.cases(bench.set_names(["asap"])[0]), 0)
    help_cost = median_run([timed(*AGOGIC, "--help") for _ in range(bench.options.runs)])
    with tempfile.TemporaryDirectory() as empty:
        command = [*AGOGIC, "align", case.score, case.audio, *bench.method]
        first, second = (succeeded(timed(*command, environment={"NUMBA_CACHE_DIR": empty})) for _ in range(2))
    rows = [
        ["agogic --help, s", *at_most(help_cost.wall_seconds, 0.2)],
        ["compiling: the first run less the second, s", *at_most(first.wall_seconds - second.wall_seconds, 20)],
    ]
    print_targets("Start-up", rows)
