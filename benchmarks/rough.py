"""Concerts, excerpts, cuts, restarts, pauses, other pitches and phones, as roughen.py makes them."""

import subprocess
import sys
from collections.abc import Sequence
from dataclasses import replace

from bench import HERE, Aligned, Bench, NotRunError
from report import at_least, at_most, print_table, print_targets

from agogic.corpus.evaluation import Evaluated, Evaluation
from agogic.corpus.manifest import read_manifest

KINDS = ("concert", "excerpt", "cut", "restart", "pause", "pitch", "phone")
MOST_PERCENT = 2  # Both of onsets over 300 ms off, and of invented notes.


def run(bench: Bench) -> None:
    rows, targets = [], []
    for name in bench.set_names(["maps", "asap"]):
        aligned = _aligned(bench, name)
        recordings = aligned.evaluation().recordings
        for kind in KINDS:
            rows.append(_row(name, kind, [one for one in recordings if one.case.audio.parent.name == kind]))
        good_percent = 100 * sum(map(_is_good, recordings)) / len(recordings)
        targets.append([f"{name}: % of {len(recordings)} recordings that are good", *at_least(good_percent, 90)])
        targets.append([f"{name}: recordings refused", *at_most(aligned.batch.count("mismatch"), 0)])
    header = ["set", "kind", "good", "% over 300 ms off", "% invented", "not good"]
    print_table(f"Rough recordings, seed {bench.options.seed}; good is at most {MOST_PERCENT} % of each", header, rows)
    print_targets("Rough recordings", targets)


def _aligned(bench: Bench, name: str) -> Aligned:
    """Every kind in one batch. The recordings are made once, and kept."""
    first, seed = bench.options.first, bench.options.seed
    folder = bench.work / "rough" / f"{name}-seed{seed}-{first or 'all'}"
    if not (folder / KINDS[-1] / "manifest.csv").exists():
        print(f"roughening {name}", file=sys.stderr)
        options = [f"--seed={seed}", *([f"--first={first}"] if first else [])]
        if subprocess.run([sys.executable, HERE / "roughen.py", bench.manifest(name), folder, *options]).returncode:
            raise NotRunError(f"roughen.py failed on {name}")
    cases = [
        replace(case, name=f"{kind}-{case.name}")
        for kind in KINDS
        for case in read_manifest(folder / kind / "manifest.csv")
    ]
    return bench.aligned(f"rough-{name}", cases)


def _is_good(one: Evaluated) -> bool:
    return max(100 - one.figures.within_percent[300], one.figures.invented_percent or 0) <= MOST_PERCENT


def _row(name: str, kind: str, recordings: Sequence[Evaluated]) -> list[object]:
    overall = Evaluation(tuple(recordings)).overall
    bad = [one.case.audio.stem for one in recordings if not _is_good(one)]
    good = f"{len(recordings) - len(bad)} of {len(recordings)}"
    named = " ".join(bad[:3]) + " ..." * (len(bad) > 3)
    return [name, kind, good, 100 - overall.within_percent[300], overall.invented_percent, named]
