"""Align a whole collection into a folder, doing only what that folder lacks."""

import math
import os
import tempfile
import time
from collections.abc import Callable, Mapping, Sequence
from contextlib import suppress
from dataclasses import replace
from functools import partial
from operator import call
from pathlib import Path
from typing import Any

from agogic.corpus.destinations import FORMATS, endings_of, result_paths, spare_inputs
from agogic.corpus.job import RECEIPTS, Job, finished, run, stopping_when_full
from agogic.corpus.manifest import Case, Collection, cases_of, files_of
from agogic.corpus.outcomes import INDEX, REPORT, SUMMARY, Batch, Outcome, load_batch, save_index, save_summary
from agogic.corpus.report import report_html
from agogic.corpus.workers import WorkerDiedError, Workers, check_choice, open_workers, run_all
from agogic.errors import AgogicError, InputError
from agogic.files.reading import FilePath
from agogic.files.writing import check_output, write_text
from agogic.methods.base import Progress, no_progress

__all__ = ["Batch", "Outcome", "batch", "load_batch"]

SUMMARY_EVERY_SECONDS = 30
PROBED_AT_ONCE = 32
OVERHEAD_SECONDS = 10.0  # A case takes about as long as this much more audio would.


def batch(
    manifest: Collection,
    folder: FilePath,
    *,
    formats: str | Sequence[str] = FORMATS,
    by: str | None = None,
    jobs: int | None = None,
    scheduler: str | None = None,
    method: str | None = None,
    model: FilePath | None = None,
    parts: Any = None,
    measures: Any = None,
    number: int | None = None,
    start: float | None = None,
    end: float | None = None,
    force: bool = False,
    settings: Mapping[str, str | float] | None = None,
    progress: Progress = no_progress,
) -> Batch:
    """Write CASE.csv and CASE.json, or the given formats, for each case, then a summary table and a report page.

    The work runs in `jobs` processes (by default one a core) or on the Dask cluster at `scheduler`. The options from
    `method` on are those of `align`; a case's own parts come first. A case that cannot be aligned raises
    nothing: see `Batch.failures`.
    """
    check_choice(jobs, scheduler)
    cases, endings, folder = cases_of(manifest), endings_of(formats), Path(folder)
    options = {
        "method": method,
        "model": model and Path(model).absolute(),
        "parts": parts,
        "measures": measures,
        "number": number,
        "start": start,
        "end": end,
        "force": force,
        "settings": dict(settings or {}),
    }
    real_folder = Path(os.path.realpath(folder))
    work = [Job(case, real_folder, endings, by, _own_options(case, options)) for case in cases]
    _check_folder(folder, cases, endings, files_of(manifest, cases).union(work[0].inputs.values()))

    ledger = _Ledger(folder, work)
    if pending := [job for job in work if ledger.outcomes[job.case.name].status == "pending"]:
        progress("starting workers", 0.0)
        with open_workers(jobs, scheduler) as workers:
            _run_jobs(workers, pending, ledger, progress)
    _remove_unfinished_files(folder)
    return ledger.save()


class _Ledger:
    """Each case's outcome so far, and the folder's account of them."""

    def __init__(self, folder: Path, work: list[Job]) -> None:
        self._folder, self._work = folder, work
        self._saved_at = -math.inf
        self.outcomes = {job.case.name: finished(job) or Outcome(job.case.name, "pending") for job in work}

    def enter(self, outcome: Outcome) -> None:
        self.outcomes[outcome.case] = outcome
        if time.monotonic() - self._saved_at > SUMMARY_EVERY_SECONDS:
            self.save()

    def save(self) -> Batch:
        outcomes = tuple(_noting_old_files(job, self.outcomes[job.case.name]) for job in self._work)
        state = Batch(self._folder, outcomes, self._work[0].endings)
        with stopping_when_full(self._folder):
            save_index(state)
            save_summary(state)
            write_text(self._folder / REPORT, report_html(state))
        self._saved_at = time.monotonic()
        return state


