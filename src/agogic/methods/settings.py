"""A method's settings: a frozen dataclass with defaults, filled from what the user typed."""

import math
from collections.abc import Iterable, Mapping
from dataclasses import fields
from typing import Any, Literal, TypeVar, get_args, get_origin

from agogic.errors import InputError

Settings = TypeVar("Settings")

LARGEST = 1e6


def read_settings(kind: type[Settings], given: Mapping[str, str | float]) -> Settings:
    """Each field is a `Literal` of choices, or an `int` or `float` from 0 to LARGEST."""
    types = {field.name: field.type for field in fields(kind)}  # type: ignore[arg-type]
    for name in given.keys() - types.keys():
        raise InputError(f"{name}: no such setting; this method has {', '.join(types) or 'none'}")
    return kind(**{name: _converted(name, value, types[name]) for name, value in given.items()})


def refuse_unused(given: Mapping[str, str | float], names: Iterable[str], when: str) -> None:
    """Refuse the first of these settings that the user gave. `when` ends the sentence "has no effect ..."."""
    for name in names:
        if name in given:
            raise InputError(f"{name}={given[name]}: has no effect {when}")


def _converted(name: str, value: str | float, kind: Any) -> Any:
    try:
        number = float(value)
    except (TypeError, ValueError):
        number = math.nan
    if get_origin(kind) is Literal:
        for choice in get_args(kind):
            if choice in (number, str(value).strip().lower()):
                return choice
        raise InputError(f"{name}={value}: choose from {', '.join(map(str, get_args(kind)))}")
    if not 0 <= number <= LARGEST or kind(number) != number:
        raise InputError(f"{name}={value}: must be a {'whole ' * (kind is int)}number from 0 to {LARGEST:.0f}")
    return kind(number)
