"""A batch as one page, with the cases that most need a look at the top."""

import re
import shlex
from html import escape
from importlib.resources import files
from urllib.parse import quote

from agogic.corpus.outcomes import STATUSES, SUMMARY, Batch, Outcome, Status
from agogic.corpus.report_sketch import SKETCHED_CASES, sketch_html
from agogic.result.summary import clock, listed

WORDS: dict[Status, str] = {"failed": "failed", "mismatch": "wrong piece", "aligned": "aligned", "pending": "not done"}
HEADINGS = ("Case", "Status", "Confidence", "What to check", "Form", "Key", "Length", "Time taken", "Files")
LISTED_SPANS = 8
NOTABLE_CENTS = 10
NOTABLE_SECONDS = 5
POLICY = "default-src 'none'; style-src 'unsafe-inline'; media-src 'self' file:"
# The folders before a file's name. They may have spaces only where it is plain that a path begins.
FOLDERS = re.compile(r"(?:^[^:;]*|(?<!\S)(?:[A-Za-z]:|\.*)(?=[/\\])[^:;]*|(?<!\S)[^\s:;]*)[/\\](?=[^/\\:;]*\.[A-Za-z])")

PAGE = """<!doctype html>
<html lang="en">
<meta charset="utf-8">
<meta name="viewport" content="width=device-width, initial-scale=1">
<meta http-equiv="Content-Security-Policy" content="{policy}">
<title>{title}</title>
<style>{style}</style>
<h1>{title}</h1>
<p class="counts">{counts}</p>
<p>Worst first. Confidence is the share of onsets expected within 100 ms. Table: <a href="{summary}">{summary}</a>.
A case's picture has the bar against time: doubtful bars are orange, and what is not the score is grey.</p>
<div class="rows" tabindex="0"><table>
<thead><tr>{headings}</tr></thead>
<tbody>
{rows}
</tbody>
</table></div>
</html>
"""


def report_html(batch: Batch) -> str:
    counts = {status: count for status in STATUSES if (count := batch.count(status))}
    outcomes = batch.worst_first
    sketched = [one.case for one in outcomes if one.status == "aligned" and ".json" in batch.endings][:SKETCHED_CASES]
    sketches = {case: sketch_html(batch.folder / f"{case}.json") for case in sketched}
    return PAGE.format(
        title=escape(f"Alignments in {batch.folder.resolve().name}"),
        style=files("agogic.corpus").joinpath("report.css").read_text("utf-8"),
        counts=" ".join(f'<span class="{status}">{count:,} {WORDS[status]}</span>' for status, count in counts.items()),
        summary=SUMMARY,
        policy=POLICY,
        headings="".join(f'<th scope="col">{heading}</th>' for heading in HEADINGS),
        rows="\n".join(_row(outcome, batch.endings, sketches.get(outcome.case, "")) for outcome in outcomes),
    )


def _row(outcome: Outcome, endings: tuple[str, ...], sketch: str) -> str:
    name = quote(outcome.case, errors="surrogateescape")
    links = [f'<a href="./{name}{ending}">{ending[1:]}</a>' for ending in endings if outcome.status == "aligned"]
    share = outcome.confidence
    cells = [
        f'<span class="{outcome.status}">{WORDS[outcome.status]}</span>',
        "" if share is None else f'<meter value="{share}" low="0.6" high="0.85" optimum="1"></meter> {share:.0%}',
        _cause(outcome)
        + "".join(f"<p>{escape(text)}</p>" for text in _remarks(outcome))
        + _look(outcome, endings, sketch),
        escape(_shortened(outcome.form)),
        _key(outcome),
        "" if outcome.audio_seconds is None else clock(outcome.audio_seconds)[:-2],
        "" if outcome.elapsed_seconds is None else f"{outcome.elapsed_seconds:.1f} s",
        " ".join(links),
    ]
    return f'<tr><th scope="row">{escape(outcome.case)}</th>{"".join(f"<td>{cell}</td>" for cell in cells)}</tr>'


def _cause(outcome: Outcome) -> str:
    """Files go by their names. The whole paths show on hovering, and are in the summary table."""
    return outcome.cause and f'<p title="{escape(outcome.cause)}">{escape(FOLDERS.sub("", outcome.cause))}</p>'


def _look(outcome: Outcome, endings: tuple[str, ...], sketch: str) -> str:
    """The way to see an aligned case, as far as its files allow."""
    if outcome.status != "aligned":
        return ""
    if ".html" in endings:
        return f'<a href="./{quote(outcome.case, errors="surrogateescape")}.html">See and hear it</a>'
    if ".json" in endings:
        command = shlex.join(["agogic", "view", f"./{outcome.case}.json", "-o", f"./{outcome.case}.html"])
        way = f"For the score following the sound, run this in the report's folder: <code>{escape(command)}</code>"
    else:
        way = "For the score following the sound, run the batch again with <code>html</code> among its formats."
    return f"<details><summary>See it</summary>{sketch}<p>{way}</p></details>"


def _remarks(outcome: Outcome) -> list[str]:
    unmatched_seconds = outcome.unmatched_seconds or 0
    remarks = [
        outcome.doubtful_bars and f"Doubtful bars: {_shortened(outcome.doubtful_bars)}",
        outcome.unplayed_bars and f"Bars not played: {_shortened(outcome.unplayed_bars)}",
        f"Not the score: {unmatched_seconds:.0f} s" if unmatched_seconds >= NOTABLE_SECONDS else "",
    ]
    return [remark for remark in remarks if remark]


def _key(outcome: Outcome) -> str:
    if outcome.transposition_semitones is None:
        return ""
    shift, cents = outcome.transposition_semitones, outcome.tuning_cents or 0
    key = f"{shift:+} semitone{'s' * (abs(shift) > 1)}" if shift else "as written"
    return f"{key}, {cents:+.0f} cents" if abs(cents) >= NOTABLE_CENTS else key


def _shortened(spans: str) -> str:
    return listed(spans.split(", "), LISTED_SPANS)
