"""agogic plot"""

import argparse

from agogic.cli import options
from agogic.cli.results import add_results, input_paths, load_results
from agogic.errors import InputError
from agogic.export import PICTURES
from agogic.files.writing import check_output, write_files

OPTIONS_OF_KIND = {
    **dict.fromkeys(("tempo", "normalised-tempo", "loudness"), ("by", "label")),
    **dict.fromkeys(("dynamics", "intonation", "path"), ("label",)),
    "spectrogram": ("start", "end"),
}


def add_arguments(parser: argparse.ArgumentParser) -> None:
    add_results(parser)
    options.add_output_files(parser, help=f"a file to write ({' '.join(PICTURES)}); may be repeated", required=True)
    parser.add_argument(
        "--kind",
        choices=OPTIONS_OF_KIND,
        default="tempo",
        metavar="KIND",
        help="tempo (the default), normalised-tempo or loudness, by bar; each note's dynamics or intonation; "
        "the path through the score; or the notes over the spectrogram",
    )
    parser.add_argument("--by", choices=("measure", "beat"), help="the points of tempo and loudness (default: measure)")
    parser.add_argument("--label", action="append", metavar="TEXT", help="a name for the key; once for each result")
    parser.add_argument("--start", type=options.seconds, metavar="SECONDS", help="where a spectrogram starts")
    parser.add_argument("--end", type=options.seconds, metavar="SECONDS", help="and where it ends")


def run(arguments: argparse.Namespace) -> int:
    given = {name: value for name in ("by", "label", "start", "end") if (value := getattr(arguments, name)) is not None}
    for name in given:
        if name not in OPTIONS_OF_KIND[arguments.kind]:
            raise InputError(f"--{name}: does not apply to --kind {arguments.kind}")
    keywords = {"labels" if name == "label" else name: value for name, value in given.items()}
    keywords["kind"] = arguments.kind
    results = load_results(arguments)
    for path in arguments.outputs:
        if path.suffix.lower() not in PICTURES:
            raise InputError(f"{path}: the name's ending picks the format; use one of {' '.join(PICTURES)}")
        check_output(path, input_paths(results))
    from agogic.view.figure import figure_bytes

    write_files({path: figure_bytes(results, path.suffix.lower(), **keywords) for path in arguments.outputs})
    return 0
