"""The selectable parts of Joder's methods. The slides give no values, so all of these were tuned."""

from collections.abc import Mapping
from dataclasses import dataclass
from typing import Literal

from agogic.errors import InputError
from agogic.methods.settings import read_settings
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


@dataclass(frozen=True)
class LearningSettings(Sound):
    iterations: int = 25
    onset_weight: float = 0.7
    prior_frames: float = 30.0  # How many frames of evidence the heuristic template of each pitch is worth.


DEFAULTS: dict[str, dict[str, str | float]] = {
    "hmm": {"representation": "chroma", "noise": 0.84, "neighbours": 0, "onset_weight": 0, "tempogram_weight": 0},
}


def settings_for(method: str, given: Mapping[str, str | float]) -> Settings:
    settings = read_settings(Settings, {**DEFAULTS.get(method, {}), **given})
    check_sound(settings)
    if settings.neighbours > MAX_NEIGHBOURS:
        raise InputError(f"neighbours={settings.neighbours}: must be at most {MAX_NEIGHBOURS}")
    return settings


def check_sound(sound: Sound) -> None:
    if not 0.1 <= sound.power <= 4:
        raise InputError(f"power={sound.power:g}: must be from 0.1 to 4")
    if not 0 < sound.noise < 1:
        raise InputError(f"noise={sound.noise:g}: must lie between 0 and 1")
