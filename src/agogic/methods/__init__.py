"""A method is a short recipe that picks evidence and a search.

Each recipe's module has `RATE_HZ`, the sample rate it wants, and `align(score, recording, request) -> Timing`.
They are named here and imported on use, so that listing them costs nothing.
"""

from importlib import import_module
from types import ModuleType

from agogic.errors import InputError

MODULES = {
    "auto": "auto",
    **dict.fromkeys(("score", "cpd", "clscore", "clgt", "viterbi", "alt", "fw", "gcg"), "enguehard"),
    **dict.fromkeys(("hmm", "mcrf", "smcrf", "htcrf"), "joder"),
}


def recipe(method: str) -> ModuleType:
    if method not in MODULES:
        raise InputError(f"{method}: no such method; choose from {', '.join(MODULES)}")
    return import_module(f"{__name__}.{MODULES[method]}")
