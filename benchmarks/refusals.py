"""Wrong pairs and plain noise are refused, and right pairs are not."""

import argparse
from dataclasses import replace
from itertools import cycle, islice, product
from pathlib import Path

import numpy as np
import soundfile
from bench import Bench
from report import at_least, at_most, print_table, print_targets

from agogic.corpus.manifest import Case, read_manifest

NOISE_SLOPES = {"white": 0, "pink": 1, "brown": 2}  # The power falls as this power of the frequency.
NOISE_SECONDS = (5, 30, 120)
RATE_HZ = 22050
LOWEST_HZ = 20


def add_arguments(group: argparse._ArgumentGroup) -> None:
    group.add_argument(
        "--wrong-pairs", type=int, metavar="N", help="at most N of each set, evenly spread (default: all)"
    )


def run(bench: Bench) -> None:
    rows, right_refused, wrong_refused, wrong_count = [], 0, 0, 0
    for name in bench.set_names():
        right = bench.aligned(name).batch
        refused = [outcome.case for outcome in right.outcomes if outcome.status == "mismatch"]
        right_refused += len(refused)
        row: list[object] = [name, f"{len(refused)} of {len(right.outcomes)}", None, right.count("failed")]
        pairs = _wrong_pairs(read_manifest(bench.manifest(name)))[: bench.options.first]
        if pairs := _spread(pairs, bench.options.wrong_pairs):
            wrong = bench.aligned(f"wrong-{name}", pairs).batch
            wrong_refused += wrong.count("mismatch")
            wrong_count += len(pairs)
            row[2:] = f"{wrong.count('mismatch')} of {len(pairs)}", right.count("failed") + wrong.count("failed")
        rows.append([*row, " ".join(refused)])
    header = ["set", "right pairs refused", "wrong pairs refused", "failed otherwise", "right pairs that were refused"]
    print_table("Refusals", header, rows)
    targets = [["right pairs refused", *at_most(right_refused, 0)]]
    if wrong_count:
        targets.append([f"% of {wrong_count} wrong pairs refused", *at_least(100 * wrong_refused / wrong_count, 95)])
    noise = bench.aligned("noise", _noise_cases(bench)).batch
    not_refused = [outcome for outcome in noise.outcomes if outcome.status != "mismatch"]
    if not_refused:
        print_table("Noise that was not refused", ["case", "status"], ([one.case, one.status] for one in not_refused))
    targets.append([f"of {len(noise.outcomes)} pairs with plain noise, not refused", *at_most(len(not_refused), 0)])
    print_targets("Refusals", targets)


def _wrong_pairs(cases: list[Case]) -> list[Case]:
    """Each recording with the score of its set's next other piece, which sounds much like it."""
    pairs = []
    for place, case in enumerate(cases):
        if other := next((other for other in cases[place:] + cases[:place] if other.piece != case.piece), None):
            pairs.append(replace(case, score=other.score, truth=None))
    return pairs


def _spread(cases: list[Case], most: int | None) -> list[Case]:
    count = len(cases) if most is None else min(most, len(cases))
    return [cases[place * len(cases) // count] for place in range(count)]


def _noise_cases(bench: Bench) -> list[Case]:
    """The noises and the sets' first scores, paired off in turn until each of them has been used."""
    noises = [_noise(bench, *kind) for kind in islice(product(NOISE_SECONDS, NOISE_SLOPES), bench.options.first)]
    names = bench.set_names()
    pairs = islice(zip(cycle(noises), cycle(names)), max(len(noises), len(names)))
    return [Case(f"{noise.stem}-{name}", bench.cases(name)[0].score, noise) for noise, name in pairs]


def _noise(bench: Bench, seconds: int, colour: str) -> Path:
    path = bench.work / "noise" / f"{colour}-{seconds}s-seed{bench.options.seed}.flac"
    spectrum = np.fft.rfft(bench.random(path.stem).standard_normal(seconds * RATE_HZ))
    hertz = np.maximum(np.arange(len(spectrum)) / seconds, LOWEST_HZ)
    samples = np.fft.irfft(spectrum / hertz ** (NOISE_SLOPES[colour] / 2))
    path.parent.mkdir(parents=True, exist_ok=True)
    soundfile.write(path, samples * (0.5 / np.abs(samples).max()), RATE_HZ)
    return path
