"""From repeat signs, endings and jumps to the ways through a score."""

from agogic.score.model import Form


def straight_form(measure_count: int) -> Form:
    """The form of a score that has no signs."""
    successors = (*((index,) for index in range(1, measure_count)), ())
    return Form(successors, (measure_count - 1,), tuple(range(measure_count)))
