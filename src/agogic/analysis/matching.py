"""Pair each written note with a *stroke*: a note that was played, of which the pitch and the time are known."""

from typing import NamedTuple

import numpy as np

from agogic.methods.base import Status, Timing, blank_played
from agogic.score.model import UNPITCHED, Score
from agogic.score.timeline import Timeline
from agogic.search.groups import group_medians
from agogic.search.means import running_median
from agogic.search.pairing import best_pairs
from agogic.search.ranges import spread

DRUM_KEYS = 1000  # Added to a drum's key, to keep it apart from the pitches.
KEY_STRIDE = 1e7  # In seconds or quarters: more than any piece has. It sorts by key, and then by time.
KEY_NOTES = 15  # On either side of a note, those that decide its key. One note in another key is a wrong note.
REACH_SECONDS = 1.0  # Beyond the events on either side, how far from its time a note's own key may be struck.
MOVED_CONFIDENCE = 0.8  # A stroke that lies away from where its note was sought may be another's.
MOST_CANDIDATES = 32
MATCH_NATS, SPREAD_SECONDS = 12.0, 0.05
WRONG_SECONDS = 0.1, 0.5  # How far from a note's time another key stands for it: in a chord, and at most when alone.
UNISON_SECONDS = 0.06
WRONG_INTERVALS = (1, 2, 3, 4, 12)
ORNAMENT_SEMITONES, ORNAMENT_LEAD_SECONDS, ORNAMENT_LAG_SECONDS = 2, 0.4, 0.1
TRILL_STROKES, TRILL_SECONDS = 3, 0.2  # With no sign to go by, a trill has so many strokes, so close together.
PARTIAL_SHARE = 0.5  # Of the written notes. With more than this left over, the score is only part of what was played.


class Matches(NamedTuple):
    played: np.ndarray  # Of PLAYED: the timeline's notes in order, then the added ones. Only pitch and time are filled.
    stroke_index: np.ndarray  # For each of those rows, or -1 for a missed note. A unison may share one.
    is_partial: bool  # The score is only part of what was played, and so the strokes that are left over have no rows.


class _Attacks(NamedTuple):
    """The written notes by key and then by position, with a unison as one."""

    keys: np.ndarray
    seconds: np.ndarray
    events: np.ndarray
    event_seconds: np.ndarray  # For each event, in order.
    of_notes: np.ndarray


def match(timing: Timing, strokes: np.ndarray, *, reach_seconds: float = REACH_SECONDS) -> Matches:
    """`strokes` are in order of time, with the fields seconds, pitch (as it sounds, or UNPITCHED) and drum_key.

    With a negative reach, a note's own stroke must lie well between the events on either side.
    """
    transpositions = steady_transpositions(timing)
    attacks, keys = _attacks_of(timing, transpositions), _keys(strokes, 0)
    own = _own_strokes(attacks, keys, strokes["seconds"], reach_seconds)
    doublings = _doublings(attacks, own, keys, strokes["seconds"])
    is_correct, is_left = own >= 0, ~np.isin(np.arange(len(strokes)), np.r_[own, doublings])
    is_followed = are_followed(timing, strokes["seconds"])
    is_partial = bool(np.sum(is_left & is_followed) > PARTIAL_SHARE * len(own))
    if timing.timeline.score.context:  # What was played outside the chosen measures is no mistake.
        is_left &= is_followed & (strokes["seconds"] >= timing.knot_seconds[0] - WRONG_SECONDS[0])
        is_left &= strokes["seconds"] < timing.knot_seconds[-1] - WRONG_SECONDS[0]
    ornamented = _ornamented_notes(timing, attacks, is_left, keys, strokes["seconds"], is_partial=is_partial)
    own = _with_wrong_strokes(own, attacks, is_left & (ornamented < 0), keys, strokes["seconds"], is_partial=is_partial)

    # A score's drums are seldom on the very keys that a kit sends.
    otherwise = np.where(own < 0, Status.MISSED, np.where(attacks.keys < DRUM_KEYS, Status.WRONG, Status.UNSURE))
    is_extra = is_left & ~np.isin(np.arange(len(strokes)), own) & (ornamented < 0)
    added = np.flatnonzero((ornamented >= 0) | (is_extra & (not is_partial)))
    latest = np.maximum.accumulate(timing.onset_seconds).searchsorted(strokes["seconds"][added]) - 1
    stroke_index = np.r_[np.where(doublings < 0, own[attacks.of_notes], doublings), added]
    played, sounded = blank_played(len(stroke_index)), stroke_index >= 0
    played["transposition"] = np.r_[transpositions, transpositions[latest.clip(0)]]
    played["note"] = np.r_[np.arange(len(transpositions)), ornamented[added]]
    played["status"] = np.r_[
        np.where(is_correct, Status.CORRECT, otherwise)[attacks.of_notes],
        np.where(is_extra[added], Status.EXTRA, Status.ORNAMENT),
    ]
    struck, shifts = strokes[stroke_index[sounded]], played["transposition"][sounded]
    played["seconds"][: len(transpositions)] = timing.onset_seconds
    played["seconds"][sounded] = struck["seconds"]
    played["pitch"][sounded] = np.where(struck["pitch"] == UNPITCHED, UNPITCHED, struck["pitch"] - shifts)
    return Matches(played, stroke_index, is_partial)


