"""Repeat the experiments of Enguehard 2016 on the sets folk and mazurka. Finished figures are not made again.

The weight nu is tuned on other pieces: on the last tunes of folk, and for the piano on vienna.
"""

import argparse
from collections.abc import Callable
from functools import partial
from itertools import product
from typing import Any

from bench import manifest_text
from enguehard_runs import Given, alternated, best_nu, relaxed, trained
from papers import Kept, add_common_arguments, aligned
from report import at_most, print_table, print_targets
from timed import AGOGIC, succeeded, timed

from agogic.corpus.manifest import Case, read_manifest
from agogic.export.tables import write_rows
from agogic.files.writing import write_text
from agogic.papers.enguehard.settings import RELAXATIONS, settings_for

LEARNERS = ("clscore", "clgt", "viterbi", "alt", "fw", "gcg")
METHODS = ("score", "cpd", *LEARNERS, "auto")
PAPER = {
    "folk": (0.97, 1.04, 0.37, 0.34, 0.57, 0.40, 0.46, 0.48),
    "17-4": (4.07, 4.17, 1.55, 0.14, 2.92, 0.15, 1.58, 1.03),
    "68-3": (1.77, 2.85, 0.75, 0.16, 0.64, 0.27, 1.74, 1.17),
    "24-2": (1.20, 1.87, 0.57, 0.07, 0.22, 0.07, 0.41, 0.25),
    "mix": (3.11, 2.83, 0.98, 0.16, 1.59, 0.19, 1.20, 0.87),
}
MAZURKAS = ("17-4", "68-3", "24-2")
TUNING_TUNES = 20
PLAIN = {"step": "exact", "iterations": 100}
SHOWN_ITERATIONS = (1, 2, 5, 10, 20, 50, 100)
ROUNDINGS = (1, 2, 3, 4, 5)
FRAME_SETTINGS: tuple[Given, ...] = (
    {},
    {"features": "mfcc"},
    {"bands": 20},
    {"bands": 80},
    {"window_samples": 512},
    {"window_samples": 2048},
    {"hop_ms": 40},
    {"hop_ms": 160},
)
MOST_TRAINING_SECONDS = {"alt": 60, "fw": 300, "gcg": 300}
MOST_MIB = 2048
JOBS = 2


