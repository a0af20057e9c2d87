"""Christian Petzold's Minuet in G, and a synthesized performance that takes its first repeat but not its second."""

from pathlib import Path
from typing import NamedTuple

import numpy as np

from agogic.audio.synthesizer import gain, synthesize
from agogic.audio.wav import wav_bytes
from agogic.files.reading import FilePath
from agogic.files.writing import write_files
from agogic.score.read import read_score
from agogic.score.timeline import Timeline, passages_of, unfold

SCORE_PATH = Path(__file__).with_name("minuet.musicxml")
INPUT_NAMES = (SCORE_PATH.name, "minuet.wav")
RATE_HZ = 22_050
MEASURE_ORDER = (*range(16), *range(32))
QUARTER_SECONDS = 0.43
PHRASE_QUARTERS = 24
LEAD_SECONDS, TAIL_SECONDS = 0.8, 1.2


class Playing(NamedTuple):
    timeline: Timeline
    onset_seconds: np.ndarray  # The true time of each note of the timeline.
    samples: np.ndarray


def perform() -> Playing:
    score = read_score(SCORE_PATH)
    timeline = unfold(score, passages_of(score, MEASURE_ORDER))
    random = np.random.default_rng(1725)
    # Each phrase sets out, presses on and relaxes; and the piece slows to its close.
    quarters = np.arange(0, timeline.passage_quarters[-1] + 0.5, 0.5)
    phrase = quarters % PHRASE_QUARTERS / PHRASE_QUARTERS
    slowness = 0.9 + 1.1 * (phrase - 0.42) ** 2 + 0.5 * (quarters / quarters[-1]) ** 30
    steps = 0.5 * QUARTER_SECONDS * slowness * random.normal(1, 0.03, len(quarters))
    seconds = LEAD_SECONDS + np.cumsum(steps) - steps
    onsets = np.interp(timeline.start_quarters, quarters, seconds) + random.normal(0, 0.005, len(timeline.note_index))
    ends = np.interp(timeline.end_quarters, quarters, seconds)
    melody = score.notes["staff"][timeline.note_index] == score.notes["staff"].min()
    swell = np.interp(timeline.start_quarters, quarters, np.sin(np.pi * phrase))
    velocities = 58 + 16 * melody + 22 * swell + random.normal(0, 3, len(onsets))
    sample_count = round((seconds[-1] + TAIL_SECONDS) * RATE_HZ)
    samples = synthesize(onsets, ends, timeline.pitches, velocities, rate_hz=RATE_HZ, sample_count=sample_count)
    return Playing(timeline, onsets, samples * gain(samples))


def input_content(path: Path) -> bytes:
    """That of the score or of the recording, whichever the path names."""
    if path.name == SCORE_PATH.name:
        return SCORE_PATH.read_bytes()
    return wav_bytes(perform().samples, RATE_HZ)


def write_inputs(scratch_folder: FilePath) -> tuple[Path, Path]:
    """Write the score and the recording, over any files of their names, and return their paths."""
    score, audio = (Path(scratch_folder, name) for name in INPUT_NAMES)
    write_files({path: input_content(path) for path in (score, audio)})
    return score, audio
