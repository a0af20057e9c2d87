import json
from pathlib import Path

import numpy as np
import pytest

import agogic
from agogic.result.written import note_index

SAMPLE = Path(__file__).with_name("version1") / "song.json"
ENDINGS = (
    *(".csv", ".mid", ".txt", ".sv.csv", ".match", ".timemap.json", ".vtt", ".lrc", ".srt"),
    *(".played.csv", ".played.mid", ".alphatab.json", ".soundslice.json"),
)


def test_version_1_opens_whole():
    alignment = agogic.load(SAMPLE)
    assert (alignment.title, alignment.method, alignment.form) == ("Song", "auto", "1-2, 1")
    assert alignment.notes[2].tolist() == (15.0, 15.5, 64, 4.0, "2", 1, 1.0, 1, "Voice", "c", 0.25, "unsure", 0, 0)
    assert alignment.notes["pitch"][3] == -1
    assert alignment.beats[1].tolist() == (13.5, 14.0, 1.0, "1", 0, 2.0, 1, 0.9, 120.0, -20.0)
    assert alignment.measures["pass"].tolist() == [1, 1, 2]
    assert (alignment.transposition_semitones, alignment.tuning_cents, alignment.drift_cents) == (-12, 7.5, -30)
    assert alignment.anchors == ((0, None, 13), (0, 2, 20))
    assert alignment.unplayed == (("3", 8, 12),)
    assert alignment.unmatched == ((17, 20),)
    assert alignment.ambiguities == ((20, 22, 8, "3"),)
    assert alignment.doubtful == (("2", 1, 15, 17),)
    assert (alignment.inputs.start, alignment.options) == (12, {"force": True, "settings": {}})
    assert alignment.seconds_at(measure=1, beat=2, pass_number=2) == 20.5
    assert note_index(alignment, alignment.inputs.score()).tolist() == [0, 1, 2, 3, 0, 1]


@pytest.mark.parametrize(
    ("stored", "form", "doubtful", "unplayed"), [("2", "1-1b, 1", "1b", "3"), ("3", "1-2, 1", "2", "2b")]
)
def test_version_1_loses_its_bars_called_x1(tmp_path, stored, form, doubtful, unplayed):
    (tmp_path / "a.json").write_text(SAMPLE.read_text().replace(f'"{stored}"', '"X1"'))
    alignment = agogic.load(tmp_path / "a.json")
    assert (alignment.form, alignment.doubtful[0].bars, alignment.notes["measure"][2]) == (form, doubtful, doubtful)
    assert (alignment.unplayed[0].bars, alignment.ambiguities[0].other_measure) == (unplayed, unplayed)
    alignment.save(tmp_path / "b.json")
    assert '"X1"' not in (tmp_path / "b.json").read_text()


def test_number_1_of_version_1_meant_a_whole_musicxml_file(tmp_path):
    (tmp_path / "a.json").write_text(SAMPLE.read_text().replace('"number": null', '"number": 1'))
    assert '"number": 1' in (tmp_path / "a.json").read_text()
    assert agogic.load(tmp_path / "a.json").inputs.number is None


def test_saving_again_loses_nothing(tmp_path):
    agogic.load(SAMPLE).save(tmp_path / "again.json", *(tmp_path / f"a{ending}" for ending in ENDINGS))
    agogic.load(tmp_path / "again.json").save(*(tmp_path / f"b{ending}" for ending in ENDINGS))
    for ending in ENDINGS:
        assert (tmp_path / f"a{ending}").read_bytes() == (tmp_path / f"b{ending}").read_bytes()
    before, after = (json.loads(path.read_text()) for path in (SAMPLE, tmp_path / "again.json"))
    before["options"] |= {"track": None, "pages": None}
    count = len(before["notes"]["seconds"])
    before["notes"] |= {"status": ["unsure"] * count, "staff": [None] * count, "voice": [None] * count}
    assert {name for name in before if before[name] != after[name]} <= {"inputs", "agogic_version", "format_version"}


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ("seconds,pitch\n", "not an alignment's JSON"),
        ("[" * 100_000, "not an alignment's JSON"),
        ('[{"tstamp": 0}]', "not an alignment"),
        ('{"format": "agogic alignment", "format_version": 4, "agogic_version": "9.0"}', r"later agogic \(format 4\)"),
        ('{"format": "agogic alignment", "format_version": 1}', "damaged: it has no 'options'"),
    ],
    ids=["csv", "deep", "timemap", "later", "cut"],
)
def test_other_files_are_named(tmp_path, text, cause):
    (tmp_path / "a.json").write_text(text)
    with pytest.raises(agogic.InputError, match=f"a.json: .*{cause}"):
        agogic.load(tmp_path / "a.json")


@pytest.mark.parametrize("column", ["cents", "key_up_seconds", "pedal", "quarter"])
@pytest.mark.parametrize("number", ["1e300", "1e999", "Infinity"])
def test_an_impossible_number_in_what_was_played_is_refused(tmp_path, column, number):
    document = json.loads(agogic.export.content(agogic.load(SAMPLE), tmp_path / "a.json"))
    document["played"][column][0] = "here"
    (tmp_path / "a.json").write_text(json.dumps(document).replace('"here"', number))
    with pytest.raises(agogic.InputError, match=r"a\.json: "):
        agogic.load(tmp_path / "a.json")


def test_what_was_not_measured_is_missing_in_a_data_frame():
    assert agogic.load(SAMPLE).to_pandas("played")[["velocity", "staff", "cents"]].isna().all(axis=None)


@pytest.mark.filterwarnings("error::RuntimeWarning")
@pytest.mark.parametrize("is_present_version", [False, True])
def test_damage_anywhere_gives_only_our_own_error(tmp_path, is_present_version):
    text = agogic.export.content(agogic.load(SAMPLE), SAMPLE) if is_present_version else SAMPLE.read_text()
    random = np.random.default_rng(0)
    refused = 0
    for _ in range(300):
        node = document = json.loads(text)
        while True:
            key = list(node)[random.integers(len(node))] if isinstance(node, dict) else random.integers(len(node))
            if not (isinstance(node[key], dict | list) and node[key] and random.random() < 0.8):
                break
            node = node[key]
        node[key] = [None, "x", -1, 0, 1e300, [], {}, [1]][random.integers(8)]
        (tmp_path / "a.json").write_text(json.dumps(document))
        try:
            alignment = agogic.load(tmp_path / "a.json", score=SAMPLE.with_suffix(".musicxml"))
            alignment.summary()
            for ending in (".json", *ENDINGS):
                agogic.export.content(alignment, tmp_path / f"b{ending}")
        except agogic.InputError:
            refused += 1
    assert refused > 75
