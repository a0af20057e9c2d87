"""Run native code that may crash or hang in a process of its own."""

import os
import pickle
import subprocess
import sys
from collections.abc import Callable
from typing import Any, TypeVar

from agogic import limits
from agogic.errors import AgogicError, InputError

Answer = TypeVar("Answer")

# Not multiprocessing: it runs the user's script again, and a pool's workers may not start it.
_CHILD = "import sys; sys.path[:] = sys.argv[1:]; from agogic.score.readers.isolation import serve; serve()"


def isolated(function: Callable[..., Answer], *arguments: Any, name: str) -> Answer:
    """Call a module-level function in a fresh interpreter. `name` is the file to blame if that dies."""
    try:
        child = subprocess.run(
            [sys.executable, "-c", _CHILD, *sys.path],
            input=pickle.dumps((function, arguments)),
            stdout=subprocess.PIPE,
            stderr=subprocess.DEVNULL,
            timeout=limits.CONVERTER_SECONDS,
            check=True,
        )
    except subprocess.TimeoutExpired as error:
        raise InputError(f"{name}: the converter did not finish in {error.timeout:g} s") from error
    except subprocess.CalledProcessError as error:
        raise InputError(f"{name}: the converter crashed on this score; try it as MusicXML or MIDI") from error
    answer = pickle.loads(child.stdout)
    if isinstance(answer, AgogicError):
        raise answer
    return answer


def serve() -> None:
    """The child's side."""
    with os.fdopen(os.dup(1), "wb") as channel:
        os.dup2(2, 1)  # Whatever native code prints must not mix with the answer.
        function, arguments = pickle.load(sys.stdin.buffer)
        try:
            answer = function(*arguments)
        except AgogicError as error:
            answer = error
        pickle.dump(answer, channel)