class Experiments:
    def __init__(self, options: argparse.Namespace) -> None:
        self.options, self.kept = options, Kept(options)

    def cases(self, data: str) -> list[Case]:
        options = self.options
        if data == "mix":
            return [case for name in MAZURKAS for case in self.cases(name)[: max(options.recordings // 3, 1)]]
        folder = "mazurka" if data in MAZURKAS else "vienna" if data == "piano tuning" else "folk"
        cases = read_manifest(options.folder / folder / "manifest.csv")
        if folder == "folk":
            return cases[:-TUNING_TUNES][: options.tunes] if data == "folk" else cases[-TUNING_TUNES:]
        if folder == "mazurka":
            return [case for case in cases if case.piece.endswith(data)][: options.recordings]
        pieces = [[case for case in cases if case.piece == piece] for piece in sorted({case.piece for case in cases})]
        return [case for own in pieces for case in own[: options.tuning_recordings]]

    def run(self, training: Callable[..., Any], method: str, data: str, given: Given, *more: Any, **named: Any) -> Any:
        cases = self.cases(data)
        name = f"{training.__name__} on {data} {len(cases)} {[given, *more, *named.items()]}"
        return self.kept.figure(method, name, partial(training, method, cases, given, *more, **named))

    def tuning_losses(self, method: str, data: str) -> dict[float, float]:
        data = "folk tuning" if data == "folk" else "piano tuning"
        return best_nu(lambda nu: self.run(trained, method, data, {"nu": nu})["loss"], settings_for(method, {}).nu)

    def tuned(self, method: str, data: str) -> dict[str, str | float]:
        if self.options.default_nu:
            return {}
        losses = self.tuning_losses(method, data)
        return {"nu": min(losses, key=losses.__getitem__)}

    def chosen(self, methods: tuple[str, ...]) -> list[tuple[str, str]]:
        return list(product(self.options.data, filter(self.options.methods.__contains__, methods)))

    def tuning(self) -> None:
        rows = []
        for data, method in dict.fromkeys((d if d == "folk" else "piano", m) for d, m in self.chosen(LEARNERS)):
            tried = ", ".join(f"{nu:g}: {loss:.3f}" for nu, loss in sorted(self.tuning_losses(method, data).items()))
            rows.append([data, method, f"{self.tuned(method, data)['nu']:g}", tried])
        print_table("Tuning on other pieces", ["data", "method", "nu", "onset loss in seconds, by nu"], rows)

    def table(self) -> None:
        """Table 1."""
        rows = {data: [data] for data in self.options.data}
        for data, method in self.chosen(METHODS):
            if method in LEARNERS:
                loss = self.run(trained, method, data, self.tuned(method, data))["loss"]
            else:
                loss = aligned(self.cases(data), self.options, method, method=method).overall.mean_ms / 1000
            paper = dict(zip(METHODS, PAPER[data], strict=False)).get(method)
            rows[data].append(f"{loss:.3f}" + (f" ({paper:.2f})" if paper else ""))
        header = ["data", *filter(self.options.methods.__contains__, METHODS)]
        print_table("Onset loss in seconds (the report's in brackets)", header, list(rows.values()))

    def convergence(self) -> None:
        rows = []
        for data, method in self.chosen(RELAXATIONS):
            for given in ({}, self.tuned(method, data), self.tuned(method, data) | PLAIN):
                settings, end = settings_for(method, given), self.run(trained, method, data, given)
                figures = [end["iterations"], f"{end['objective']:.1f}", f"{100 * end['gap'] / end['objective']:.1f}"]
                rows.append([data, method, f"{settings.nu:g}", settings.step, *figures, f"{end['loss']:.3f}"])
        header = ["data", "method", "nu", "step", "iterations", "objective", "gap, %", "onset loss, s"]
        print_table("Where the relaxations stop", header, rows)

    def iterations(self) -> None:
        """Figures 6, 9 and 10."""
        curves = {}
        for data, method in self.chosen(("viterbi", "alt")):
            curves[f"{data} {method}"] = self.run(alternated, method, data, self.tuned(method, data))
        for data, method in self.chosen(RELAXATIONS):
            roundings = ROUNDINGS if (data, method) == ("folk", "fw") else (4,)
            rows = self.run(relaxed, method, data, self.tuned(method, data) | PLAIN, roundings, each=True)
            names = ["unrounded", *(f"rounding {rounding}" for rounding in roundings)]
            curves |= {f"{data} {method} {name}": [row[index] for row in rows] for index, name in enumerate(names)}
        self._print_curves("iterations", curves)

    def encodings(self) -> None:
        """Figure 3. A lone note is encoded alike by all three, so the tunes are left out."""
        curves = {}
        for (data, method), encoding in product(self.chosen(("alt", *RELAXATIONS)), ("ones", "l1", "l2")):
            if data == "folk":
                continue
            name, given = f"{data} {method} {encoding}", self.tuned(method, data) | {"encoding": encoding}
            if method == "alt":
                curves[name] = self.run(alternated, method, data, given)
            else:
                curves[name] = [row[1] for row in self.run(relaxed, method, data, given | PLAIN, (4,), each=True)]
        self._print_curves("encodings", curves)

    def roundings(self) -> None:
        rows = []
        for data, method in self.chosen(RELAXATIONS):
            (losses,) = self.run(relaxed, method, data, self.tuned(method, data), ROUNDINGS, each=False)
            rows.append([data, method, *(f"{loss:.3f}" for loss in losses)])
        header = ["data", "method", "unrounded", *map(str, ROUNDINGS)]
        print_table("Onset loss in seconds of the last mixture, by rounding", header, rows)

    def frames(self) -> None:
        """Footnote 7."""
        columns, rows = self.chosen(("clgt", "alt")), []
        for given in FRAME_SETTINGS:
            ends = [self.run(trained, method, data, self.tuned(method, data) | given) for data, method in columns]
            name = " ".join(f"{name}={value}" for name, value in given.items()) or "defaults"
            rows.append([name, *(f"{end['loss']:.3f}" for end in ends)])
        print_table("Onset loss in seconds with other frames", ["setting", *map(" ".join, columns)], rows)

    def time(self) -> None:
        cases, manifest, rows = self.cases("17-4"), self.options.work / "timed.csv", []
        write_text(manifest, manifest_text(cases))
        for method in filter(self.options.methods.__contains__, MOST_TRAINING_SECONDS):
            words = ("train", manifest, "--method", method, "-o", self.options.work / "timed.npz", "--jobs", JOBS)
            cost = succeeded(timed(*AGOGIC, *words))
            rows.append([f"{method}, wall s", *at_most(cost.wall_seconds, MOST_TRAINING_SECONDS[method])])
            rows.append([f"{method}, MiB at most", *at_most((JOBS + 1) * cost.peak_mib, MOST_MIB)])
        print_targets(f"Training on {len(cases)} recordings of {cases[0].piece}, on {JOBS} workers", rows)

    def _print_curves(self, name: str, curves: dict[str, list[float]]) -> None:
        """Every iteration goes to WORK/NAME.csv. A run that has ended keeps its last value in the table."""
        path = self.options.work / f"{name}.csv"
        every = ([curve, *row] for curve, losses in curves.items() for row in enumerate(losses, 1))
        write_text(path, write_rows(["curve", "iteration", "onset_loss_seconds"], every))
        rows = [[curve, *(f"{losses[:at][-1]:.3f}" for at in SHOWN_ITERATIONS)] for curve, losses in curves.items()]
        print_table(f"Onset loss in seconds by iteration (all are in {path})", ["", *map(str, SHOWN_ITERATIONS)], rows)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    tables = ("tuning", "table", "convergence", "iterations", "encodings", "roundings", "frames", "time")
    add_common_arguments(parser, "enguehard", METHODS, tables)
    parser.add_argument("--data", nargs="+", choices=PAPER, default=list(PAPER), help="the rows to measure")
    parser.add_argument("--tunes", type=int, default=80, metavar="N", help="of folk (default: %(default)s)")
    parser.add_argument("--recordings", type=int, default=30, metavar="N", help="of a mazurka (default: %(default)s)")
    parser.add_argument(
        "--tuning-recordings", type=int, default=1, metavar="N", help="of each piece of vienna (default: %(default)s)"
    )
    parser.add_argument("--default-nu", action="store_true", help="use each method's default, not the tuned weight")
    options = parser.parse_args()
    experiments = Experiments(options)
    for table in options.tables:
        getattr(experiments, table)()


if __name__ == "__main__":
    main()
