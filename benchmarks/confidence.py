"""Whether confidence finds the errors over 100 ms, whether it means what it says, and whether it is sure and wrong."""

from collections.abc import Sequence
from typing import NamedTuple

import accuracy
import numpy as np
from bench import LOST_MS, Aligned, Bench, NotRunError
from report import at_least, at_most, print_table, print_targets

from agogic.corpus.evaluation import Evaluated
from agogic.corpus.onsets import read_truth

POOLED_SETS = ("asap", "maps", "bach10-solo", "ssvd")
RIGHT_MS = 100
SURE = 0.9
MOST_SURE_LOST_PERCENT = 0.5
LEAST_RIGHT_SURE_PERCENT = 70


class Claims(NamedTuple):
    """The true onsets of one recording about which its result claims anything."""

    piece: str
    unit: str  # What the truth lists: notes or bars.
    confidence: np.ndarray
    errors_ms: np.ndarray


def run(bench: Bench) -> None:
    sets = {}
    for name in bench.set_names([*accuracy.SETS, "repeats", "karaoke", "charts", "practice"]):
        aligned = bench.aligned(name)
        each = (_claims(aligned, one) for one in aligned.evaluation().recordings if one.has_result)
        sets[name] = [claims for claims in each if len(claims.confidence)]
    if not any(sets.values()):
        raise NotRunError("the results have no confidence")
    rows = [
        [name, unit, *_sureness(group)]
        for name in sets
        for unit in ("notes", "bars")
        if (group := _of_unit(sets[name], unit))
    ]
    header = ["set", "of", f"over {SURE}", f"% of them over {LOST_MS} ms off", f"at most {MOST_SURE_LOST_PERCENT}"]
    header += [f"% of those within {RIGHT_MS} ms that are over {SURE}", f"at least {LEAST_RIGHT_SURE_PERCENT}"]
    print_table("Sure and wrong, in each set", [*header, f"the same within {LOST_MS} ms"], rows)
    pooled = [name for name in sets if bench.options.sets or name in POOLED_SETS]
    if groups := {name: notes for name in pooled if (notes := _of_unit(sets[name], "notes"))}:
        _print_calibration(bench, groups)


def _claims(aligned: Aligned, one: Evaluated) -> Claims:
    """A played note without a row claims nothing, and is left out."""
    truth, confidence = read_truth(one.case.truth), one.confidence.copy()
    if truth.by_measure:
        # The nearest row of a lost bar may be of another pass, and right. The claim is that of the bar shown instead.
        bars, lost = aligned.alignment(one.case).measures, one.errors_seconds > LOST_MS / 1000
        moments = truth.seconds[lost] + LOST_MS / 1000
        shown = bars[np.maximum(bars["seconds"].searchsorted(moments) - 1, 0)]
        inside = (shown["seconds"] <= moments) & (moments < shown["end_seconds"])
        confidence[lost] = np.where(inside, shown["confidence"], np.nan)
    else:
        # A truth without pitches names no note, so the latest row at its position speaks for it.
        rows, unnamed = aligned.rows(one.case), np.isnan(truth.pitch)
        latest = dict(zip(rows.quarter.round(3), rows.confidence, strict=True))
        confidence[unnamed] = [latest.get(quarter, np.nan) for quarter in truth.quarter[unnamed].round(3)]
    claimed = ~np.isnan(confidence)
    unit = "bars" if truth.by_measure else "notes"
    return Claims(one.case.piece, unit, confidence[claimed], 1000 * one.errors_seconds[claimed])


def _of_unit(group: Sequence[Claims], unit: str) -> list[Claims]:
    return [claims for claims in group if claims.unit == unit]


def _joined(group: Sequence[Claims]) -> tuple[np.ndarray, np.ndarray]:
    return np.concatenate([one.confidence for one in group]), np.concatenate([one.errors_ms for one in group])


def _percent(chosen: np.ndarray) -> float:
    return 100 * int(chosen.sum()) / max(len(chosen), 1)


def _sureness(group: Sequence[Claims]) -> list[object]:
    confidence, errors_ms = _joined(group)
    sure = confidence > SURE
    lost, kept = _percent(errors_ms[sure] > LOST_MS), _percent(sure[errors_ms <= RIGHT_MS])
    verdicts = [lost, lost <= MOST_SURE_LOST_PERCENT, kept, kept >= LEAST_RIGHT_SURE_PERCENT]
    return [int(sure.sum()), *verdicts, _percent(sure[errors_ms <= LOST_MS])]


def _print_calibration(bench: Bench, groups: dict[str, list[Claims]]) -> None:
    held_out = [one for name, group in groups.items() for one in group if one.piece in bench.held_out_pieces(name)]
    together = {"together": [one for group in groups.values() for one in group], "together, held out": held_out}
    figures = {name: _calibration(group) for name, group in (groups | together).items() if group}
    caught = "% of errors in the least confident tenth"
    header = ["set", "notes", caught, "mean confidence", f"share within {RIGHT_MS} ms"]
    print_table("Confidence", header, ([name, *values] for name, values in figures.items()))
    _, caught_percent, claimed, true = figures["together"]
    rows = [
        [caught, *at_least(caught_percent, 70)],
        ["mean confidence, off the true share by", *at_most(abs(claimed - true), 0.03)],
    ]
    print_targets("Confidence, over those notes together", rows)


def _calibration(group: Sequence[Claims]) -> tuple[int, float, float, float]:
    confidence, errors_ms = _joined(group)
    is_error = errors_ms > RIGHT_MS
    least = np.argsort(confidence, kind="stable")[: len(confidence) // 10]
    caught_percent = 100 * is_error[least].sum() / max(is_error.sum(), 1)
    return len(confidence), float(caught_percent), float(confidence.mean()), float(1 - is_error.mean())