def are_ornamented(timeline: Timeline) -> np.ndarray:
    """Which notes have an ornament's sign, or are part of a tremolo: more may be played there than is written."""
    return (timeline.score.notes["ornamented"] | _in_tremolos(timeline.score))[timeline.note_index]


def steady_transpositions(timing: Timing) -> np.ndarray:
    """The key of each note of the timeline."""
    if timing.note_transpositions is None:
        return np.full(len(timing.onset_seconds), timing.transposition_semitones)
    return running_median(timing.note_transpositions, KEY_NOTES, "reflect").astype(int)


def _keys(notes: np.ndarray, transpositions: np.ndarray | int) -> np.ndarray:
    drums = DRUM_KEYS + notes["drum_key"].astype(int)
    return np.where(notes["pitch"] == UNPITCHED, drums, notes["pitch"] + transpositions)


def _attacks_of(timing: Timing, transpositions: np.ndarray) -> _Attacks:
    timeline = timing.timeline
    keys = _keys(timeline.score.notes[timeline.note_index], transpositions)
    events = np.unique(timeline.start_quarters, return_inverse=True)[1]
    _, firsts, of_notes = np.unique(keys * KEY_STRIDE + events, return_index=True, return_inverse=True)
    seconds = timing.onset_seconds[firsts]
    return _Attacks(keys[firsts], seconds, events[firsts], group_medians(events[firsts], seconds), of_notes)


def _own_strokes(attacks: _Attacks, keys: np.ndarray, seconds: np.ndarray, reach_seconds: float) -> np.ndarray:
    """For each attack a stroke of its own key, or -1. Those of one key keep their order."""
    order, around = np.argsort(keys, kind="stable"), np.pad(attacks.event_seconds, 1, "edge")
    own_reach = max(reach_seconds, SPREAD_SECONDS)
    earliest = np.minimum(around[attacks.events] - reach_seconds, attacks.seconds - own_reach)
    latest = np.maximum(around[attacks.events + 2] + reach_seconds, attacks.seconds + own_reach)
    first, middle, stop = (keys * KEY_STRIDE + seconds)[order].searchsorted(
        attacks.keys * KEY_STRIDE + np.array([earliest, attacks.seconds, latest])
    )
    owners, places = _candidates(first, middle, stop)
    dues = np.array([attacks.seconds, attacks.event_seconds[attacks.events]])[:, owners]
    gains = MATCH_NATS - np.log1p(((seconds[order[places]] - dues) / SPREAD_SECONDS) ** 2).mean(axis=0)
    taken, own = best_pairs(owners, places, gains), np.full(len(first), -1)
    own[owners[taken]] = order[places[taken]]
    return own


def _doublings(attacks: _Attacks, own: np.ndarray, keys: np.ndarray, seconds: np.ndarray) -> np.ndarray:
    """For each note, a further stroke of its attack's key, as when two instruments play a unison; or -1."""
    found, order = np.full(len(attacks.of_notes), -1), np.argsort(attacks.of_notes, kind="stable")
    notes = order[1:][np.diff(attacks.of_notes[order]) == 0]
    notes, left = notes[own[attacks.of_notes[notes]] >= 0], np.setdiff1d(np.arange(len(keys)), own)
    codes = keys * KEY_STRIDE + seconds
    left, dues = left[np.argsort(codes[left], kind="stable")], codes[own[attacks.of_notes[notes]]]
    owners, places = _candidates(*codes[left].searchsorted([dues - UNISON_SECONDS, dues, dues + UNISON_SECONDS]))
    taken = best_pairs(owners, places, np.ones(len(owners)))
    found[notes[owners[taken]]] = left[places[taken]]
    return found


