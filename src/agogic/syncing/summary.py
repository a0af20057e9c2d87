"""Time maps in a few lines, for a person."""

from collections.abc import Iterable

import numpy as np

from agogic.result.summary import counted, listed, span_text, summary_text
from agogic.syncing.model import Pair
from agogic.syncing.time_map import Span

LEAST_CENTS = 5


def summary(pair: Pair) -> str:
    time_map, runs = pair.time_map, pair.time_map.runs
    playing = [sum(np.ptp(run[name][1:-1]) for run in runs) for name in ("reference_seconds", "seconds")]
    lines = {
        "Synced": _spans([(runs[0]["seconds"][1], runs[-1]["seconds"][-2])]),
        "Form": _spans([run["reference_seconds"][[1, -2]].tolist() for run in runs]) + " of the reference",
        "Tempo": f"{playing[0] / playing[1]:.0%} of the reference's" if playing[1] else "",
        "Pitch": pitch_text(pair) or "as in the reference",
        "Confidence": f"{time_map.confidence:.0%} of onsets within 100 ms",
        "Doubtful": _spans(pair.doubtful),
        "Not played": _spans(pair.unplayed) + " of the reference" * bool(pair.unplayed),
        "Other sound": _spans(time_map.unmatched),
        "Ambiguous": _spans(time_map.ambiguous) + ": the reference has this twice" * bool(time_map.ambiguous),
    }
    return summary_text(f"{pair.other.name} against {pair.reference.name}", lines, pair.other.remarks)


def pitch_text(pair: Pair) -> str:
    """Empty if it is about the reference's."""
    shift, cents = pair.time_map.transposition_semitones, pair.time_map.tuning_cents
    key = f"{counted(abs(shift), 'semitone')} {'higher' if shift > 0 else 'lower'}" * bool(shift)
    tuning = f"tuned {abs(cents):.0f} cents {'higher' if cents > 0 else 'lower'}" * (abs(cents) >= LEAST_CENTS)
    return ", ".join(filter(None, (key, tuning)))


def _spans(spans: Iterable[Span]) -> str:
    return listed([span_text(*span) for span in spans])
