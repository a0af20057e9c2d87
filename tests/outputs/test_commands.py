import csv
import io
import json
import os
import shutil
import subprocess
import sys
from types import SimpleNamespace

import av
import numpy as np
import pytest
import soundfile
from made_results import timing_of

import agogic
from agogic import demo
from agogic.cli import COMMANDS, main, progress


@pytest.fixture
def asked(tmp_path, monkeypatch):
    """Work in a folder with the demo's inputs, and note what is asked of a method that answers at once."""
    demo.write_inputs(tmp_path)
    monkeypatch.chdir(tmp_path)
    calls = []

    def answer(score, recording, request):
        calls.append(SimpleNamespace(score=score, recording=recording, request=request))
        if request.settings.get("piece") == "wrong" and not request.force:
            raise agogic.MismatchError("minuet.wav: another piece")
        return timing_of(score, quarter_seconds=0.1)

    monkeypatch.setattr("agogic.api.recipe", lambda method: SimpleNamespace(RATE_HZ=16_000, align=answer))
    return calls


def align(*words):
    return main(["align", "minuet.musicxml", "minuet.wav", *words])


def test_the_csv_goes_to_standard_output_and_the_summary_beside_it(asked, capsys):
    assert align("--by", "measure") == 0
    printed = capsys.readouterr()
    assert len(list(csv.DictReader(io.StringIO(printed.out)))) == 64
    assert "1-16, 1-32, 17-32" in printed.err


def test_options_reach_the_method_and_the_json(asked, tmp_path):
    (tmp_path / "anchors.csv").write_text("measure,beat,seconds\n2,1,12\n")
    words = "--measures 1-8 --parts Piano --start 0:10 --end 40 --anchors anchors.csv --set a=1 -o out/a.json"
    assert align(*words.split()) == 0
    (call,) = asked
    assert (call.recording.seconds, call.score.notes["measure_index"].max()) == (30, 7)
    assert (call.request.anchors[0][:3], call.request.settings) == ((3, None, 2), {"a": "1"})
    document = json.loads((tmp_path / "out" / "a.json").read_text())
    assert document["notes"]["seconds"][0] == 11
    assert document["inputs"]["audio"]["path"] == "../minuet.wav"
    assert document["options"]["measures"] == "1-8"
    assert document["anchors"] == [{"quarter": 3, "pass_number": None, "seconds": 12}]


def test_the_wrong_piece_exits_3_and_writes_nothing_unless_forced(asked, tmp_path, capsys):
    assert align("--set", "piece=wrong", "-o", "a.csv") == 3
    assert capsys.readouterr().err == "agogic: minuet.wav: another piece; --force writes a result anyway\n"
    assert not (tmp_path / "a.csv").exists()
    assert align("--set", "piece=wrong", "-o", "a.csv", "--force") == 0
    assert (tmp_path / "a.csv").exists()


@pytest.mark.parametrize(
    ("words", "cause"),
    [
        ("-o a.xlsx", "a.xlsx: the name's ending picks the format"),
        ("-o a.csv -o ./minuet.wav", "minuet.wav: this is an input"),
        ("-o minuet.wav/a.csv", "is not a folder"),
        ("-o a.csv -o a.vtt", "minuet.musicxml: no lyrics"),
        ("--start 9 --end 3", "not after the start"),
        ("--anchors absent.csv", "absent.csv: no such file"),
    ],
)
def test_bad_input_gets_one_line_before_the_work(asked, capsys, words, cause):
    assert align(*words.split()) == 1
    (line,) = capsys.readouterr().err.splitlines()
    assert cause in line
    assert not asked


@pytest.mark.parametrize("words", ["", "realign", "align a", "align a b --start nan", "align a b --method best"])
def test_wrong_usage_exits_2(words):
    with pytest.raises(SystemExit, match="2"):
        main(words.split())


def test_export_later_gives_the_same_files(asked, tmp_path):
    endings = (".csv", ".mid", ".match", ".txt", ".sv.csv", ".timemap.json", ".wav")
    assert align("--end", "30", "-o", "a.json", *(f"-oa{ending}" for ending in endings)) == 0
    assert main(["export", "a.json", *(f"-ob{ending}" for ending in endings)]) == 0
    for ending in endings:
        assert (tmp_path / f"a{ending}").read_bytes() == (tmp_path / f"b{ending}").read_bytes()
    assert main(["export", "a.json", "-o", "a.json"]) == main(["export", "a.json", "-o", "minuet.wav"]) == 1