def _candidates(first: np.ndarray, middle: np.ndarray, stop: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """For ranges of indices, cut down around their middles: which range each member is of, and the members."""
    return spread(np.maximum(first, middle - MOST_CANDIDATES), np.minimum(stop, middle + MOST_CANDIDATES))


def are_followed(timing: Timing, seconds: np.ndarray) -> np.ndarray:
    """Which of these moments lie where the score was being played."""
    edges = np.ravel(timing.unmatched_seconds)
    return np.searchsorted(edges, seconds, "right") % 2 == 0


def _ornamented_notes(
    timing: Timing, attacks: _Attacks, is_left: np.ndarray, keys: np.ndarray, seconds: np.ndarray, *, is_partial: bool
) -> np.ndarray:
    """For each stroke, the note of the timeline that it ornaments, or -1."""
    timeline, found = timing.timeline, np.full(len(keys), -1)
    score, note_keys = timeline.score, attacks.keys[attacks.of_notes]
    is_marked = are_ornamented(timeline)
    # A MIDI score has no signs, so there a trill is known by its strokes alone.
    may_be_unmarked = bool(score.controls) and not is_partial
    notes, left = np.flatnonzero((is_marked | may_be_unmarked) & (note_keys < DRUM_KEYS)), np.flatnonzero(is_left)
    starts = timing.onset_seconds[notes]
    ends = np.maximum(np.interp(timeline.end_quarters[notes], timing.knot_quarters, timing.knot_seconds), starts)
    first, stop = seconds[left].searchsorted([starts - ORNAMENT_LEAD_SECONDS, ends + ORNAMENT_LAG_SECONDS])
    for index in np.flatnonzero(stop - first >= np.where(is_marked[notes], 1, TRILL_STROKES)).tolist():
        note, near = notes[index], left[first[index] : stop[index]]
        near = near[np.abs(keys[near] - note_keys[note]) <= ORNAMENT_SEMITONES]
        if is_marked[note] or (len(near) >= TRILL_STROKES and _is_trilled(np.r_[seconds[near], starts[index]])):
            found[near[(found[near] < 0) | (seconds[near] > starts[index])]] = note
    return found


def _is_trilled(seconds: np.ndarray) -> bool:
    return bool(np.median(np.diff(np.sort(seconds))) < TRILL_SECONDS)


def _in_tremolos(score: Score) -> np.ndarray:
    """The notes that are drawn as another of their own measure. More strokes may be played than were written out."""
    measures = dict(zip(score.note_ids, score.notes["measure_index"].tolist(), strict=True)) if score.drawn_as else {}
    made = {name for name, drawn in score.drawn_as.items() if measures.get(name, -1) == measures.get(drawn)}
    return np.array([name in made for name in score.note_ids], bool)


def _with_wrong_strokes(
    own: np.ndarray, attacks: _Attacks, is_left: np.ndarray, keys: np.ndarray, seconds: np.ndarray, *, is_partial: bool
) -> np.ndarray:
    """Give the attacks that have no stroke one of another key nearby, the closest pairs first."""
    lacking, left = np.flatnonzero(own < 0), np.flatnonzero(is_left)
    # The time of an event that has no right note is only a guess, between those around it.
    is_alone = np.bincount(attacks.events, own >= 0) == 0
    gaps = np.diff(np.pad(attacks.event_seconds, 1, constant_values=(-np.inf, np.inf)))
    reaches = np.clip(is_alone * np.minimum(np.maximum(gaps[:-1], gaps[1:]), 9) / 2, *WRONG_SECONDS)
    dues, reaches = attacks.seconds[lacking], reaches[attacks.events[lacking]]
    owners, places = _candidates(*seconds[left].searchsorted([dues - reaches, dues, dues + reaches]))
    written, struck = attacks.keys[lacking[owners]], keys[left[places]]
    intervals = np.abs(struck - written)
    # Whatever is struck in the place of a lone note stands for it; in a chord, only a key close by does.
    is_near = np.isin(intervals, WRONG_INTERVALS[: 2 if is_partial else None])
    is_near |= (intervals < 12) & is_alone[attacks.events[lacking[owners]]] & (not is_partial)
    is_near |= np.minimum(written, struck) >= DRUM_KEYS
    costs = np.minimum(intervals, 5) + 3 * np.abs(seconds[left[places]] - dues[owners]) / reaches[owners]
    own, taken = own.copy(), set()
    for pair in np.flatnonzero(is_near)[np.argsort(costs[is_near], kind="stable")].tolist():
        attack, stroke = lacking[owners[pair]], left[places[pair]]
        if own[attack] < 0 and stroke not in taken:
            own[attack] = stroke
            taken.add(stroke)
    return own
