"""The first kernel that a process calls waits some tenths of a second for Numba to set itself up."""

from agogic.search.compiled import kernel


@kernel
def warm_up() -> None:
    """Call this while something else is being waited for."""
