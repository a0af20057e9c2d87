"""agogic sync"""

import argparse
import sys
from pathlib import Path

from agogic.cli.options import add_force, add_output_files, offering_force
from agogic.cli.progress import progress_bar
from agogic.cli.streams import complain, print_data
from agogic.errors import InputError
from agogic.files.reading import checked_size
from agogic.syncing.endings import check_outputs


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.epilog = "With several others, each gets its own .wav and labels, with its name before the ending."
    parser.add_argument("reference", type=Path, metavar="REFERENCE", help="a sound, video or MIDI file")
    parser.add_argument("others", nargs="+", type=Path, metavar="OTHER", help="another performance of the same music")
    add_output_files(
        parser,
        help="a file to write: the time map (.csv), the labels (.txt .sv.csv), a page that switches between them "
        "(.html), the relative tempo (.png .svg .pdf), or the other stretched to the reference (.wav); may be "
        "repeated; without it, the time map or the labels are printed",
    )
    parser.add_argument(
        "--labels", type=Path, metavar="FILE", help="marks on the reference, from Audacity or Sonic Visualiser"
    )
    add_force(parser)
    parser.add_argument("-q", "--quiet", action="store_true", help="print no summary")


def run(arguments: argparse.Namespace) -> int:
    check_outputs(arguments.outputs, [arguments.reference, *arguments.others], arguments.labels)
    if arguments.labels and not arguments.outputs and len(arguments.others) > 1:
        raise InputError(f"{arguments.labels}: with several others, add -o NAME.txt; each then gets a file")
    for path in filter(None, [arguments.reference, *arguments.others, arguments.labels]):
        checked_size(path)
    from agogic.export.tables import table_text
    from agogic.syncing import marks, outputs
    from agogic.syncing.api import sync

    with progress_bar() as progress, offering_force():
        synced = sync(arguments.reference, arguments.others, force=arguments.force, progress=progress)
    written: list[Path] = []
    notices: list[str] = []
    if arguments.outputs:
        written, notices = outputs.save(synced, arguments.outputs, arguments.labels)
    elif arguments.labels:
        given = marks.read_marks(arguments.labels, synced.reference)
        print_data(marks.audacity_text(marks.carried(given, synced.pairs[0])[0]))
        notices = outputs.losses(synced, given)
    else:
        print_data(table_text(synced.table))
    if not arguments.quiet:
        print(synced.summary(), file=sys.stderr)
    complain(*notices)
    if written and not arguments.quiet:
        print(f"Wrote {', '.join(map(str, written))}", file=sys.stderr)
    return 0
