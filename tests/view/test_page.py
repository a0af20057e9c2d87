"""What can be checked of the page without a browser."""

import json
import os
import re
import shutil
import subprocess
import sys

import pytest
from made_results import alignment_of, scale_score, timing_of
from shared_data import shared_path
from view_pieces import BARS, data_of, perform, write_song

import agogic
from agogic.cli import main
from agogic.score.engraving import engraving_source
from agogic.score.model import Movement
from agogic.score.read import read_score
from agogic.score.timeline import Passage
from agogic.view import drawing, page, sound
from agogic.view.engraving import engrave
from agogic.view.notebook import notebook_html
from agogic.view.roll import piano_roll
from agogic.view.sheet import Notehead


def noteheads_of(score):
    indices = score.notes["measure_index"].tolist()
    return {note_id: Notehead(number, indices[number]) for number, note_id in enumerate(score.note_ids)}


def assert_shows_every_note_and_measure(sheet, score):
    for systems in sheet.layouts.values():
        heads = {int(head) for system in systems for head in re.findall(r'data-head="(\d+)"', system.svg)}
        assert heads == set(range(len(score.notes)))
        measures = [m for system in systems for bar in system.bars for m in range(bar.first_measure, bar.stop_measure)]
        assert measures == list(range(len(score.measures)))


def crash(*_):
    os._exit(139)


@pytest.mark.parametrize(
    "name",
    [
        "lc5001870.mxl",
        "lc5001965.mxl",
        "24a-GraceNotes.xml",
        "46d-PickupMeasure-ImplicitMeasures.xml",
        "73a-Percussion.xml",
        "hello_timewise.xml",
        "test_unfold_complex.mei",
        "double_repeat_example.krn",
        "english.abc",
    ],
)
def test_real_scores_are_engraved_whole(name):
    path, number = shared_path("scores", name), 1 if name.endswith(".abc") else None
    score = read_score(path, number=number)
    assert_shows_every_note_and_measure(engrave(engraving_source(path, number=number), noteheads_of(score)), score)


@pytest.mark.parametrize("name", ["test11.mid", "1_funk-groove1_138_beat_4-4.mid"])
def test_a_piano_roll_is_whole(name):
    score = read_score(shared_path("scores", name))
    assert_shows_every_note_and_measure(piano_roll(score, noteheads_of(score)), score)


def test_only_the_movements_that_were_played_are_shown():
    score = scale_score(12, movements=tuple(Movement("", first) for first in (0, 3, 6, 9)))
    second, third = (alignment_of(timing_of(score, [Passage(*span)])) for span in ((16, 20), (24, 36)))
    assert drawing.shown_measures([second]) == range(3, 6)
    assert drawing.shown_measures([third, second]) == range(3, 9)
    assert drawing.shown_measures([alignment_of(timing_of(scale_score(12), [Passage(16, 20)]))]) == range(12)


@pytest.mark.parametrize("split_count", [0, 40])
def test_a_few_bars_of_a_long_score_are_engraved_whole_and_alone(tmp_path, split_count):
    path = write_song(tmp_path / "long.musicxml", bars=BARS[:2] * 75, plain=True)
    sign = r'<barline location="middle"><repeat direction="backward"/></barline>\g<0>'
    path.write_text(re.sub(r'<note id="n\d+-3"', sign, path.read_text(), count=split_count or -1))
    score, shown = read_score(path), range(100, 104)
    assert len(score.measures) == 150 + split_count
    source = engraving_source(path, measures=shown)
    assert source.count("<note ") < 400
    (systems,) = engrave(source, noteheads_of(score), [2000], shown).layouts.values()
    heads = {int(head) for system in systems for head in re.findall(r'data-head="(\d+)"', system.svg)}
    measures = [bar.first_measure for system in systems for bar in system.bars]
    assert set(shown) <= set(measures) and len(systems) <= 2
    assert heads == {number for number, index in enumerate(score.notes["measure_index"]) if index in measures}


def test_bars_are_counted_through_a_multi_bar_rest(tmp_path):
    path = write_song(tmp_path / "rests.musicxml", bars=("C4 D4 E4 F4",) * 3)
    rest = '<note><rest measure="yes"/><duration>4</duration></note>'
    style = "<attributes><measure-style><multiple-rest>3</multiple-rest></measure-style></attributes>"
    rests = "".join(f'<measure number="r{n}">{style * (n == 0)}{rest}</measure>' for n in range(4))
    path.write_text(path.read_text().replace('<measure number="2">', rests + '<measure number="2">'))
    score = read_score(path)
    assert_shows_every_note_and_measure(engrave(engraving_source(path), noteheads_of(score)), score)


def test_only_the_systems_around_the_wanted_measures_are_drawn(tmp_path):
    path = write_song(tmp_path / "long.musicxml", bars=("C4 D4 E4 F4",) * 60, plain=True)
    source, heads = engraving_source(path), noteheads_of(read_score(path))
    whole, clip = (engrave(source, heads, [1150], measures).layouts[1150] for measures in (None, range(30, 35)))
    assert len(clip) < len(whole) / 3 and all(system in whole for system in clip)
    assert {*range(30, 35)} <= {bar.first_measure for system in clip for bar in system.bars}


def test_beams_with_no_number_are_drawn(tmp_path):
    path = write_song(tmp_path / "song.musicxml", bars=("C4 D4",))
    text = path.read_text().replace("<divisions>1", "<divisions>2")
    for place in ("begin", "end"):
        text = text.replace("<type>quarter</type>", f"<type>eighth</type><beam>{place}</beam>", 1)
    (system,), *_ = engrave(text, {"n1-1": Notehead(0, 0)}).layouts.values()
    assert system.svg.count("<polygon") == 1


