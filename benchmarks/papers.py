"""What enguehard.py and joder.py share."""

import argparse
import json
import shutil
import sys
from collections.abc import Callable, Sequence
from pathlib import Path
from typing import Any

import agogic
from agogic.corpus.evaluation import Evaluation
from agogic.corpus.manifest import Case
from agogic.files.writing import write_text


def add_common_arguments(
    parser: argparse.ArgumentParser, name: str, methods: Sequence[str], tables: Sequence[str]
) -> None:
    parser.add_argument("folder", type=Path, help="holds SET/manifest.csv for each set")
    parser.add_argument("--tables", nargs="+", choices=tables, default=tables)
    parser.add_argument("--methods", nargs="+", choices=methods, default=methods, help="the only ones to measure")
    parser.add_argument("--again", action="store_true", help="first forget what is kept of these methods")
    parser.add_argument("--work", type=Path, default=Path("build", name), help="(default: %(default)s)")
    parser.add_argument("--jobs", type=int, metavar="N", help="workers (default: one a core)")


class Kept:
    """The figures of earlier runs, in WORK/METHOD/figures.json."""

    def __init__(self, options: argparse.Namespace) -> None:
        self._work, self._methods = options.work, options.methods
        for method in options.methods if options.again else ():
            shutil.rmtree(options.work / method, ignore_errors=True)

    def figure(self, method: str, name: str, measure: Callable[[], Any]) -> Any:
        path = self._work / method / "figures.json"
        figures = json.loads(path.read_text()) if path.exists() else {}
        if name not in figures and method in self._methods:
            print(f"{method}: {name}", file=sys.stderr)
            figures[name] = measure()
            write_text(path, json.dumps(figures, indent=1))
        return figures.get(name)


def aligned(cases: list[Case], options: argparse.Namespace, folder: str, **keywords: Any) -> Evaluation:
    """Through `agogic.batch`, which does not align a finished case again."""
    results = options.work / folder / "results"
    for failure in agogic.batch(cases, results, jobs=options.jobs, **keywords).failures:
        print(f"{failure.case}: {failure.cause}", file=sys.stderr)
    return agogic.evaluate(cases, results)
