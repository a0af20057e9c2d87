"""What a MIDI score says beyond its notes: which are drums, and what is sung."""

import pytest
from midi_files import controller, exclusive, meta, note, program, score_of, tune

from agogic.files.reading import decode_text

GS_ON = exclusive(0, "41 10 42 12 40 00 7f 00 41")
XG_ON = exclusive(0, "43 10 4c 00 00 7e 00")
GM2_ON = exclusive(0, "7e 7f 09 03")


def bank(number, channel, quarter=0):
    return [controller(quarter, 0, number, channel), program(quarter, 0, channel)]


def gs_rhythm(block, drum_map):
    return exclusive(0, f"41 10 42 12 40 1{block:x} 15 {drum_map:02x} {-(0x65 + block + drum_map) % 128:02x}")


@pytest.mark.parametrize(
    ("setup", "drum_channels"),
    [
        pytest.param([], {9}, id="General MIDI"),
        pytest.param([GS_ON, gs_rhythm(10, 2), *bank(0, 10)], {9, 10}, id="GS part 11"),
        pytest.param([gs_rhythm(9, 1), gs_rhythm(0, 0)], {8}, id="GS part 9 in place of 10"),
        pytest.param([gs_rhythm(1, 1), GS_ON], {9}, id="GS reset"),
        pytest.param([GS_ON, *bank(127, 2)], {9}, id="GS with the MT-32's sounds"),
        pytest.param([XG_ON, *bank(127, 8), *bank(126, 2), *bank(64, 3)], {2, 8, 9}, id="XG kits"),
        pytest.param([XG_ON, controller(0, 0, 127, 8)], {9}, id="a bank with no program change"),
        pytest.param([XG_ON, *bank(0, 9)], set(), id="XG pitches on channel 10"),
        pytest.param([XG_ON, GS_ON, *bank(0, 9)], {9}, id="for GS and XG alike"),
        pytest.param(bank(0, 9), {9}, id="bank 0 on channel 10"),
        pytest.param([exclusive(0, "43 10 4c 08 04 07 02")], {4, 9}, id="XG part mode"),
        pytest.param(
            [exclusive(0, "43 10 4c 08 04 01 7f"), exclusive(0, "43 10 4c 08 04 03 00")], {4, 9}, id="XG bank"
        ),
        pytest.param([GM2_ON, *bank(120, 10), *bank(121, 9)], {10}, id="General MIDI 2"),
    ],
)
def test_drum_channels(tmp_path, setup, drum_channels):
    score = score_of(tmp_path, setup, [event for channel in range(16) for event in note(0, 1, 40 + channel, channel)])
    drums = score.notes[score.notes["pitch"] < 0]
    assert {key - 40 for key in drums["drum_key"].tolist()} == drum_channels
    assert {index for index, part in enumerate(score.parts) if part.name == "Drums"} == drum_channels
    assert not score.remarks


def test_a_channel_is_drums_only_while_it_has_a_kit_and_on_its_own_port(tmp_path):
    changing = [XG_ON, *bank(127, 0, 1), *bank(0, 0, 2), *tune(range(3))]
    score = score_of(tmp_path, changing, [meta(0, "midi_port", port=1), *note(1, 1, 70)])
    assert score.notes["pitch"].tolist() == [60, -1, 70, 62]


def test_ids_do_not_depend_on_what_is_drums(tmp_path):
    chord = note(0, 1, 60) + note(0, 1, 70, 8) + note(0, 1, 80, 9)
    score = score_of(tmp_path, bank(127, 8) + chord)
    keys = score.notes["pitch"].clip(0) + score.notes["drum_key"]
    assert dict(zip(keys.tolist(), score.note_ids, strict=True)) == {80: "n0", 60: "n1", 70: "n2"}
    assert score.remarks == ("1 note read as drums by bank alone, as the file does not say that it is XG",)


def test_guesses_are_counted(tmp_path):
    unended = [note(0, 1, 60)[0], note(1, 1, 62)[0], note(1, 1, 36, 9)[0]]
    score = score_of(tmp_path, [meta(0, "time_signature", numerator=0), meta(0, "set_tempo", tempo=0), *unended])
    assert score.remarks == (
        "2 pitched notes with no end, read as a sixteenth",
        "1 impossible time signature left out",
        "1 impossible tempo left out",
    )


def sung(texts, kind="lyrics", quarters=None):
    return [meta(quarter, kind, text=text) for quarter, text in zip(quarters or range(len(texts)), texts, strict=True)]


def words(score):
    return "".join("|" * s.starts_line + s.text + " " * s.ends_word for s in score.lyrics).strip()


