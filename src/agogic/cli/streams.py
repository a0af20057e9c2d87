"""Standard output and standard error, in whatever encoding they have."""

import io
import os
import sys

from agogic.files.writing import encode
from agogic.text import one_line


def prepare_streams() -> None:
    """From here on no text can fail to print: a character that a stream lacks is spelt out by its number."""
    for name in ("stdout", "stderr"):
        if getattr(sys, name) is None:  # The stream is closed. `print` would send messages into the data.
            setattr(sys, name, io.TextIOWrapper(io.FileIO(os.devnull, "w"), "utf-8"))
        if isinstance(stream := getattr(sys, name), io.TextIOWrapper):
            stream.reconfigure(errors="backslashreplace")


def print_data(text: str) -> None:
    """As bytes, so that it is the same UTF-8 as a file would be."""
    sys.stdout.flush()
    sys.stdout.buffer.write(encode(text))
    sys.stdout.buffer.flush()


def complain(*messages: object) -> None:
    """A line for each, even from a command that was told to be quiet."""
    for message in messages:
        print(f"agogic: {one_line(str(message))}", file=sys.stderr)
