"""agogic app"""

import argparse
import sys
from pathlib import Path

FOLDER = "agogic-pieces"


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument(
        "--port", type=port, metavar="N", help="the port to listen on (default: the same as last time, or any free one)"
    )
    parser.add_argument("--no-browser", action="store_true", help="only print the address")
    parser.add_argument(
        "--folder", type=Path, metavar="FOLDER", help=f"where the work is kept (default: {FOLDER} in your home folder)"
    )


def run(arguments: argparse.Namespace) -> int:
    import webbrowser

    from agogic.app.server import opened
    from agogic.threads import in_background

    folder = arguments.folder or Path.home() / FOLDER
    with opened(folder, arguments.port) as server:
        print(server.address, flush=True)
        print(f"agogic is open at that address, and keeps its work in {folder}", file=sys.stderr)
        print("Leave this window open while you use it. Ctrl-C stops it.", file=sys.stderr)
        if not arguments.no_browser:
            in_background(webbrowser.open, server.first_address)  # Some browsers do not return until they are closed.
        server.listener.run()
    return 0


def port(text: str) -> int:
    if not 0 <= int(text) <= 65535:
        raise ValueError(text)
    return int(text)
