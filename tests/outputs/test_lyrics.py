import html
from dataclasses import replace

import pylrc
import pytest
import webvtt
from made_results import alignment_of, scale_score, timing_of

from agogic.score.model import Part, Syllable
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
    assert cues == " ".join(line.text for line in pylrc.parse((tmp_path / "a.lrc").read_text("utf-8")) if line.text)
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


def duet(*singers, in_one_part=False):
    """Each singer has a word for each beat, or "." for a rest."""
    beats = [(beat, singer, word) for singer, text in enumerate(singers) for beat, word in enumerate(text.split())]
    beats = sorted(beat for beat in beats if beat[2] != ".")
    score = scale_score(4)
    notes = score.notes[[beat for beat, _, _ in beats]]
    notes["voice" if in_one_part else "part"] = [singer for _, singer, _ in beats]
    lyrics = tuple(Syllable(note, 1, word.rstrip("-"), word[-1] != "-") for note, (*_, word) in enumerate(beats))
    ids, parts = tuple(map(str, range(len(notes)))), (Part("A"), Part("B"))
    return alignment_of(timing_of(replace(score, notes=notes, note_ids=ids, lyrics=lyrics, parts=parts)))


def cues(alignment, tmp_path):
    words(alignment, tmp_path)
    return [cue.text for cue in webvtt.read(tmp_path / "a.vtt")]


@pytest.mark.parametrize(
    ("one", "other", "lines"),
    [
        pytest.param("a b . . c d", ". . x y . . z", ["a b", "x y", "c d", "z"], id="turns"),
        pytest.param("a b c . . .", ". . . a b c", ["a b c", "a b c"], id="an answer in the same words"),
        pytest.param("a b c d", "a b c d", ["a b c d"], id="together"),
        pytest.param(". . a b c d e f", "x y a b", ["x y", "a b c d e f"], id="a solo, then together"),
        pytest.param("Ky- ri- e e- lei- son", ". Ky- ri- e e- lei- son", ["Kyrie eleison"], id="imitation"),
        pytest.param("a b c d e", "v w c y z", ["a b c d e", "v w c y z"], id="other words at once"),
    ],
)
def test_both_singers_of_a_duet(tmp_path, one, other, lines):
    assert cues(duet(one, other), tmp_path) == lines


def test_two_voices_of_one_part_keep_their_words_apart(tmp_path):
    assert cues(duet("a b c", "x y z", in_one_part=True), tmp_path) == ["a b c", "x y z"]
    assert [(cue.start, cue.end) for cue in webvtt.read(tmp_path / "a.vtt")] == [("00:00:01.000", "00:00:02.500")] * 2


@pytest.mark.parametrize(
    ("verse", "sung"),
    [
        ("さ く ら my love 花 が", "さくら my love 花が"),
        ("ลอย กระ ทง", "ลอยกระทง"),
        ("아- 리- 랑 고- 개", "아리랑 고개"),
    ],
    ids=["Japanese", "Thai", "Korean"],
)
def test_only_scripts_that_use_spaces_get_them(tmp_path, verse, sung):
    assert words(song([verse], None), tmp_path) == sung


@pytest.mark.parametrize("hyphen", ["", "-"])
def test_a_script_without_spaces_still_has_lines_and_word_times(tmp_path, hyphen):
    alignment = song([f"{hyphen} ".join([*"一二三四五六七八九", "十。", *"百千万"])], None)
    assert cues(alignment, tmp_path) == ["一二三四五六七八九十。", "百千万"]
    alignment.save(tmp_path / "a.lrc", by="note")
    assert "[00:06.00]百<00:06.50>千<00:07.00>万\n" in (tmp_path / "a.lrc").read_text(encoding="utf-8")


def test_marked_lines_are_kept(tmp_path):
    texts = ["Oh", "Twinkle,", "twinkle,", "little,", "little", "star"]
    lyrics = tuple(Syllable(note, 1, text, True, note < 2) for note, text in enumerate(texts))
    alignment = alignment_of(timing_of(scale_score(2, lyrics=lyrics)))
    assert cues(alignment, tmp_path) == ["Oh", "Twinkle, twinkle, little, little star"]
