"""Other people's data, which lies beside the checkout when it is there at all."""

from pathlib import Path

import pytest

SHARED = Path(__file__).resolve().parents[2] / "shared"


def shared_path(*names):
    """The path of a file or folder of the shared data. The test is skipped without it."""
    path = SHARED.joinpath(*names)
    if not path.exists():
        pytest.skip(f"{'/'.join(names)} is not in ../shared")
    return path
