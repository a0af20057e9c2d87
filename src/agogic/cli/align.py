"""agogic align"""

import argparse
import sys
from pathlib import Path

from agogic.cli import options
from agogic.cli.export import deliver
from agogic.cli.progress import progress_bar
from agogic.errors import InputError
from agogic.export import check_outputs, format_of, shows_expression
from agogic.inputs.options import check_tempo


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument(
        "score", type=Path, metavar="SCORE", help="MusicXML, MIDI, MEI, Humdrum kern or ABC; or a PDF, PNG or JPEG"
    )
    parser.add_argument("audio", type=Path, metavar="PERFORMANCE", help="a sound or video file, or a MIDI file")
    options.add_outputs(parser, without="the CSV is printed")
    parser.add_argument(
        "--anchors", type=Path, metavar="FILE", help="a CSV of points that you know: measure, beat, [pass,] seconds"
    )
    parser.add_argument("-q", "--quiet", action="store_true", help="print no summary")
    options.add_align_options(parser)


def run(arguments: argparse.Namespace) -> int:
    check_outputs(arguments.outputs, [arguments.score, arguments.audio, arguments.anchors, arguments.model])
    check_tempo(arguments.sound, arguments.tempo)
    if any(format_of(path).needs == "lyrics" for path in arguments.outputs):
        _check_lyrics(arguments)
    from agogic.api import align

    with progress_bar() as progress, options.offering_force():
        alignment = align(
            arguments.score,
            arguments.audio,
            anchors=arguments.anchors,
            expression=shows_expression(arguments.outputs),
            progress=progress,
            **options.align_keywords(arguments),
        )
    deliver(alignment, arguments)
    if not arguments.quiet:
        print(alignment.summary(), file=sys.stderr)
        if arguments.outputs:
            print(f"Wrote {', '.join(map(str, arguments.outputs))}", file=sys.stderr)
    return 0


def _check_lyrics(arguments: argparse.Namespace) -> None:
    from agogic.inputs.prepared import read_score
    from agogic.inputs.sources import SCORE_SELECTION

    chosen = read_score(arguments.score, **{name: getattr(arguments, name) for name in SCORE_SELECTION})
    if not chosen.lyrics:
        raise InputError(f"{arguments.score}: no lyrics, so there is no .vtt, .srt or .lrc to write")
