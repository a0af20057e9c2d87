"""The selectable parts of Joder's methods. The slides give no values, so all of these were tuned."""

from collections.abc import Mapping
from dataclasses import dataclass, replace
from typing import Literal

from agogic.errors import InputError
from agogic.methods.settings import read_settings, refuse_unused
from agogic.papers.joder.representations import Representation

MAX_NEIGHBOURS = 250


@dataclass(frozen=True)
class Sound:
    """What a mapping is tied to."""

    representation: Representation = "semigram"
    power: float = 1.0  # Of the spectrum's magnitudes.
    noise: float = 0.87  # Share of each template.


@dataclass(frozen=True)
class Settings(Sound):
    neighbours: int = 30  # Frames integrated at either side.
    onset_weight: float = 0.7
    tempogram_weight: float = 0.01
    duration_weight: float = 10.0  # gamma 1, for smcrf; a second squared.
    relative_duration_weight: float = 1.0  # gamma 2, for htcrf.
    tempo_change_weight: float = 15.0  # gamma 3, for htcrf.
    pruning: Literal["on", "off"] = "on"
    margin: float = 5.0  # How much dearer than the best a coarse path may be, for pruning to keep it.
    jump_cost: float = 10.0  # Of a jump between sections that the score does not mark.
    ties: Literal["written", "any"] = "written"  # How identical neighbours share their frames when no cost decides.


@dataclass(frozen=True)
class LearningSettings(Sound):
    iterations: int = 25
    onset_weight: float = 0.7
    prior_frames: float = 30.0  # How many frames of evidence the heuristic template of each pitch is worth.


DEFAULTS: dict[str, dict[str, str | float]] = {
    "hmm": {"representation": "chroma", "noise": 0.84, "neighbours": 0, "onset_weight": 0, "tempogram_weight": 0},
}
USED_ONLY_BY = {"duration_weight": "smcrf", "relative_duration_weight": "htcrf", "tempo_change_weight": "htcrf"}


def settings_for(method: str, given: Mapping[str, str | float]) -> Settings:
    settings = read_settings(Settings, {**DEFAULTS.get(method, {}), **given})
    check_sound(settings)
    if settings.neighbours > MAX_NEIGHBOURS:
        raise InputError(f"neighbours={settings.neighbours}: must be at most {MAX_NEIGHBOURS}")
    for name, user in USED_ONLY_BY.items():
        if method != user:
            refuse_unused(given, [name], f"on {method}; it is for {user}")
    if settings.pruning == "off":
        refuse_unused(given, ["margin"], "with pruning=off")
    if not has_ties(method, settings):
        refuse_unused(given, ["ties"], "unless hmm or mcrf has neighbours=0 and onset_weight=0")
    if not (settings.neighbours or settings.relative_duration_weight or settings.tempogram_weight):
        refuse_unused(given, ["tempo_change_weight"], "when no other cost depends on the tempo")
    if settings.tempogram_weight and not settings.neighbours and method != "htcrf":
        # Each frame would take its best tempo wherever it lay in the score, so every path would earn the same.
        refuse_unused(given, ["tempogram_weight"], f"on {method} with neighbours=0")
        return replace(settings, tempogram_weight=0.0)
    return settings


def has_ties(method: str, settings: Settings) -> bool:
    """Whether a path is priced by pitch alone, so that identical neighbours may share their frames in any way."""
    return method in ("hmm", "mcrf") and not settings.onset_weight and not settings.neighbours


def check_sound(sound: Sound) -> None:
    if not 0.1 <= sound.power <= 4:
        raise InputError(f"power={sound.power:g}: must be from 0.1 to 4")
    if not 0 < sound.noise < 1:
        raise InputError(f"noise={sound.noise:g}: must lie between 0 and 1")
