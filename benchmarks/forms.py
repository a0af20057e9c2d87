"""Whether the repeats that were taken are found: by bars' true starts, and on real violin recordings of known form."""

import numpy as np
from bench import Bench
from report import at_least, print_table, print_targets

from agogic import load
from agogic.corpus.outcomes import Batch, Outcome

# Each movement has two repeated halves. These are from the data set's notes; the other recordings are AABB.
VIOLIN_FORMS = {"bwv1003": "AB", "bwv1002-mov7": "AAB"}


def run(bench: Bench) -> None:
    repeats = bench.aligned("repeats")
    evaluation = repeats.evaluation()
    rows = [
        [one.case.name, one.figures.within_percent[300], outcome.form or outcome.cause]
        for one, outcome in zip(evaluation.recordings, repeats.batch.outcomes, strict=True)
    ]
    print_table("Repeats", ["case", "% of bars within 300 ms", "form found"], rows)
    print_targets("Repeats", [["% of bars within 300 ms", *at_least(evaluation.overall.within_percent[300], 98)]])

    violin = bench.aligned("smoke-violin").batch
    rows = []
    for outcome in violin.outcomes:
        played = next((form for start, form in VIOLIN_FORMS.items() if outcome.case.startswith(start)), "AABB")
        found = _halves(violin, outcome)
        rows.append([outcome.case, outcome.form or outcome.cause, found, played, found == played])
    print_table("Solo violin", ["case", "form found", "halves found", "halves played", "met"], rows)


def _halves(batch: Batch, outcome: Outcome) -> str:
    """A for each time through the score's first quarter, and B for each through its last."""
    if outcome.status != "aligned":
        return ""
    alignment = load(batch.folder / f"{outcome.case}.json")
    visits = np.bincount(alignment.measures["measure_index"], minlength=len(alignment.inputs.score().measures))
    first, *_, last = (round(np.median(part)) for part in np.array_split(visits, 4))
    return "A" * first + "B" * last
