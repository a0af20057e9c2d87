"""What a learner keeps: named arrays and settings, in a versioned .npz file that holds no pickle."""

import json
import zipfile
import zlib
from collections.abc import Mapping
from dataclasses import dataclass
from os import PathLike
from pathlib import Path

import numpy as np

from agogic.errors import InputError
from agogic.files.stored import check_version
from agogic.files.writing import atomic_write
from agogic.methods import LEARNERS, MODULES
from agogic.methods.base import Request

FORMAT_VERSION = 2  # Version 1 lacks some settings, whose defaults are the values that it was learnt with.
MAX_UNPACKED_BYTES = 256 << 20
_HEADER = "agogic_model"  # The entry that holds the version, method and settings, as JSON text.


@dataclass(frozen=True, eq=False)
class Model:
    method: str  # The learner that made it.
    settings: Mapping[str, str | float]  # All of them, so that a change of defaults leaves old models as they were.
    arrays: Mapping[str, np.ndarray]
    name: str = "the model"  # The file's, for messages.

    @property
    def aligner(self) -> str:
        """The method that applies this model when the user names none."""
        return "htcrf" if LEARNERS[self.method] == "papers.joder" else self.method

    def check_suits(self, method: str) -> None:
        """Refuse a method that cannot apply this model, or under whose name another's work would be reported."""
        if method != self.method and not MODULES[method] == LEARNERS[self.method] == "papers.joder":
            raise InputError(f"{self.name}: learnt by {self.method}, so {method} cannot apply it; use {self.aligner}")

    def array(self, name: str, *shape: int | None) -> np.ndarray:
        """A finite array of the given shape, in which None stands for any length."""
        array = self.arrays.get(name)
        if (
            array is None
            or array.dtype.kind not in "fiu"
            or array.ndim != len(shape)
            or any(wanted not in (None, length) for wanted, length in zip(shape, array.shape, strict=True))
            or not np.isfinite(array).all()
        ):
            raise InputError(f"{self.name}: damaged model: its array {name!r} is missing or unusable")
        return array

    def save(self, path: str | PathLike[str]) -> None:
        header = json.dumps({"version": FORMAT_VERSION, "method": self.method, "settings": dict(self.settings)})
        with atomic_write(path) as file:
            np.savez_compressed(file, allow_pickle=False, **{_HEADER: np.array(header), **self.arrays})


def load_model(path: str | PathLike[str]) -> Model:
    try:
        with Path(path).open("rb") as file, np.lib.npyio.NpzFile(file, allow_pickle=False) as archive:
            if sum(entry.file_size for entry in zipfile.ZipFile(file).infolist()) > MAX_UNPACKED_BYTES:
                raise InputError(f"{path}: unpacks to over {MAX_UNPACKED_BYTES >> 20} MB, too large for a model")
            arrays = {name: np.asarray(archive[name]) for name in archive.files}
        header = json.loads(str(arrays.pop(_HEADER)))
        check_version(path, header["version"], FORMAT_VERSION)
        if header["method"] not in LEARNERS:
            raise InputError(f"{path}: learnt by {header['method']!r}, which this agogic does not have")
        return Model(header["method"], dict(header["settings"]), arrays, str(path))
    except OSError as error:
        raise InputError(f"{path}: {error.strerror or error}") from error
    except (zipfile.BadZipFile, zlib.error, EOFError, KeyError, MemoryError, TypeError, ValueError) as error:
        raise InputError(f"{path}: not a model written by `agogic train`, or damaged") from error


def model_for(request: Request) -> Model | None:
    """The request's model, if it names one, checked against its method."""
    if request.model is None:
        return None
    model = load_model(request.model)
    model.check_suits(request.method)
    return model