def test_inputs_that_have_moved_or_changed(asked, tmp_path, capsys):
    def export(*words):
        return main(["export", "a.json", *words]), capsys.readouterr().err

    align("-q", "-o", "a.json")
    shutil.copy("minuet.wav", "copy.wav")
    assert "this is an input" in export("-o", "minuet.wav", "--audio", "copy.wav")[1]
    (tmp_path / "minuet.musicxml").rename("moved.musicxml")
    (tmp_path / "minuet.wav").rename("moved.wav")
    (tmp_path / "minuet.wav").write_text("another take")
    assert export("-o", "a.csv") == (0, "")
    assert "no longer there; say where it is with --score" in export("-o", "a.mid")[1]
    assert "changed since it was aligned" in export("-o", "a.wav")[1]
    assert "not the audio file that was aligned" in export("-o", "a.wav", "--audio", "minuet.wav")[1]
    assert export("-o", "a.mid", "-o", "a.wav", "--score", "moved.musicxml", "--audio", "moved.wav") == (0, "")


def test_an_array_is_aligned_and_can_be_heard(asked, tmp_path):
    samples, rate_hz = soundfile.read("minuet.wav")
    alignment = agogic.align("minuet.musicxml", samples, sample_rate=rate_hz, start=5, end=35)
    alignment.save("a.wav", "a.json")
    assert soundfile.info("a.wav").duration == 30
    with pytest.raises(agogic.InputError, match="--audio"):
        agogic.load("a.json").save("b.wav")
    with pytest.raises(agogic.InputError, match="sample_rate"):
        agogic.align("minuet.musicxml", samples)


def test_a_terminal_gets_a_bar_and_one_notice_of_compilation(monkeypatch, tmp_path):
    from agogic.kernels import kernel

    monkeypatch.setenv("NUMBA_CACHE_DIR", str(tmp_path))
    terminal = io.StringIO()
    terminal.isatty = lambda: True
    monkeypatch.setattr(sys, "stderr", terminal)
    monkeypatch.setattr(progress, "PATIENCE_SECONDS", 0)
    with progress.progress_bar() as report:
        report("searching", 0.5)
        for number in 1, 0.5:
            kernel(lambda number: None)(number)
    assert terminal.getvalue().count(progress.NOTICE) == 1
    assert "searching" in terminal.getvalue()


@pytest.mark.parametrize("command", ["--help", *(f"{name} --help" for name in COMMANDS)])
def test_help_imports_nothing_heavy(command):
    run = subprocess.run([sys.executable, "-X", "importtime", "-m", "agogic", *command.split()], capture_output=True)
    assert run.returncode == 0
    assert b"usage: agogic" in run.stdout
    assert b"numpy" not in run.stderr


def test_the_process_fails_with_one_line_though_the_decoder_had_started(tmp_path):
    words = [sys.executable, "-m", "agogic", "align", *demo.write_inputs(tmp_path), "--start", "500"]
    run = subprocess.run(words, capture_output=True, text=True)
    assert (run.returncode, run.stdout, run.stderr.count("\n")) == (1, "", 1)


def test_the_demo_finds_its_own_performance_and_ends_with_the_page(tmp_path, capsys):
    assert main(["demo", "-o", os.fspath(tmp_path)]) == 0
    assert capsys.readouterr().err.endswith("minuet.html\n")
    alignment = agogic.load(tmp_path / "minuet.json")
    assert alignment.form == "1-16, 1-32"
    assert np.abs(alignment.notes["seconds"] - np.sort(demo.perform().onset_seconds)).mean() < 0.025
    assert (tmp_path / "minuet.html").stat().st_size > 100_000


def test_a_chosen_sound_track_is_aligned_named_and_read_again(asked, capsys):
    with av.open("film.mkv", "w") as container:
        streams = [container.add_stream("pcm_f32le", 8000, layout="mono") for _ in range(2)]
        for stream, hertz in zip(streams, (300, 700), strict=True):
            tone = np.sin(2 * np.pi * hertz * np.arange(8000 * 21) / 8000).astype(np.float32)
            frame = av.AudioFrame.from_ndarray(tone[None], "flt", "mono")
            frame.rate, frame.pts = 8000, 0
            container.mux(stream.encode(frame))

    def hertz_in(samples, rate_hz):
        return np.abs(np.fft.rfft(samples[:rate_hz])).argmax()

    assert main(["align", "minuet.musicxml", "film.mkv", "-o", "a.json"]) == 0
    assert main(["align", "minuet.musicxml", "film.mkv", "--set", "piece=wrong"]) == 3
    assert capsys.readouterr().err.count("track 1 of 2") == 2
    assert main(["align", "minuet.musicxml", "film.mkv", "--track", "2", "-o", "b.json"]) == 0
    assert [hertz_in(call.recording.samples, 16_000) for call in asked] == [300, 300, 700]
    assert "track 1 of 2" in agogic.load("a.json").summary()
    assert main(["export", "b.json", "-o", "b.wav"]) == 0
    assert hertz_in(*soundfile.read("b.wav")) == 700
