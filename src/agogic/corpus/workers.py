"""Where the work runs: processes on this machine, or a Dask cluster."""

from contextlib import closing

from agogic.corpus.slots import Workers
from agogic.errors import InputError


def check_choice(jobs: int | None, scheduler: str | None) -> None:
    if jobs is not None and scheduler is not None:
        raise InputError("jobs and scheduler: give only one; a cluster's size is that of its workers")
    if jobs is not None and jobs < 1:
        raise InputError(f"jobs: must be at least 1, not {jobs}")


def open_workers(jobs: int | None, scheduler: str | None) -> closing[Workers]:
    """The cluster at that address, or else that many processes: by default one for each core."""
    if scheduler is None:
        from agogic.corpus.processes import Processes

        return closing(Processes(jobs))
    try:
        from agogic.corpus.cluster import Cluster
    except ImportError as error:
        raise InputError(f"{scheduler}: a cluster needs Dask; install agogic with its [cluster] extra") from error
    return closing(Cluster(scheduler))
