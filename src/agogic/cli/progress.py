"""What a person sees during long work. All of it goes to standard error."""

import sys
import time
from collections.abc import Callable, Iterator
from contextlib import ExitStack, contextmanager
from typing import Any

PATIENCE_SECONDS = 1.0
NOTICE = "agogic: compiling its inner loops for this machine; this happens once, and takes some seconds"


class _Display:
    def __init__(self, stack: ExitStack) -> None:
        self.stack = stack
        self.started = time.monotonic()
        self.bar: Any = None
        self.noticed = False

    def __call__(self, stage: str, share: float) -> None:
        if self.bar is None:
            if time.monotonic() - self.started < PATIENCE_SECONDS or not sys.stderr.isatty():
                return
            from tqdm import tqdm

            layout = "{desc:<18} {percentage:3.0f}% |{bar}| {elapsed}, {remaining} left"
            self.bar = self.stack.enter_context(
                tqdm(total=1, initial=share, bar_format=layout, leave=False, miniters=0)
            )
        self.bar.set_description_str(stage, refresh=stage != self.bar.desc)
        self.bar.update(min(share, 1) - self.bar.n)

    def notice(self) -> None:
        if not self.noticed:
            self.noticed = True
            (print if self.bar is None else self.bar.write)(NOTICE, file=sys.stderr)


@contextmanager
def progress_bar() -> Iterator[Callable[[str, float], None]]:
    """A `Progress` that draws a bar on a terminal once the work proves long, and says when kernels are compiled."""
    from agogic.kernels import on_compiling

    with ExitStack() as stack:
        display = _Display(stack)
        on_compiling.append(display.notice)
        stack.callback(on_compiling.remove, display.notice)
        yield display
