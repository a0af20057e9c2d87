"""Scores that hold only some of what sounds: a sung line, a chord chart, or one part of many."""

from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import replace
from pathlib import Path

import numpy as np
from bench import LOST_MS, Aligned, Bench, NotRunError, lost_percent, missing_note, write_truth
from matching import events, matched, note_keys
from report import NOT_RUN, at_least, at_most, print_table, print_targets

from agogic.corpus.evaluation import Evaluated
from agogic.corpus.manifest import Case
from agogic.corpus.onsets import read_truth
from agogic.result.model import DOUBTFUL_CONFIDENCE
from agogic.score.model import UNPITCHED
from agogic.score.read import read_score

PEER = "synctoolbox"
INVENTED_SECONDS = 1.0  # A bar that is nearer than this to its true start is mistimed, but it was played.
LEAST_ONSETS = 200
FOLLOWED_PERCENT = 95


def run(bench: Bench) -> None:
    names = bench.set_names(["karaoke", "charts", "pop", "ensemble"])
    if "karaoke" in names:
        _karaoke(bench)
    if "charts" in names:
        _charts(bench.aligned("charts"))
    if whole := [name for name in names if name not in ("karaoke", "charts")]:
        _single_parts(bench, whole)


def _karaoke(bench: Bench) -> None:
    aligned = bench.aligned("karaoke")
    ours = aligned.evaluation().recordings
    theirs = bench.peer_recordings(PEER, "karaoke") if PEER in bench.options.peers else ()
    songs = [(one.case.name, slice(place, place + 1)) for place, one in enumerate(ours)]
    rows = [
        [title, _lost_cell(ours[some]), _lost_cell(theirs[some])] for title, some in [*songs, ("mean", slice(None))]
    ]
    print_table(f"The sung line against the band: % of syllables over {LOST_MS} ms off", ["song", "agogic", PEER], rows)
    targets = [
        [f"% of syllables over {LOST_MS} ms off", *at_most(lost_percent(ours), 3)],
        [f"of {len(ours)} songs, refused", *at_most(aligned.batch.count("mismatch"), 0)],
    ]
    print_targets("Karaoke", targets)


def _lost_cell(recordings: Sequence[Evaluated]) -> str:
    return f"{lost_percent(recordings):.1f}{missing_note(recordings)}" if recordings else NOT_RUN


def _charts(aligned: Aligned) -> None:
    percents, invented_counts = zip(*(_chart_figures(aligned, case) for case in aligned.cases), strict=True)
    rows = [
        [outcome.case, percent, invented_count, outcome.form or outcome.status]
        for outcome, percent, invented_count in zip(aligned.batch.outcomes, percents, invented_counts, strict=True)
    ]
    within = f"% of bars within {LOST_MS} ms"
    print_table("Chord charts", ["case", within, "invented bars", "form found"], rows)
    targets = [
        [within, *at_least(float(np.mean(percents)), 97)],
        ["invented bars", *at_most(sum(invented_counts), 0)],
        [f"of {len(rows)} charts, refused", *at_most(aligned.batch.count("mismatch"), 0)],
    ]
    print_targets("Chord charts", targets)


def _chart_figures(aligned: Aligned, case: Case) -> tuple[float, int]:
    """The percentage of played bars that the bar table has on time, and the number of its rows that are invented."""
    if (alignment := aligned.alignment(case)) is None:
        return 0.0, 0
    truth, bars = read_truth(case.truth), alignment.measures
    played, listed = events(truth.measure_index, truth.seconds), events(bars["measure_index"], bars["seconds"])
    on_time = matched(played, listed, LOST_MS / 1000)
    return 100 * float(on_time.mean()), int(np.sum(~matched(listed, played, INVENTED_SECONDS)))


def _single_parts(bench: Bench, names: list[str]) -> None:
    rows, followed_count, refused_count, all_wrong = [], 0, 0, Counter[str]()
    for name in names:
        cases = [part for case in bench.cases(name) for part in _outer_parts(case, bench.work / "parts" / name)]
        if not cases:
            continue
        aligned = bench.aligned(f"parts-{name}", cases)
        refused_count += aligned.batch.count("mismatch")
        for one, outcome in zip(aligned.evaluation().recordings, aligned.batch.outcomes, strict=True):
            percent = one.figures.within_percent[LOST_MS]
            wrong = Counter[str]() if percent >= FOLLOWED_PERCENT else _wrong_bars(aligned, one)
            followed_count += percent >= FOLLOWED_PERCENT
            all_wrong += wrong
            counts = [wrong.total(), wrong["doubtful"], wrong["not played"]] if wrong else [None] * 3
            rows.append([outcome.case, outcome.status, percent, *counts])
    if not rows:
        raise NotRunError(f"{', '.join(names)}: no score has a pitched part with {LEAST_ONSETS} onsets")
    header = ["part", "status", f"% of onsets within {LOST_MS} ms", "wrong bars", "of them Doubtful", "Not played"]
    print_table("One part against the whole", header, rows)
    followed = f"% of parts with {FOLLOWED_PERCENT} % of onsets within {LOST_MS} ms ({followed_count} of {len(rows)})"
    targets = [
        [followed, *at_least(100 * followed_count / len(rows), 75)],
        ["parts refused", *at_most(refused_count, 0)],
    ]
    if count := all_wrong.total():
        title = f"in the rest, % of {count} wrong bars that are Doubtful ({all_wrong['not played']} are Not played)"
        targets.append([title, *at_least(100 * all_wrong["doubtful"] / count, 100)])
    print_targets("One part against the whole", targets)


def _outer_parts(case: Case, folder: Path) -> Iterator[Case]:
    """The highest and the lowest of the parts with enough onsets, by mean pitch, each with its share of the truth."""
    notes, truth = read_score(case.score).notes, read_truth(case.truth)
    pitched = notes[notes["pitch"] != UNPITCHED]
    parts = [pitched[pitched["part"] == index] for index in np.unique(pitched["part"])]
    parts = [part for part in parts if len(np.unique(part["quarter"])) >= LEAST_ONSETS]
    parts.sort(key=lambda part: -part["pitch"].mean())
    for register, part in zip(("highest", "lowest"), parts[:1] + parts[1:][-1:], strict=False):
        written = set(note_keys(part["quarter"], part["pitch"]))
        own = [key in written for key in note_keys(truth.quarter, truth.pitch)]
        name = f"{case.name}-{register}"
        write_truth(folder / f"{name}.csv", np.c_[truth.quarter, truth.seconds, truth.pitch][own])
        yield replace(case, name=name, truth=folder / f"{name}.csv", parts=str(part["part"][0] + 1))


def _wrong_bars(aligned: Aligned, one: Evaluated) -> Counter[str]:
    """How the result presents the bars in which most onsets are lost. Like the truth, it goes by the last pass."""
    if (alignment := aligned.alignment(one.case)) is None:
        return Counter()
    bars = alignment.visits.measure_index(read_truth(one.case.truth).quarter)
    lost_counts = np.bincount(bars, one.errors_seconds > LOST_MS / 1000)
    verdicts = {
        bar["measure_index"]: "doubtful" if bar["confidence"] < DOUBTFUL_CONFIDENCE else "unmarked"
        for bar in alignment.measures
    }
    return Counter(verdicts.get(index, "not played") for index in np.flatnonzero(2 * lost_counts > np.bincount(bars)))
