"""Fit the default method's own numbers to the networks, on random pieces. See README.md in this folder."""

import argparse
from dataclasses import dataclass, replace
from functools import partial
from pathlib import Path

import numpy as np
from loky import get_reusable_executor
from pieces import Piece, drum_pieces, off_beat_pieces, pieces
from scipy.optimize import minimize
from scipy.signal import lfilter
from scipy.special import expit
from tqdm import tqdm

from agogic.aligner.calibration import Calibration, Judge
from agogic.aligner.checks.confidence import note_signs
from agogic.aligner.checks.wrong_piece import piece_signs
from agogic.aligner.evidence import Evidence, Texture, evidence_for
from agogic.aligner.harmony import HARMONY_PART, with_chords_voiced
from agogic.aligner.onsets import Onsets, time_onsets
from agogic.aligner.route import find_passages
from agogic.aligner.route.cues import WEIGHT_COUNT, cue_choices, fit_weights
from agogic.aligner.route.frames import AudioFrames, ScoreFrames
from agogic.audio.pitchgram import RATE_HZ
from agogic.audio.recording import Recording
from agogic.performance.listening import listen
from agogic.performance.model import Performance
from agogic.performance.network import WEIGHTS, load_networks
from agogic.score.model import UNPITCHED, Score

BANKS = [Path("/usr/share/sounds/sf2", name) for name in ("TimGM6mb.sf2", "FluidR3_GM.sf2")]
POOLING = 4
PENALTY = 1e-3
RARE_KINDS = {0: drum_pieces, 7: off_beat_pieces}  # One of each in every fifteen.
RIGHT_PIECE_ODDS = 4  # Refusing the right piece does more harm than timing the wrong one, whose notes are all doubtful.
NO_JUDGES = [Judge(np.zeros(0), np.zeros(0))] * 3


@dataclass(frozen=True)
class Example:
    piece: Piece  # Without its samples.
    performance: Performance
    is_right: bool = True

    def prepared(self, calibration: Calibration) -> tuple[Score, Evidence]:
        evidence = evidence_for(self.piece.score, self.performance, calibration)
        return with_chords_voiced(self.piece.score) if evidence.chordal else self.piece.score, evidence


def examples_of(seed: list[int], banks: list[Path], weights: Path) -> list[Example]:
    heard: dict[int, Performance] = {}
    made = [piece for piece in RARE_KINDS.get(seed[-1] % 15, pieces)(seed, banks) if len(piece.onsets) >= 8]
    for piece in made:
        if id(piece.samples) not in heard:
            heard[id(piece.samples)] = listen(Recording("piece", piece.samples, RATE_HZ), load_networks(weights))
    return [Example(replace(piece, samples=np.zeros(0)), heard[id(piece.samples)]) for piece in made]


def mismatched(groups: list[list[Example]], rng) -> list[Example]:
    """Each performance against a score of another, mostly of about as many notes a second."""

    def density(group: list[Example]) -> float:
        return len(group[0].piece.onsets) / group[0].performance.seconds * rng.lognormal(0, 0.5)

    groups, examples = sorted(groups, key=density), []
    for group, other in zip(groups, [*groups[1:], groups[-2]], strict=True):
        for place, example in enumerate(group):
            piece = other[min(place, len(other) - 1)].piece
            piece = _in_the_key_of(piece, group[0].piece) if rng.random() < 0.5 else piece
            examples.append(Example(piece, example.performance, is_right=False))
    return examples


def _in_the_key_of(piece: Piece, played: Piece) -> Piece:
    notes, heard = piece.score.notes.copy(), np.bincount((played.onsets["pitch"] + played.transposition) % 12, None, 12)
    shift = max(range(-5, 7), key=lambda shift: heard[(notes["pitch"] + shift) % 12].sum())
    notes["pitch"] += shift * (notes["pitch"] != UNPITCHED)
    return piece if piece.score.chords else replace(piece, score=replace(piece.score, notes=notes))


