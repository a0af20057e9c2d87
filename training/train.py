"""Rebuild the networks' weights from random music. See README.md in this folder."""

import argparse
from pathlib import Path

import numpy as np
from clips import clip
from fit import Design, Examples, fit
from tqdm import trange

from agogic.audio.pitchgram import FRAME_SECONDS, pooled
from agogic.performance.network import COARSE_POOLING, WEIGHTS

BANKS = [Path("/usr/share/sounds/sf2", name) for name in ("TimGM6mb.sf2", "FluidR3_GM.sf2")]
DESIGNS = {
    "coarse": Design(COARSE_POOLING, 24, (1, 2, 4), 50, (0.35, 0.35, 0.3), onset_weight=4),
    "fine": Design(1, 32, (1, 2, 4, 8, 2), 94, (0.85, 0.15, 0), onset_weight=20),
}


def make_clips(count: int, banks: list[Path], seed: int) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    """All clips' rows end to end, their notes with times in frames, and how often to draw each note."""
    rows, notes, weights = [], [], []
    for index in trange(count, desc="clips", disable=None):
        clip_rows, clip_notes = clip([seed, index], banks)
        rows.append(clip_rows[:, :-1])
        clip_notes[:, :2] = clip_notes[:, :2] / FRAME_SECONDS + index * rows[0].shape[1]
        notes.append(clip_notes)
        # Otherwise dense music would crowd out the soloists.
        weights.append(np.full(len(clip_notes), len(clip_notes) ** -0.7))
    return np.hstack(rows), np.concatenate(notes), np.concatenate(weights)


def examples_for(design: Design, rows: np.ndarray, notes: np.ndarray, weights: np.ndarray) -> Examples:
    frames = (notes[:, :2] - (design.pooling - 1) / 2) / design.pooling
    return Examples(pooled(rows, design.pooling), np.c_[frames, notes[:, 2]], weights)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--banks", type=Path, nargs="+", default=BANKS, help="SoundFont files")
    parser.add_argument("--clips", type=int, default=2000)
    parser.add_argument("--steps", type=int, default=10_000)
    parser.add_argument("--seed", type=int, default=0)
    parser.add_argument("-o", "--output", type=Path, default=WEIGHTS)
    arguments = parser.parse_args()
    clips = make_clips(arguments.clips, arguments.banks, arguments.seed)
    arrays = {}
    for name, design in DESIGNS.items():
        fitted = fit(design, examples_for(design, *clips), steps=arguments.steps, seed=arguments.seed)
        arrays |= {f"{name}_{part}": array for part, array in fitted.items()}
    np.savez(arguments.output, **arrays)


if __name__ == "__main__":
    main()
