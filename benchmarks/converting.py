"""One score and one recording in each of the forms that users have them in."""

import zipfile
from collections.abc import Iterator
from itertools import groupby, pairwise
from pathlib import Path

import av
import numpy as np
import verovio

from agogic import Alignment
from agogic.audio.decode import read_audio
from agogic.score.engraving import engraving_source
from agogic.score.model import UNPITCHED, Score
from agogic.search.ranges import blocks

RATE_HZ = 48_000
CODECS = {".wav": "pcm_s16le", ".flac": "flac", ".mp3": "libmp3lame", ".m4a": "aac", ".opus": "libopus", ".mp4": "aac"}
NAMES = [(name[0], len(name) - 1) for name in ("C", "C#", "D", "D#", "E", "F", "F#", "G", "G#", "A", "A#", "B")]
UNITS = 96  # In a whole note.


def score_files(alignment: Alignment, folder: Path) -> Iterator[Path]:
    """Only MusicXML gives MusicXML and MEI. A score without notes gives none."""
    if not len(alignment.notes):
        return
    alignment.save(folder / "score.mid")
    yield folder / "score.mid"
    texts = _as_chords(alignment.inputs.score())
    if "<score-partwise" in (text := engraving_source(alignment.inputs.score_source()) or ""):
        with zipfile.ZipFile(folder / "score.mxl", "w", zipfile.ZIP_DEFLATED) as archive:
            archive.writestr("score.xml", text)
        yield folder / "score.mxl"
        verovio.enableLog(verovio.LOG_OFF)
        toolkit = verovio.toolkit()
        toolkit.setOptions({"breaks": "none", "expandNever": True})
        toolkit.loadData(text)
        texts |= {".musicxml": text, ".mei": toolkit.getMEI()}
    for suffix, text in texts.items():
        (path := folder / f"score{suffix}").write_text(text, encoding="utf-8")
        yield path


def performance_files(alignment: Alignment, folder: Path) -> Iterator[Path]:
    """The .mp4 is a video. They are slow to encode, so those of an earlier run are kept."""
    if len(alignment.notes):
        alignment.save(folder / "take.played.mid")
        yield folder / "take.played.mid"
    for suffix, codec in CODECS.items():
        if not (path := folder / f"take{suffix}").exists():
            samples = read_audio(alignment.inputs.audio_path, rate_hz=RATE_HZ).samples
            _encode(samples / np.abs(samples).max(), unfinished := folder / f"unfinished{suffix}", codec)
            unfinished.rename(path)
        yield path


def _as_chords(score: Score) -> dict[str, str]:
    """ABC and kern, with all parts as one line of chords, each of which lasts until the next. Repeats are left out."""
    notes = score.notes[score.notes["pitch"] != UNPITCHED]
    units = np.rint(notes["quarter"] * UNITS / 4).astype(int).tolist()
    rows = zip(units, notes["measure_index"].tolist(), notes["pitch"].tolist(), strict=True)
    chords = [(start, [*own]) for start, own in groupby(rows, lambda row: row[0])]
    abc = [f"X:1\nM:none\nL:1/{UNITS}\nQ:1/4={score.tempi[0][1]:.0f}\nK:C"]
    kern = [f"**kern\n*MM{score.tempi[0][1]:.0f}"]
    for (start, own), (end, later) in pairwise([*chords, (units[-1] + UNITS, [])]):
        pitches = [(*NAMES[pitch % 12], pitch // 12 - 5) for pitch in sorted({row[2] for row in own})]
        names = ("=^"[sharp] + step + "'" * octave + "," * -octave for step, sharp, octave in pitches)
        abc.append(f"[{''.join(names)}]{end - start}")
        names = (step.lower() * (octave + 1) + step * -octave + "#" * sharp for step, sharp, octave in pitches)
        kern.append(" ".join(f"{UNITS}%{end - start}{name}" for name in names))
        if not later or later[0][1] != own[0][1]:
            abc.append("|")
            kern.append("=")
    return {".abc": "\n".join(abc) + "\n", ".krn": "\n".join(kern) + "\n*-\n"}


def _encode(samples: np.ndarray, path: Path, codec: str) -> None:
    layout = "mono" if path.suffix == ".mp3" else "stereo"  # PyAV 19.2 cannot finish every stereo MP3.
    with av.open(str(path), "w") as container:
        sound = container.add_stream(codec, RATE_HZ, {"aac_coder": "fast"} if codec == "aac" else {}, layout=layout)
        picture = container.add_stream("mpeg4", 1, width=64, height=64) if path.suffix == ".mp4" else None
        for span in blocks(len(samples), RATE_HZ):
            channels = np.float32([[0.9], [0.7]][: sound.channels]) * samples[span.start : span.stop]
            frame = av.AudioFrame.from_ndarray(channels, "fltp", layout)
            frame.rate, frame.pts = RATE_HZ, span.start
            container.mux(sound.encode(frame))
            if picture:
                container.mux(picture.encode(av.VideoFrame.from_ndarray(np.zeros((64, 64), np.uint8), "gray")))
        for stream in container.streams:
            container.mux(stream.encode(None))
