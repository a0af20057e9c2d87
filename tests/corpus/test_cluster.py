"""Against a real scheduler and two worker processes, all on loopback."""

import json
import os
import socket
import subprocess
import sys
from functools import partial
from pathlib import Path
from typing import NamedTuple

import distributed
import numpy as np
import psutil
import pytest
from corpus_cases import Counting, die_once, results_in, run_after, wait_for, write_collection

import agogic
from agogic import AgogicError, InputError
from agogic.corpus.resident import Resident
from agogic.corpus.workers import open_workers

# Even without a dashboard Dask opens an HTTP port, by default on every interface.
LOOPBACK = ["--host", "127.0.0.1", "--no-dashboard", "--dashboard-address", "127.0.0.1:0"]


class Cluster(NamedTuple):
    address: str
    scheduler: subprocess.Popen
    workers: list[subprocess.Popen]

    def living_workers(self):
        return sum(worker.poll() is None for worker in self.workers)


@pytest.fixture
def cluster(tmp_path):
    search_path = os.pathsep.join(filter(None, [str(Path(__file__).parents[1]), os.environ.get("PYTHONPATH")]))
    environment = os.environ | {"PYTHONPATH": search_path, "DASK_TEMPORARY_DIRECTORY": str(tmp_path)}
    contact, processes = tmp_path / "scheduler.json", []

    def start(*words):
        command = [sys.executable, "-m", "dask", *words, *LOOPBACK, "--scheduler-file", contact]
        processes.append(subprocess.Popen(command, env=environment, cwd=tmp_path))
        return processes[-1]

    try:
        scheduler = start("scheduler", "--port", "0")
        workers = [start("worker", "--nthreads", "1", "--no-nanny") for _ in range(2)]
        address = json.loads(wait_for(lambda: contact.exists() and contact.read_text()))["address"]
        with distributed.Client(address, set_as_default=False) as client:
            client.wait_for_workers(2, timeout=120)
        sockets = [one for process in processes for one in psutil.Process(process.pid).net_connections()]
        assert {one.laddr.ip for one in sockets} == {"127.0.0.1"}
        yield Cluster(address, scheduler, workers)
    finally:
        for process in processes:
            process.kill()
            process.wait()


def test_a_batch_survives_a_killed_worker_with_equal_results(cluster, tmp_path, monkeypatch):
    manifest = write_collection(tmp_path / "in")
    agogic.batch(manifest, tmp_path / "one", jobs=1)
    monkeypatch.setattr("agogic.corpus.batch.run", partial(run_after, partial(die_once, tmp_path / "died"), "b"))
    batch = agogic.batch(manifest, tmp_path / "two", scheduler=cluster.address)
    assert (cluster.living_workers(), batch.count("aligned")) == (1, 4)
    assert results_in(tmp_path / "two") == results_in(tmp_path / "one")


def test_training_survives_a_killed_worker_with_equal_results(cluster, tmp_path):
    manifest = write_collection(tmp_path / "in")
    options = {"method": "gcg", "settings": {"iterations": 8}}
    alone = agogic.train(manifest, alignments=tmp_path / "one", jobs=1, **options)

    def kill_midway(_, share):
        if 0.3 < share < 0.7:
            cluster.workers[0].kill()

    spread = agogic.train(
        manifest, alignments=tmp_path / "two", scheduler=cluster.address, progress=kill_midway, **options
    )
    assert cluster.living_workers() == 1
    assert spread.history == alone.history
    assert all(np.array_equal(array, spread.model.arrays[name]) for name, array in alone.model.arrays.items())
    assert results_in(tmp_path / "two") == results_in(tmp_path / "one")


def test_states_stay_on_their_workers_until_the_scheduler_is_lost(cluster, tmp_path):
    with open_workers(None, cluster.address) as workers:
        corpus = Resident(workers, Counting.SOURCES, [1] * len(Counting.SOURCES))
        Counting.check(corpus, tmp_path)
        cluster.scheduler.kill()
        with pytest.raises(AgogicError, match="connection to the scheduler was lost"):
            corpus.map(Counting.step, 0)


def test_an_address_with_no_scheduler(tmp_path, monkeypatch):
    monkeypatch.setattr("agogic.corpus.cluster.CONNECT_SECONDS", 0.3)
    with socket.socket() as silent:
        silent.bind(("127.0.0.1", 0))
        address = "tcp://{}:{}".format(*silent.getsockname())
        with pytest.raises(InputError, match="cannot reach a Dask scheduler"):
            agogic.batch(write_collection(tmp_path / "in"), tmp_path / "out", scheduler=address)