@pytest.mark.parametrize(
    ("kind", "texts", "read"),
    [
        ("text", ["\\Row", " your", " lit", "tle", "/boat", " and/or"], "|Row your little |boat and/or"),
        ("lyrics", ["Row ", "your ", "lit", "tle\r", "boat\n"], "|Row your little |boat"),
        ("lyrics", ["Row", "lit-", "tle", "\r", "boat", "_"], "|Row little |boat"),
        ("lyrics", ["Row", "lit", "-tle", "boat"], "Row little boat"),
        ("lyrics", ["<Row ", "lit", "tle/", "boat"], "|Row little |boat"),
        ("lyrics", ["{@LATIN}{#Artist=", "X}{#}Row ", "lit[a", "b]tle\\r", "\\[boat\\]"], "|Row little |[boat]"),
    ],
    ids=["kar", "returns", "hyphens", "leading hyphens", "XF", "display extensions"],
)
def test_words_and_lines(tmp_path, kind, texts, read):
    header = sung(["@KMIDI KARAOKE FILE", "@TA Song", "@TIts Author"], "text", [0] * 3) if kind == "text" else []
    score = score_of(tmp_path, header, sung(texts, kind), tune(range(8)))
    assert (words(score), score.title, score.remarks) == (read, "A Song" if header else "", ())


def test_comments_are_not_words_and_words_given_twice_count_once(tmp_path):
    assert not score_of(tmp_path, sung(["Intro", "Verse", "rit.", "Coda"], "text"), tune(range(4))).lyrics
    texts = ["/a", " b", "/c", "/d"]
    assert words(score_of(tmp_path, sung(texts, "text"), tune(range(4)))) == "|a b |c |d"
    assert words(score_of(tmp_path, sung(texts, "text"), sung(texts), sung(texts), tune(range(4)))) == "|a b |c |d"


def test_a_syllable_without_a_note_is_kept(tmp_path):
    score = score_of(tmp_path, sung(["a ", "b ", "c ", "d "], quarters=[0, 0.4, 1, 2]), tune(range(3)))
    assert [(syllable.note_index, syllable.text) for syllable in score.lyrics] == [(0, "a b"), (1, "c"), (2, "d")]
    assert score.remarks == ("1 syllable with no note of its own, given to the nearest",)


@pytest.mark.parametrize("layout", ["one track of words", "a track for each singer"])
def test_each_singer_of_a_duet_has_their_words(tmp_path, layout):
    first, second = [0, 1, 2, 3, 7, 8], [4, 5, 6]
    one, other = sung("abcdhi", quarters=first), sung("efg", quarters=second)
    band = tune([beat / 2 for beat in range(40)], 2, 40)
    tracks = (
        [one + other, tune(first), tune(second, 1)]
        if layout[0] == "o"
        else [one + tune(first), other + tune(second, 1)]
    )
    score = score_of(tmp_path, *tracks, band)
    assert words(score) == "a b c d e f g h i"
    assert [score.notes["part"][syllable.note_index] for syllable in score.lyrics] == [0, 0, 0, 0, 1, 1, 1, 0, 0]


SONGS = [
    ("utf-8", "ゆうべの月が Été", ""),
    ("cp932", "ゆうべの月が山の上に出て ソラは表にひかる", "cp932"),  # Two of these end in a backslash's byte.
    ("gbk", "晚上的月亮照在山上我们一起唱歌回家去", "gbk"),
    ("cp950", "晚上的月亮照在山上我們一起唱歌回家去", "cp950"),
    ("cp949", "저녁달이 산위에 떠오르면 우리는 노래하네", "cp949"),
    ("cp1251", "Вечером луна стоит над горой, и мы поём песню", "cp1251"),
    ("cp1253", "Κάθε βράδυ το φεγγάρι βγαίνει πάνω από το βουνό", "cp1253"),
    ("cp1252", "Été à Noël, déjà", ""),
    ("cp1252", "Hyvää päivää äiti", ""),
]


@pytest.mark.parametrize(("encoding", "text", "guess"), SONGS, ids=[song[0] for song in SONGS])
def test_legacy_encodings(tmp_path, encoding, text, guess):
    name = meta(0, "track_name", name=text[:2])
    score = score_of(tmp_path, [name, *sung(text), *tune(range(len(text)))], encoding=encoding)
    assert (words(score).replace(" ", ""), score.parts[0].name) == (text.replace(" ", ""), text[:2])
    assert [guess in remark for remark in score.remarks] == [True] * bool(guess)
    assert decode_text(text.encode(encoding), "a.abc") == text


def test_a_declared_encoding_needs_no_evidence(tmp_path):
    score = score_of(tmp_path, sung(["{@JP}ラ", "ラ", "ル"]) + tune(range(3)), encoding="cp932")
    assert (words(score), score.remarks) == ("ラ ラ ル", ())


@pytest.mark.parametrize(
    "cell", ["é", "Ü", "Violão", "Coração não é", "Þú ert það", "n°1 ½", "“Air” 5 €", "ää", "l\u2019été"]
)
def test_a_short_table_in_windows_1252_is_not_taken_for_another_code_page(cell):
    text = f"case,score\n{cell},a.mid\n"
    assert decode_text(text.encode("cp1252"), "a.csv") == text


@pytest.mark.parametrize("name", ["Flöte", "määrätty", "kääntäjä", "jäsentää", "löytämään"])
def test_a_lone_western_track_name_is_not_taken_for_another_script(tmp_path, name):
    score = score_of(tmp_path, [meta(0, "track_name", name=name), *tune(range(2))], encoding="cp1252")
    assert (score.parts[0].name, score.remarks) == (name, ())
