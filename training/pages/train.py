"""Rebuild the page reader's weights from random notation. See README.md in this folder."""

import argparse
from pathlib import Path
from random import Random

import numpy as np
import torch
from ageing import aged
from model import Network
from sheet import UNSAID
from staves import engrave
from torch.nn import functional
from tqdm import trange

from agogic.score.printed.network import WEIGHTS
from agogic.score.printed.symbols import CELL_PIXELS, ROW_COUNT, SPACE_PIXELS, TOP_STEP, TRAIT_SLICES, Kind

STRIPS, STEPS = 12_000, 16_000
BATCH, CROP_CELLS = 6, 64
LEARNING_RATE, WARMING_STEPS, COOLING_SHARE = 3e-3, 100, 0.45
# The row of these gives a pitch or a clef's line. Any other may be found a row off.
EXACT_KINDS = [Kind.HEAD, Kind.F_CLEF, Kind.C_CLEF]

Example = tuple[np.ndarray, np.ndarray]


def examples(count: int) -> list[Example]:
    return [aged(engrave(Random(seed))) for seed in trange(count, desc="engraving", mininterval=5)]


def batch(strips: list[Example], random: np.random.Generator) -> tuple[torch.Tensor, np.ndarray]:
    """Crops in any contrast, and their labels: the crop, the column (fractional), the row, the kind and the traits."""
    crops, rows = [], []
    for index, choice in enumerate(random.integers(len(strips), size=BATCH)):
        strip, labels = strips[choice]
        width = CROP_CELLS * CELL_PIXELS
        left = np.clip(random.integers(-width // 3, strip.shape[1] - width * 2 // 3), 0, strip.shape[1] - width)
        levels = np.linspace(0, 1, 256) ** np.exp(random.normal(0, 0.25)) * random.uniform(0.6, 1.3)
        crop = levels.astype(np.float32)[strip[:, left : left + width]]
        if random.random() < 0.3:
            crop += random.uniform(0, 0.1) + random.uniform(0, 0.06) * random.standard_normal(crop.shape, np.float32)
        crops.append(crop.clip(0, 1))
        columns = (labels[:, 1] * SPACE_PIXELS - left) / CELL_PIXELS - 0.5
        rows.append(np.c_[np.full(len(labels), index), columns, TOP_STEP - labels[:, 2], labels[:, 0], labels[:, 3:]])
    return torch.from_numpy(np.array(crops)), np.concatenate(rows)


def loss_of(network: Network, crops: torch.Tensor, labels: np.ndarray) -> tuple[torch.Tensor, torch.Tensor]:
    """Of finding the symbols, and of telling their traits."""
    labels = labels[
        (labels[:, 1] > -1) & (labels[:, 1] < CROP_CELLS) & (labels[:, 2] >= 0) & (labels[:, 2] < ROW_COUNT)
    ]
    labels = np.repeat(labels, 2, axis=0)  # For the cell on either side.
    crop, row, kind = labels[:, [0, 2, 3]].astype(int).T
    column = (np.floor(labels[:, 1]).astype(int) + np.arange(len(labels)) % 2).clip(0, CROP_CELLS - 1)
    near, loose = np.abs(column - labels[:, 1]) < 0.65, ~np.isin(kind, EXACT_KINDS)
    targets = np.zeros((len(crops), ROW_COUNT, CROP_CELLS, len(Kind)), np.float32)
    weights = np.ones_like(targets)
    for offset in (-1, 0, 1):
        weights[crop, (row + offset * loose).clip(0, ROW_COUNT - 1), column, kind] = 0
    hits = crop[near], row[near], column[near], kind[near]
    targets[hits], weights[hits] = 1, np.where(kind[near] == Kind.DASHES, 0.5, 1.5)
    with torch.autocast("cpu", enabled=torch.cpu._is_avx512_bf16_supported()):
        kinds, traits = network(crops, tuple(map(torch.from_numpy, hits[:3])))
    finding = functional.binary_cross_entropy_with_logits(
        kinds, torch.from_numpy(targets), torch.from_numpy(weights), reduction="sum"
    )
    answers = torch.from_numpy(labels[near, 4:].astype(int)).T
    telling = sum(
        functional.cross_entropy(traits[:, span], answer, ignore_index=UNSAID, reduction="sum")
        for span, answer in zip(TRAIT_SLICES.values(), answers, strict=True)
    )
    return finding / len(crops), telling / len(crops)


def fit(network: Network, strips: list[Example], steps: int) -> None:
    matrices = [value for name, value in network.named_parameters() if name.endswith("matrix")]
    others = [value for name, value in network.named_parameters() if not name.endswith("matrix")]
    optimisers = [
        torch.optim.Muon(matrices, weight_decay=0.05, adjust_lr_fn="match_rms_adamw"),
        torch.optim.AdamW(others, betas=(0.9, 0.99), weight_decay=0, fused=True),
    ]
    random, losses = np.random.default_rng(0), np.zeros(2)
    for step in (bar := trange(steps, desc="fitting", mininterval=20)):
        pace = min((step + 1) / WARMING_STEPS, 1, (1 - step / steps) / COOLING_SHARE)
        finding, telling = loss_of(network, *batch(strips, random))
        network.zero_grad()
        (finding + 0.6 * telling).backward()
        for optimiser in optimisers:
            optimiser.param_groups[0]["lr"] = LEARNING_RATE * pace
            optimiser.step()
        losses += 0.01 * (np.array([finding.item(), telling.item()]) - losses)
        bar.set_postfix_str(f"finding {losses[0]:.2f}, telling {losses[1]:.2f}", refresh=False)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--effort", type=float, default=1.0, help="scales the numbers of strips and of steps")
    parser.add_argument("-o", "--output", type=Path, default=WEIGHTS)
    arguments = parser.parse_args()
    torch.manual_seed(0)
    network, steps = Network(), round(STEPS * arguments.effort)
    fit(network, examples(round(STRIPS * arguments.effort)), steps)
    np.savez_compressed(arguments.output, **network.arrays())


if __name__ == "__main__":
    main()
