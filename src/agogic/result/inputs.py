"""These have moved to `agogic.files.checksums`."""

from agogic.files.checksums import InputFile, describe_files

__all__ = ["InputFile", "describe_files"]
