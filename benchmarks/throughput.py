"""What a second worker adds to a batch, and a batch's CPU time beside synctoolbox's."""

import shutil

from bench import Bench, NotRunError, manifest_text, minutes_of
from report import at_least, print_table, print_targets
from timed import AGOGIC, succeeded, timed

from agogic.files.writing import write_text

PEER = "synctoolbox"


def run(bench: Bench) -> None:
    name = bench.set_names(["asap"])[0]
    cases = bench.cases(name)
    succeeded(timed(*AGOGIC, "align", cases[0].score, cases[0].audio, *bench.method))  # Compiles.
    runs = {jobs: bench.aligned(f"{name}-on-{jobs}", cases, jobs=jobs) for jobs in (1, 2)}
    if failed := [
        outcome for aligned in runs.values() for outcome in aligned.batch.outcomes if outcome.status == "failed"
    ]:
        raise NotRunError(f"{failed[0].case}: {failed[0].cause}")
    print_table(
        f"A batch of {len(cases)} recordings of {name}, {sum(map(minutes_of, cases)):.0f} minutes",
        ["workers", "wall s", "CPU s", "peak MiB of one process"],
        ([jobs, *aligned.cost[:3]] for jobs, aligned in runs.items()),
    )
    gain = runs[1].cost.wall_seconds / runs[2].cost.wall_seconds
    rows = [["two workers over one", *at_least(gain, 1.7)]]
    if PEER in bench.options.peers:
        manifest, folder = bench.work / "throughput.csv", bench.work / "throughput"
        write_text(manifest, manifest_text(cases))
        shutil.rmtree(folder, ignore_errors=True)
        peer_seconds = succeeded(timed(*bench.peer_command(PEER), manifest, folder)).cpu_seconds
        ratio = peer_seconds / runs[1].cost.cpu_seconds
        rows.append([f"{PEER}'s CPU time ({peer_seconds:.0f} s) over one worker's", *at_least(ratio, 20)])
    print_targets("Throughput", rows)