def against_noise(groups: list[list[Example]], weights: Path, rng) -> list[Example]:
    """Some of the scores against noise of any colour and length."""
    examples = []
    for group in groups[::2]:
        noise = lfilter(
            [1], [1, -rng.choice([0, 0.9, 0.99])], rng.standard_normal(int(rng.lognormal(2, 1.3) * RATE_HZ))
        )
        performance = listen(Recording("noise", noise.astype(np.float32), RATE_HZ), load_networks(weights))
        examples.append(Example(group[rng.integers(len(group))].piece, performance, is_right=False))
    return examples


def true_choices(example: Example) -> tuple[Texture, np.ndarray]:
    """Its texture, and the cues along its true route."""
    score, evidence = example.prepared(Calibration(np.zeros(0), np.zeros(0), *NO_JUDGES))
    quarters, chord = np.unique(example.piece.onsets["quarter"], return_inverse=True)
    seconds = np.maximum.accumulate(np.bincount(chord, example.piece.onsets["seconds"]) / np.bincount(chord))
    audio = AudioFrames(evidence, POOLING)
    slots = ScoreFrames(score, POOLING, np.ptp(seconds) / np.ptp(score.nominal_seconds(quarters)))
    frames = np.arange(*(seconds[[0, -1]] / audio.frame_seconds).astype(int))
    own = slots.grid.slots_at(np.interp((frames + 0.5) * audio.frame_seconds, seconds, quarters)).astype(int)
    return evidence.texture, cue_choices(audio, slots, frames, own, example.piece.transposition)


def fit_cues(kinds: np.ndarray, choices: list[np.ndarray]) -> tuple[np.ndarray, np.ndarray]:
    """The mean of the weights that each piece calls for, for each texture, and their precision."""
    means, precision = np.zeros((len(Texture), WEIGHT_COUNT)), np.eye(WEIGHT_COUNT) / 2**2
    for _ in range(4):
        own = np.array([fit_weights(c, means[k], 2 * precision, steps=6) for k, c in zip(kinds, choices, strict=True)])
        means = np.array([own[kinds == kind].mean(axis=0) for kind in Texture])
        # Real recordings differ in more ways than these do.
        precision = np.linalg.inv(np.cov((own - means[kinds]).T) + 0.5**2 * np.eye(WEIGHT_COUNT))
    return means, precision


def errors_seconds(onsets: Onsets, piece: Piece) -> np.ndarray:
    """Each attack's distance from the nearest time at which its note was played; NaN if it never was."""
    events, truth = onsets.events, {}
    for onset in piece.onsets:
        truth.setdefault((onset["quarter"].round(4), onset["pitch"]), []).append(onset["seconds"])
    notes = events.timeline.score.notes[events.timeline.note_index]
    errors = np.empty(len(events.attacks.events))
    for note, attack in zip(notes, events.attacks.of_notes, strict=True):
        place = note["quarter"].round(4), -1 if note["part"] == HARMONY_PART else note["pitch"]
        times = truth.get(place, [np.nan if piece.straight else np.inf])
        errors[attack] = np.abs(np.array(times) - onsets.attacks.seconds[attack]).min()
    return errors


def signs_of(example: Example, calibration: Calibration) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    """The notes' signs, their errors, and the piece's signs."""
    score, evidence = example.prepared(calibration)
    played = find_passages(score, evidence, ())
    onsets = time_onsets(played, evidence)
    signs = note_signs(played, onsets, evidence)
    errors = errors_seconds(onsets, example.piece) if example.is_right else np.full(len(signs), np.inf)
    return signs, errors, piece_signs(played, onsets, evidence)


