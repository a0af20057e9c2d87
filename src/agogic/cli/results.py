"""The saved alignments that `export`, `view` and `plot` are given."""

import argparse
from collections.abc import Sequence
from pathlib import Path
from typing import TYPE_CHECKING

from agogic.errors import InputError
from agogic.export import ENDINGS

if TYPE_CHECKING:
    from agogic.api import Alignment

OTHER_JSON = tuple(ending for ending in ENDINGS if ending.endswith(".json") and ending != ".json")


def add_results(parser: argparse.ArgumentParser) -> None:
    parser.add_argument(
        "results", nargs="+", type=Path, metavar="RESULT.json", help="written by agogic align; or a batch's folder"
    )
    parser.add_argument("--score", type=Path, metavar="FILE", help="where the score is, if it has moved")
    parser.add_argument(
        "--audio",
        action="append",
        default=[],
        type=Path,
        metavar="FILE",
        help="where the recording is, if it has moved; with several results, once for each that has",
    )


def load_results(arguments: argparse.Namespace) -> list["Alignment"]:
    from agogic.corpus.outcomes import load_batch
    from agogic.files.checksums import checksum

    paths: list[Path] = []
    for path in arguments.results:
        folder = batch_folder(path, arguments)
        paths += load_batch(folder).result_paths() if folder else [path]
    results = _alignments(paths, arguments.score)
    if len(results) == len(arguments.audio) == 1:
        results[0].inputs.relocate(audio=arguments.audio[0])
        return results
    for path in arguments.audio:
        sha256 = checksum(path)
        owners = [r.inputs for r in results if "audio" in r.inputs.files and r.inputs.files["audio"].sha256 == sha256]
        if not owners:
            raise InputError(f"{path}: not the audio file of any of these results")
        for inputs in owners:
            inputs.relocate(audio=path)
    return results


def batch_folder(path: Path, arguments: argparse.Namespace) -> Path | None:
    """A batch's folder stands for the results in it, and so does its index if nothing else is given."""
    from agogic.corpus.outcomes import INDEX

    return path if path.is_dir() else path.parent if path.name == INDEX and len(arguments.results) == 1 else None


def input_paths(results: Sequence["Alignment"]) -> list[Path]:
    """Their own files, scores and recordings, none of which an output may replace."""
    return [path for result in results for path in result.inputs.paths]


def _alignments(paths: list[Path], score: Path | None) -> list["Alignment"]:
    """A pattern such as results/*.json also matches a batch's index and other exports, which are passed over."""
    from agogic.api import load
    from agogic.corpus.outcomes import INDEX
    from agogic.export.document import NotAnAlignmentError

    results, errors = [], []
    for path in paths:
        try:
            results.append(load(path, score=score))
        except NotAnAlignmentError as error:
            if path.name != INDEX and not path.name.lower().endswith(OTHER_JSON):
                raise
            errors.append(error)
    if not results:
        raise errors[0]
    return results
