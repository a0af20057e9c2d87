"""A batch's account of its folder: what earlier runs left there, and what has become of each case in this one."""

import math
import time
from collections.abc import Iterable
from dataclasses import replace
from pathlib import Path

from agogic.corpus.destinations import pair_subject, same_files
from agogic.corpus.job import Job, finished, stopping_when_full
from agogic.corpus.outcomes import INDEX, REPORT, SUMMARY, Batch, Outcome, index_text, load_batch, summary_text
from agogic.corpus.report import report_html
from agogic.errors import InputError
from agogic.export import ENDINGS, ending_of
from agogic.files.folder import OutputFolder
from agogic.files.stored import LaterFormatError

ACCOUNTS = {INDEX: index_text, SUMMARY: summary_text, REPORT: report_html}
SAVE_EVERY_SECONDS = 30


class Ledger:
    def __init__(self, folder: OutputFolder, work: list[Job]) -> None:
        self._folder, self._work = folder, work
        self._noted = folder.written_names()
        self._earlier_results = (self._noted | _listed_names(folder.path)) - set(ACCOUNTS)
        self._saved_at = -math.inf
        self._outcomes = {job.case.name: finished(job) or Outcome(job.case.name, "pending") for job in work}
        # The accounts of a batch with no pair in common are moved aside. A mistyped path is no pair.
        self._subjects = [
            pair_subject(job.relative_inputs["score"], job.relative_inputs["audio"])
            for job in work
            if self._outcomes[job.case.name].reused or all(job.input_stamps().values())
        ]

    def pending(self, inputs: Iterable[Path]) -> list[Job]:
        """The jobs left to do, each told of the results that it may outdate. None of those is one of the `inputs`."""
        jobs = [job for job in self._work if self._outcomes[job.case.name].status == "pending"]
        if not jobs:
            return []
        others = [self._earlier_among(_unwanted_names(job)) for job in jobs]
        paths = (self._folder.path / name for names in others for name in names)
        spared = {path.name for path, _ in same_files(paths, inputs)}
        for name in {name for names in others for name in names} - self._noted:
            self._folder.note_as_written(name)  # The index that lists it is about to be replaced.
        return [
            replace(job, other_formats=tuple(name for name in names if name not in spared))
            for job, names in zip(jobs, others, strict=True)
        ]

    def enter(self, outcome: Outcome) -> None:
        self._outcomes[outcome.case] = outcome
        if time.monotonic() - self._saved_at > SAVE_EVERY_SECONDS:
            self.save()

    def save(self) -> Batch:
        outcomes = tuple(self._outcome_of(job) for job in self._work)
        state = Batch(self._folder.path, outcomes, self._work[0].endings)
        with stopping_when_full(self._folder.path):
            self._folder.write(list(ACCOUNTS), lambda path: ACCOUNTS[path.name](state), self._subjects)
        self._saved_at = time.monotonic()
        return state

    def _earlier_among(self, names: list[str]) -> list[str]:
        return [name for name in names if name in self._earlier_results and (self._folder.path / name).is_file()]

    def _outcome_of(self, job: Job) -> Outcome:
        outcome = self._outcomes[job.case.name]
        if outcome.cause and self._earlier_among(job.names):
            return replace(outcome, cause=f"{outcome.cause} (its files in the folder are from an earlier run)")
        return outcome


def _listed_names(folder: Path) -> set[str]:
    """The results that an earlier index lists. It is all that tells of them where there are no receipts."""
    if not (folder / INDEX).is_file():
        return set()
    try:
        earlier = load_batch(folder)
    except LaterFormatError:
        raise
    except InputError:
        return set()
    return {f"{one.case}{end}" for one in earlier.outcomes if one.status == "aligned" for end in earlier.endings}


def _unwanted_names(job: Job) -> list[str]:
    names = {ending: job.case.name + ending for ending in ENDINGS if ending not in job.endings}
    return [name for ending, name in names.items() if ending_of(name) == ending]
