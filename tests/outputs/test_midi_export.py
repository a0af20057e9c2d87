"""A MIDI score's other events in the exported performance, and unisons."""

import random
from dataclasses import replace

import mido
import numpy as np
import pytest
from made_results import alignment_of, chart_score, chart_timing, scale_score, timing_of
from midi_files import controller, exclusive, meta, note, program, score_of, tune

from agogic.score.model import Part
from agogic.score.read import read_score
from agogic.score.select import select
from agogic.score.timeline import Passage

GRID = ("set_tempo", "time_signature", "track_name", "end_of_track")


def exported(timing, folder):
    """Each message with its time in seconds, as a player would send them."""
    alignment_of(timing).save(folder / "played.mid")
    messages = list(mido.MidiFile(folder / "played.mid"))
    return list(zip(np.cumsum([message.time for message in messages]).round(2).tolist(), messages, strict=True))


def settings_at_notes(events):
    """What a synthesizer has been told when each note starts."""
    settings, chosen, found = {}, {}, []
    for _, message in events:
        if message.type == "note_on":
            found.append((message.note, {name: value for name, value in settings.items() if value}))
        elif message.type == "pitchwheel":
            settings["bend"] = message.pitch
        elif message.type == "aftertouch":
            settings["pressure"] = message.value
        elif message.type == "program_change":
            settings["program"] = message.program and (chosen.get(0, 0), message.program)
        elif message.is_cc(121):
            settings |= dict.fromkeys(["bend", "pressure", 1, 11, 64], 0)
        elif message.is_cc(6):
            settings["parameter", chosen[100]] = message.value - (2, 64)[chosen[100]]
        elif message.is_cc() and message.control in (0, 100, 101):
            chosen[message.control] = message.value
        elif message.is_cc():
            settings[message.control] = message.value - {7: 100, 11: 127}.get(message.control, 0)
    return found


def test_every_event_is_kept_and_retimed(tmp_path):
    others = [
        exclusive(0, "7e 7f 09 01"),
        meta(0, "key_signature", key="F#m"),
        program(0, 5, 3),
        controller(0, 64, 127, 3),
        (1.5, mido.Message("pitchwheel", pitch=-2000, channel=3)),
        (2, mido.Message("aftertouch", value=9, channel=3)),
        (2.5, mido.Message("polytouch", note=62, value=9, channel=3)),
        meta(3, "lyrics", text="lä" * 100),
        meta(3.5, "marker", text="B"),
        program(4, 6, 3),
        exclusive(5, "7f 7f 04 01 00 40"),
        controller(6, 7, 20, 12),
        controller(8.5, 64, 0, 3),
    ]
    score = score_of(tmp_path, others + tune(range(8), 3))
    events = exported(timing_of(score, quarter_seconds=0.8), tmp_path)
    kept = [(at, m.copy(time=0)) for at, m in events if m.type not in (*GRID, "note_on", "note_off")]
    wanted = [(0 if index < 3 else round(1 + 0.8 * quarter, 2), m) for index, (quarter, m) in enumerate(others)]
    assert [event for event in kept if getattr(event[1], "text", "") != "bar 1"] == wanted
    assert {message.channel for _, message in events if message.type == "note_on"} == {3}


@pytest.mark.parametrize("seed", range(20))
def test_each_note_has_its_settings_through_cuts_and_restarts(tmp_path, seed):
    generator = random.Random(seed)
    events = []
    for quarter in sorted(generator.randrange(64) / 2 for _ in range(40)):
        value = generator.randrange(1, 128)
        events += generator.choice(
            [
                *([controller(quarter, number, value)] for number in (1, 7, 11)),
                [controller(quarter, 64, 127 * (value % 2))],
                [controller(quarter, 121, 0)],
                [controller(quarter, 0, value % 3), program(quarter, value)],
                [controller(quarter, 101, 0), controller(quarter, 100, value % 2), controller(quarter, 6, value)],
                [(quarter, mido.Message("pitchwheel", pitch=value))],
                [(quarter, mido.Message("aftertouch", value=value))],
            ]
        )
    events = sorted(events + tune(range(32)), key=lambda event: event[0])
    written = settings_at_notes(events)
    spans = [sorted(generator.sample(range(33), 2)) for _ in range(5)]
    timing = timing_of(score_of(tmp_path, events), [Passage(*span, True) for span in spans], rubato=0.3)
    timing.onset_seconds[:] -= 0.03  # As the first note of a spread chord is ahead of its beat.
    assert settings_at_notes(exported(timing, tmp_path)) == [
        each for start, end in spans for each in written[start:end]
    ]


