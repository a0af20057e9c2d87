"""Cut a clean recording into a drill: a take full of short retries, whose truth has every attempt."""

from collections.abc import Iterator
from pathlib import Path

import numpy as np
import soundfile
from bench import NotRunError, write_truth

from agogic.audio.decode import read_audio
from agogic.corpus.manifest import Case
from agogic.corpus.onsets import Onsets, read_truth

RATE_HZ = 22050
SOURCE_SECONDS = 90  # How much of the clean recording is used.
LAST_RUN_SECONDS = 10  # So much of it is played through at the end.
RUN_SECONDS = (8, 20)
LEAP_SECONDS = (2, 6)
PAUSE_SECONDS = (0.3, 2.5)
RETRY_COUNTS = (1, 2, 3)
SKIP_CHANCE = 0.2
LEAD_SECONDS = 0.02  # A cut is made this long before a chord.
FADE_SECONDS = 0.05
ROOM_LEVEL = 0.01  # Of the music's.


def cut_drill(clean: Case, folder: Path, random: np.random.Generator) -> Case:
    truth = read_truth(clean.truth)
    if np.isnan(truth.pitch).any():
        raise NotRunError(f"{clean.truth}: a drill needs a truth with pitches")
    samples = read_audio(clean.audio, rate_hz=RATE_HZ).samples
    samples = samples * (0.9 / np.abs(samples).max())
    room_level, fade = ROOM_LEVEL * samples.std(), np.linspace(1, 0, round(FADE_SECONDS * RATE_HZ))
    drill = Case(clean.name, clean.score, folder / f"{clean.name}.flac", folder / f"{clean.name}.truth.csv")
    folder.mkdir(parents=True, exist_ok=True)
    notes = []
    with soundfile.SoundFile(drill.audio, "w", RATE_HZ, 1) as sound:
        for start, stop in _attempts(_cut_seconds(truth), random):
            attempt = samples[round(start * RATE_HZ) : round(stop * RATE_HZ)].copy()
            if len(attempt) < len(fade):
                continue
            attempt[-len(fade) :] *= fade
            moved = np.c_[truth.quarter, truth.seconds - start + sound.frames / RATE_HZ, truth.pitch]
            notes.append(moved[(start <= truth.seconds) & (truth.seconds < stop)])
            sound.write(attempt)
            sound.write(random.normal(0, room_level, round(random.uniform(*PAUSE_SECONDS) * RATE_HZ)))
    write_truth(drill.truth, np.concatenate(notes))
    return drill


def _cut_seconds(truth: Onsets) -> np.ndarray:
    """The moments at which a player may stop or start, in order: just before each chord's first note."""
    by_time = np.argsort(truth.seconds)
    firsts = np.unique(truth.quarter[by_time], return_index=True)[1]
    return np.maximum(truth.seconds[by_time[np.sort(firsts)]] - LEAD_SECONDS, 0)


def _attempts(cuts: np.ndarray, random: np.random.Generator) -> Iterator[tuple[float, float]]:
    """The spans of the clean recording, in seconds, in the order in which the drill plays them."""

    def next_cut(seconds: float) -> float:
        return float(cuts[cuts >= seconds].min(initial=cuts[-1]))

    end = next_cut(SOURCE_SECONDS)
    start, stop = 0.0, next_cut(random.uniform(*RUN_SECONDS))
    while stop < end - LAST_RUN_SECONDS:
        yield start, stop
        is_skip, leap = random.random() < SKIP_CHANCE, random.uniform(*LEAP_SECONDS)
        start = next_cut(stop + leap if is_skip else stop - leap)
        if not is_skip:
            for _ in range(random.choice(RETRY_COUNTS) - 1):  # The last retry goes on, as the next run.
                yield start, stop
        stop = next_cut(max(start, stop) + random.uniform(*RUN_SECONDS))
    yield start, end
