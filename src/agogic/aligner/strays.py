"""A wider search for the notes of a chord that were not heard with it: it may be rolled, though not marked so."""

import numpy as np

from agogic.aligner.attacks import Attacks
from agogic.aligner.heard import Heard
from agogic.aligner.reading import Reading
from agogic.audio.pitchgram import FRAME_SECONDS
from agogic.performance import roll as rolls
from agogic.performance.network import COARSE_POOLING, ONSET, Strips
from agogic.search.band import Band
from agogic.search.hidden_tempo import quantile_frames, share_near

UNHEARD_CLARITY = 0.15
MOST_SECONDS = 4.0
APART_SECONDS = 0.06  # From a neighbouring event, whose own partials could be taken for the note.
EARLIEST_SECONDS = 0.5  # A roll may begin before the beat.
PROMISING_ONSET = 0.15
FOUND_CLARITY = 0.45
STRAY_SHARE_NEAR = 0.8  # It has no posterior, and may be another note.


def with_strays(attacks: Attacks, reading: Reading, heard: Heard) -> Attacks:
    events, columns, note_attacks = reading.attacks
    times = attacks.event_seconds
    earliest = np.maximum(np.r_[0, times[:-1]] + APART_SECONDS, times - EARLIEST_SECONDS)[events]
    following = np.r_[times[1:], heard.fine_frame_count * FRAME_SECONDS]
    latest = np.minimum(following - APART_SECONDS, times + MOST_SECONDS)[events]
    # Only one player's chord can be rolled.
    score = reading.timeline.score
    players = reading.note_events * len(score.parts) + score.notes["part"][reading.timeline.note_index]
    _, chords, sizes = np.unique(players, return_inverse=True, return_counts=True)
    in_chord = (np.bincount(note_attacks, sizes[chords] > 1) > 0) & (columns != rolls.PERCUSSION)
    lost = np.flatnonzero(in_chord & (attacks.clarity < UNHEARD_CLARITY) & (latest - earliest > 0.2))
    # The longer frames, which are already there for every pitch, say where to listen.
    firsts = ((earliest[lost] - rolls.CENTRE_SECONDS) / rolls.FRAME_SECONDS + 1).astype(int)
    stops = ((latest[lost] - rolls.CENTRE_SECONDS) / rolls.FRAME_SECONDS + 1).astype(int)
    windows = zip(columns[lost], firsts, stops, strict=True)
    peaks = firsts + np.array([heard.roll[ONSET, column, first:stop].argmax() for column, first, stop in windows], int)
    promising = heard.roll[ONSET, columns[lost], peaks] > PROMISING_ONSET
    lost, peaks = lost[promising], peaks[promising]
    if not len(lost):
        return attacks
    strips = Strips(
        columns[lost] + rolls.LOWEST_PITCH, (peaks - 1) * COARSE_POOLING, np.full(len(lost), 3 * COARSE_POOLING)
    )
    band = Band(strips.first_frames, strips.offsets)
    likelihoods = heard.closely(strips)[ONSET].astype(float)
    frames = quantile_frames(band, likelihoods, 0.5)
    clarity = share_near(band, likelihoods, frames, 0.03 / FRAME_SECONDS)
    found = clarity > FOUND_CLARITY + 3 * attacks.clarity[lost]
    seconds, near = attacks.seconds.copy(), attacks.share_near.copy()
    seconds[lost[found]], near[lost[found]] = frames[found] * FRAME_SECONDS, STRAY_SHARE_NEAR
    return attacks._replace(seconds=seconds, share_near=near)
