"""Figures as Markdown tables, ready for the docs."""

from collections.abc import Iterable, Sequence

NONE = "n/a"
NOT_RUN = "not run"


def print_table(title: str, header: Sequence[str], rows: Iterable[Sequence[object]]) -> None:
    lines = [[*header], *([_cell(value) for value in row] for row in rows)]
    widths = [max(3, *map(len, column)) for column in zip(*lines, strict=True)]
    lines.insert(1, ["-" * width for width in widths])
    table = "\n".join(f"| {' | '.join(map(str.ljust, line, widths))} |" for line in lines)
    print(f"\n### {title}\n\n{table}", flush=True)


def print_targets(title: str, rows: Iterable[Sequence[object]]) -> None:
    """Each row is a figure's name, followed by what `at_most` or `at_least` gives."""
    print_table(title, ["figure", "measured", "target", "met"], rows)


def at_most(measured: float, target: float) -> list[object]:
    return [measured, f"at most {target:g}", measured <= target]


def at_least(measured: float, target: float) -> list[object]:
    return [measured, f"at least {target:g}", measured >= target]


def _cell(value: object) -> str:
    if isinstance(value, bool):
        return "yes" if value else "NO"
    if isinstance(value, float):
        return f"{value:.{3 if abs(value) < 1 else 2 if abs(value) < 10 else 1}f}"
    return NONE if value is None else str(value)
