from concurrent.futures import Future, ThreadPoolExecutor

import pytest

from agogic.corpus.slots import Shelf


class OneThread:
    """Workers that take no time to start."""

    def __init__(self, _):
        self.pool, self.shelf = ThreadPoolExecutor(1), Shelf()
        self.reply, self.close = Future.result, self.pool.shutdown

    def slot_count(self):
        return 1

    def submit(self, _, task, *arguments):
        return self.pool.submit(task, *arguments)

    def submit_to_shelf(self, slot, task, *arguments):
        return self.submit(slot, task, self.shelf, *arguments)


@pytest.fixture
def workers_in_this_process(monkeypatch):
    monkeypatch.setattr("agogic.corpus.processes.Processes", OneThread)
    monkeypatch.setattr("agogic.corpus.batch._rehearse", len)
