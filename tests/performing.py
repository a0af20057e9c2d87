"""Made-up pieces, and performances of them whose every onset is known."""

from typing import NamedTuple

import numpy as np
from instruments import RATE_HZ, render, struck
from score_files import musicxml, written

from agogic.score.timeline import passages_of, unfold

NAMES = [f"{step}{octave}" for octave in range(2, 7) for step in "CDEFGAB"]


def measures(count, seed):
    """Measures of a wandering tune over a bass, as `musicxml` takes them."""
    rng = np.random.default_rng(seed)
    degree, result = 20, []
    for _ in range(count):
        words = []
        for length in [[1, 1, 1, 1], [2, 1, 1], [1, 1, 2], [1, 2, 1]][rng.integers(4)]:
            degree = int(np.clip(degree + rng.choice([-3, -2, -1, 1, 2, 3]), 15, 27))
            words += [f"{NAMES[degree]}*{length}", f"+{NAMES[rng.integers(5, 13)]}*{length}"]
        result.append(" ".join(words))
    return result


def tune_of(bars):
    return [" ".join(word for word in bar.split() if word[0] != "+") for bar in bars]


def piece(folder, bars, name="piece.musicxml"):
    return written(folder, musicxml(" / ".join(bars)), name)


class Take(NamedTuple):
    samples: np.ndarray
    seconds: np.ndarray  # Of each note, as are the rest.
    quarters: np.ndarray
    pitches: np.ndarray


def play(
    score, order, *, quarter_seconds=0.4, semitones=0.0, drift_semitones=0.0, seed=0, instrument=struck, rubato=0.15
):
    """Play these measures with rubato, after half a second of silence."""
    timeline = unfold(score, passages_of(score, list(order)))
    rng = np.random.default_rng(seed)
    quarters = np.arange(-1, timeline.passage_quarters[-1] + 9)
    paces = quarter_seconds * np.exp(rubato * np.sin(quarters / 5))
    times = np.cumsum(paces * rng.normal(1, rubato / 5, len(paces)))
    starts, ends = np.interp([timeline.start_quarters, timeline.end_quarters], quarters, times - times[1] + 0.5)
    sounding = timeline.pitches + semitones + (drift_semitones * starts / starts[-1]).round(1)
    samples = render(starts, ends, np.where(timeline.pitches < 0, -1, sounding), ends.max() + 0.3, instrument)
    return Take(samples, starts, score.notes["quarter"][timeline.note_index], timeline.pitches)


def resounded(take, seconds, pitches, lengths=0.3, instrument=struck):
    """The same truth, with other sound."""
    return take._replace(samples=render(seconds, seconds + lengths, pitches, len(take.samples) / RATE_HZ, instrument))


def noise(seconds, level=0.001):
    return other(level * np.random.default_rng(1).standard_normal(int(seconds * RATE_HZ)))


def other(samples):
    """Sound that is not the score."""
    return Take(samples.astype(np.float32), np.zeros(0), np.zeros(0), np.zeros(0, int))


def joined(*takes):
    starts = np.cumsum([0, *(len(take.samples) for take in takes)]) / RATE_HZ
    moved = [take._replace(seconds=take.seconds + start) for take, start in zip(takes, starts, strict=False)]
    return Take(*(np.concatenate(field) for field in zip(*moved, strict=True)))


def errors_seconds(alignment, take):
    """Each note's error. The alignment must list exactly the notes that were played."""
    notes = alignment.notes
    found = np.sort(notes[["quarter", "pitch", "seconds"]], order=["quarter", "pitch", "seconds"])
    order = np.lexsort((take.seconds, take.pitches, take.quarters))
    assert found["quarter"].tolist() == take.quarters[order].round(5).tolist()
    assert found["pitch"].tolist() == take.pitches[order].tolist()
    return np.abs(found["seconds"] - take.seconds[order])
