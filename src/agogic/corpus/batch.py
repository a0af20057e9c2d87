"""Align a whole collection into a folder, doing only what that folder lacks."""

import os
import tempfile
from collections.abc import Callable, Sequence
from contextlib import suppress
from dataclasses import replace
from functools import partial
from operator import call
from pathlib import Path
from typing import Any, Unpack

from agogic.corpus.destinations import FORMATS, endings_of, result_paths, spare_inputs
from agogic.corpus.job import Job, run
from agogic.corpus.ledger import ACCOUNTS, Ledger
from agogic.corpus.manifest import Case, Collection, cases_of, files_of
from agogic.corpus.outcomes import Batch, Outcome, load_batch
from agogic.corpus.slots import WorkerDiedError, Workers, run_all
from agogic.corpus.workers import check_choice, open_workers
from agogic.errors import AgogicError, InputError
from agogic.files.folder import OutputFolder
from agogic.files.reading import FilePath
from agogic.inputs.options import AlignOptions, checked_options
from agogic.methods.base import Progress, no_progress

__all__ = ["Batch", "Outcome", "batch", "load_batch"]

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
    progress: Progress = no_progress,
    **options: Unpack[AlignOptions],
) -> Batch:
    """Write CASE.csv and CASE.json, or the given formats, for each case, then a summary table and a report page.

    The work runs in `jobs` processes (by default one a core) or on the Dask cluster at `scheduler`. The `options` are
    those of `align`; a case's own parts come first. A case that cannot be aligned raises nothing: see `Batch.failures`.
    A file that is in a result's way is moved aside, unless agogic wrote it and it is unchanged: see `Batch.moved`.
    """
    check_choice(jobs, scheduler)
    shared = checked_options(options)
    shared["model"] = shared["model"] and Path(shared["model"]).absolute()
    cases, endings, results = cases_of(manifest), endings_of(formats), OutputFolder(Path(folder))
    real_folder = Path(os.path.realpath(folder))
    work = [Job(case, real_folder, endings, by, _own_options(case, shared)) for case in cases]
    inputs = files_of(manifest, cases).union(work[0].inputs.values())
    accounts = [results.path / name for name in ACCOUNTS]
    spare_inputs([*accounts, *result_paths(cases, results.path, endings, reserved=ACCOUNTS)], inputs)
    results.check_names(ACCOUNTS)

    with results.opened():
        ledger = Ledger(results, work)
        if pending := ledger.pending(inputs):
            progress("starting workers", 0.0)
            with open_workers(jobs, scheduler) as workers:
                _run_jobs(workers, pending, ledger, progress)
        state = ledger.save()
    return replace(state, moved=tuple(results.moved))


def _own_options(case: Case, options: dict[str, Any]) -> dict[str, Any]:
    return options | {"parts": case.parts or options["parts"], "anchors": case.anchors}


def _run_jobs(workers: Workers, pending: list[Job], ledger: Ledger, progress: Progress) -> None:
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
    """Align a few bars. This fills the cache of compiled code, and refuses options that would fail every case."""
    from agogic.api import align
    from agogic.demo import write_inputs

    with tempfile.TemporaryDirectory() as folder:
        try:
            align(*write_inputs(folder), measures="1-4", end=6.0, force=True, **options)
        except InputError as error:
            if folder not in str(error):  # Else the fault lies with these bars: a model may know none of their pitches.
                raise


def _start_up() -> None:
    import agogic.api  # noqa: F401


def _durations(paths: list[Path]) -> dict[Path, float]:
    from agogic.audio.decode import duration_seconds

    seconds = {}
    for path in paths:
        with suppress(Exception):  # Its case will say what is wrong with the file.
            seconds[path] = float(duration_seconds(path))
    return seconds
