import os
import shutil
import subprocess
import sys
from pathlib import Path

import pytest

import agogic
from agogic.cli.progress import NOTICE

WARM_UP = """
import numpy
from agogic.cli.progress import progress_bar
from agogic.search.lines import best_lines
with progress_bar():
    best_lines(numpy.eye(3), numpy.ones(1))
"""

pytestmark = pytest.mark.skipif(os.name != "posix", reason="Windows does not find its cache folder through HOME")


@pytest.fixture
def compiles(tmp_path):
    """Whether a kernel had to be compiled, in a copy of the package that nothing can be cached in, even by root."""
    shutil.copytree(Path(agogic.__file__).parent, tmp_path / "agogic", ignore=shutil.ignore_patterns("__pycache__"))
    (tmp_path / "agogic" / "kernels" / "__pycache__").touch()
    inherited = {name: value for name, value in os.environ.items() if name not in ("NUMBA_CACHE_DIR", "XDG_CACHE_HOME")}

    def compiles():
        environment = inherited | {"HOME": str(tmp_path / "home"), "PYTHONPATH": str(tmp_path)}
        run = subprocess.run([sys.executable, "-c", WARM_UP], env=environment, capture_output=True, text=True)
        assert run.returncode == 0, run.stderr
        return NOTICE in run.stderr

    return compiles


def test_a_read_only_installation_compiles_once(compiles):
    assert [compiles(), compiles()] == [True, False]


def test_it_still_runs_with_nowhere_to_cache(compiles, tmp_path):
    (tmp_path / "home").touch()
    assert compiles()
