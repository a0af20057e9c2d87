"""Chord symbols as notes that have no octave, so that every stage can follow a chart as it follows a score."""

from dataclasses import replace

import numpy as np

from agogic.performance.posteriorgram import ANY_OCTAVE, IN_BASS
from agogic.score.model import NOTE, UNPITCHED, Score
from agogic.score.timeline import SAME_QUARTER, Timeline, measures_at

HARMONY_PART = -1
FULL_TEXTURE = 3  # Where this many pitches are written, they say more than the symbol does.


def with_chords_voiced(score: Score) -> Score:
    """Strike the chord in force on each stroke and, on those that are accented, its bass and a drum too."""
    score = replace(score, context=score.context and with_chords_voiced(score.context))
    strokes, accents = _strokes(score)
    measures = measures_at(score, strokes)
    ends = np.minimum(np.r_[strokes[1:], np.inf], score.barline_quarters[measures + 1])
    in_force = np.searchsorted([chord.quarter for chord in score.chords], strokes + SAME_QUARTER) - 1
    thin = _pitches_written(score, strokes) < FULL_TEXTURE
    rows = []
    for index in np.flatnonzero(thin & (in_force >= 0)):
        chord, stroke = score.chords[in_force[index]], (strokes[index], ends[index] - strokes[index])
        rows += [(*stroke, ANY_OCTAVE + each, measures[index]) for each in chord.pitch_classes]
        if chord.pitch_classes and accents[index]:
            bass = IN_BASS + (chord.pitch_classes[0] if chord.bass is None else chord.bass)
            held = 1 + (index + 1 < len(strokes) and not accents[index + 1])
            rows += [(strokes[index], held * stroke[1], pitch, measures[index]) for pitch in (bass, UNPITCHED)]
    if not rows:
        return score
    voiced = np.zeros(len(rows), NOTE)
    voiced["quarter"], voiced["length_quarters"], voiced["pitch"], voiced["measure_index"] = np.array(rows).T
    voiced["part"] = HARMONY_PART
    notes = np.r_[score.notes, voiced]
    return replace(score, notes=notes[np.argsort(notes["quarter"], kind="stable")])


def written_only(timeline: Timeline, score: Score) -> tuple[Timeline, np.ndarray]:
    """A voiced score's timeline as one of `score` itself, and which of its notes that keeps."""
    is_written = timeline.score.notes["part"] != HARMONY_PART
    kept = is_written[timeline.note_index]
    return replace(
        timeline,
        score=score,
        note_index=(np.cumsum(is_written) - 1)[timeline.note_index[kept]],
        passage_index=timeline.passage_index[kept],
        start_quarters=timeline.start_quarters[kept],
        end_quarters=timeline.end_quarters[kept],
    ), kept


def _strokes(score: Score) -> tuple[np.ndarray, np.ndarray]:
    """Their written positions, in the measures that the form reaches, and which of them are accented.

    Beats, changes of chord and rhythm slashes are accented. The chord is also struck between the beats: a band may
    play it only there, and would otherwise be heard as half a beat late.
    """
    rhythmic = [slash for slash in score.slashes if slash.rhythmic]
    accented, off_beats = [chord.quarter for chord in score.chords] + [slash.quarter for slash in rhythmic], []
    spelt_out = {slash.measure_index for slash in rhythmic}
    for index, measure in enumerate(score.measures):
        if index not in spelt_out:
            compound = measure.beat_unit >= 8 and measure.beats % 3 == 0
            step = 4 / measure.beat_unit * (3 if compound else 1)
            first = measure.quarter + (1 - measure.first_beat) * 4 / measure.beat_unit % step
            end = score.barline_quarters[index + 1] - SAME_QUARTER
            accented += list(np.arange(first, end, step))
            off_beats += list(np.arange(first, end, step / (3 if compound else 2)))
    strokes = np.unique(np.round([*accented, *off_beats], 6))
    reached = {*score.form.order, *(index for others in score.form.successors for index in others)}
    kept = np.isin(measures_at(score, strokes), list(reached)) & (strokes < score.barline_quarters[-1] - SAME_QUARTER)
    return strokes[kept], np.isin(strokes[kept], np.round(accented, 6))


def _pitches_written(score: Score, quarters: np.ndarray) -> np.ndarray:
    notes = score.notes[score.notes["pitch"] != UNPITCHED]
    starts, ends = notes["quarter"], np.sort(notes["quarter"] + notes["length_quarters"])
    return np.searchsorted(starts, quarters + SAME_QUARTER) - np.searchsorted(ends, quarters + SAME_QUARTER)
