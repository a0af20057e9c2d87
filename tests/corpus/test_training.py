import csv

import numpy as np
import pytest
from corpus_cases import Counting, die, write_collection

import agogic
from agogic import AgogicError, InputError
from agogic.cli import main
from agogic.corpus.resident import Resident
from agogic.corpus.workers import open_workers
from agogic.methods.model import load_model


@pytest.fixture
def manifest(tmp_path):
    return write_collection(tmp_path / "in")


def test_the_command_writes_a_model_its_history_and_the_alignments(manifest, tmp_path):
    model, table, picture, folder = (tmp_path / name for name in ("m.npz", "h.csv", "h.svg", "aligned"))
    words = ["train", manifest, "--method", "alt", "-o", model, "--history", table, "--history", picture]
    assert main([*map(str, words), "--alignments", str(folder), "--jobs", "2"]) == 0
    with table.open() as file:
        losses = [float(row["onset_loss_seconds"]) for row in csv.DictReader(file)]
    assert losses[-1] < min(losses[0], 0.1)
    assert agogic.evaluate(manifest, folder).overall.mean_ms == pytest.approx(1000 * losses[-1], abs=1)
    assert "<svg" in picture.read_text()
    assert agogic.align(manifest.with_name("a.mid"), manifest.with_name("a.wav"), model=model).method == "alt"

    alone = agogic.train(manifest, method="alt", jobs=1).model
    assert all(np.array_equal(array, load_model(model).arrays[name]) for name, array in alone.arrays.items())


def test_tuning_trains_with_the_best_weights_and_draws_its_map(manifest, tmp_path):
    training = agogic.train(manifest, method="alt", tune=True, tune_map=tmp_path / "map.png", jobs=1)
    assert training.history[-1].onset_loss_seconds == pytest.approx(training.tuning.onset_loss_seconds.min())
    assert (tmp_path / "map.png").read_bytes().startswith(b"\x89PNG")


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"method": "cpd"}, "not a method that learns"),
        ({"method": "clgt"}, "line 2: clgt learns from labels"),
        ({"tune": True}, "tuning needs a truth"),
        ({"tune_map": "map.png"}, "add --tune"),
        ({"output": "model.txt"}, "must end in .npz"),
        ({"history": "in/manifest.csv"}, "this is an input"),
        ({"history": "x.png", "model_plot": "x.png"}, "two outputs"),
    ],
)
def test_refused_before_any_work(manifest, monkeypatch, options, message):
    monkeypatch.chdir(manifest.parent.parent)
    monkeypatch.setattr("agogic.corpus.training.open_workers", None)
    manifest.write_text("score,audio\na.mid,a.wav\n")
    with pytest.raises(InputError, match=message):
        agogic.train(manifest, **{"method": "alt", **options})


def test_a_bad_pair_is_named_and_an_earlier_model_is_kept(manifest, tmp_path):
    manifest.with_name("b.wav").write_text("not sound")
    (tmp_path / "m.npz").write_text("earlier")
    with pytest.raises(InputError, match=r"b\.wav"):
        agogic.train(manifest, tmp_path / "m.npz", method="alt", jobs=1)
    assert (tmp_path / "m.npz").read_text() == "earlier"


def test_states_stay_on_their_workers_and_are_rebuilt_after_a_death(tmp_path):
    with open_workers(2, None) as workers:
        Counting.check(Resident(workers, Counting.SOURCES, [1] * len(Counting.SOURCES)), tmp_path)


def test_a_step_that_always_kills_its_worker_ends_the_training():
    with open_workers(1, None) as workers:
        corpus = Resident(workers, [str], [1])
        corpus.load(1, str)
        with pytest.raises(AgogicError, match=r"worker died.*3 times"):
            corpus.map(lambda _: die())