def fit_judge(signs: np.ndarray, right: np.ndarray, weights: np.ndarray, *, sums: int, rising: int = 0) -> Judge:
    """Weighted logistic regression, with the weights of standardised signs drawn towards 0.

    The first `rising` signs may only speak in favour, so that music unlike these pieces brings no surprises.
    """
    mean, spread, count = signs.mean(axis=0), signs.std(axis=0) + 1e-9, signs.shape[1] + 1
    standardise = np.r_[np.c_[np.diag(1 / spread), np.zeros(count - 1)], [np.r_[-mean / spread, 1]]]
    inputs, weights = np.c_[signs, np.ones(len(signs))] @ standardise, weights / weights.sum()
    drawn = np.r_[np.ones(count * sums + count - 1), 0, np.ones(sums)] * PENALTY

    def loss(flat: np.ndarray) -> tuple[float, np.ndarray]:
        bends, linear, outer = np.split(flat, [count * sums, count * (sums + 1)])
        bent = np.tanh(inputs @ bends.reshape(count, sums))
        log_odds = inputs @ linear + bent @ outer
        slopes = weights * (expit(log_odds) - right)
        gradient = (inputs.T @ (slopes[:, None] * outer * (1 - bent**2))).ravel(), slopes @ inputs, slopes @ bent
        value = weights @ np.logaddexp(0, np.where(right, -log_odds, log_odds)) + drawn @ flat**2 / 2
        return value, np.concatenate(gradient) + drawn * flat

    start = np.random.default_rng(0).normal(0, 0.1, len(drawn))
    bounds = [(0 if 0 <= index - count * sums < rising else None, None) for index in range(len(drawn))]
    flat = minimize(loss, start, jac=True, bounds=bounds, method="L-BFGS-B", options={"maxiter": 300}).x
    bends, linear, outer = np.split(flat, [count * sums, count * (sums + 1)])
    return Judge(standardise @ bends.reshape(count, sums), np.r_[standardise @ linear, outer])


def fit_judges(
    is_right: np.ndarray, found: list[tuple[np.ndarray, np.ndarray, np.ndarray]]
) -> tuple[Judge, Judge, Judge]:
    rng, rows = np.random.default_rng(0), []
    for right, (signs, errors, _) in zip(is_right, found, strict=True):
        chosen = rng.permutation(np.flatnonzero(~np.isnan(errors)))[:200]
        rows.append(np.c_[signs[chosen], errors[chosen], np.full(len(chosen), right)])
    table = np.concatenate(rows)
    signs, errors, of_right = table[:, :-2], table[:, -2], table[:, -1] > 0
    # Most wrong pieces are refused, and their notes never seen.
    note_judge = fit_judge(signs, errors <= 0.1, np.where(of_right, 1, 0.1), sums=6)
    played, weights = errors < 1, np.where(of_right, 1, 0.3)
    weights /= np.where(played, weights[played].sum(), weights[~played].sum())
    played_judge = fit_judge(signs, played, weights, sums=6)
    signs, weights = np.array([each[2] for each in found]), np.where(is_right, RIGHT_PIECE_ODDS, 1.0)
    # Where the right piece was lost, there is no harm in refusing it.
    weights *= ~is_right | [np.mean(errors > 0.3) < 0.5 for _, errors, _ in found]
    return note_judge, played_judge, fit_judge(signs, is_right, weights, sums=0, rising=signs.shape[1] - len(Texture))


def in_workers(function, items, name: str) -> list:
    workers = get_reusable_executor(env={"OMP_NUM_THREADS": "1"})
    return list(tqdm(workers.map(function, items), name, len(items), disable=None))


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("weights", type=Path, nargs="?", default=WEIGHTS, help="the networks' file, which is added to")
    parser.add_argument("--banks", type=Path, nargs="+", default=BANKS, help="SoundFont files")
    parser.add_argument("--pieces", type=int, default=210)
    parser.add_argument("--seed", type=int, default=1)
    arguments = parser.parse_args()
    seeds = [[arguments.seed, index] for index in range(arguments.pieces)]
    groups = in_workers(partial(examples_of, banks=arguments.banks, weights=arguments.weights), seeds, "pieces")
    examples = [example for group in groups for example in group]
    textures, choices = zip(*in_workers(true_choices, [e for e in examples if e.piece.straight], "cues"), strict=True)
    calibration = Calibration(*fit_cues(np.array(textures), choices), *NO_JUDGES)
    rng = np.random.default_rng(arguments.seed)
    examples += mismatched(groups, rng) + against_noise(groups, arguments.weights, rng)
    found = in_workers(partial(signs_of, calibration=calibration), examples, "alignments")
    judges = fit_judges(np.array([example.is_right for example in examples]), found)
    with np.load(arguments.weights) as stored:
        arrays = {**stored, **Calibration(*calibration[:2], *judges).arrays()}
    np.savez(arguments.weights, **arrays)


if __name__ == "__main__":
    main()
