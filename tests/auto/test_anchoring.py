"""Anchors are met exactly, and the rest is aligned around them."""

import numpy as np
import pytest
from performing import errors_seconds, measures, noise, play
from score_files import written

from agogic.errors import InputError, MismatchError


def anchors(folder, *rows):
    return written(folder, "measure,beat,pass,seconds\n" + "".join(f"{row}\n" for row in rows), "anchors.csv")


@pytest.mark.parametrize("shift", [0.0, 0.25, -1.5, 4.0, 12.0])
def test_an_anchor_is_met_even_against_the_sound(prepared, tmp_path, shift):
    score, align = prepared()
    take = play(score, range(32))
    seconds = round(take.seconds[take.quarters == 48][0] + shift, 3)
    alignment = align(take, anchors=anchors(tmp_path, f"13,1,,{seconds}"))
    notes = alignment.notes
    assert alignment.form == "1-32"
    assert notes["seconds"][notes["quarter"] == 48] == pytest.approx(seconds)
    assert notes["seconds"][notes["quarter"] < 48].max() <= seconds <= notes["seconds"][notes["quarter"] > 48].min()
    far = np.abs(take.seconds - seconds) > 2 + 2 * abs(shift)
    assert errors_seconds(alignment, take)[far].max(initial=0) < 0.03


def test_an_anchor_between_notes(prepared, tmp_path):
    score, align = prepared()
    take = play(score, range(32))
    seconds = round(take.seconds[take.quarters == 48][0] + 0.1, 3)
    alignment = align(take, anchors=anchors(tmp_path, f"13,1.5,1,{seconds}"))
    assert alignment.seconds_at(48.5) == pytest.approx(seconds)
    assert errors_seconds(alignment, take).max() < 0.03


@pytest.mark.parametrize("first", [6, 22])
def test_an_anchor_chooses_between_twin_passages(prepared, tmp_path, first):
    twin = measures(10, seed=2)
    score, align = prepared([*measures(4, seed=3), *twin, *measures(6, seed=4), *twin, *measures(4, seed=5)])
    take = play(score, range(21, 29))
    alignment = align(take, anchors=anchors(tmp_path, f"{first + 2},1,,{take.seconds[take.quarters == 92][0]}"))
    assert (alignment.form, alignment.ambiguities) == (f"{first}-{first + 7}", ())


def test_the_pass_is_heeded(prepared, tmp_path):
    bars = measures(12, seed=2)
    score, align = prepared([*bars[:7], f"{bars[7]} :|", *bars[8:]])
    take = play(score, [*range(8), *range(12)])
    seconds = round(take.seconds[take.quarters == 12][-1] + 0.2, 3)
    assert align(take, anchors=anchors(tmp_path, f"4,1,2,{seconds}")).seconds_at(12, pass_number=2) == pytest.approx(
        seconds
    )
    with pytest.raises(InputError, match=r"anchors\.csv, line 2.*pass 5"):
        align(take, anchors=anchors(tmp_path, f"4,1,5,{seconds}"))


def test_anchors_at_odds_with_the_sound_do_not_make_it_the_wrong_piece(prepared, tmp_path):
    score, align = prepared(measures(8, seed=1))
    take = play(score, range(8))
    squeezed = [f"{bar},1,,{0.5 + 1.1 * (bar - 1)}" for bar in range(1, 8)]
    assert align(take, anchors=anchors(tmp_path, *squeezed)).seconds_at(measure=7) == pytest.approx(7.1)
    with pytest.raises(MismatchError):
        align(noise(14, 0.1), anchors=anchors(tmp_path, "1,1,,0.5"))
