"""Users' text, on its way into a label or a message."""

JOINERS = "\u200c\u200d"  # Invisible, but part of the spelling in some scripts.


def one_line(text: str) -> str:
    """Without the tabs, line breaks and control codes that would be taken for structure."""
    return text if text.isprintable() else "".join(c if c.isprintable() or c in JOINERS else " " for c in text)
