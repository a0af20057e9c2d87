"""A folder in which agogic, not the user, chooses the files' names.

The rule: such a file is replaced only if agogic wrote it, for the same subject, and it is unchanged since. Whatever
else has the name is moved aside and reported. Each step is noted in the folder before it is taken, so that a kill at
any moment loses neither a file nor the news that one has moved.
"""

import hashlib
import json
import os
import stat
from collections.abc import Callable, Collection, Iterable, Iterator, Sequence
from contextlib import contextmanager, nullcontext, suppress
from dataclasses import dataclass, field
from itertools import count
from pathlib import Path
from typing import Any, NamedTuple

from agogic.errors import InputError
from agogic.files.checksums import checksum
from agogic.files.unfinished import remove_abandoned
from agogic.files.writing import Content, as_bytes, check_folder, naming, write_files

RECEIPTS = ".receipts"
NOTE_ENDING = ".note"


class Moved(NamedTuple):
    """A file that had a name which agogic needed, and where it is now."""

    path: Path
    new_path: Path
    reason: str

    def __str__(self) -> str:
        return f"{self.path}: {self.reason}, so it was moved to {self.new_path}"


@dataclass(frozen=True)
class OutputFolder:
    """Any process may write through a copy, while one has it `opened`."""

    path: Path
    moved: list[Moved] = field(default_factory=list, compare=False)  # Filled as `opened` ends.

    @contextmanager
    def opened(self, only: Collection[str] | None = None) -> Iterator[None]:
        """Keep other commands out of the folder; or share it with them, to write `only` some names.

        An error that ends the block carries what has moved in its notes.
        """
        with _locked(self.path) if only is None else nullcontext():
            try:
                yield
            except BaseException as error:
                for move in self._collect_moves(only):
                    error.add_note(str(move))
                raise
            else:
                self.moved.extend(self._collect_moves(only))
            finally:
                for place in (self.path, self.path / RECEIPTS, self._written, self._moves):
                    remove_abandoned(place)

    def write(
        self, names: Sequence[str], content: Callable[[Path], Content], subjects: Collection[str]
    ) -> dict[str, str]:
        """Write every file or, if one cannot be made, none; and give their checksums by name.

        `subjects` say what the files are about. An earlier file that shares none of them is another job's result.
        """
        self.check_names(names)
        for name in names:
            if (self.path / name).is_symlink():  # First, since a content may depend on where its file really is.
                self.move_aside(name, "a link, which agogic did not make")
        contents = {name: as_bytes(content(self.path / name)) for name in names}
        checksums = {name: hashlib.sha256(data).hexdigest() for name, data in contents.items()}
        for name in names:
            # Until the new file has taken the name, the note must vouch for the old one too.
            self._note(name, [*self._make_way(name, subjects), checksums[name]], subjects)
        write_files({self.path / name: data for name, data in contents.items()}, tidy=False)
        return checksums

    def check_names(self, names: Iterable[str]) -> None:
        """Refuse what `write` would. A folder is never moved aside, since inputs may be inside it."""
        check_folder(self.path, self.path)
        for name in names:
            with naming(self.path / name, "written"):
                if (self.path / name).is_dir():
                    raise InputError(f"{self.path / name}: cannot be written: it is a folder")

    def move_aside(self, name: str, reason: str) -> None:
        """Rename a file to NAME.kept, which no pattern such as *.csv matches, and which no result can be called."""
        names = (f"{name}.kept-{number}" if number > 1 else f"{name}.kept" for number in count(1))
        new_name = next(free for free in names if not os.path.lexists(self.path / free))
        _write_note(self._moves / (new_name + NOTE_ENDING), {"name": name, "reason": reason})
        with naming(self.path / name, "moved aside"), suppress(FileNotFoundError):
            (self.path / name).rename(self.path / new_name)
        with suppress(OSError):
            (self._written / (name + NOTE_ENDING)).unlink()

    def written_names(self) -> set[str]:
        """The names under which agogic has written, whatever has become of the files since."""
        return set(_noted_names(self._written))

    def note_as_written(self, name: str) -> None:
        """For a file that is known to have been a result, but may have been changed."""
        self._note(name, [], ())

    def checksum(self, name: str) -> str | None:
        """None for what is not a plain file that can be read."""
        with suppress(OSError, InputError):
            if stat.S_ISREG((self.path / name).lstat().st_mode):
                return checksum(self.path / name)
        return None

    @property
    def _written(self) -> Path:
        return self.path / RECEIPTS / "written"

    @property
    def _moves(self) -> Path:
        return self.path / RECEIPTS / "moved"

    def _note(self, name: str, checksums: list[str], subjects: Collection[str]) -> None:
        _write_note(self._written / (name + NOTE_ENDING), {"checksums": checksums, "subjects": sorted(subjects)})

    def _make_way(self, name: str, subjects: Collection[str]) -> list[str]:
        """Move the file aside unless it may be replaced. Gives the checksum of one that stays."""
        if not os.path.lexists(self.path / name):
            return []
        note = _read_note(self._written / (name + NOTE_ENDING), checksums=list, subjects=list)
        if not (note and note["checksums"]):
            reason = "nothing shows that agogic wrote it as it is"
        elif (present := self.checksum(name)) is None or present not in note["checksums"]:
            reason = "changed since agogic wrote it"
        elif note["subjects"] and set(subjects).isdisjoint(map(str, note["subjects"])):
            reason = "made from other inputs"
        elif not (self.path / name).stat().st_mode & stat.S_IWUSR:
            reason = "made read-only"
        else:
            return [present]
        self.move_aside(name, reason)
        return []

    def _collect_moves(self, only: Collection[str] | None) -> list[Moved]:
        """Those not yet reported, a killed run's included."""
        moves = []
        for new_name in sorted(_noted_names(self._moves)):
            note = _read_note(path := self._moves / (new_name + NOTE_ENDING), name=str, reason=str)
            if note and (only is None or note["name"] in only):
                if os.path.lexists(self.path / new_name):
                    moves.append(Moved(self.path / note["name"], self.path / new_name, note["reason"]))
                with suppress(OSError):
                    path.unlink()
        return moves


