"""What a whole process costs. Needs Linux or macOS.

A command is started by a second, small run of this file, because a child's peak memory starts from its parent's.
"""

import json
import os
import resource
import subprocess
import sys
import time
from collections.abc import Sequence
from typing import NamedTuple

AGOGIC = (sys.executable, "-m", "agogic")
RSS_UNITS_IN_MIB = 2**20 if sys.platform == "darwin" else 2**10


class Cost(NamedTuple):
    wall_seconds: float
    cpu_seconds: float  # With its worker processes'.
    peak_mib: float  # Of the largest single process.
    status: int | None  # None if it was stopped at the time limit.
    messages: str  # Its standard error.

    @property
    def last_message(self) -> str:
        return self.messages.rpartition("\n")[2]


def timed(*command: object, limit_seconds: float | None = None, environment: dict[str, str] | None = None) -> Cost:
    launcher = [sys.executable, "-S", __file__, json.dumps([limit_seconds, [str(word) for word in command]])]
    output = subprocess.run(launcher, stdout=subprocess.PIPE, check=True, env=os.environ | (environment or {})).stdout
    return Cost(*json.loads(output))


def succeeded(cost: Cost) -> Cost:
    """The time of a run that failed must not pass for a figure."""
    if cost.status != 0:
        sys.exit(f"a timed command failed with status {cost.status}: {cost.last_message}")
    return cost


def median_run(costs: Sequence[Cost]) -> Cost:
    return sorted(map(succeeded, costs))[len(costs) // 2]


def _measure(limit_seconds: float | None, command: list[str]) -> Cost:
    started = time.perf_counter()
    try:
        ended = subprocess.run(command, capture_output=True, text=True, errors="replace", timeout=limit_seconds)
        status, messages = ended.returncode, ended.stderr.strip()
    except subprocess.TimeoutExpired:
        status, messages = None, ""
    wall_seconds, usage = time.perf_counter() - started, resource.getrusage(resource.RUSAGE_CHILDREN)
    peak_mib = usage.ru_maxrss / RSS_UNITS_IN_MIB
    return Cost(wall_seconds, usage.ru_utime + usage.ru_stime, peak_mib, status, messages)


if __name__ == "__main__":
    print(json.dumps(_measure(*json.loads(sys.argv[1]))))
