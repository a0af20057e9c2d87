"""How an alignment shows itself in a notebook."""

from base64 import b64encode
from html import escape

from agogic.errors import InputError
from agogic.inputs.sources import SourcedResult
from agogic.result.summary import summary

LONGEST_PAGE_SECONDS = 600  # A notebook stores what it shows, and the page holds the sound.


def notebook_html(result: SourcedResult) -> str:
    """The page or, where that would be too heavy or its files have gone, the summary and the tempo plot."""
    if result.end_seconds - result.start_seconds > LONGEST_PAGE_SECONDS:
        return _still(result, 'Too long to play in a notebook: use .save("page.html").')
    from agogic.view.page import page_html
    from agogic.view.sound import MP3

    try:
        page = page_html(result, codec=MP3)
    except InputError as error:
        return _still(result, str(error))
    frame = "width: 100%; height: 640px; border: 1px solid #8884; border-radius: 8px"
    return f'<iframe title="Alignment" style="{frame}" srcdoc="{escape(page)}"></iframe>'


def _still(result: SourcedResult, reason: str) -> str:
    from agogic.view.figure import figure_bytes

    picture = b64encode(figure_bytes([result], ".png")).decode()
    return (
        f"<pre>{escape(summary(result, result.inputs.names))}</pre>"
        f'<img alt="Tempo by bar" width="760" src="data:image/png;base64,{picture}"><p>{escape(reason)}</p>'
    )
