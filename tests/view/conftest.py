import pytest
from view_pieces import perform, write_song

from agogic.score.timeline import Passage


@pytest.fixture(scope="session")
def folder(tmp_path_factory):
    return tmp_path_factory.mktemp("view")


@pytest.fixture(scope="session")
def song(folder):
    return write_song(folder / "song.musicxml")


@pytest.fixture(scope="session")
def steady(folder, song):
    """Bars 1 2 3 4 1 2 3 5 6 7, two seconds each, from 1 s. Bars 2 and 6 are doubtful."""
    return perform(song, folder / "steady.wav", doubtful_measures=(1, 5))


@pytest.fixture(scope="session")
def rough(folder, song):
    """Bars 1 2, again from the middle of 1, 2 3, and a cut to 6 7, at a second a quarter from 1 s."""
    passages = [Passage(0, 8), Passage(2, 12, departs=True), Passage(20, 28, departs=True)]
    return perform(song, folder / "rough.wav", quarter_seconds=1.0, passages=passages)
