"""Join markup, styles and script modules into one HTML document, with no build step."""

import gzip
import hashlib
import json
import re
from base64 import b64encode
from collections.abc import Iterable
from html import escape
from importlib.resources import files
from string import Template

from agogic.version import __version__


def asset(name: str, package: str = "agogic.view") -> str:
    return (files(package) / "assets" / name).read_text(encoding="utf-8")


def filled(name: str, package: str = "agogic.view", **markup: str) -> str:
    """A template among the assets. Users' text must have been escaped."""
    return Template(asset(name, package)).substitute(markup)


def player_markup(title: str, step: str) -> dict[str, str]:
    """The `takes` and the `transport` of a page that plays. Its buttons go back and forward by a `step`."""
    return {"takes": filled("takes.html", title=escape(title)), "transport": filled("transport.html", step=step)}


def document(title: str, body: str, *, styles: Iterable[str], modules: Iterable[str], sources: str) -> str:
    """Each of the `modules` imports only from those before it. `sources` is what the content policy allows it."""
    # A lone file has nowhere to import from.
    script = re.sub(r"^(import [^;]*;\n|export )", "", "\n".join(modules), flags=re.MULTILINE)
    return filled(
        "document.html",
        title=escape(title),
        version=__version__,
        sources=sources,
        style="\n".join(styles),
        body=body,
        script=script,
        script_hash=as_text(hashlib.sha256(script.encode()).digest()),
    )


def packed_data(data: object) -> str:
    """For the element that `readPageData` reads."""
    return as_text(gzip.compress(json.dumps(data, separators=(",", ":"), allow_nan=False).encode(), 6, mtime=0))


def embedded_sounds(files: Iterable[bytes], media_type: str) -> str:
    return "\n".join(f'<script class="sound" type="{media_type}">{as_text(file)}</script>' for file in files)


def as_text(data: bytes) -> str:
    return b64encode(data).decode()
