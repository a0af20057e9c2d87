"""`sync`, and the `Sync` that can save and show itself."""

from collections.abc import Iterable
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import ArrayLike

from agogic.errors import InputError
from agogic.files.checksums import is_path
from agogic.files.reading import FilePath
from agogic.inputs.prepared import PreparedAudio, listen
from agogic.inputs.roles import kind_of
from agogic.methods import rate_hz
from agogic.methods.base import Progress, no_progress
from agogic.syncing import outputs, places
from agogic.syncing.marks import read_marks
from agogic.syncing.model import Pair, Pairs, Source, pair_of
from agogic.syncing.summary import summary
from agogic.threads import in_background
from agogic.view.performances import file_names

Given = FilePath | PreparedAudio


class Sync(Pairs):
    """Which moments of one or more performances are the same music as which of a reference: see `table`."""

    @property
    def names(self) -> list[str]:
        """Those of the other performances. Wherever one is to be picked, give its name or its place, from 0."""
        return [pair.other.name for pair in self.pairs]

    @property
    def table(self) -> np.ndarray:
        """The time map: reference_seconds, seconds and confidence and, with several others, performance."""
        return outputs.table_of(self)

    @property
    def confidence(self) -> float:
        """The share of onsets expected within 100 ms; with several others, that of the worst."""
        return min(pair.time_map.confidence for pair in self.pairs)

    def reference_seconds_at(self, seconds: ArrayLike, performance: int | str | None = None) -> Any:
        """When the reference plays what the other plays at these times; NaN where that is other sound."""
        runs, times = self._pair(performance).time_map.runs, np.asarray(seconds, float)
        return places.seconds_in(runs, times, given="seconds", wanted="reference_seconds")[()]

    def seconds_at(self, reference_seconds: ArrayLike, performance: int | str | None = None) -> Any:
        """When the other plays what the reference plays at these times; NaN if it never does."""
        pieces, times = self._pair(performance).pieces, np.asarray(reference_seconds, float)
        return places.seconds_in(pieces, times, given="reference_seconds", wanted="seconds")[()]

    def save(self, path: FilePath, *more_paths: FilePath, labels: FilePath | None = None) -> list[Path]:
        """Write each file in the format that its ending names, and give the files' paths.

        `labels` is a file of marks on the reference, for a .txt or .sv.csv to hold as they fall in the other.
        With several others, each gets such a file, and a .wav, with its name before the ending.
        """
        return outputs.save(self, (path, *more_paths), labels)[0]

    def to_pandas(self) -> Any:
        import pandas

        return pandas.DataFrame(self.table)

    def plot(self, kind: str = "tempo", ax: Any = None, *, labels: FilePath | None = None) -> Any:
        """Draw the relative "tempo" or the "path" on Matplotlib axes, and return them."""
        from agogic.syncing.plots import plot

        return plot(self, kind=kind, ax=ax, marks=[] if labels is None else read_marks(labels, self.reference))

    def summary(self) -> str:
        remarks = (f"{self.reference.name}: {remark}" for remark in self.reference.remarks)
        return "\n".join([*map(summary, self.pairs), *remarks])

    def __repr__(self) -> str:
        return f"<Sync: {', '.join(self.names)} against {self.reference.name}>"

    def _pair(self, performance: int | str | None) -> Pair:
        choices: dict[int | str | None, Pair] = dict(enumerate(self.pairs))
        choices |= dict(zip(self.names, self.pairs, strict=True))
        if performance is None and len(self.pairs) == 1:
            return self.pairs[0]
        if performance not in choices:
            raise InputError(f"performance: give one of {', '.join(self.names)}, or its place from 0")
        return choices[performance]


def sync(
    reference: Given, *others: Given | Iterable[Given], force: bool = False, progress: Progress = no_progress
) -> Sync:
    """Find which moments of each other performance are the same music as which of the reference, with no score.

    Each is the path of a recording or of a MIDI performance, or comes from `listen`, which also takes an array, a
    stretch or a sound track. The others may be given as a list.

    Raises InputError for what cannot be used, and MismatchError if one is not the same piece, unless `force`.
    """
    given: list[Any] = [reference]
    for entry in others:
        given += entry if isinstance(entry, Iterable) and not isinstance(entry, str | np.ndarray) else [entry]
    if len(given) < 2:
        raise InputError("sync: give the reference, and at least one other performance")
    for entry in given:
        if not (is_path(entry) or isinstance(entry, PreparedAudio)):
            raise InputError("sync: give paths or, for an array, agogic.listen(samples, sample_rate=...)")
        if kind_of(entry) == "notation":
            raise InputError(f"{entry}: a score, not a performance; `agogic align SCORE PERFORMANCE` aligns the two")
    names = file_names(
        [entry.inputs.audio_path if isinstance(entry, PreparedAudio) else Path(entry) for entry in given]
    )
    progress("listening", 0.0)
    second = in_background(_source, given[1], names[1])
    first, pairs = _source(given[0], names[0]), []
    for index in range(1, len(given)):
        progress("following", (index - 0.5) / (len(given) - 1))
        other = second.result() if index == 1 else _source(given[index], names[index])
        pairs.append(pair_of(first, other, force=force))
    return Sync(first, pairs)


def _source(entry: Given, name: str) -> Source:
    heard = entry if isinstance(entry, PreparedAudio) else listen(entry)
    return Source(name, heard.inputs, heard.performance, (heard.take or heard.recording(rate_hz("auto"))).remarks)
