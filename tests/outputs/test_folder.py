"""The rule for files whose names agogic chooses."""

import os
import random
import subprocess
import sys
import time
from contextlib import suppress
from itertools import count
from pathlib import Path

import pytest

from agogic import InputError, demo
from agogic.cli import main
from agogic.files.folder import OutputFolder
from agogic.files.unfinished import ABANDONED_SECONDS
from agogic.files.writing import atomic_write, write_text

posix = pytest.mark.skipif(os.name != "posix", reason="links and permissions")

WRITER = """
import sys
from pathlib import Path
from agogic.files.folder import OutputFolder
from agogic.files.writing import atomic_write
with OutputFolder(Path(sys.argv[1])).opened(), atomic_write(Path(sys.argv[1], "long.wav")):
    print(flush=True)
    input()
"""


def write(path, texts, subject="piece"):
    """The names and new names of what had to move."""
    folder = OutputFolder(path)
    with folder.opened():
        folder.write(list(texts), lambda path: texts[path.name], [subject])
    return [(move.path.name, move.new_path.name) for move in folder.moved]


def visible(path):
    return {file.name: file.read_text() for file in path.iterdir() if not file.name.startswith(".")}


@pytest.fixture
def writer(tmp_path):
    """Another process, which has the folder open and is in the middle of a file."""
    with subprocess.Popen(
        [sys.executable, "-c", WRITER, tmp_path], stdin=subprocess.PIPE, stdout=subprocess.PIPE
    ) as it:
        assert it.stdout.readline()
        yield it
        it.kill()


def test_its_own_unchanged_file_is_replaced(tmp_path):
    write(tmp_path, {"a.csv": "one"})
    (tmp_path / "a.csv").touch()
    assert write(tmp_path, {"a.csv": "two"}) == []
    assert visible(tmp_path) == {"a.csv": "two"}


def test_an_edit_that_keeps_the_size_and_the_time_is_seen(tmp_path):
    write(tmp_path, {"a.csv": "1.50"})
    before = (tmp_path / "a.csv").stat()
    (tmp_path / "a.csv").write_text("1.75")
    os.utime(tmp_path / "a.csv", ns=(before.st_atime_ns, before.st_mtime_ns))
    assert write(tmp_path, {"a.csv": "new"}) == [("a.csv", "a.csv.kept")]
    assert visible(tmp_path) == {"a.csv": "new", "a.csv.kept": "1.75"}


@pytest.mark.parametrize("note", ["", "[]", '{"checksums": 3, "subjects": []}', '{"checksums": ["'])
def test_a_damaged_note_vouches_for_nothing(tmp_path, note):
    write(tmp_path, {"a.csv": "one"})
    (tmp_path / ".receipts/written/a.csv.note").write_text(note)
    assert write(tmp_path, {"a.csv": "two"}) == [("a.csv", "a.csv.kept")]


def test_nothing_is_moved_over_another_file(tmp_path):
    (tmp_path / "a.csv").write_text("mine")
    (tmp_path / "a.csv.kept").write_text("also mine")
    assert write(tmp_path, {"a.csv": "one"}) == [("a.csv", "a.csv.kept-2")]
    assert write(tmp_path, {"a.csv": "two"}, "another piece") == [("a.csv", "a.csv.kept-3")]
    assert visible(tmp_path) == {
        "a.csv": "two",
        "a.csv.kept": "also mine",
        "a.csv.kept-2": "mine",
        "a.csv.kept-3": "one",
    }


def test_a_name_in_other_letters_is_not_its_own(tmp_path):
    """Whether or not the file system takes the two for one."""
    write(tmp_path, {"take.csv": "one"})
    (tmp_path / "take.csv").unlink()
    (tmp_path / "Take.csv").write_text("mine")
    write(tmp_path, {"take.csv": "two"})
    assert sorted(visible(tmp_path).values()) == ["mine", "two"]


@posix
def test_links_and_protected_files_are_moved_and_what_they_lead_to_is_kept(tmp_path):
    out = tmp_path / "out"
    write(out, dict.fromkeys(("soft", "hard", "protected"), "one"))
    (out / "soft").rename(tmp_path / "target")
    (out / "soft").symlink_to("../target")
    (out / "dangling").symlink_to("../absent")
    (tmp_path / "copy").hardlink_to(out / "hard")
    (out / "protected").chmod(0o444)
    names = ("dangling", "protected", "soft")
    assert write(out, dict.fromkeys((*names, "hard"), "two")) == [(name, f"{name}.kept") for name in names]
    assert {path.name: path.read_text() for path in tmp_path.iterdir() if path != out} == {
        "target": "one",
        "copy": "one",
    }
    assert (out / "soft.kept").read_text() == "one"


def test_a_folder_is_never_moved(tmp_path):
    (tmp_path / "a.csv").mkdir()
    with pytest.raises(InputError, match="it is a folder"):
        write(tmp_path, {"a.csv": "one"})
    assert [path.name for path in tmp_path.iterdir()] == ["a.csv"]


