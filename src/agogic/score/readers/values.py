"""The numbers in a file of notation. What cannot be right raises ValueError, and the reader adds the place."""

import re


def checked(value: float, low: float, high: float, what: str) -> float:
    if not low <= value <= high:
        raise ValueError(f"{what} {value:g} is out of range")
    return value


def number_in(text: str | None, low: float, high: float, what: str) -> float:
    try:
        value = float(text or "")
    except ValueError:
        raise ValueError(f"{what} {(text or '')[:20]!r} is not a number") from None
    return checked(value, low, high, what)


def hint(text: str | None, default: float = 0.0) -> float:
    """The first number in a value that the notes do not depend on."""
    found = re.search(r"\d{1,9}(\.\d+)?", text or "")
    return float(found[0]) if found else default


def signed_hint(text: str | None) -> float:
    return -hint(text) if (text or "").lstrip().startswith("-") else hint(text)


def meter_of(pairs: list[tuple[str, str]]) -> tuple[int, int]:
    """One time signature from the upper and lower numbers of a compound one, such as 3+2/8 or 2/4 + 3/8."""
    fractions = [
        (sum(map(float, upper.split("+"))), int(checked(int(lower), 1, 1024, "beat unit"))) for upper, lower in pairs
    ]
    unit = max(lower for _, lower in fractions)
    beats = checked(sum(upper * unit / lower for upper, lower in fractions), 0, 10_000, "number of beats")
    return (round(beats), unit) if beats % 1 == 0 else (round(2 * beats), 2 * unit)


def beat_quarters(meter: tuple[int, int]) -> float:
    """The beat that is felt, which is dotted in 6/8, 9/8 and the like."""
    beats, unit = meter
    return 4 / unit * (3 if beats > 3 and not beats % 3 and unit > 4 else 1)
