"""Rebuild the networks' weights from random music. See README.md in this folder."""

import argparse
import os
from concurrent.futures import ProcessPoolExecutor
from functools import partial
from multiprocessing import get_context
from pathlib import Path

import numpy as np
from clips import clip
from examples import Clips
from fit import Design, fit
from tqdm import tqdm

from agogic.audio.pitchgram import FRAME_SECONDS, ROW_COUNT
from agogic.performance.network import COARSE_POOLING, WEIGHTS

BANKS = [
    Path("/usr/share/sounds", name) for name in ("sf3/FluidR3Mono_GM.sf3", "sf2/TimGM6mb.sf2", "sf2/sf_GMbank.sf2")
]
CLIP_FRAMES = 1200
DESIGNS = {
    "coarse": Design(COARSE_POOLING, 24, (1, 2, 4, 8, 1), 64, (0.35, 0.35), loss_weights=(1, 4, 1, 2)),
    "fine": Design(1, 32, (1, 2, 4, 8, 2, 1), 94, (0.85, 0.15), loss_weights=(1, 20)),
}


def make_clips(count: int, banks: list[Path], seed: int) -> Clips:
    rows, notes, weights = np.empty((ROW_COUNT, count * CLIP_FRAMES), np.uint8), [], []
    seconds, seeds = CLIP_FRAMES * FRAME_SECONDS, [[seed, index] for index in range(count)]
    os.environ["OMP_NUM_THREADS"] = os.environ["OPENBLAS_NUM_THREADS"] = "1"  # There is a process for each core.
    with ProcessPoolExecutor(mp_context=get_context("spawn")) as pool:
        made = pool.map(partial(clip, banks=banks, seconds=seconds), seeds, chunksize=4)
        for index, (clip_rows, clip_notes) in enumerate(tqdm(made, "clips", count, disable=None)):
            rows[:, index * CLIP_FRAMES : (index + 1) * CLIP_FRAMES] = clip_rows[:, :CLIP_FRAMES]
            for name in "start_seconds", "end_seconds":
                clip_notes[name] = clip_notes[name].clip(0, seconds) + index * seconds
            notes.append(clip_notes)
            # Otherwise dense music would crowd out the soloists, and a band its singer.
            sung = clip_notes["sung"]
            weights.append(np.where(sung, sung.sum(), (~sung).sum()) ** -0.7)
    return Clips(rows, np.concatenate(notes), np.concatenate(weights))


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--banks", type=Path, nargs="+", default=BANKS, help="SoundFont files")
    parser.add_argument("--clips", type=int, default=8000)
    parser.add_argument("--steps", type=int, default=20_000)
    parser.add_argument("--strips", type=int, default=1024, help="in each step")
    parser.add_argument("--seed", type=int, default=0)
    parser.add_argument("-o", "--output", type=Path, default=WEIGHTS)
    arguments = parser.parse_args()
    clips = make_clips(arguments.clips, arguments.banks, arguments.seed)
    arrays = {}
    for name, design in DESIGNS.items():
        arrays |= fit(name, design, clips, steps=arguments.steps, strips=arguments.strips, seed=arguments.seed)
    np.savez(arguments.output, **arrays)


if __name__ == "__main__":
    main()
