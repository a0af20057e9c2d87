"""Fit one network to strips cut from the clips."""

from dataclasses import dataclass

import numpy as np
import torch
from torch.nn import functional

from agogic.performance.network import INPUT_COUNT, ONSET, SUSTAIN, StripReader, Strips

CONFUSABLE_SEMITONES = [-24, -19, -12, -12, -7, -2, -1, 1, 2, 5, 7, 12, 12, 19, 24]


@dataclass(frozen=True)
class Design:
    pooling: int  # Pitchgram frames in one of the network's.
    channels: int
    dilations: tuple[int, ...]
    strip_frames: int
    # How often a strip is at a note's pitch, at one that is easily taken for it, and at any pitch.
    pitch_shares: tuple[float, float, float]
    onset_weight: float


class Examples:
    def __init__(self, rows: np.ndarray, notes: np.ndarray, weights: np.ndarray) -> None:
        """`notes` has the rows (start frame, end frame, pitch), and `weights` how often to draw each."""
        self.rows, self.notes, self.cumulative = rows, notes, np.cumsum(weights / weights.sum())
        self.targets = np.zeros((2, 128, rows.shape[1]), np.uint8)
        for start, end, pitch in notes:
            self.targets[SUSTAIN, int(pitch), round(start) : round(end) + 1] = 255
            # An onset is shared between the two frames around it.
            cells = self.targets[ONSET, int(pitch), int(start) : int(start) + 2]
            np.maximum(cells, np.uint8([255 * (1 - start % 1), 255 * (start % 1)]), out=cells)

    def batch(self, design: Design, size: int, rng) -> tuple[torch.Tensor, torch.Tensor]:
        start, _, pitch = self.notes[np.searchsorted(self.cumulative[:-1], rng.random(size))].T
        choices = pitch, pitch + rng.choice(CONFUSABLE_SEMITONES, size), rng.integers(21, 109, size)
        pitch = np.choose(rng.choice(3, size, p=design.pitch_shares), choices).clip(21, 108).astype(int)
        first = (start - rng.uniform(0, design.strip_frames, size)).astype(int)
        first = first.clip(0, self.rows.shape[1] - design.strip_frames)
        strips = Strips(pitch, first, np.full(size, design.strip_frames)).widened(sum(design.dilations))
        inputs = StripReader(self.rows, strips).read(0, strips.offsets[-1])
        targets = self.targets[:, pitch[:, None], first[:, None] + np.arange(design.strip_frames)]
        return torch.from_numpy(inputs).T.reshape(size, -1, INPUT_COUNT), torch.from_numpy(targets / np.float32(255))


class Trainee(torch.nn.Module):
    """The package's `Network`, with standardised inputs and skip connections that fold into its weights."""

    def __init__(self, design: Design, sample: torch.Tensor) -> None:
        super().__init__()
        self.dilations, channels = design.dilations, design.channels
        inputs = sample.reshape(-1, INPUT_COUNT)[:, :-1]
        variances, axes = torch.linalg.eigh(torch.cov(inputs.T))
        whitening = axes * (variances + 0.02) ** -0.5 @ axes.T
        self.standardise = torch.eye(INPUT_COUNT)
        self.standardise[:-1] = torch.column_stack([whitening, -whitening @ inputs.mean(0)])
        self.skip = torch.eye(3 * channels)[channels : 2 * channels]
        self.entry = torch.nn.Parameter(torch.randn(channels, INPUT_COUNT) / INPUT_COUNT**0.5)
        self.layers = torch.nn.ModuleList(torch.nn.Linear(3 * channels, channels) for _ in design.dilations)
        self.readout = torch.nn.Linear(channels, 2)
        self.readout.bias.data = torch.tensor([-1.0, -4.5])

    def forward(self, inputs: torch.Tensor) -> torch.Tensor:
        hidden = functional.linear(inputs, self.entry @ self.standardise).relu()
        # As an image one row high, channels last: the layout in which convolution is fastest on a CPU.
        hidden = hidden.unsqueeze(1).permute(0, 3, 1, 2)
        for layer, dilation in zip(self.layers, self.dilations, strict=True):
            taps = (layer.weight + self.skip).unflatten(1, (1, 3, -1)).permute(0, 3, 1, 2)
            hidden = functional.conv2d(hidden, taps, layer.bias, dilation=(1, dilation)).relu()
        return self.readout(hidden[:, :, 0].transpose(1, 2)).permute(2, 0, 1)

    @torch.no_grad()
    def arrays(self) -> dict[str, np.ndarray]:
        layers = [torch.column_stack([layer.weight + self.skip, layer.bias]) for layer in self.layers]
        return {
            "entry": (self.entry @ self.standardise).numpy(),
            "layers": torch.stack(layers).numpy(),
            "dilations": np.array(self.dilations),
            "readout": torch.column_stack([self.readout.weight, self.readout.bias]).numpy(),
        }


def fit(design: Design, examples: Examples, *, steps: int, seed: int) -> dict[str, np.ndarray]:
    rng = np.random.default_rng(seed)
    torch.manual_seed(seed)
    torch.set_num_threads(1)
    network = Trainee(design, examples.batch(design, 2048, rng)[0])
    matrices = [network.entry, *(layer.weight for layer in network.layers)]
    others = [*(layer.bias for layer in network.layers), *network.readout.parameters()]
    optimisers = torch.optim.Muon(matrices, lr=0.02, weight_decay=0.005), torch.optim.Adam(others, lr=0.005)
    schedules = [torch.optim.lr_scheduler.LambdaLR(o, lambda n: min(n / 100, 1 - n / steps)) for o in optimisers]
    weights, recent = torch.tensor([1.0, design.onset_weight]), torch.zeros(2)
    for step in range(1, steps + 1):
        inputs, targets = examples.batch(design, 128, rng)
        with torch.autocast("cpu", torch.bfloat16):
            logits = network(inputs)
        losses = functional.binary_cross_entropy_with_logits(logits.float(), targets, reduction="none").mean((1, 2))
        network.zero_grad()
        (losses @ weights).backward()
        for stepper in (*optimisers, *schedules):
            stepper.step()
        recent += losses.detach()
        if step % 1000 == 0:
            print(f"step {step}: sustain loss {recent[SUSTAIN] / 1000:.4f}, onset loss {recent[ONSET] / 1000:.5f}")
            recent.zero_()
    return network.arrays()
