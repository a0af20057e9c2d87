"""A method is a short recipe that picks evidence and a search.

Each recipe's module has `RATE_HZ`, the sample rate it wants, and `align(score, recording, request) -> Timing`.
They are named here and imported on use, so that listing them costs nothing.
"""

from importlib import import_module
from types import ModuleType

from agogic.errors import InputError

MODULES = {
    "auto": "aligner",
    **dict.fromkeys(("score", "cpd", "clscore", "clgt", "viterbi", "alt", "fw", "gcg"), "papers.enguehard"),
    **dict.fromkeys(("hmm", "mcrf", "smcrf", "htcrf"), "papers.joder"),
}
LEARNERS = {
    "auto": "aligner",
    **dict.fromkeys(("clscore", "clgt", "viterbi", "alt", "fw", "gcg"), "papers.enguehard"),
    **dict.fromkeys(("mapping-md", "mapping-ml"), "papers.joder"),
}
# Each recipe's RATE_HZ again, so that decoding can start before the recipe is imported.
RATES_HZ = {"aligner": 16_000, "papers.enguehard": 11_025, "papers.joder": 16_000}


def recipe(method: str) -> ModuleType:
    return import_module(f"agogic.{_module(method)}")


def rate_hz(method: str) -> int:
    return RATES_HZ[_module(method)]


def _module(method: str) -> str:
    if method not in MODULES:
        raise InputError(f"{method}: no such method; choose from {', '.join(MODULES)}")
    return MODULES[method]
