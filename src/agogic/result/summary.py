"""An alignment in a few lines, for a person."""

import math
from collections import Counter
from collections.abc import Mapping, Sequence

import numpy as np

from agogic.result.model import MISTAKES, Result
from agogic.text import one_line

LISTED = 8
STEADY_CENTS = 20


def summary(result: Result, file_names: Mapping[str, str]) -> str:
    names = [file_names[role] for role in ("score", "audio") if role in file_names]
    lines = {
        "Aligned": _aligned(result),
        "Movement": _movements(result),
        "Form": listed(result.form.split(", "), most=3 * LISTED),
        "Tempo": _tempo(result),
        "Pitch": _pitch(result) if result.pitch_is_measured else "",
        "Confidence": "" if math.isnan(result.confidence) else f"{result.confidence:.0%} of onsets within 100 ms",
        "Mistakes": _mistakes(result),
        "Doubtful": listed(
            [
                f"{_bars(span.bars)}{pass_text(span.pass_number)} at {clock(span.start_seconds)}"
                for span in result.doubtful
            ]
        ),
        "Not played": listed(_unplayed(result)),
        "Not the score": listed([span_text(*span) for span in result.unmatched]),
        "Ambiguous": listed(
            [f"{span_text(*span[:2])} fits as well from bar {span.other_measure}" for span in result.ambiguities]
        ),
    }
    heading = " with ".join(names) if len(names) == 2 else result.title or "Alignment"
    return summary_text(heading, lines, result.remarks)


def summary_text(heading: str, lines: Mapping[str, str], remarks: Sequence[str]) -> str:
    """A line that has no text is left out."""
    rows = [*lines.items(), *(("Remark", remark) for remark in remarks)]
    return "\n".join(map(one_line, [heading, *(f"  {name:<14}{text}" for name, text in rows if text)]))


def clock(seconds: float) -> str:
    minutes, tenths = divmod(round(seconds * 10), 600)
    hours = f"{minutes // 60}:{minutes % 60:02}" if minutes >= 60 else minutes
    return f"{hours}:{tenths / 10:04.1f}"


def pass_text(pass_number: int) -> str:
    return f" (pass {pass_number})" if pass_number > 1 else ""


def _aligned(result: Result) -> str:
    notes, chords = result.notes, result.chords
    counts = [f"{counted(len(notes), 'note')} in " * bool(len(notes)) + counted(len(result.measures), "bar")]
    counts += [counted(len(chords), "chord")] * bool(len(chords))
    tables = [table for table in (notes, chords) if len(table)] or [result.measures]
    played = span_text(
        min(table["seconds"][0] for table in tables), max(table["end_seconds"].max() for table in tables)
    )
    return ", ".join([*counts, played, f"by {result.method}"])


def _movements(result: Result) -> str:
    """Those that were played and, if there are several, when each starts."""
    if not result.visits.movements:
        return ""
    played, rows = np.unique(result.visits.movement_index(result.measures["measure_index"]), return_index=True)
    starts = sorted(zip(result.measures["seconds"][rows].tolist(), played.tolist(), strict=True))
    return listed([_movement(result, index) + f" at {clock(start)}" * (len(rows) > 1) for start, index in starts])


def _movement(result: Result, index: int) -> str:
    movements = result.visits.movements
    return movements[index].title or f"movement {index + 1} of {len(movements)}"


def _unplayed(result: Result) -> list[str]:
    """Where there are several movements, a bar's number alone does not say where it is."""
    visits = result.visits
    played = set(visits.movement_index(result.measures["measure_index"]).tolist())
    texts = []
    for span in result.unplayed:
        for start, end in visits.split_by_movement(span.start_quarter, span.end_quarter):
            text = _bars(visits.bars(start, end))
            if visits.movements:
                index = int(visits.movement_index(visits.measure_index(np.array(start))))
                text = f"{text} of " * (index in played) + _movement(result, index)
            texts.append(text)
    return texts


def _mistakes(result: Result) -> str:
    counts = Counter(result.played["status"])
    if not counts["correct"]:
        return ""
    found = [f"{counts[status]:,} {status}" for status in MISTAKES if counts[status]]
    unsure = f"; unsure of {counted(counts['unsure'], 'note')}" if counts["unsure"] else ""
    return (", ".join(found) or "none heard") + unsure


def _tempo(result: Result) -> str:
    tempi = sorted(tempo for tempo in result.measures["tempo"].tolist() if not math.isnan(tempo))
    return f"about {tempi[len(tempi) // 2]:.0f} quarters a minute" if tempi else ""


def _pitch(result: Result) -> str:
    shift, drift = result.transposition_semitones, result.drift_cents
    key = f"{counted(abs(shift), 'semitone')} {'above' if shift > 0 else 'below'} the score" if shift else "as written"
    text = f"{key}, A = {440 * 2 ** (result.tuning_cents / 1200):.1f} Hz"
    if abs(drift) >= STEADY_CENTS:
        text += f", {'rising' if drift > 0 else 'falling'} by {abs(drift):.0f} cents"
    return text


def span_text(start_seconds: float, end_seconds: float) -> str:
    return f"{clock(start_seconds)} to {clock(end_seconds)}"


def _bars(bars: str) -> str:
    return f"bars {bars}" if "-" in bars[1:] else f"bar {bars}"


def counted(count: int, noun: str) -> str:
    return f"{count:,} {noun}{'' if count == 1 else 's'}"


def listed(items: Sequence[str], most: int = LISTED) -> str:
    return ", ".join(items[:most]) + (f" and {len(items) - most:,} more" if len(items) > most else "")
