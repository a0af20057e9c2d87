"""Videos are decoded again, and judged by their pixels and their samples."""

from html import escape
from importlib.resources import files

import av
import numpy as np
import pytest
import soundfile
from made_results import alignment_of, scale_score, timing_of
from PIL import Image, ImageDraw
from view_pieces import LEAD_IN_SECONDS, MARKUP, perform, write_song

import agogic
from agogic.export import content
from agogic.export.video.captions import HEADING_HEIGHT, LYRICS_HEIGHT
from agogic.export.video.picture import HEIGHT, WIDTH, Picture
from agogic.export.video.raster import Rasteriser
from agogic.export.video.rows import Drawn, Row
from agogic.export.video.stage import SCROLL_SECONDS, Stage
from agogic.files.writing import as_bytes
from agogic.score.model import Box, Syllable
from agogic.score.timeline import Passage
from agogic.view.sheet import Bar

FRAME_SECONDS = 1 / 25


def frames_at(path, seconds):
    wanted = [int(one / FRAME_SECONDS) for one in seconds]
    with av.open(str(path)) as file:
        kept = {n: frame.to_ndarray(format="rgb24") for n, frame in enumerate(file.decode(video=0)) if n in wanted}
    return [kept[number].astype(np.int16) for number in wanted]


def blueness(frame):
    return frame[..., 2] - frame[..., 0]


def centre(mask):
    ys, xs = np.nonzero(mask)
    return np.array([np.median(xs), np.median(ys)]) if len(xs) > 20 else None


def sound_of(path):
    with av.open(str(path)) as file:
        return np.hstack([frame.to_ndarray() for frame in file.decode(audio=0)])


@pytest.fixture(scope="module")
def song(tmp_path_factory):
    """Bars 1 and 2, and bar 1 again, after a second that is not aligned."""
    folder = tmp_path_factory.mktemp("video")
    passages = [Passage(0, 8), Passage(0, 4, True)]
    score = write_song(folder / "song.musicxml")
    score.write_text(score.read_text().replace("<work-title>la", f"<work-title>{escape(MARKUP)}"))
    perform(score, folder / "song.wav", quarter_seconds=0.2, passages=passages, start=1.0).save(folder / "song.mp4")
    return folder / "song.mp4"


def test_the_file_is_what_video_sites_ask_for(song):
    with av.open(str(song)) as file:
        video, audio = (stream.codec_context for stream in file.streams)
        assert (video.name, video.pix_fmt, video.width, video.height) == ("h264", "yuv420p", 1920, 1080)
        assert (audio.name, audio.sample_rate, audio.channels) == ("aac", 48_000, 2)
        assert file.streams.video[0].average_rate == 25
        assert file.duration / av.time_base == pytest.approx(4.4, abs=0.05)
    data = song.read_bytes()
    assert data.index(b"moov") < data.index(b"mdat")


def test_each_note_is_lit_in_the_frame_in_which_it_sounds(song):
    onsets = LEAD_IN_SECONDS + 0.2 * np.arange(12)
    frames = frames_at(song, [*(onsets - 0.02), *(onsets + 0.02)])
    places = [centre(blueness(frame) > 120) for frame in frames]
    before, after = places[:12], np.array(places[12:])
    assert before[0] is None
    assert np.allclose(before[1:], after[:-1], atol=8)
    assert (np.diff(after[:8, 0]) > 20).all()
    assert np.allclose(after[8:], after[:4], atol=8)
    assert after[2, 1] < after[1, 1] - 5  # G is above E.
    first_sound = np.argmax(np.abs(sound_of(song)[0]) > 0.05) / 48_000
    assert first_sound == pytest.approx(LEAD_IN_SECONDS, abs=0.005)


def test_stereo_and_the_chosen_stretch_are_kept(tmp_path):
    left, right = np.zeros((2, 3 * 44_100), np.float32)
    left[66_150:66_590] = right[88_200:88_640] = 0.5
    soundfile.write(tmp_path / "take.mp3", np.c_[left, right], 44_100)
    timing = timing_of(scale_score(1), lead_seconds=0.1, quarter_seconds=0.2)
    samples = np.ones(3000, np.float32)
    alignment = alignment_of(timing, samples=samples, start_seconds=1.0, audio_path=tmp_path / "take.mp3")
    (tmp_path / "a.mp4").write_bytes(as_bytes(content(alignment, "a.mp4")))
    sound = sound_of(tmp_path / "a.mp4")
    assert np.argmax(np.abs(sound) > 0.25, axis=1) / 48_000 == pytest.approx([0.5, 1.0], abs=0.002)
    assert sound.shape[1] / 48_000 == pytest.approx(1.5, abs=0.03)


