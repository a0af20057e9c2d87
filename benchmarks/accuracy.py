"""Mean error and the share of onsets over 50 ms off, beside the peers', with what the batches cost."""

from collections.abc import Sequence

from bench import Bench, minutes_of, missing_note
from report import NONE, NOT_RUN, print_table

from agogic.corpus.evaluation import Evaluated, Evaluation
from agogic.files.tables import read_table

SETS = (
    *("asap", "maps", "bach10", "bach10-solo", "ssvd", "ensemble", "pop"),
    *("vienna", "mozart-takes", "small", "beatles", "orchestra", "quartet", "voices"),
)
TARGET_RATIO = 0.5
LEAST_LISTED_PERCENT = 99


def run(bench: Bench) -> None:
    names = bench.set_names(SETS)
    peers = bench.options.peers
    every, held_out = [], []
    for name in names:
        ours = bench.aligned(name).evaluation()
        theirs = [bench.peer_recordings(peer, name) for peer in peers]
        every.append(_row(name, [ours.recordings, *theirs]))
        pieces = bench.held_out_pieces(name)
        halves = [[one for one in recordings if one.case.piece in pieces] for recordings in (ours.recordings, *theirs)]
        if halves[0]:
            held_out.append(_row(name, halves))
    header = ["set", "cases", "agogic", *peers, "of the best peer", f"at most {TARGET_RATIO}", "notes with a row, %"]
    header.append(f"at least {LEAST_LISTED_PERCENT}")
    print_table("Mean error in ms / % of onsets over 50 ms off: all cases", header, every)
    print_table("The same on the held-out pieces", header, held_out)
    _print_costs(bench, names)


def _row(name: str, aligners: Sequence[Sequence[Evaluated]]) -> list[object]:
    ours, *theirs = (_pair(recordings) for recordings in aligners if recordings)
    ratios = [mine / max(min(peers), 1e-9) for mine, *peers in zip(ours, *theirs, strict=True) if peers]
    unlisted_percent = Evaluation(tuple(aligners[0])).overall.unlisted_percent
    return [
        name,
        len(aligners[0]),
        *map(_cell, aligners),
        " / ".join(f"{ratio:.2f}" for ratio in ratios) or NONE,
        " / ".join("yes" if ratio <= TARGET_RATIO else "NO" for ratio in ratios) or NONE,
        None if unlisted_percent is None else 100 - unlisted_percent,
        None if unlisted_percent is None else 100 - unlisted_percent >= LEAST_LISTED_PERCENT,
    ]


def _pair(recordings: Sequence[Evaluated]) -> tuple[float, float]:
    figures = Evaluation(tuple(recordings)).overall
    return figures.mean_ms, 100 - figures.within_percent[50]


def _cell(recordings: Sequence[Evaluated]) -> str:
    if not recordings:
        return NOT_RUN
    return "{:.1f} / {:.1f}".format(*_pair(recordings)) + missing_note(recordings)


def _print_costs(bench: Bench, names: list[str]) -> None:
    rows = []
    for name in names:
        cases, _, cost = bench.aligned(name)
        theirs = {peer: _cpu_seconds(bench, peer, name) for peer in bench.options.peers}
        ratio = theirs.get("synctoolbox") and theirs["synctoolbox"] / cost.cpu_seconds
        minutes = sum(map(minutes_of, cases))
        rows.append([name, minutes, cost.wall_seconds, cost.peak_mib, cost.cpu_seconds, *theirs.values(), ratio])
    header = ["set", "minutes", "agogic wall s", "peak MiB", "agogic CPU s"]
    header += [*(f"{peer} CPU s" for peer in bench.options.peers), "synctoolbox over agogic (asap: at least 6)"]
    print_table("Whole batches; the peers' times are from when their results were made", header, rows)


def _cpu_seconds(bench: Bench, peer: str, name: str) -> float | None:
    if not (path := bench.peer_folder(peer, name) / "times.csv").exists():
        return None
    times = {row["case"]: row.number("cpu_seconds") for row in read_table(path, ("case", "cpu_seconds"))}
    names = [case.name for case in bench.cases(name)]
    return sum(times[name] for name in names) if times.keys() >= set(names) else None