def test_a_scores_own_links_and_drawings_are_left_out():
    figure = '<svg xmlns="http://www.w3.org/2000/svg"><script>f()</script><image href="a.png"/><g onclick="f()"/></svg>'
    source = f"""<mei xmlns="http://www.music-encoding.org/ns/mei" meiversion="5.0"><music><body><mdiv><score>
        <scoreDef><staffGrp><staffDef n="1" lines="5" clef.shape="G" clef.line="2"/></staffGrp></scoreDef>
        <section><measure><staff n="1"><layer><note xml:id="a" pname="c" oct="4" dur="1" color="url(a.png)"/></layer>
        </staff><dir staff="1" tstamp="1"><fig>{figure}</fig>words</dir></measure></section>
        </score></mdiv></body></music></mei>"""
    (system,), *_ = engrave(source, {"a": Notehead(0, 0)}).layouts.values()
    assert "words" in system.svg
    assert not re.search(r"script|onclick|a\.png", system.svg)


def test_a_crash_of_the_engraver_gives_a_piano_roll_and_says_so(steady, monkeypatch):
    monkeypatch.setattr(drawing, "engrave", crash)
    html = page.page_html(steady)
    assert drawing.NOT_ENGRAVED in html
    assert all('class="roll"' in systems[0]["svg"] for systems in data_of(html)["layouts"].values())


def test_the_sound_of_a_long_or_crowded_page_is_thinned_to_stay_mailable():
    assert sound.bit_rate(600) == 96_000
    assert all(sound.bit_rate(seconds) / 8 * seconds <= sound.BUDGET_BYTES for seconds in range(60, 2000, 60))


def test_view_puts_performances_on_one_page_and_finds_moved_audio(song, steady, tmp_path, capsys):
    perform(song, tmp_path / "quick.wav", quarter_seconds=0.3).save(tmp_path / "b.json")
    steady.save(tmp_path / "a.json")
    moved = shutil.move(tmp_path / "quick.wav", tmp_path / "moved.wav")
    words = ["view", str(tmp_path / "a.json"), str(tmp_path / "b.json"), "-o", str(tmp_path / "both.html")]
    assert main(words) == 1
    assert "quick.wav: the audio file is no longer there" in capsys.readouterr().err
    assert not (tmp_path / "both.html").exists()
    assert "no longer there" in notebook_html(agogic.load(tmp_path / "b.json"))
    assert main([*words, "--audio", str(moved)]) == 0
    takes = data_of((tmp_path / "both.html").read_text(encoding="utf-8"))["takes"]
    assert [(take["name"], take["seconds"]) for take in takes] == [("steady", 22), ("moved", 14)]


def test_view_refuses_different_scores_and_other_endings(steady, tmp_path, capsys):
    other = write_song(tmp_path / "other.musicxml", bars=("C4 D4 E4 F4",))
    perform(other, tmp_path / "other.wav").save(tmp_path / "b.json")
    steady.save(tmp_path / "a.json")
    assert main(["view", str(tmp_path / "a.json"), str(tmp_path / "b.json"), "-o", str(tmp_path / "x.html")]) == 1
    assert "other: aligned with another score than steady" in capsys.readouterr().err
    assert main(["view", str(tmp_path / "a.json"), "-o", str(tmp_path / "a.json")]) == 1
    assert agogic.load(tmp_path / "a.json").form == steady.form


@pytest.mark.parametrize(("output", "expected"), [("a.csv", []), ("a.html", []), ("a.png", ["matplotlib"])])
def test_only_what_is_asked_for_is_imported(steady, tmp_path, output, expected):
    steady.save(tmp_path / "a.json")
    program = (
        f"import sys, agogic; agogic.load('a.json').save({output!r});"
        "print(*sorted({'matplotlib', 'matplotlib.pyplot', 'verovio'} & set(sys.modules)))"
    )
    printed = subprocess.run([sys.executable, "-c", program], cwd=tmp_path, check=True, capture_output=True, text=True)
    assert printed.stdout.split() == expected


def test_a_tremolos_strokes_light_its_one_notehead_on_the_page_and_in_the_timemap(tmp_path):
    song = write_song(tmp_path / "song.musicxml", bars=("C4 E4 G4 E4",))
    tremolo = '<notations><ornaments><tremolo type="single">2</tremolo></ornaments></notations><lyric>'
    song.write_text(song.read_text().replace("<lyric>", tremolo))
    alignment = perform(song, tmp_path / "a.wav")
    data = data_of(page.page_html(alignment))
    drawn = [int(head) for head in re.findall(r'data-head="(\d+)"', data["layouts"]["3000"][0]["svg"])]
    assert data["takes"][0]["lights"]["heads"] == drawn[:1] * 4 + drawn[1:]
    alignment.save(tmp_path / "a.timemap.json")
    entries = json.loads((tmp_path / "a.timemap.json").read_text())
    assert [entry["on"] for entry in entries[:5]] == [["n1-1"]] * 4 + [["n1-2"]]


def test_a_bar_with_a_repeat_sign_inside_is_one_bar_on_the_page(tmp_path):
    song = write_song(tmp_path / "song.musicxml", bars=BARS[:2])
    sign = '<barline location="middle"><repeat direction="backward"/></barline>'
    song.write_text(song.read_text().replace('<note id="n1-3">', sign + '<note id="n1-3">'))
    (system,) = data_of(page.page_html(perform(song, tmp_path / "a.wav")))["layouts"]["3000"]
    assert [bar[:2] for bar in system["bars"]] == [[0, 2], [2, 3]]
