"""`read_score` and `listen`, whose objects stand in for paths."""

import json
import pickle

import pytest
import soundfile
from made_results import timing_of

import agogic
from agogic import demo
from agogic.papers import enguehard


@pytest.fixture(scope="module")
def paths(tmp_path_factory):
    return demo.write_inputs(tmp_path_factory.mktemp("demo"))


@pytest.fixture(scope="module")
def opening(paths):
    """The first eight bars and their sound."""
    return agogic.read_score(paths[0], measures="1-8"), agogic.listen(paths[1], start=0.2, end=10.5)


def test_objects_give_the_same_files_as_paths(paths, opening, tmp_path):
    endings = (".json", ".csv", ".mid", ".match", ".wav", ".html")
    agogic.align(*paths, measures="1-8", start=0.2, end=10.5).save(*(tmp_path / f"a{one}" for one in endings))
    agogic.align(*pickle.loads(pickle.dumps(opening))).save(*(tmp_path / f"b{one}" for one in endings))
    for ending in endings:
        assert (tmp_path / f"a{ending}").read_bytes() == (tmp_path / f"b{ending}").read_bytes(), ending
    with pytest.raises(agogic.InputError, match="this is an input"):
        agogic.align(*opening).save(paths[1])


def test_aligning_again_neither_decodes_nor_listens_nor_reads(paths, opening, monkeypatch):
    whole, audio = agogic.read_score(paths[0]), opening[1]
    first = agogic.align(*opening)
    for function in ("audio.decode.read_audio", "audio.pitchgram.pitchgram", "score.read.read_score"):
        monkeypatch.setattr(f"agogic.{function}", lambda *_, name=function, **__: pytest.fail(name))
    seconds = round(first.seconds_at(measure=5) + 0.15, 2)
    moved = agogic.align(opening[0], audio, anchors=[{"measure": 5, "beat": 1, "seconds": seconds}], force=True)
    assert moved.seconds_at(measure=5) == pytest.approx(seconds, abs=0.02)
    assert agogic.align(*opening, anchors=moved.anchors, force=True).notes.tolist() == moved.notes.tolist()
    narrowed = agogic.align(whole, audio, measures="1-8")
    assert (narrowed.notes.tolist(), narrowed.inputs.measures) == (first.notes.tolist(), "1-8")
    assert whole.inputs.measures is None


def test_a_papers_method_gets_samples_at_its_own_rate_decoded_once(opening, monkeypatch):
    heard = []

    def answer(score, recording, request):
        heard.append(recording)
        return timing_of(score, quarter_seconds=0.1)

    monkeypatch.setattr(enguehard, "align", answer)
    for _ in range(2):
        agogic.align(*opening, method="cpd")
    assert heard[0] is heard[1]
    assert (heard[0].rate_hz, heard[0].start_seconds) == (enguehard.RATE_HZ, pytest.approx(0.2, abs=1e-3))


def test_an_array_that_was_listened_to_can_be_heard_again_after_loading(paths, opening, tmp_path):
    samples, rate_hz = soundfile.read(paths[1])
    audio = agogic.listen(samples, sample_rate=rate_hz, end=10.5)
    agogic.align(opening[0], audio).save(tmp_path / "a.json", tmp_path / "a.wav")
    assert list(json.loads((tmp_path / "a.json").read_text())["inputs"]) == ["score"]
    agogic.load(tmp_path / "a.json", score=opening[0], audio=audio).save(tmp_path / "b.wav")
    assert (tmp_path / "a.wav").read_bytes() == (tmp_path / "b.wav").read_bytes()


@pytest.mark.parametrize(
    "option", [{"start": 1}, {"track": 2}, {"sample_rate": 8000}, {"measures": "1-4"}, {"number": 2}]
)
def test_an_option_that_comes_too_late_is_refused(opening, option):
    with pytest.raises(agogic.InputError, match=f"{next(iter(option))}: .*agogic.(listen|read_score)"):
        agogic.align(*opening, **option)


def test_a_misspelt_option_is_refused(opening):
    with pytest.raises(TypeError, match="unexpected keyword argument 'meassures'"):
        agogic.align(*opening, meassures="1-4")
