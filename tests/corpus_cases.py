"""Small synthesized collections, and mishaps that workers can be made to have."""

import errno
import operator
import os
import signal
import time
import wave
from functools import partial
from pathlib import Path
from unittest import mock

import mido
import numpy as np

from agogic.corpus.job import run
from agogic.errors import MismatchError
from agogic.methods.learning import InProcess

RATE_HZ = 16000


def write_case(folder, name, note_count, seed):
    """A random tune, a performance of it with uneven timing, and the truth."""
    rng = np.random.default_rng(seed)
    pitches = 60 + np.cumsum(rng.integers(1, 12, note_count)) % 12
    track = mido.MidiTrack()
    for pitch in pitches.tolist():
        track += [mido.Message("note_on", note=pitch), mido.Message("note_off", note=pitch, time=480)]
    mido.MidiFile(ticks_per_beat=480, tracks=[track]).save(folder / f"{name}.mid")
    tones = []
    for pitch in pitches:
        seconds = np.arange(int(rng.uniform(0.3, 0.6) * RATE_HZ)) / RATE_HZ
        phase = 2 * np.pi * 440 * 2 ** ((pitch - 69) / 12) * seconds
        tones.append(sum(np.sin(k * phase) / k for k in (1, 2, 3)) * np.exp(-3 * seconds))
    with wave.open(str(folder / f"{name}.wav"), "wb") as file:
        file.setparams((1, 2, RATE_HZ, 0, "NONE", ""))
        file.writeframes((np.concatenate(tones) * 10000).astype("<i2").tobytes())
    onsets = np.cumsum([0, *map(len, tones[:-1])]) / RATE_HZ
    rows = [
        f"{quarter},{seconds},{pitch}\n" for quarter, (seconds, pitch) in enumerate(zip(onsets, pitches, strict=True))
    ]
    (folder / f"{name}.truth.csv").write_text("quarter,seconds,pitch\n" + "".join(rows))


def write_collection(folder, names="abcd"):
    """The manifest of cases that grow longer one by one."""
    folder.mkdir(exist_ok=True)
    for place, name in enumerate(names):
        write_case(folder, name, 16 + 4 * place, seed=place)
    rows = [f"{name}.mid,{name}.wav,{name}.truth.csv\n" for name in names]
    (folder / "manifest.csv").write_text("score,audio,truth\n" + "".join(rows))
    return folder / "manifest.csv"


def results_in(folder, names="abcd"):
    return {name + ending: (folder / (name + ending)).read_bytes() for name in names for ending in (".csv", ".json")}


def wait_for(condition, seconds=120):
    deadline = time.monotonic() + seconds
    while not (value := condition()):
        assert time.monotonic() < deadline, "it never happened"
        time.sleep(0.02)
    return value


def die():
    os.kill(os.getpid(), getattr(signal, "SIGKILL", signal.SIGTERM))


def die_once(marker):
    """The first worker to get here dies."""
    try:
        Path(marker).touch(exist_ok=False)
    except FileExistsError:
        return
    die()


def run_after(mishap, name, job):
    """Stands in for the batch's task: the case of that name meets the mishap first."""
    if job.case.name == name:
        mishap()
    return run(job)


def run_with(target, error, name, job):
    """Stands in for the batch's task: for the case of that name, the target raises the error."""
    if job.case.name != name:
        return run(job)
    with mock.patch(target, side_effect=error):
        return run(job)


FULL_DISK = ("os.fsync", OSError(errno.ENOSPC, "No space left on device"))
WRONG_PIECE = ("agogic.api.align", MismatchError("b.wav: not a performance of b.mid"))


class Counting:
    """A state that cannot travel, and whose value depends on every step so far."""

    SOURCES = tuple(partial(operator.add, start) for start in range(5))

    def __init__(self, value):
        self.value = value

    def __reduce__(self):
        raise AssertionError("a state left its worker")

    def step(self, amount, marker=None):
        self.value = 2 * self.value + amount
        if marker:
            die_once(marker)
        return self.value, os.getpid()

    @classmethod
    def check(cls, corpus, folder):
        """A corpus of SOURCES on two workers, one of which dies midway, must count as one process does."""
        reference, homes = InProcess(cls.SOURCES), []
        for rate_hz in (10, 20):
            reference.load(rate_hz, cls)
            corpus.load(rate_hz, cls)
            for amount in range(6):
                values, pids = zip(*corpus.map(cls.step, amount, amount == 3 and folder / "died"), strict=True)
                assert list(values) == [value for value, _ in reference.map(cls.step, amount)]
                homes.append(pids)
        assert len(set(homes[0])) == 2
        assert homes[0] == homes[2] != homes[3]
