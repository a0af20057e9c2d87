"""Every command, export, method and kind of input, small and large: by command line, by API and in the app."""

import argparse
import os
import shutil
import time
from collections.abc import Callable, Iterator
from functools import partial
from pathlib import Path
from typing import Any, NamedTuple

from bench import Bench, NotRunError, manifest_text, minutes_of, nearest_in_length
from converting import performance_files, score_files
from report import print_table
from timed import AGOGIC, timed

import agogic
from agogic.cli.plot import OPTIONS_OF_KIND
from agogic.corpus.manifest import Case, read_manifest
from agogic.export import ENDINGS
from agogic.files.writing import write_text
from agogic.inputs.options import SOUNDS
from agogic.methods import MODULES
from agogic.methods.learning import LEARNERS

# The set, a word in the case's name, and the length to look for in minutes.
INPUTS = {
    "tune": ("folk", "", 1 / 3),
    "song": ("voices", "", 1),
    "chart": ("charts", "", 2),
    "clip": ("quartet", "debussy", 1 / 4),  # Of a score in four movements.
    "printed": ("pages", "", 3),
    "orchestra": ("ensemble", "", 4),
    "sonata": ("repeats", "sonata", 8),
}


class Task(NamedTuple):
    title: str
    words: list[object] | None
    call: Callable[[], object]


class Piece(NamedTuple):
    case: Case
    folder: Path  # Emptied for each run.
    alignment: agogic.Alignment
    saved: Path
    manifest: Path


def add_arguments(group: argparse._ArgumentGroup) -> None:
    group.add_argument("--inputs", nargs="+", choices=INPUTS, default=list(INPUTS))
    group.add_argument("--groups", nargs="+", choices=GROUPS, default=list(GROUPS))
    group.add_argument("--skip", nargs="+", default=[], metavar="TEXT", help="the tasks that have this in their title")
    group.add_argument("--no-api", action="store_true", help="run the commands only, which takes half the time")
    group.add_argument("--limit", type=float, default=120, metavar="SECONDS", help="stop a command after this long")


def run(bench: Bench) -> None:
    for kind in bench.options.inputs:
        piece = _piece(bench, kind)
        for group in bench.options.groups:
            tasks = (task for task in GROUPS[group](piece) if not any(map(task.title.count, bench.options.skip)))
            print_table(
                f"{kind.capitalize()} ({piece.case.name}, {minutes_of(piece.case):.1f} minutes): {group}",
                ["task", "command: CPU, s", "wall, s", "peak MiB", "in a running Python: CPU, s", "remark"],
                [_row(task, bench.options) for task in tasks],
            )


def _piece(bench: Bench, kind: str) -> Piece:
    """One that is held out from tuning, if the set has any."""
    name, word, minutes = INPUTS[kind]
    cases = [case for case in read_manifest(bench.manifest(name)) if word in case.name]
    held_out = bench.held_out_pieces(name)
    case = nearest_in_length([case for case in cases if case.piece in held_out] or cases, minutes)
    folder = bench.work / "breadth" / case.name / "run"
    shutil.rmtree(folder, ignore_errors=True)
    piece = Piece(
        case, folder, agogic.align(case.score, case.audio), folder / f"results/{case.name}.json", folder / "cases.csv"
    )
    write_text(piece.manifest, manifest_text([case]))
    piece.alignment.save(piece.saved, piece.saved.with_suffix(".csv"))
    return piece


def _commands(piece: Piece) -> Iterator[Task]:
    case, folder, _, saved, manifest = piece
    yield Task("info", ["info", case.score], partial(agogic.read_score, case.score))
    for ending in (".csv", ".json", ".html"):
        yield _aligning(f"align -o {ending}", case.score, case.audio, folder / f"aligned{ending}")
    yield Task("batch", ["batch", manifest, "-o", folder / "batch"], partial(agogic.batch, manifest, folder / "api"))
    yield Task("evaluate", ["evaluate", manifest, saved.parent], partial(agogic.evaluate, [case], saved.parent))
    yield Task("view", ["view", saved, "-o", folder / "a.html"], partial(_export, saved, folder / "a.html"))
    for kind in OPTIONS_OF_KIND:
        yield Task(f"plot {kind}", ["plot", saved, "--kind", kind, "-o", folder / "a.png"], partial(_plot, saved, kind))
    for out in (folder / f"synced{ending}" for ending in (".csv", ".html", ".wav", ".png")):
        words = ["sync", case.audio, case.audio, "-o", out]
        yield Task(f"sync -o {out.suffix}", words, lambda out=out: agogic.sync(case.audio, case.audio).save(out))
    yield Task("app: from the upload to the page", None, partial(_open_in_app, case, folder / "app"))


