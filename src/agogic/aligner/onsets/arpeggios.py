"""A wider search for the notes of a chord that were not heard with it: it may be rolled, though not marked so."""

import numpy as np

from agogic.aligner.onsets.events import ScoreEvents
from agogic.aligner.onsets.note_times import AttackTimes
from agogic.audio.pitchgram import FRAME_SECONDS
from agogic.performance import posteriorgram as grams
from agogic.performance.model import Performance
from agogic.performance.network import COARSE_POOLING, ONSET, Strips
from agogic.search.band import Band
from agogic.search.spreads import Spreads

UNHEARD_CLARITY = 0.15
MOST_SECONDS = 4.0
APART_SECONDS = 0.06  # From a neighbouring event, whose own partials could be taken for the note.
EARLIEST_SECONDS = 0.5  # A roll may begin before the beat.
PROMISING_ONSET = 0.15
FOUND_CLARITY = 0.45
STRAY_SHARE_NEAR = 0.8  # It has no posterior, and may be another note.


def with_arpeggios(attacks: AttackTimes, events: ScoreEvents, performance: Performance) -> AttackTimes:
    owners, columns, note_attacks = events.attacks
    times = attacks.event_seconds
    earliest = np.maximum(np.r_[0, times[:-1]] + APART_SECONDS, times - EARLIEST_SECONDS)[owners]
    following = np.r_[times[1:], performance.frame_count * COARSE_POOLING * FRAME_SECONDS]
    latest = np.minimum(following - APART_SECONDS, times + MOST_SECONDS)[owners]
    # Only one player's chord can be rolled.
    score = events.timeline.score
    players = events.note_events * (len(score.parts) + 1) + score.notes["part"][events.timeline.note_index]
    _, chords, sizes = np.unique(players, return_inverse=True, return_counts=True)
    in_chord = (np.bincount(note_attacks, sizes[chords] > 1) > 0) & (columns < grams.PERCUSSION)
    lost = np.flatnonzero(in_chord & (attacks.clarity < UNHEARD_CLARITY) & (latest - earliest > 0.2))
    # The longer frames, which are already there for every pitch, say where to listen.
    firsts = ((earliest[lost] - grams.CENTRE_SECONDS) / grams.FRAME_SECONDS + 1).astype(int)
    stops = ((latest[lost] - grams.CENTRE_SECONDS) / grams.FRAME_SECONDS + 1).astype(int)
    windows = zip(columns[lost], firsts, stops, strict=True)
    peaks = firsts + np.array(
        [performance.posteriorgram[ONSET, column, first:stop].argmax() for column, first, stop in windows], int
    )
    promising = performance.posteriorgram[ONSET, columns[lost], peaks] > PROMISING_ONSET
    lost, peaks = lost[promising], peaks[promising]
    if not len(lost):
        return attacks
    strips = Strips(
        columns[lost] + grams.LOWEST_PITCH, (peaks - 1) * COARSE_POOLING, np.full(len(lost), 3 * COARSE_POOLING)
    )
    band = Band(strips.first_frames, strips.offsets)
    likelihoods = Spreads(band, performance.detail.posteriors(strips)[ONSET])
    frames = likelihoods.quantile_frames(0.5)
    clarity = likelihoods.share_near(frames, 0.03 / FRAME_SECONDS)
    found = clarity > FOUND_CLARITY + 3 * attacks.clarity[lost]
    seconds, near = attacks.seconds.copy(), attacks.share_near.copy()
    seconds[lost[found]], near[lost[found]] = frames[found] * FRAME_SECONDS, STRAY_SHARE_NEAR
    return attacks._replace(seconds=seconds, share_near=near)
