"""What is slow to make and does not change with a correction: made once, and kept in memory or beside the piece."""

import hashlib
import json
from functools import lru_cache
from pathlib import Path
from threading import Lock

from agogic.api import Alignment
from agogic.app.pieces import CACHE, Piece
from agogic.app.remembering import remembering
from agogic.files.reading import checked_size
from agogic.files.writing import write_files
from agogic.inputs.prepared import PreparedAudio, PreparedScore, listen, read_score
from agogic.version import __version__
from agogic.view import sound
from agogic.view.drawing import noteheads_of, shown_measures
from agogic.view.page import DrawnScore, drawn_score
from agogic.view.sheet import Noteheads

KEPT_SCORES, KEPT_RECORDINGS = 4, 4  # A recording takes about 10 MB a minute.

_drawing = Lock()


def score_of(piece: Piece, movement: int | None = None) -> PreparedScore:
    return whole_score(piece.folder / piece.score, movement or piece.number, piece.pages)


def whole_score(path: Path, number: int | None, pages: str | None) -> PreparedScore:
    return _read_score(path, _stamp(path), number, pages)


def recording_at(path: Path) -> PreparedAudio:
    return _listen(path, _stamp(path))


def noteheads_for(piece: Piece, result: Alignment) -> Noteheads:
    """Those of the whole score, so that one drawing serves every choice of parts and bars."""
    return noteheads_of(result, [] if result.is_printed else [score_of(piece)])


def drawing_key(results: list[Alignment]) -> str:
    """It changes if these takes need another drawing of the score."""
    facts = (__version__, results[0].inputs.files["score"].sha256, shown_measures(results))
    return hashlib.sha256(repr(facts).encode()).hexdigest()[:16]


def drawing_of(piece: Piece, results: list[Alignment]) -> DrawnScore:
    path = piece.folder / CACHE / f"score-{drawing_key(results)}.json"
    if not path.exists():
        with _drawing:
            if not path.exists():
                scores = [] if results[0].is_printed else [score_of(piece)]
                write_files({path: json.dumps(drawn_score(results, scores, noteheads_for(piece, results[0])))})
    return _read_drawing(path)


def sound_of(piece: Piece, result: Alignment) -> tuple[Path, Path]:
    """The files of the sound as the page plays it, and of its waveform."""
    stem = piece.folder / CACHE / result.inputs.files["audio"].sha256[:32]
    paths = stem.with_suffix(".m4a"), stem.with_suffix(".peaks")
    if not all(path.exists() for path in paths):
        write_files(dict(zip(paths, sound.pack(result.inputs), strict=True)))
    return paths


def _stamp(path: Path) -> tuple[int, int]:
    """The user may put another file in its place."""
    return checked_size(path), path.stat().st_mtime_ns


@lru_cache(KEPT_SCORES)
def _read_score(path: Path, _: tuple[int, int], number: int | None, pages: str | None) -> PreparedScore:
    return read_score(path, number=number, pages=pages)


@lru_cache(KEPT_RECORDINGS)
def _listen(path: Path, _: tuple[int, int]) -> PreparedAudio:
    return remembering(listen(path))


@lru_cache(2)
def _read_drawing(path: Path) -> DrawnScore:
    return json.loads(path.read_bytes())
