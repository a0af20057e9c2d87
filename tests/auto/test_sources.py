"""The aligner takes a performance from any source, and what it hears with is a value that is passed in."""

from dataclasses import dataclass, replace

import numpy as np
import pytest
from performing import RATE_HZ, play

from agogic.aligner import align_performance
from agogic.audio.recording import Recording
from agogic.methods.base import Request
from agogic.performance import posteriorgram as grams
from agogic.performance.listening import listen
from agogic.performance.model import LEVEL_COUNT, Performance
from agogic.performance.network import shipped_networks


@dataclass
class Notes:
    """A `Detail` with no sound behind it."""

    seconds: np.ndarray
    pitches: np.ndarray

    def roll(self, frame_seconds, lead_frames):
        starts, count = self.seconds / frame_seconds + lead_frames, int((self.seconds.max() + 1) / frame_seconds)
        return grams.written_roll(
            grams.columns_of(self.pitches), starts, starts + 0.3 / frame_seconds, frame_count=count
        )

    def posteriors(self, strips):
        roll = self.roll(0.01, 0.5)
        columns = np.repeat(grams.columns_of(strips.pitches), strips.frame_counts)
        return roll[:, columns, strips.frames().clip(0, roll.shape[2] - 1)]

    def levels(self, frames):
        return np.zeros((LEVEL_COUNT, len(frames)), np.float32)


def test_a_list_of_notes_is_followed_through_a_cut(prepared):
    score, _ = prepared()
    take = play(score, [*range(12), *range(20, 32)])
    notes = Notes(take.seconds, take.pitches)
    roll = notes.roll(grams.FRAME_SECONDS, 0.125)
    performance = Performance("notes", take.seconds.max() + 1, roll, np.zeros(roll.shape[2]), roll[0].sum(0), notes, "")
    timing = align_performance(score, performance, Request())
    assert timing.onset_seconds == pytest.approx(take.seconds, abs=0.003)


def test_other_networks_hear_otherwise_and_have_another_fingerprint(prepared):
    recording, usual = Recording("take", play(prepared()[0], range(2)).samples, RATE_HZ), shipped_networks()
    deaf = usual._replace(coarse=replace(usual.coarse, readout=usual.coarse.readout * 0))
    heard = listen(recording, deaf)
    assert np.all(heard.posteriorgram[:, : grams.PERCUSSION] == 0.5)
    assert heard.listener != listen(recording).listener
