"""What the browser is sent: the home page, a piece's page, and the data that they ask for."""

from dataclasses import asdict
from html import escape
from typing import Any

from agogic.api import Alignment
from agogic.app import materials
from agogic.app.downloads import downloads_for
from agogic.app.pieces import Piece, Take
from agogic.app.workshop import Workshop
from agogic.view.bundle import asset, document, filled
from agogic.view.page import Host, hosted_page
from agogic.view.take import take_data

SOURCES = "connect-src 'self'; media-src 'self'"
SHARED_SCRIPTS = ("token", "server", "dropping", "choosing", "card")


def home_html(workshop: Workshop) -> str:
    body = filled("home.html", __package__, folder=escape(str(workshop.folder)), choosing=_own("choosing.html"))
    modules = [asset("helpers.js"), *(_own(f"{name}.js") for name in (*SHARED_SCRIPTS, "home"))]
    styles = [asset("base.css"), _own("app.css"), _own("home.css")]
    return document("agogic", body, styles=styles, modules=modules, sources=SOURCES)


def piece_html(workshop: Workshop, piece: Piece, results: dict[Take, Alignment]) -> str:
    data = {
        "piece": piece_state(workshop, piece),
        "takes": [take_state(workshop, piece, take) for take in results],
        "downloads": [download._asdict() for download in downloads_for(piece.outline)],
    }
    host = Host(
        modules=[_own(f"{name}.js") for name in (*SHARED_SCRIPTS, "downloads", "realigning", "live")],
        sources=SOURCES,
        markup=_own("live.html") + _own("choosing.html"),
        heading=_own("heading.html"),
        style=_own("app.css"),
    )
    return hosted_page(materials.drawing_of(piece, list(results.values())), data, host)


def piece_state(workshop: Workshop, piece: Piece) -> dict[str, Any]:
    takes = []
    for take in list(piece.takes):
        work = workshop.work[take]
        remarks = work.result.remarks if work.result and take.status == "ready" else ()
        takes.append(
            {"id": take.id, "name": piece.name_of(take), "status": take.status, "message": take.message}
            | {"hasAnchors": bool(take.anchors), "isComplete": take.is_complete, "remarks": remarks}
            | {"revision": work.revision, "stage": work.stage, "share": work.share}
        )
    return {"id": piece.id, "score": piece.score, "takes": takes} | {
        "outline": asdict(piece.outline),
        "choice": asdict(piece.choice),
    }


def take_state(workshop: Workshop, piece: Piece, take: Take) -> dict[str, Any]:
    """The take as the page's script reads it. Nothing is engraved or encoded again."""
    revision, results = workshop.work[take].revision, workshop.results(piece)
    result, every_result = results[take], list(results.values())
    peaks = materials.sound_of(piece, result)[1].read_bytes()
    has_ties = materials.drawing_of(piece, every_result)["has_ties"]
    data = take_data(result, piece.name_of(take), materials.noteheads_for(piece, result), peaks, has_ties=has_ties)
    return data | {"id": take.id, "revision": revision, "drawing": materials.drawing_key(every_result)}


def _own(name: str) -> str:
    return asset(name, __package__)