def _exports(piece: Piece) -> Iterator[Task]:
    for out in (piece.folder / f"a{ending}" for ending in ENDINGS if ending not in (".midi", ".wav")):
        yield Task(f"export {out.name[1:]}", ["export", piece.saved, "-o", out], partial(_export, piece.saved, out))
    for sound in SOUNDS:
        words = ["export", piece.saved, "--sound", sound, "-o", out := piece.folder / "a.wav"]
        yield Task(f"export .wav {sound}", words, partial(_export, piece.saved, out, sound=sound))


def _scores(piece: Piece) -> Iterator[Task]:
    for score in score_files(piece.alignment, piece.folder):
        for out in (piece.folder / f"a{ending}" for ending in (".csv", ".html")):
            yield _aligning(f"score {score.suffix} -o {out.suffix}", score, piece.case.audio, out)


def _performances(piece: Piece) -> Iterator[Task]:
    for audio in performance_files(piece.alignment, piece.folder.parent):
        yield _aligning(f"performance {audio.suffix}", piece.case.score, audio, piece.folder / "a.csv")


def _methods(piece: Piece) -> Iterator[Task]:
    pair = [piece.case.score, piece.case.audio]
    for name in MODULES:
        yield Task(
            f"align --method {name}", ["align", *pair, "--method", name], partial(agogic.align, *pair, method=name)
        )


def _learners(piece: Piece) -> Iterator[Task]:
    for name in LEARNERS:
        words = ["train", piece.manifest, "--method", name, "-o", piece.folder / "model.npz"]
        yield Task(f"train --method {name}", words, partial(agogic.train, piece.manifest, method=name))


GROUPS = {group.__name__[1:]: group for group in (_commands, _exports, _scores, _performances, _methods, _learners)}


def _aligning(title: str, score: Path, audio: Path, out: Path) -> Task:
    return Task(title, ["align", score, audio, "-o", out], lambda: agogic.align(score, audio).save(out))


def _export(saved: Path, out: Path, **options: Any) -> None:
    agogic.load(saved).save(out, **options)


def _plot(saved: Path, kind: str) -> None:
    from agogic.view.figure import figure_bytes

    figure_bytes([agogic.load(saved)], ".png", kind=kind)


def _open_in_app(case: Case, folder: Path) -> None:
    from agogic.app.routes import create_app
    from agogic.app.workshop import Workshop

    client = create_app(Workshop(folder)).test_client()
    piece = client.post("/pieces", query_string={"name": case.score.name}, data=case.score.read_bytes()).json["id"]
    client.post(f"/pieces/{piece}/takes", query_string={"name": case.audio.name}, data=case.audio.read_bytes())
    while (take := client.get(f"/pieces/{piece}/state").json["takes"][0])["status"] == "waiting":
        time.sleep(0.2)
    if client.get(f"/pieces/{piece}/").status_code != 200:
        raise NotRunError(take["message"])


def _row(task: Task, options: argparse.Namespace) -> list[object]:
    figures: list[object] = [None] * 3
    if task.words:
        cost = timed(*AGOGIC, *task.words, limit_seconds=options.limit)
        if "agogic: compiling" in cost.messages:
            cost = timed(*AGOGIC, *task.words, limit_seconds=options.limit)
        if cost.status != 0:
            remark = f"over {options.limit:g} s" if cost.status is None else cost.last_message[-80:]
            return [task.title, *figures, None, remark]
        figures = [cost.cpu_seconds, cost.wall_seconds, cost.peak_mib]
    if task.words and options.no_api:
        return [task.title, *figures, None, ""]
    before = sum(os.times()[:4])  # With its child processes'.
    task.call()
    return [task.title, *figures, sum(os.times()[:4]) - before, ""]
