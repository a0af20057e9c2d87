"""One case of a batch: aligning it, and the receipt that lets a later run skip it.

A receipt is removed before the results are written and made again after, so it never vouches for other ones.
"""

import errno
import json
import os
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any

from agogic.corpus.manifest import Case
from agogic.corpus.outcomes import Outcome
from agogic.errors import AgogicError, MismatchError
from agogic.files.writing import naming, write_text
from agogic.result.inputs import InputFile, describe_files
from agogic.version import __version__

RECEIPTS = ".receipts"


class DiskFullError(AgogicError):
    """It would fail every other case too, so it ends the run."""


@contextmanager
def stopping_when_full(folder: Path) -> Iterator[None]:
    try:
        yield
    except AgogicError as error:
        if getattr(error.__cause__, "errno", None) in (errno.ENOSPC, errno.EDQUOT):
            raise DiskFullError(f"{folder}: the disk is full; make room, then run again to do the rest") from error
        raise


@dataclass(frozen=True)
class Job:
    case: Case
    folder: Path  # Absolute, with no link in it.
    endings: tuple[str, ...]
    by: str | None
    options: dict[str, Any]  # The keywords of `align`.

    @property
    def outputs(self) -> list[Path]:
        return [self.folder / f"{self.case.name}{ending}" for ending in self.endings]

    @property
    def inputs(self) -> dict[str, Path]:
        files = {"score": self.case.score, "audio": self.case.audio}
        return files | {role: self.options[role] for role in ("anchors", "model") if self.options[role]}

    @property
    def receipt(self) -> Path:
        return self.folder / RECEIPTS / f"{self.case.name}.json"

    @property
    def recipe(self) -> str:
        """Everything but the inputs' content that the results depend on. It stays the same if all moves together."""
        paths = {role: _relative(path, self.folder) for role, path in self.inputs.items()}
        return json.dumps({**self.options, **paths, "by": self.by, "agogic": __version__}, sort_keys=True, default=str)


def finished(job: Job) -> Outcome | None:
    """The outcome of an earlier run, if its inputs have not even been touched since."""
    return _vouched(job, "stamps", lambda: _stamps(job))


def run(job: Job) -> Outcome:
    """Only a full disk raises an error."""
    started = time.perf_counter()
    try:
        with stopping_when_full(job.folder):
            return _run(job, started)
    except DiskFullError:
        raise
    except AgogicError as error:
        cause = str(error)
    except MemoryError:
        cause = "out of memory"
    except Exception as error:  # A fault in agogic must cost only this case.
        cause = f"a fault in agogic; `agogic align` on this case shows where: {error!r}"
    return Outcome(job.case.name, "failed", cause, elapsed_seconds=round(time.perf_counter() - started, 2))


def _run(job: Job, started: float) -> Outcome:
    from agogic.api import align

    stamps = _stamps(job)
    files: dict[str, InputFile] = {}

    def checksums() -> dict[str, str]:
        files.update(files or describe_files(**job.inputs))
        return {role: files[role].sha256 for role in job.inputs}

    if not (outcome := _vouched(job, "checksums", checksums)):
        try:
            alignment = align(job.case.score, job.case.audio, **job.options)
        except MismatchError as error:
            elapsed_seconds = round(time.perf_counter() - started, 2)
            outcome = Outcome(job.case.name, "mismatch", str(error), elapsed_seconds=elapsed_seconds)
        else:
            with naming(job.receipt, "removed"):
                job.receipt.unlink(missing_ok=True)
            alignment.save(*job.outputs, by=job.by)
            files.update(alignment.inputs.files)
            outcome = Outcome.of(job.case.name, alignment, time.perf_counter() - started)
    receipt = {"recipe": job.recipe, "endings": job.endings, "stamps": stamps, "checksums": checksums()}
    if _stamps(job) == stamps:  # Else an input changed while it was being read.
        write_text(job.receipt, json.dumps({**receipt, "outcome": vars(outcome)}))
    return outcome


def _vouched(job: Job, evidence: str, current: Callable[[], Any]) -> Outcome | None:
    """The receipt's outcome, if the results are all there, and were made in this way from what the inputs are now."""
    try:
        receipt = json.loads(job.receipt.read_bytes())
        outcome = replace(Outcome(**receipt["outcome"]), case=job.case.name, reused=True)
        is_whole = outcome.status == "mismatch" or (
            set(job.endings) <= set(receipt["endings"]) and all(path.stat().st_size for path in job.outputs)
        )
        return outcome if is_whole and receipt["recipe"] == job.recipe and receipt[evidence] == current() else None
    except (OSError, KeyError, TypeError, ValueError):
        return None


def _stamps(job: Job) -> dict[str, list[int]] | None:
    """What changes whenever an input does, and costs no reading."""
    try:
        statuses = {role: path.stat() for role, path in job.inputs.items()}
    except (OSError, ValueError):
        return None
    return {role: [status.st_size, status.st_mtime_ns, status.st_ctime_ns] for role, status in statuses.items()}


def _relative(path: Path, folder: Path) -> str:
    return os.path.relpath(path, folder) if path.drive == folder.drive else str(path)
