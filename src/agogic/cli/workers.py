"""The options that say where a collection's work runs."""

import argparse
import logging
from typing import Any


def add_workers(parser: argparse.ArgumentParser) -> None:
    where = parser.add_argument_group("where to run").add_mutually_exclusive_group()
    where.add_argument("--jobs", "-j", type=count, metavar="N", help="worker processes (default: one for each core)")
    where.add_argument("--scheduler", metavar="ADDRESS", help="a Dask scheduler, whose workers all see the files")


def worker_keywords(arguments: argparse.Namespace) -> dict[str, Any]:
    if arguments.scheduler:
        logging.disable(logging.ERROR)  # Dask logs tracebacks of what is recovered from, or reported in one line.
    return {"jobs": arguments.jobs, "scheduler": arguments.scheduler}


def count(text: str) -> int:
    if int(text) < 1:
        raise ValueError(text)
    return int(text)