def _own_options(case: Case, options: dict[str, Any]) -> dict[str, Any]:
    return options | {"parts": case.parts or options["parts"], "anchors": case.anchors}


def _check_folder(folder: Path, cases: list[Case], endings: Sequence[str], inputs: set[Path]) -> None:
    own = [folder / name for name in (INDEX, SUMMARY, REPORT)]
    paths = [*own, *result_paths(cases, folder, endings, reserved=(path.name for path in own))]
    spare_inputs(paths, inputs)
    for path in own:
        check_output(path)
    if (folder / INDEX).exists():
        load_batch(folder)  # A later release's folder is left alone.
    elif other := next((path for path in paths if path.is_file()), None):
        raise InputError(f"{other}: not written by `agogic batch`, and would be overwritten; choose another folder")


def _run_jobs(workers: Workers, pending: list[Job], ledger: _Ledger, progress: Progress) -> None:
    seconds = _prepare(workers, pending)
    costs = {job.case.name: seconds.get(job.case.audio, 0) + OVERHEAD_SECONDS for job in pending}
    longest_first = sorted(pending, key=lambda job: -costs[job.case.name])
    total, spent = sum(costs.values()), 0.0
    ledger.save()
    progress(f"0 of {len(pending)} cases", 0.0)
    try:
        for done, (job, reply) in enumerate(run_all(workers, run, longest_first), 1):
            ledger.enter(Outcome(job.case.name, "failed", str(reply)) if isinstance(reply, WorkerDiedError) else reply)
            spent += costs[job.case.name]
            progress(f"{done} of {len(pending)} cases", min(spent / total, 1.0))
    except BaseException:
        with suppress(AgogicError):
            ledger.save()
        raise


def _prepare(workers: Workers, pending: list[Job]) -> dict[Path, float]:
    """One worker compiles for all, while the others start up and find the recordings' lengths: a decoder may crash."""
    paths = list({job.case.audio: None for job in pending})
    tasks: list[Callable[[], dict[Path, float] | None]]
    tasks = [partial(_rehearse, {name: pending[0].options[name] for name in ("method", "model", "settings")})]
    tasks += [_start_up] * (min(workers.slot_count(), len(pending)) - 1)
    tasks += [partial(_durations, paths[at : at + PROBED_AT_ONCE]) for at in range(0, len(paths), PROBED_AT_ONCE)]
    seconds: dict[Path, float] = {}
    for _, reply in run_all(workers, call, tasks):
        if isinstance(reply, dict):
            seconds |= reply
    return seconds


def _rehearse(options: dict[str, Any]) -> None:
    """Align the demo piece. This fills the cache of compiled code, and refuses options that would fail every case."""
    from agogic.api import align
    from agogic.demo import write_inputs

    with tempfile.TemporaryDirectory() as folder:
        align(*write_inputs(Path(folder)), force=True, **options)


def _start_up() -> None:
    import agogic.api  # noqa: F401
    from agogic.search.warm import warm_up

    warm_up()


def _durations(paths: list[Path]) -> dict[Path, float]:
    from agogic.audio.decode import duration_seconds

    seconds = {}
    for path in paths:
        with suppress(Exception):  # Its case will say what is wrong with the file.
            seconds[path] = float(duration_seconds(path))
    return seconds


def _noting_old_files(job: Job, outcome: Outcome) -> Outcome:
    if outcome.cause and any(path.is_file() for path in job.outputs):
        return replace(outcome, cause=f"{outcome.cause} (its files in the folder are from an earlier run)")
    return outcome


def _remove_unfinished_files(folder: Path) -> None:
    """Those that a killed process was writing. They never had a result's name."""
    for place in (folder, folder / RECEIPTS):
        with suppress(OSError):
            for path in place.glob(f".*.{'[0-9a-f]' * 8}.part"):
                path.unlink()
