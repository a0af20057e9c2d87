"""Wrong pairs are refused, and right ones are not."""

from dataclasses import replace

from bench import Bench
from report import at_least, at_most, print_table, print_targets

from agogic.corpus.manifest import Case, read_manifest


def run(bench: Bench) -> None:
    rows, right_refused, wrong_refused, wrong_count = [], 0, 0, 0
    for name in bench.set_names():
        right = bench.aligned(name).batch
        refused = [outcome.case for outcome in right.outcomes if outcome.status == "mismatch"]
        right_refused += len(refused)
        row: list[object] = [name, f"{len(refused)} of {len(right.outcomes)}", None, right.count("failed")]
        if pairs := _wrong_pairs(read_manifest(bench.manifest(name)))[: bench.options.first]:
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
    print_targets("Refusals", targets)


def _wrong_pairs(cases: list[Case]) -> list[Case]:
    """Each recording with the score of its set's next other piece, which sounds much like it."""
    pairs = []
    for place, case in enumerate(cases):
        if other := next((other for other in cases[place:] + cases[:place] if other.piece != case.piece), None):
            pairs.append(replace(case, score=other.score, truth=None))
    return pairs
