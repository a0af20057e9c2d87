"""Whether confidence finds the errors over 100 ms, and whether it means what it says."""

from collections.abc import Sequence

import numpy as np
from bench import Bench, NotRunError
from report import at_least, at_most, print_table, print_targets

from agogic.corpus.evaluation import Evaluated


def run(bench: Bench) -> None:
    names = bench.set_names(["asap", "maps", "bach10-solo", "ssvd"])
    groups = {name: list(bench.aligned(name).evaluation().recordings) for name in names}
    held_out = [one for name in names for one in groups[name] if one.case.piece in bench.held_out_pieces(name)]
    groups |= {"together": [one for name in names for one in groups[name]], "together, held out": held_out}
    if all(np.isnan(one.confidence).all() for one in groups["together"]):
        raise NotRunError("the results have no confidence")
    figures = {name: _figures(recordings) for name, recordings in groups.items() if recordings}
    header = ["set", "notes", "% of errors in the least confident tenth", "mean confidence", "share within 100 ms"]
    print_table("Confidence", header, ([name, *values] for name, values in figures.items()))
    _, caught_percent, claimed, true = figures["together"]
    rows = [
        ["% of errors in the least confident tenth", *at_least(caught_percent, 70)],
        ["mean confidence, off the true share by", *at_most(abs(claimed - true), 0.03)],
    ]
    print_targets("Confidence, over all notes together", rows)


def _figures(recordings: Sequence[Evaluated]) -> tuple[int, float, float, float]:
    """A played note without a row claims nothing, and is left out."""
    confidence = np.concatenate([one.confidence for one in recordings])
    is_error = np.concatenate([one.errors_seconds > 0.1 for one in recordings])[~np.isnan(confidence)]
    confidence = confidence[~np.isnan(confidence)]
    least = np.argsort(confidence, kind="stable")[: len(confidence) // 10]
    caught_percent = 100 * is_error[least].sum() / max(is_error.sum(), 1)
    return len(confidence), float(caught_percent), float(confidence.mean()), float(1 - is_error.mean())
