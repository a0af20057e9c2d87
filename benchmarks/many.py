"""Thousands of short cases: memory along the way, and a second run that has nothing to do."""

import argparse
import shutil
import subprocess
import time
from contextlib import suppress
from dataclasses import replace
from itertools import cycle

import numpy as np
import psutil
from bench import Bench, NotRunError, manifest_text, minutes_of
from report import at_most, print_table, print_targets
from timed import AGOGIC, timed

from agogic import load_batch
from agogic.files.writing import write_text

DISTINCT_RECORDINGS = 10
SAMPLE_SECONDS = 0.2


def add_arguments(group: argparse._ArgumentGroup) -> None:
    group.add_argument("--count", type=int, default=2000, metavar="N", help="of cases (default: %(default)s)")


def run(bench: Bench) -> None:
    name = bench.set_names(["folk", "ssvd"])[0]
    shortest = sorted(bench.cases(name), key=minutes_of)[:DISTINCT_RECORDINGS]
    cases = [replace(case, name=f"case{n}") for n, case in zip(range(bench.options.count), cycle(shortest))]
    folder = bench.work / "many"
    shutil.rmtree(folder, ignore_errors=True)
    write_text(folder / "manifest.csv", manifest_text(cases))
    command = [*AGOGIC, "batch", str(folder / "manifest.csv"), "-o", str(folder / "results"), "--quiet", *bench.method]

    started = time.perf_counter()
    peaks = [float(quarter.max(initial=0)) for quarter in np.array_split(_memory_mib(command), 4)]
    wall_seconds = time.perf_counter() - started
    aligned_count = load_batch(folder / "results").count("aligned")
    rerun = timed(*command)
    if not all(outcome.reused for outcome in load_batch(folder / "results").outcomes):
        raise NotRunError("the second run still had cases to do")
    print_table(
        f"{len(cases)} cases of {name}; peak MiB of all processes together in each quarter of the run",
        ["aligned", "wall s", "first", "second", "third", "last"],
        [[aligned_count, wall_seconds, *peaks]],
    )
    rows = [
        ["memory in the last quarter over the second", *at_most(peaks[3] / peaks[1], 1.1)],
        ["a rerun with nothing to do, s", *at_most(rerun.wall_seconds, 5)],
    ]
    print_targets("Many cases", rows)


def _memory_mib(command: list[str]) -> np.ndarray:
    samples = []
    with subprocess.Popen(command) as process:
        while process.poll() is None:
            with suppress(psutil.Error):  # One of them has just ended.
                parent = psutil.Process(process.pid)
                samples.append(sum(member.memory_info().rss for member in (parent, *parent.children(recursive=True))))
            time.sleep(SAMPLE_SECONDS)
    return np.array(samples) / 2**20
