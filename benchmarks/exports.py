"""The time to build a result and to write each format, at 100, 5,000 and 100,000 notes. It needs no set."""

import time
from collections.abc import Callable
from pathlib import Path

import numpy as np
from bench import Bench
from report import print_table

import agogic
from agogic.audio.recording import Recording
from agogic.inputs.sources import Inputs
from agogic.methods.base import Timing
from agogic.score.model import NOTE, Form, Measure, Part, Score, Syllable
from agogic.score.timeline import unfold

NOTE_COUNTS = (100, 5_000, 100_000)
ENDINGS = (".csv", ".json", ".txt", ".sv.csv", ".mid", ".match", ".timemap.json", ".vtt", ".lrc", ".wav")
RATE_HZ = 16_000


def run(bench: Bench) -> None:
    columns = [_milliseconds(count, bench.work / "exports") for count in NOTE_COUNTS]
    rows = [[task, *(column[task] for column in columns)] for task in columns[0]]
    print_table("Outputs, in ms of CPU time", ["task", *(f"{count:,} notes" for count in NOTE_COUNTS)], rows)


def _milliseconds(note_count: int, folder: Path) -> dict[str, float]:
    timing = _performance(note_count)
    second = np.random.default_rng(0).standard_normal(RATE_HZ, np.float32) / 10
    recording = Recording("noise", np.tile(second, int(timing.knot_seconds[-1]) + 1), RATE_HZ)
    inputs = Inputs(held_score=timing.timeline.score, held_samples=(recording.samples, RATE_HZ))

    def build() -> agogic.Alignment:
        return agogic.Alignment.from_timing(timing, recording, inputs, method="auto")

    alignment = build()
    tasks = {
        "build the tables": build,
        **{ending: lambda ending=ending: alignment.save(folder / f"a{ending}") for ending in ENDINGS},
        ".wav with the score": lambda: alignment.save(folder / "a.wav", sound="score"),
        "load the .json": lambda: agogic.load(folder / "a.json"),
    }
    times = {name: 1000 * min(_cpu_seconds(task) for _ in range(2)) for name, task in tasks.items()}
    (folder / "a.wav").unlink()
    return times


def _cpu_seconds(task: Callable[[], object]) -> float:
    started = time.process_time()
    task()
    return time.process_time() - started


def _performance(note_count: int) -> Timing:
    """Four parts in eighths, one of them sung, at about 16 notes a second."""
    random = np.random.default_rng(0)
    notes = np.zeros(note_count, NOTE)
    chords, notes["part"] = np.divmod(np.arange(note_count), 4)
    notes["quarter"], notes["length_quarters"], notes["measure_index"] = chords / 2, 0.5, chords // 8
    notes["pitch"], notes["velocity"] = 40 + 12 * notes["part"] + random.integers(12, size=note_count), 80
    count = notes["measure_index"][-1] + 1
    score = Score(
        "made",
        notes,
        tuple(f"n{index}" for index in range(note_count)),
        tuple(Measure(str(index + 1), 4.0 * index, 4.0, 4, 4) for index in range(count)),
        tuple(map(Part, ("Bass", "Tenor", "Alto", "Soprano"))),
        Form((*((index,) for index in range(1, count)), ()), (count - 1,), tuple(range(count))),
        lyrics=tuple(Syllable(index, 1, "la", True) for index in range(3, note_count, 4)),
    )
    quarters = np.arange(chords[-1] + 2) / 2
    seconds = 1 + np.cumsum(random.uniform(0.2, 0.3, len(quarters)))
    onsets = seconds[chords] + random.normal(0, 0.01, note_count)
    return Timing(unfold(score), onsets, quarters, seconds, random.uniform(0.7, 1, note_count))
