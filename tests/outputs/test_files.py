import os

import pytest

from agogic import InputError
from agogic.files.writing import atomic_write, check_output, write_text

posix = pytest.mark.skipif(os.name != "posix", reason="links and permissions")


def test_an_interrupted_write_leaves_the_old_file_and_nothing_else(tmp_path):
    write_text(tmp_path / "a.csv", "old")
    with pytest.raises(KeyboardInterrupt), atomic_write(tmp_path / "a.csv") as file:
        file.write(b"new")
        raise KeyboardInterrupt
    assert [(path.name, path.read_text()) for path in tmp_path.iterdir()] == [("a.csv", "old")]


def test_missing_folders_are_made(tmp_path):
    write_text(tmp_path / "a" / "b" / "c.csv", "é")
    assert (tmp_path / "a" / "b" / "c.csv").read_bytes() == "é".encode()


@posix
def test_a_private_file_stays_private_and_a_link_stays_a_link(tmp_path):
    (tmp_path / "a.csv").touch(0o600)
    (tmp_path / "link.csv").symlink_to("a.csv")
    write_text(tmp_path / "link.csv", "new")
    assert (tmp_path / "a.csv").read_text() == "new"
    assert (tmp_path / "a.csv").stat().st_mode & 0o777 == 0o600


@posix
@pytest.mark.parametrize("name", ["score.mid", "other/../score.mid", "soft.mid", "hard.mid"])
def test_an_input_is_refused_under_any_name(tmp_path, name):
    (tmp_path / "score.mid").touch()
    (tmp_path / "soft.mid").symlink_to("score.mid")
    (tmp_path / "hard.mid").hardlink_to(tmp_path / "score.mid")
    with pytest.raises(InputError, match="is an input"):
        check_output(tmp_path / name, [None, tmp_path / "absent", tmp_path / "score.mid"])


@pytest.mark.parametrize(("name", "cause"), [(".", "it is a folder"), ("file/a.csv", "is not a folder")])
def test_a_name_that_cannot_be_written_is_refused(tmp_path, name, cause):
    (tmp_path / "file").touch()
    with pytest.raises(InputError, match=cause):
        check_output(tmp_path / name)
