"""What the benchmarks share: the sets, and agogic's and the peers' results on them."""

import argparse
import json
import shutil
import subprocess
import sys
import zlib
from collections.abc import Sequence
from functools import cache
from pathlib import Path
from typing import NamedTuple

import numpy as np
from timed import AGOGIC, Cost, timed

from agogic import Alignment, evaluate, load, load_batch
from agogic.audio.decode import duration_seconds
from agogic.corpus.evaluation import Evaluated, Evaluation
from agogic.corpus.manifest import Case, read_manifest
from agogic.corpus.onsets import Onsets, read_found
from agogic.corpus.outcomes import INDEX, Batch
from agogic.export.tables import write_rows
from agogic.files.writing import write_text

HERE = Path(__file__).parent
PEERS = ("synctoolbox", "parangonar-trimmed", "librosa")
LOST_MS = 300  # An onset that is further off than this was not followed.


class NotRunError(Exception):
    """A benchmark lacks its data."""


class Aligned(NamedTuple):
    cases: list[Case]
    batch: Batch
    cost: Cost

    def evaluation(self) -> Evaluation:
        return evaluate(self.cases, self.batch.folder)

    def alignment(self, case: Case) -> Alignment | None:
        """None if the case was refused, or failed."""
        return load(path) if (path := self.batch.folder / f"{case.name}.json").exists() else None

    def rows(self, case: Case) -> Onsets | None:
        return read_found(path) if (path := self.batch.folder / f"{case.name}.csv").exists() else None


class Bench:
    def __init__(self, options: argparse.Namespace) -> None:
        self.options = options
        self.work: Path = options.work.absolute()
        self.method = ("--method", options.method)
        self._fresh: set[str] = set()

    def set_names(self, usual: Sequence[str] | None = None) -> list[str]:
        """The sets that were asked for, or else those of a benchmark's usual ones (by default all) that are there."""
        present = sorted(path.parent.name for path in self.options.folder.glob("*/manifest.csv"))
        wanted = self.options.sets or usual or present
        if not (names := [name for name in wanted if name in present]):
            raise NotRunError(f"{self.options.folder} has none of the sets {', '.join(wanted)}")
        return names

    def manifest(self, name: str) -> Path:
        if not (path := self.options.folder / name / "manifest.csv").exists():
            raise NotRunError(f"{path} is missing")
        return path

    def cases(self, name: str) -> list[Case]:
        return read_manifest(self.manifest(name))[: self.options.first]

    def held_out_pieces(self, name: str) -> set[str]:
        """agogic is tuned on the pieces at even places in sorted order."""
        return set(sorted({case.piece for case in read_manifest(self.manifest(name))})[1::2])

    def aligned(self, name: str, cases: list[Case] | None = None, *, jobs: int | None = None) -> Aligned:
        """A set, or other cases under a name of their own, through `agogic batch`: once in each run."""
        cases = cases or self.cases(name)
        folder = self.work / "agogic" / name
        manifest, text, cost_file = folder / "manifest.csv", manifest_text(cases), folder / "cost.json"
        kept = cost_file.exists() and manifest.read_text() == text
        if not (kept and (self.options.reuse or name in self._fresh)):
            print(f"aligning {name}: {len(cases)} recordings", file=sys.stderr)
            shutil.rmtree(folder, ignore_errors=True)
            write_text(manifest, text)
            workers = ("--jobs", jobs) if jobs else ()
            cost = timed(*AGOGIC, "batch", manifest, "-o", folder / "results", *self.method, *workers)
            if not (folder / "results" / INDEX).exists():
                sys.exit(cost.last_message)
            write_text(cost_file, json.dumps(cost))
            self._fresh.add(name)
        return Aligned(cases, load_batch(folder / "results"), Cost(*json.loads(cost_file.read_text())))

    def random(self, name: str) -> np.random.Generator:
        """The same for one seed and one name, whatever else is run."""
        return np.random.default_rng([self.options.seed, zlib.crc32(name.encode())])

    def peer_command(self, peer: str) -> list[str]:
        python = [str(self.options.peer_python)] if self.options.peer_python else ["uv", "run", "--compile-bytecode"]
        return [*python, str(HERE / "peers.py"), peer]

    def peer_folder(self, peer: str, name: str) -> Path:
        return (self.options.peer_results or self.work / "peers") / peer / name

    def peer_recordings(self, peer: str, name: str) -> Sequence[Evaluated]:
        """A peer's results do not change from run to run, so it is given only the cases that have none.

        Empty if the peer has no result for the set.
        """
        folder = self.peer_folder(peer, name)
        missing = [case for case in self.cases(name) if not (folder / f"{case.name}.csv").exists()]
        if missing and not self.options.kept_only:
            print(f"{peer} on {name}: {len(missing)} recordings", file=sys.stderr)
            write_text(self.work / "missing.csv", manifest_text(missing))
            subprocess.run([*self.peer_command(peer), self.work / "missing.csv", folder], stdout=sys.stderr)
        return evaluate(self.cases(name), folder).recordings if any(folder.glob("*.csv")) else ()


def manifest_text(cases: Sequence[Case]) -> str:
    rows = ([case.name, case.score, case.audio, case.truth, case.parts] for case in cases)
    return write_rows(["case", "score", "audio", "truth", "parts"], rows)


def lost_percent(recordings: Sequence[Evaluated]) -> float:
    return 100 - Evaluation(tuple(recordings)).overall.within_percent[LOST_MS]


def missing_note(recordings: Sequence[Evaluated]) -> str:
    """What to add to a figure in which cases without a result were counted."""
    count = sum(not one.has_result for one in recordings)
    return f" ({count} missing)" if count else ""


def write_truth(path: Path, notes: np.ndarray) -> None:
    """Each row of `notes` is a quarter, a time in seconds and a pitch."""
    rows = ([quarter, seconds, f"{pitch:g}"] for quarter, seconds, pitch in notes.round(6).tolist())
    write_text(path, write_rows(["quarter", "seconds", "pitch"], rows))


@cache
def minutes_of(case: Case) -> float:
    return duration_seconds(case.audio) / 60


def nearest_in_length(cases: Sequence[Case], minutes: float) -> Case:
    return min(cases, key=lambda case: abs(minutes_of(case) - minutes))