def test_a_piano_roll_has_its_lyrics_below_it(tmp_path):
    lyrics = tuple(Syllable(index, 1, word, True) for index, word in enumerate(["one", "<two>", "&", "four"]))
    timing = timing_of(scale_score(1, lyrics=lyrics), lead_seconds=0.2, quarter_seconds=0.2)
    alignment_of(timing).save(tmp_path / "a.mp4")
    frames = frames_at(tmp_path / "a.mp4", [0.1, 0.3, 0.9])
    sung = [(blueness(frame[-LYRICS_HEIGHT:]) > 120).sum() for frame in frames]
    assert sung[0] == 0 < 2 * sung[1] < sung[2]
    assert (frames[0][-LYRICS_HEIGHT:, :, 0] < 100).sum() > 2000
    first, last = (centre(blueness(frame[:-LYRICS_HEIGHT]) > 120) for frame in frames[1:])
    assert last[0] > first[0] and last[1] < first[1]


def test_a_printed_score_shows_its_own_bar_and_a_doubtful_one_is_amber(tmp_path):
    """Bar n has a black square of 10 n pixels, by which it is known in the video."""
    boxes = [
        Box(1, 0.1 + 0.4 * (n % 2), 0.1 + 0.3 * (n // 2), 0.5 + 0.4 * (n % 2), 0.3 + 0.3 * (n // 2)) for n in range(6)
    ]
    page = Image.new("L", (1000, 1400), 255)
    for n, box in enumerate(boxes, 1):
        x, y = 1000 * box.left + 50, 1400 * box.top + 50
        ImageDraw.Draw(page).rectangle((x, y, x + 10 * n, y + 10 * n), 0)
    page.save(tmp_path / "page.png")
    confidence = np.repeat([1, 1, 1, 1, 1, 0.1], 4)
    score = scale_score(6, boxes=tuple(boxes))
    timing = timing_of(score, lead_seconds=0.2, quarter_seconds=0.15, confidence=confidence)
    alignment = alignment_of(timing, score_path=tmp_path / "page.png")
    alignment.save(tmp_path / "a.mp4")
    sides, tints = [], []
    for frame in frames_at(tmp_path / "a.mp4", 0.38 + 0.6 * np.arange(6)):
        tinted = np.abs(blueness(frame[HEADING_HEIGHT:])) > 15
        inside = frame[HEADING_HEIGHT:][np.ix_(tinted.sum(axis=1) > 100, tinted.sum(axis=0) > 100)]
        sides.append(np.sqrt((inside[..., 1] < 100).sum()))
        tints.append(np.sign(np.median(blueness(inside))))
    assert 6 * np.array(sides) / sides[-1] == pytest.approx([1, 2, 3, 4, 5, 6], abs=0.2)
    assert tints == [1, 1, 1, 1, 1, -1]
    with pytest.raises(agogic.InputError, match="only bars"):
        alignment.save(tmp_path / "a.alphatab.json")


@pytest.mark.parametrize("row_height", [200, 480, 700, 1000])
def test_the_sounding_row_is_wholly_in_view_through_repeats_and_cuts(row_height):
    passages = [Passage(0, 48), Passage(8, 24), Passage(64, 80, True)]
    alignment = alignment_of(timing_of(scale_score(20), passages))
    blank = Drawn(Picture.blank(WIDTH, row_height), lambda head: None)
    rows = [
        Row(row_height, [Bar(n, n + 1, 100, 200, 0, row_height) for n in (first, first + 1)], lambda: blank)
        for first in range(0, 20, 2)
    ]
    stage = Stage(alignment, rows, {"heads": [], "starts": [], "ends": []}, HEIGHT - HEADING_HEIGHT)
    for start, end in alignment.measures[["seconds", "end_seconds"]].tolist():
        for seconds in (start + 0.25 * SCROLL_SECONDS, end - SCROLL_SECONDS):
            assert (stage.picture(stage.view(seconds)).planes[0][:, 150] < 225).sum() >= row_height
    assert stage.view(alignment.measures["end_seconds"][15] + 1).visit is None  # In the break before the cut.


def test_musical_signs_in_text_come_from_the_music_font(tmp_path):
    rasteriser = Rasteriser(tmp_path, "", (files("verovio") / "data" / "Leland.css").read_text("utf-8"))
    flat, sharp = (
        rasteriser.rgb(f'<text x="50" y="70" font-size="80" font-family="Leland">{sign}</text>', 100, "")
        for sign in "\ue260\ue262"
    )
    assert 100 < (flat[..., 0] < 128).sum() < (sharp[..., 0] < 128).sum()


def test_a_failure_leaves_no_file(tmp_path):
    alignment = perform(write_song(tmp_path / "song.musicxml"), tmp_path / "song.wav")
    (tmp_path / "song.wav").unlink()
    with pytest.raises(agogic.InputError, match="no longer there"):
        alignment.save(tmp_path / "a.csv", tmp_path / "a.mp4")
    assert [path.name for path in tmp_path.iterdir()] == ["song.musicxml"]