class Killed(BaseException):
    pass


def killed_at(step, monkeypatch, folder, texts):
    """Whether writing got as far as that change to the folder. From there on it can change nothing."""
    steps = count()

    def mortal(change):
        def changing(*arguments, **keywords):
            if next(steps) >= step:
                raise Killed
            return change(*arguments, **keywords)

        return changing

    with monkeypatch.context() as patch, suppress(Killed):
        for name in ("rename", "replace", "unlink"):
            patch.setattr(Path, name, mortal(getattr(Path, name)))
        OutputFolder(folder).write(list(texts), lambda path: texts[path.name], ["piece"])
        return False
    return True


def test_a_kill_at_any_step_loses_nothing_and_moves_nothing_in_vain(tmp_path, monkeypatch):
    for step in count():
        folder = tmp_path / str(step)
        write(folder, {"a.csv": "one"})
        (folder / "b.csv").write_text("mine")
        was_killed = killed_at(step, monkeypatch, folder, {"a.csv": "two", "b.csv": "two"})
        assert write(folder, {"a.csv": "three", "b.csv": "three"}) == [("b.csv", "b.csv.kept")]
        assert visible(folder) == {"a.csv": "three", "b.csv": "three", "b.csv.kept": "mine"}
        if not was_killed:
            break
    assert step > 8


def test_whatever_happens_all_that_the_user_wrote_is_there_and_each_move_is_told_once(tmp_path, monkeypatch):
    generator, mine, told = random.Random(0), {}, []
    for turn in range(120):
        name = generator.choice("ab")
        if (dice := generator.random()) < 0.3:
            if name not in visible(tmp_path) or visible(tmp_path)[name] not in mine:
                (tmp_path / name).write_text(mine.setdefault(f"mine {turn}", f"mine {turn}"))
        elif dice < 0.7:
            killed_at(generator.randrange(8), monkeypatch, tmp_path, {name: f"result {turn}"})
        else:
            told += write(tmp_path, {name: f"result {turn}"})
    told += write(tmp_path, {"a": "last", "b": "last"})
    assert len(mine) > 10
    assert sorted(visible(tmp_path)[new_name] for _, new_name in told) == sorted(mine)


def test_an_error_tells_what_had_moved(tmp_path):
    (tmp_path / "a.csv").write_text("mine")
    folder = OutputFolder(tmp_path)
    with pytest.raises(KeyboardInterrupt, match=r"moved to .*a\.csv\.kept"), folder.opened():
        folder.write(["a.csv"], lambda _: "one", [])
        raise KeyboardInterrupt


def test_another_process_is_kept_out_until_the_first_is_killed(tmp_path, writer):
    with pytest.raises(InputError, match="another agogic is writing into this folder"):
        write(tmp_path, {"a.csv": "one"})
    writer.kill()
    writer.wait()
    write(tmp_path, {"a.csv": "one"})
    assert sorted(path.name for path in tmp_path.iterdir()) == [".receipts", "a.csv"]


def test_any_write_removes_what_a_killed_one_left_but_spares_a_living_ones(tmp_path, writer):
    (tmp_path / ".download.part").touch()
    with atomic_write(tmp_path / "own.csv"):
        write_text(tmp_path / "a.csv", "one")
    assert len(list(tmp_path.glob("*.part"))) == 2
    writer.kill()
    writer.wait()
    write_text(tmp_path / "b.csv", "two")
    assert [path.name for path in tmp_path.glob("*.part")] == [".download.part"]


def test_another_machines_unfinished_file_is_removed_only_when_it_is_old(tmp_path):
    young, old = (tmp_path / f".{name}.0123abcd-00000000-999999999.part" for name in ("a.csv", "b.csv"))
    young.touch()
    old.touch()
    os.utime(old, (0, time.time() - 2 * ABANDONED_SECONDS))
    write_text(tmp_path / "c.csv", "one")
    assert list(tmp_path.glob("*.part")) == [young]


def test_the_demo_keeps_a_users_minuet_beside_its_own_score(tmp_path, capsys, monkeypatch):
    monkeypatch.setattr("agogic.cli.demo.OUTPUTS", {"minuet.csv": "the times"})
    assert main(["demo", "-o", str(tmp_path)]) == 0
    (tmp_path / "minuet.wav").write_text("mine")
    capsys.readouterr()
    assert main(["demo", "-o", str(tmp_path)]) == 0
    assert f"moved to {tmp_path / 'minuet.wav.kept'}\n" in capsys.readouterr().err
    assert {path.name: path.read_text() for path in tmp_path.glob("*.kept*")} == {"minuet.wav.kept": "mine"}
    assert (tmp_path / "minuet.wav").read_bytes() == demo.input_content(Path("minuet.wav"))