@contextmanager
def _locked(folder: Path) -> Iterator[None]:
    """The system frees the lock when its process ends, however it ends."""
    import locket

    receipts = Path(os.path.realpath(folder), RECEIPTS)
    with naming(folder, "written"):
        made = [place for place in (receipts, *receipts.parents) if not place.exists()]
        receipts.mkdir(parents=True, exist_ok=True)
    lock = locket.lock_file(receipts / "lock", timeout=0)
    try:
        with naming(receipts / "lock", "locked"):
            lock.acquire()
    except locket.LockError:
        raise InputError(f"{folder}: another agogic is writing into this folder; wait, or choose another") from None
    try:
        yield
    finally:
        with suppress(OSError):
            if made and len(list(receipts.iterdir())) == 1:  # A command that was refused leaves nothing behind.
                (receipts / "lock").unlink()
                for place in made:
                    place.rmdir()
        lock.release()


def _noted_names(place: Path) -> list[str]:
    with suppress(OSError):
        names = os.listdir(place)  # noqa: PTH208 - only the names are wanted, of many thousand.
        return [name.removesuffix(NOTE_ENDING) for name in names if name.endswith(NOTE_ENDING)]
    return []


def _write_note(path: Path, note: dict[str, Any]) -> None:
    write_files({path: json.dumps(note)}, tidy=False)


def _read_note(path: Path, **kinds: type) -> dict[str, Any] | None:
    """None for one that is missing or damaged."""
    with suppress(OSError, ValueError, KeyError, TypeError):
        note = json.loads(path.read_bytes())
        if all(isinstance(note[name], kind) for name, kind in kinds.items()):
            return dict(note)
    return None
