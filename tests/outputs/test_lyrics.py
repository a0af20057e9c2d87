import html

import pylrc
import pytest
import webvtt
from made_results import alignment_of, scale_score, timing_of

from agogic.score.model import Syllable
from agogic.score.timeline import Passage


def song(verses, passages, title=""):
    """A verse has a word for each note: "_" for none, and ending in "-" for a syllable within a word."""
    lyrics = tuple(
        Syllable(note, number, word.rstrip("-"), not word.endswith("-"))
        for number, verse in enumerate(verses, 1)
        for note, word in enumerate(verse.split())
        if word != "_"
    )
    return alignment_of(timing_of(scale_score(4, lyrics=lyrics, title=title), passages))


def words(alignment, tmp_path):
    alignment.save(tmp_path / "a.vtt", tmp_path / "a.lrc")
    cues = " ".join(html.unescape(cue.text) for cue in webvtt.read(tmp_path / "a.vtt"))
    assert cues == " ".join(line.text for line in pylrc.parse((tmp_path / "a.lrc").read_text()) if line.text)
    return cues


@pytest.mark.parametrize(
    ("verses", "passages", "sung"),
    [
        pytest.param(["a b- c d", "A B C D"], [(0, 4), (0, 16)], "a bc d A B C D", id="repeat"),
        pytest.param(["a b c d", "A B C D"], [(0, 16)], "a b c d", id="repeat not taken"),
        pytest.param(["a b c d r s t u", "A B C D"], [(0, 8), (0, 8)], "a b c d r s t u A B C D r s t u", id="refrain"),
        pytest.param(["a _ c d", "A B C _"], [(0, 4), (0, 4)], "a c d A B C", id="extra syllables"),
        pytest.param(
            ["a b c d e", "A B C D _ _ _ _ E"], [(0, 8), (0, 4), (8, 16)], "a b c d e A B C D E", id="endings"
        ),
        pytest.param(["a b c d", "A B C D"], [(0, 2), (0, 4, True), (0, 4)], "a b a b c d A B C D", id="false start"),
        pytest.param(["a b c d", "A B C D"], [(0, 16), (0, 16, True)], "a b c d A B C D", id="hymn with no sign"),
        pytest.param(["a b c d", "A B C D"], [(0, 4)] * 3, "a b c d A B C D a b c d", id="da capo"),
    ],
)
def test_each_pass_has_its_verse(tmp_path, verses, passages, sung):
    assert words(song(verses, [Passage(*passage) for passage in passages]), tmp_path) == sung


def test_lines_and_their_times(tmp_path):
    alignment = song(["Twin- kle twin- kle lit- tle star, _ how I won- der"], [Passage(0, 12)], title="Star")
    alignment.save(tmp_path / "a.vtt", tmp_path / "a.lrc")
    cues = webvtt.read(tmp_path / "a.vtt")
    assert [(cue.start, cue.end, cue.text) for cue in cues] == [
        ("00:00:01.000", "00:00:05.000", "Twinkle twinkle little star,"),
        ("00:00:05.000", "00:00:07.000", "how I wonder"),
    ]
    assert cues[1].raw_text == "how <00:00:05.500>I <00:00:06.000>won<00:00:06.500>der"
    lyrics = pylrc.parse((tmp_path / "a.lrc").read_text())
    assert (lyrics.title, [line.time for line in lyrics]) == ("Star", [1, 5, 7])
    alignment.save(tmp_path / "a.lrc", by="note")
    assert "[00:05.00]how <00:05.50>I <00:06.00>wonder\n" in (tmp_path / "a.lrc").read_text()


def test_markup_stays_text(tmp_path):
    alignment = song(["<b>x</b> a&b -->y [00:09.00]"], None, title="a]\n[offset:9000")
    alignment.save(tmp_path / "a.vtt", tmp_path / "a.lrc")
    assert [html.unescape(cue.text) for cue in webvtt.read(tmp_path / "a.vtt")] == ["<b>x</b> a&b -->y [00:09.00]"]
    lyrics = pylrc.parse((tmp_path / "a.lrc").read_text())
    assert (lyrics.offset, [line.time for line in lyrics]) == (0, [1, 9])
    assert lyrics[0].text.endswith("(00:09.00)")
