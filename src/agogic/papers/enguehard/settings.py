"""The selectable parts of Enguehard's methods."""

from collections.abc import Mapping
from dataclasses import dataclass
from typing import Literal

from agogic.errors import InputError
from agogic.methods.settings import read_settings


@dataclass(frozen=True)
class Settings:
    mu: float = 0.0  # Weight of the global prior.
    nu: float = 10.0  # Weight of the local prior, which is the sum of |d - l|^exponent / l^weighting.
    weighting: Literal[0, 1, 2] = 2
    exponent: float = 2.0
    encoding: Literal["ones", "l1", "l2"] = "ones"
    ridge: float = 1e-4  # n lambda, as a share of the number of frames.
    iterations: int = 30
    step: Literal["exact", "universal"] = "exact"
    rounding: Literal[1, 2, 3, 4, 5] = 4
    reach: float = 0.15  # How far an onset may lie from the stretched score's, as a share of the recording.


DEFAULTS: dict[str, dict[str, float]] = {
    "viterbi": {"nu": 2.0},
    "fw": {"nu": 20.0, "iterations": 200},
    "gcg": {"nu": 20.0, "iterations": 100},
}


def settings_for(method: str, given: Mapping[str, str | float]) -> Settings:
    settings = read_settings(Settings, {**DEFAULTS.get(method, {}), **given})
    if not 1 <= settings.exponent <= 8:
        raise InputError(f"exponent={settings.exponent:g}: must be from 1, the least that is convex, to 8")
    if method == "fw" and settings.exponent != 2:
        raise InputError(f"exponent={settings.exponent:g}: fw needs a quadratic prior; gcg takes any")
    if settings.ridge < 1e-12:
        raise InputError(f"ridge={settings.ridge:g}: must be at least 1e-12")
    if settings.iterations < 1:
        raise InputError("iterations=0: must be at least 1")
    return settings