def test_the_pedal_is_lifted_where_the_playing_stops_and_the_reset_is_sent_once(tmp_path):
    setup = [exclusive(0, "7e 7f 09 01"), controller(0, 121, 0), controller(0.5, 64, 127), controller(7, 64, 0)]
    timing = timing_of(
        score_of(tmp_path, setup + tune(range(8))), [Passage(0, 4), Passage(0, 2, True), Passage(5, 6, True)]
    )
    events = exported(timing, tmp_path)
    pedal = [(seconds, message.value) for seconds, message in events if message.is_cc(64)]
    assert pedal == [(1.25, 127), (3, 0), (6.25, 127), (7, 0), (10, 127), (10.5, 0)]
    assert [seconds for seconds, message in events if message.type == "sysex"] == [0]


def test_a_chosen_part_keeps_the_pedal_of_its_channel_and_no_other(tmp_path):
    left, other = [*tune(range(4), 0, 40), controller(1, 64, 127)], [*tune(range(4), 1), controller(1, 1, 5, 1)]
    score = select(score_of(tmp_path, tune(range(4)), left, other), parts=1)
    events = exported(timing_of(score), tmp_path)
    assert [(seconds, message.control) for seconds, message in events if message.is_cc()] == [(1.5, 64)]


def presses(events):
    notes = [(at, message) for at, message in events if message.type in ("note_on", "note_off")]
    return [(at, m.channel, m.velocity if m.type == "note_on" else "off") for at, m in notes]


def test_a_unison_of_two_voices_is_one_key_press(tmp_path):
    score = scale_score(1)
    notes = score.notes[[0, 0, 0]]
    notes["length_quarters"], notes["velocity"], notes["part"] = [1, 2, 1], [90, 50, 70], [0, 0, 1]
    timing = timing_of(replace(score, notes=notes, note_ids=tuple("abc"), parts=(Part("Piano"), Part("Flute"))))
    timing.onset_seconds[1] += 0.02
    assert presses(exported(timing, tmp_path)) == [(1, 0, 90), (1, 1, 70), (1.5, 1, "off"), (2, 0, "off")]


def test_two_tracks_on_one_channel_are_one_keyboard(tmp_path):
    score = score_of(tmp_path, note(0, 3, 60), note(0, 1, 60) + note(2, 2, 60))
    assert presses(exported(timing_of(score), tmp_path)) == [(1, 0, 80), (2, 0, "off"), (2, 0, 80), (3, 0, "off")]


def test_drums_and_ports_stay_what_they_were(tmp_path):
    kit = [exclusive(0, "43 10 4c 00 00 7e 00"), controller(0, 0, 127), program(0, 0), *tune(range(2))]
    score = score_of(tmp_path, kit, [meta(0, "midi_port", port=1), *tune(range(2))])
    exported(timing_of(score), tmp_path)
    assert read_score(tmp_path / "played.mid").notes["pitch"].tolist() == [-1, 60, -1, 61]


def test_a_chord_chart_gives_its_bars_and_tempi(tmp_path):
    events = exported(chart_timing(chart_score(), lead_seconds=2), tmp_path)
    assert [message.tempo for _, message in events if message.type == "set_tempo"] == [500_000]
    assert (presses(events), events[-1][0]) == ([], 18)
