"""Rebuild the tables of Joder 2011 on the sets maps and pop. Finished figures are kept and not made again."""

import argparse
import time
from dataclasses import replace
from functools import partial
from itertools import product

import numpy as np
from papers import Kept, add_common_arguments, aligned
from report import print_table

import agogic
from agogic.corpus.manifest import Case, read_manifest
from agogic.corpus.training import Source
from agogic.papers.joder import RATE_HZ
from agogic.papers.joder.decoding import decode
from agogic.papers.joder.mapping import heuristic_mapping
from agogic.papers.joder.problem import observe
from agogic.papers.joder.settings import settings_for
from agogic.score.timeline import unfold

SETS = ("maps", "pop")
SLIDES = {"hmm": (87.8, 72.4), "mcrf": (94.9, 87.9), "smcrf": (97.8, 93.9), "htcrf": (99.3, 99.2)}
REPRESENTATIONS = ("chroma", "semigram", "spectrogram")
MAPPINGS = ("heuristic", "mapping-md", "mapping-ml")
MAPPING_METHODS = ("mcrf", "smcrf", "htcrf")
LONGEST_UNPRUNED_CELLS = 12_000_000  # Frames by concurrencies; without pruning, htcrf takes 1 GB for this many.
SAME_COST = 0.01  # Frame costs are single precision.


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    add_common_arguments(parser, "joder", (*SLIDES, "auto"), ("table", "ties", "mappings", "pruning"))
    options = parser.parse_args()
    sets = {name: read_manifest(options.folder / name / "manifest.csv") for name in SETS}
    # As in the slides, a third is for learning. The default weights were tuned on the same third.
    tuned = {piece for cases in sets.values() for piece in sorted({case.piece for case in cases})[::3]}
    learning = [case for cases in sets.values() for case in cases if case.piece in tuned]
    held_out = {name: [case for case in cases if case.piece not in tuned] for name, cases in sets.items()}
    kept = Kept(options)

    if "table" in options.tables:
        rows = []
        for method in (*SLIDES, "auto"):
            rate = partial(_rate, options, method, 300, method=method)
            every = [kept.figure(method, name, partial(rate, sets[name])) for name in SETS]
            rest = [kept.figure(method, f"{name} held out", partial(rate, held_out[name])) for name in SETS]
            slides = SLIDES.get(method)
            met = None if not slides or None in every else bool(np.all(np.array(every) >= slides))
            rows.append([method, *map(_pair, (every, rest, slides or [None])), met])
        print_table("Onsets within 300 ms, %, maps / pop", ["method", "all", "held out", "slides", "met"], rows)

    if "ties" in options.tables:
        rows = []
        for ties in ("written", "any"):
            rate = partial(_rate, options, f"hmm/ties-{ties}", 300, method="hmm", settings={"ties": ties})
            rows.append([ties, _pair([kept.figure("hmm", f"{n} ties={ties}", partial(rate, sets[n])) for n in SETS])])
        print_table("Onsets within 300 ms by hmm, %, maps / pop", ["ties", "all"], rows)

    if "mappings" in options.tables:
        rows = []
        for method, representation in product(MAPPING_METHODS, REPRESENTATIONS):
            rows.append([method, representation])
            for mapping in MAPPINGS:
                rate = partial(_mapping_rate, options, method, representation, mapping, tuple(learning))
                rates = [
                    kept.figure(method, f"{n} {representation} {mapping}", partial(rate, held_out[n])) for n in SETS
                ]
                rows[-1].append(_pair(rates))
        title = "Onsets within 100 ms, %, maps / pop, on the held-out pieces, without integration"
        print_table(title, ["method", "representation", *MAPPINGS], rows)

    if "pruning" in options.tables:
        cases = [case for cases in sets.values() for case in cases]
        rows = [
            [method, *(kept.figure(method, "pruning", partial(_pruning, method, cases)) or [None] * 6)]
            for method in SLIDES
        ]
        header = ["recordings", "% of cells kept", "unpruned CPU s", "pruned CPU s", "optimum lost", "% of cuts moved"]
        print_table("Pruning: the search alone", ["method", *header], rows)


def _rate(options: argparse.Namespace, folder: str, ms: int, cases: list[Case], **keywords: object) -> float:
    return aligned(cases, options, folder, **keywords).overall.within_percent[ms]


def _mapping_rate(
    options: argparse.Namespace,
    method: str,
    representation: str,
    mapping: str,
    learning: tuple[Case, ...],
    cases: list[Case],
) -> float:
    settings, name = {"representation": representation}, f"{representation}-{mapping}"
    model = None if mapping == "heuristic" else options.work / MAPPING_METHODS[0] / f"{name}.npz"
    if model and not model.exists():
        agogic.train(learning, model, method=mapping, settings=settings, jobs=options.jobs)
    keywords = {"method": method, "model": model, "settings": settings | {"neighbours": 0}}
    return _rate(options, f"{method}/{name}", 100, cases, **keywords)


def _pruning(method: str, cases: list[Case]) -> list[float]:
    settings = settings_for(method, {})
    mapping, rows = heuristic_mapping(settings.representation, settings.power), []
    for case in cases:
        score, recording, _ = Source(case)(RATE_HZ)
        observations = observe(recording, settings)
        concurrencies = observations.concurrencies(unfold(score))
        if method != "hmm" and len(observations.frames) * len(concurrencies) > LONGEST_UNPRUNED_CELLS:
            continue
        search = partial(decode, method, observations, concurrencies, mapping)
        if not rows:
            search(settings)  # Loads the kernels.
        started = time.process_time()
        whole, halfway = search(replace(settings, pruning="off")), time.process_time()
        pruned, ended = search(settings), time.process_time()
        lost, moved = pruned.cost > whole.cost + SAME_COST, np.mean(np.abs(pruned.boundaries - whole.boundaries) > 1)
        rows.append([pruned.band.size, whole.band.size, halfway - started, ended - halfway, lost, moved])
    cells, all_cells, unpruned_seconds, pruned_seconds, lost, moved = np.sum(rows, axis=0).tolist()
    return [len(rows), 100 * cells / all_cells, unpruned_seconds, pruned_seconds, int(lost), 100 * moved / len(rows)]


def _pair(rates: list[float | None]) -> str | None:
    return None if None in rates else " / ".join(f"{rate:.1f}" for rate in rates)


if __name__ == "__main__":
    main()
