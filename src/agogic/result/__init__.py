"""An alignment as plain data, which every output is made from."""

from agogic.result.model import Result

__all__ = ["Result"]
