"""Practising: drills cut from clean recordings, learners' takes, and whole sessions."""

import numpy as np
from bench import LOST_MS, Aligned, Bench, lost_percent
from drills import cut_drill
from matching import events, matched, note_keys
from report import at_least, at_most, print_table, print_targets

from agogic.corpus.manifest import Case
from agogic.corpus.onsets import read_truth


def run(bench: Bench) -> None:
    for name in bench.set_names(["maps", "practice"]):
        if name == "practice":
            _takes(bench.aligned(name))
        else:
            _drills(bench, name)


def _drills(bench: Bench, name: str) -> None:
    title = f"drills-{name}-seed{bench.options.seed}"
    folder = bench.work / "drills" / title
    aligned = bench.aligned(title, [cut_drill(case, folder, bench.random(case.name)) for case in bench.cases(name)])
    figures = {case.name: _drill_figures(aligned, case) for case in aligned.cases}
    heading = f"Drills cut from {name}, seed {bench.options.seed}"
    header = ["case", "% of notes found", "% of rows invented"]
    print_table(heading, header, ([case, *percents] for case, percents in figures.items()))
    found, invented = np.mean(list(figures.values()), axis=0).tolist()
    refused = [f"of {len(figures)} drills, refused", *at_most(aligned.batch.count("mismatch"), 0)]
    print_targets(heading, [[header[1], *at_least(found, 97)], [header[2], *at_most(invented, 2)], refused])


def _drill_figures(aligned: Aligned, case: Case) -> tuple[float, float]:
    """The percentage of played notes that have a row, and that of rows that have no played note."""
    if (rows := aligned.rows(case)) is None:
        return 0.0, 0.0
    played, listed = (events(note_keys(one.quarter, one.pitch), one.seconds) for one in (read_truth(case.truth), rows))
    found, real = matched(played, listed, LOST_MS / 1000), matched(listed, played, LOST_MS / 1000)
    return 100 * float(found.mean()), 100 * float(np.mean(~real))


def _takes(aligned: Aligned) -> None:
    """The long takes are those whose truth is by measure: it lists only the bars that were surely played."""
    recordings = aligned.evaluation().recordings
    long_takes = [one for one in recordings if read_truth(one.case.truth).by_measure]
    learners = [one for one in recordings if one not in long_takes]
    targets = [
        [f"{len(group)} {title} over {LOST_MS} ms off", *at_most(lost_percent(group), 2)]
        for title, group in (("learners' takes: % of onsets", learners), ("long takes: % of sure bars", long_takes))
        if group
    ]
    refused = [f"of {len(recordings)} takes, refused", *at_most(aligned.batch.count("mismatch"), 0)]
    print_targets("Practice takes", [*targets, refused])
