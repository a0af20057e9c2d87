"""Every command, method and export on a tune, a sonata and an orchestral movement, by command line and by API."""

import argparse
import shutil
import time
from collections.abc import Callable, Iterator
from pathlib import Path
from typing import NamedTuple

from bench import Bench, manifest_text, minutes_of, nearest_in_length
from report import print_table
from timed import AGOGIC, timed

import agogic
from agogic.cli.progress import NOTICE
from agogic.corpus.manifest import Case, read_manifest
from agogic.export import ENDINGS
from agogic.files.writing import write_text
from agogic.methods import MODULES
from agogic.methods.learning import LEARNERS
from agogic.score.read import read_score

# The set, a word in the case's name, and the length to look for in minutes.
INPUTS = {"tune": ("folk", "", 1 / 3), "sonata": ("repeats", "sonata", 8), "orchestra": ("ensemble", "", 4)}
GROUPS = ("commands", "exports", "methods", "learners")


class Task(NamedTuple):
    group: str
    title: str
    words: list[object]
    call: Callable[[], object]


def add_arguments(group: argparse._ArgumentGroup) -> None:
    group.add_argument("--inputs", nargs="+", choices=INPUTS, default=list(INPUTS))
    group.add_argument("--groups", nargs="+", choices=GROUPS, default=GROUPS)
    group.add_argument("--limit", type=float, default=30, metavar="SECONDS", help="stop a command after this long")


def run(bench: Bench) -> None:
    for kind in bench.options.inputs:
        name, word, minutes = INPUTS[kind]
        held_out = bench.held_out_pieces(name)
        cases = [case for case in read_manifest(bench.manifest(name)) if case.piece in held_out and word in case.name]
        case, folder = nearest_in_length(cases, minutes), bench.work / "breadth" / kind
        shutil.rmtree(folder, ignore_errors=True)
        tasks = [task for task in _tasks(case, folder, bench.options.method) if task.group in bench.options.groups]
        note_count = len(read_score(case.score).notes)
        print_table(
            f"{kind.capitalize()}: {case.name}, {minutes_of(case):.1f} minutes, {note_count} notes",
            ["task", "command, s", "peak MiB", "API in a running Python, s", "remark"],
            [_row(task, bench.options.limit) for task in tasks],
        )


def _tasks(case: Case, folder: Path, method: str) -> Iterator[Task]:
    manifest, saved, pair = folder / "manifest.csv", folder / "results" / f"{case.name}.json", [case.score, case.audio]
    write_text(manifest, manifest_text([case]))
    agogic.align(*pair, method=method).save(saved, saved.with_suffix(".csv"))

    yield Task("commands", "info", ["info", case.score], lambda: read_score(case.score))
    yield Task(
        "commands",
        "batch",
        ["batch", manifest, "-o", folder / "batch", "--method", method],
        lambda: agogic.batch(manifest, folder / "api-batch", method=method),
    )
    yield Task(
        "commands", "evaluate", ["evaluate", manifest, saved.parent], lambda: agogic.evaluate([case], saved.parent)
    )
    page, picture = folder / "view.html", folder / "plot.png"
    yield Task("commands", "view", ["view", saved, "-o", page], lambda: agogic.load(saved).save(page))
    yield Task("commands", "plot", ["plot", saved, "-o", picture], lambda: agogic.load(saved).save(picture))
    for out in (folder / f"out{ending}" for ending in ENDINGS if ending != ".midi"):
        words = ["export", saved, "-o", out]
        yield Task("exports", f"export {out.name[3:]}", words, lambda out=out: agogic.load(saved).save(out))
    for name in MODULES:
        words = ["align", *pair, "--method", name]
        yield Task("methods", f"align {name}", words, lambda name=name: agogic.align(*pair, method=name))
    for name in LEARNERS:
        words = ["train", manifest, "--method", name, "-o", folder / "model.npz"]
        yield Task("learners", f"train {name}", words, lambda name=name: agogic.train(manifest, method=name))


def _row(task: Task, limit_seconds: float) -> list[object]:
    cost = timed(*AGOGIC, *task.words, limit_seconds=limit_seconds)
    if NOTICE in cost.messages:  # That run compiled.
        cost = timed(*AGOGIC, *task.words, limit_seconds=limit_seconds)
    if cost.status != 0:
        remark = f"over {limit_seconds:g} s" if cost.status is None else cost.last_message[-80:]
        return [task.title, None, None, None, remark]
    started = time.perf_counter()
    task.call()
    return [task.title, cost.wall_seconds, cost.peak_mib, time.perf_counter() - started, ""]
