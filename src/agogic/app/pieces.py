"""The app's folder. Each piece is a folder in it, with the score, the takes, their alignments and a record."""

import hashlib
import json
import os
import re
import shutil
from dataclasses import asdict, dataclass, field
from itertools import count
from pathlib import Path
from threading import RLock
from typing import IO, Any, Literal, Self

from agogic.errors import InputError
from agogic.files.stored import stored_record
from agogic.files.writing import atomic_write, naming, write_files
from agogic.score.model import Score
from agogic.text import one_line

FORMAT, FORMAT_VERSION = "agogic piece", 1
RECORD, TAKES, ALIGNMENTS, CACHE, REMOVED = "piece.json", "takes", "alignments", ".cache", "removed"
LONGEST_STEM_BYTES = 120

Status = Literal["waiting", "ready", "refused", "failed"]
Row = dict[str, Any]  # Of the anchors' table.


@dataclass(eq=False)
class Take:
    file: str
    status: Status = "waiting"
    message: str = ""  # Why it was refused or failed.
    force: bool = False
    anchors: list[Row] = field(default_factory=list)
    is_complete: bool = True  # Just after a correction, its notes lack their ends, velocities and cents.

    @property
    def id(self) -> str:
        return _id_of(self.file)


@dataclass(frozen=True)
class Choice:
    """Which part of the score is aligned. Parts and movements count from 1."""

    parts: list[int] | None = None
    measures: list[str] | None = None  # The first and the last, by their printed numbers.
    movement: int | None = None


@dataclass(frozen=True)
class Outline:
    """What there is to choose from, so that a piece can be listed without reading its score."""

    title: str
    parts: list[str]
    movements: list[str]
    measures: list[str]  # The first and the last.
    is_printed: bool
    has_lyrics: bool
    has_notes: bool = True
    has_chords: bool = False

    @classmethod
    def of(cls, score: Score) -> Self:
        return cls(
            one_line(score.title or Path(score.name).stem),
            [part.name for part in score.parts],
            [movement.title for movement in score.movements],
            [score.measures[index].number for index in (0, -1)],
            score.is_printed,
            bool(score.lyrics),
            bool(len(score.notes)),
            bool(score.chords),
        )


@dataclass(eq=False)
class Piece:
    folder: Path
    score: str
    number: int | None  # Of a tune in a file that has several.
    pages: str | None
    outline: Outline
    choice: Choice = field(default_factory=Choice)
    takes: list[Take] = field(default_factory=list)
    lock: RLock = field(default_factory=RLock)

    @property
    def id(self) -> str:
        return _id_of(self.folder.name)

    def take_path(self, take: Take) -> Path:
        return self.folder / TAKES / take.file

    def alignment_path(self, take: Take) -> Path:
        return self.folder / ALIGNMENTS / f"{take.file}.json"

    def name_of(self, take: Take) -> str:
        stem = Path(take.file).stem
        return stem if sum(Path(other.file).stem == stem for other in self.takes) < 2 else take.file

    def add_take(self, name: str, content: IO[bytes]) -> Take:
        with self.lock:  # Two uploads of one name must not get one file.
            take = Take(store(content, self.folder / TAKES, name).name)
            self.takes.append(take)
            self.save()
        return take

    def remove_take(self, take: Take) -> None:
        """Its file and its alignment are moved aside, since they may be the user's only copies."""
        with self.lock:
            for path in (self.take_path(take), self.alignment_path(take)):
                move_aside(path, self.folder / REMOVED)
            self.takes.remove(take)
            self.save()

    def save(self, others: dict[Path, str] | None = None) -> None:
        """Write the record and these other files, or none of them."""
        with self.lock:
            record = {"format": FORMAT, "version": FORMAT_VERSION, "score": self.score}
            record |= {"number": self.number, "pages": self.pages, "outline": asdict(self.outline)}
            record |= {"choice": asdict(self.choice), "takes": [asdict(take) for take in self.takes]}
            write_files({self.folder / RECORD: json.dumps(record, indent=1) + "\n", **(others or {})})

    @classmethod
    def load(cls, folder: Path) -> Self:
        damaged = "damaged, so this piece cannot be opened"
        with stored_record(folder / RECORD, FORMAT, FORMAT_VERSION, if_damaged=damaged) as record:
            outline, choice = Outline(**record["outline"]), Choice(**record["choice"])
            takes = [Take(**take) for take in record["takes"]]
            if any(Path(name).name != name for name in (record["score"], *(take.file for take in takes))):
                raise ValueError("it names a file outside its folder")
            return cls(folder, record["score"], record["number"], record["pages"], outline, choice, takes)


def load_pieces(folder: Path) -> tuple[list[Piece], list[str]]:
    """The pieces, oldest first, and why any others could not be opened."""
    pieces, complaints = [], []
    for path in sorted(folder.glob(f"*/{RECORD}"), key=lambda path: path.stat().st_mtime):
        try:
            pieces.append(Piece.load(path.parent))
        except InputError as error:
            complaints.append(str(error))
    return pieces, complaints


def new_folder(parent: Path, name: str) -> Path:
    """An empty folder, named after a score's file."""
    path = _free_path(parent, Path(plain_name(name)).stem, "")
    with naming(path, "written"):
        path.mkdir(parents=True)
    return path


def store(content: IO[bytes], folder: Path, name: str) -> Path:
    """Keep an upload under its own name, or one like it if that is taken."""
    plain = Path(plain_name(name))
    path = _free_path(folder, plain.stem, plain.suffix)
    with atomic_write(path) as file:
        shutil.copyfileobj(content, file)
    return path


def move_aside(path: Path, folder: Path) -> None:
    if path.exists():
        with naming(path, "moved"):
            folder.mkdir(exist_ok=True)
            path.rename(_free_path(folder, path.stem, path.suffix))


def plain_name(name: str) -> str:
    """A name that is one visible file on every system, whatever the upload was called."""
    last = re.sub(r'[\x00-\x1f\x7f<>:"|?*\ud800-\udfff]', "_", re.split(r"[/\\]", name)[-1]).strip(". ")
    suffix = Path(last).suffix if re.fullmatch(r"\.\w{1,10}", Path(last).suffix) else ""
    stem = last.removesuffix(suffix).encode()[:LONGEST_STEM_BYTES].decode(errors="ignore").rstrip(". ") or "untitled"
    is_device = re.fullmatch(r"(con|prn|aux|nul|com\d|lpt\d)(\..*)?", stem, re.IGNORECASE)
    return "_" * bool(is_device) + stem + suffix


def _free_path(folder: Path, stem: str, suffix: str) -> Path:
    paths = (folder / f"{stem}{f' ({number})' * (number > 1)}{suffix}" for number in count(1))
    own_names = (RECORD, TAKES, ALIGNMENTS, REMOVED)
    return next(path for path in paths if not os.path.lexists(path) and path.name.casefold() not in own_names)


def _id_of(name: str) -> str:
    """What requests know a piece or a take by. It is only ever compared, and never made into a path."""
    return hashlib.sha256(os.fsencode(name)).hexdigest()[:16]
