"""Every singer's words, in lines short enough to read."""

import re
from bisect import bisect_left, bisect_right
from collections import Counter
from itertools import groupby, pairwise
from unicodedata import east_asian_width

from agogic.export.verses import BREATH_SECONDS, Sung, sung_by_singer
from agogic.result.model import Result
from agogic.score.model import Score

SHORT_LINE, LONG_LINE = 18, 48  # Columns, of which a Chinese or Japanese character takes two.
SAME_WORDS_SHARE = 0.6  # A line only echoes other singers if they have more of its syllables than this,
ECHO_SECONDS = 4.0  # and this near it.
PAUSE_MARKS = tuple(",;:.!?\u3001\u3002\uff01\uff0c\uff1b\uff1f")
# Thai, Lao, Tibetan, Burmese, Khmer, Japanese and Chinese put no spaces between words. Korean does.
UNSPACED = re.compile(
    "[\u0e00-\u109f\u1780-\u17ff\u3001-\u312f\u31f0-\u31ff\u3400-\u9fff\uf900-\ufaff\uff01-\uff9f\U00020000-\U0003ffff]"
)

Line = list[Sung]


def sung_lines(result: Result, score: Score) -> list[Line]:
    """In the order of their starts. They overlap only where singers have different words at once."""
    singers = sung_by_singer(result, score)
    onsets = sorted({syllable.played_quarter for sung in singers for syllable in sung})
    lines: list[Line] = []
    for sung in singers:
        shown = sorted(syllable for line in lines for syllable in line)
        own = [line for run in _undoubled(_with_word_ends(sung), shown) for line in _lines(run, onsets)]
        lines += [line for line in own if not _is_echo(line, shown)]
    return sorted(lines, key=lambda line: line[0].start_seconds)


def texts_of(line: Line) -> list[str]:
    """Each syllable with the space that follows it, if any."""
    spaces = [one.ends_word and not _meet_unspaced(one, other) for one, other in pairwise(line)]
    return [syllable.text + " " * space for syllable, space in zip(line, [*spaces, False], strict=True)]


def _meet_unspaced(one: Sung, other: Sung) -> bool:
    return bool(UNSPACED.match(one.text[-1:]) and UNSPACED.match(other.text))


def _with_word_ends(sung: list[Sung]) -> list[Sung]:
    """Where a script has no spaces and the file marks hardly any words, a line may end after any syllable."""
    marks_words = 8 * sum(syllable.ends_word for syllable in sung) > len(sung)
    ends = [one.ends_word or (not marks_words and _meet_unspaced(one, other)) for one, other in pairwise(sung)]
    return [syllable._replace(ends_word=end) for syllable, end in zip(sung, [*ends, True], strict=True)]


def _undoubled(sung: list[Sung], shown: list[Sung]) -> list[list[Sung]]:
    """The runs of syllables that are not sung in step with the same ones of another singer."""
    known = {(syllable.played_quarter, _letters(syllable)) for syllable in shown}
    runs: list[list[Sung]] = [[]]
    for is_doubled, group in groupby(sung, lambda syllable: (syllable.played_quarter, _letters(syllable)) in known):
        syllables = list(group)
        if is_doubled and len(syllables) > 1:  # One alone is chance.
            runs.append([])
        else:
            runs[-1] += syllables
    return [run for run in runs if run]


def _lines(sung: list[Sung], everyones_quarters: list[float]) -> list[Line]:
    has_marks = any(syllable.starts_line for syllable in sung)
    lines = [sung[:1]]
    width = 0
    for syllable, following in pairwise(sung):
        width += sum(1 + (east_asian_width(character) in "WF") for character in syllable.text)
        width += syllable.ends_word and not _meet_unspaced(syllable, following)
        rest_seconds = following.start_seconds - syllable.end_seconds
        after = bisect_right(everyones_quarters, syllable.played_quarter)
        is_answered = (
            rest_seconds > BREATH_SECONDS and bisect_left(everyones_quarters, following.played_quarter) > after
        )
        if not syllable.ends_word:
            ends = following.starts_line or width > 3 * LONG_LINE
        elif has_marks:
            ends = following.starts_line or width > 2 * LONG_LINE
        else:
            pauses = rest_seconds > BREATH_SECONDS or syllable.text.rstrip("\"'\u201d\u201c\u2019\u00bb ").endswith(
                PAUSE_MARKS
            )
            ends = is_answered or rest_seconds > 10 * BREATH_SECONDS or width > (SHORT_LINE if pauses else LONG_LINE)
        if ends:
            lines.append([])
            width = 0
        lines[-1].append(following)
    return lines


def _is_echo(line: Line, shown: list[Sung]) -> bool:
    """Whether other singers have these words while it is sung, in a rhythm of their own, as in a choir."""
    start, end = line[0].start_seconds, line[-1].end_seconds
    around = shown[bisect_left(shown, (start - ECHO_SECONDS,)) : bisect_left(shown, (end + ECHO_SECONDS,))]
    if not any(
        other.start_seconds < end - BREATH_SECONDS and other.end_seconds > start + BREATH_SECONDS for other in around
    ):
        return False
    common = Counter(map(_letters, line)) & Counter(map(_letters, around))
    return common.total() > SAME_WORDS_SHARE * len(line)


def _letters(syllable: Sung) -> str:
    return "".join(filter(str.isalnum, syllable.text.casefold()))
