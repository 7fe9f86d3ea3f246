"""Quotes for the reasons that leads give."""

_EXCERPT_LENGTH = 120  # About one line on screen.


def excerpt(text: str, around: str = "") -> str:
    """Return a part of a text, on one line and in quotation marks: its start, or the part that holds `around`."""
    position = text.find(around)
    start = text.find(" ", position - _EXCERPT_LENGTH // 2, position) + 1 if position > _EXCERPT_LENGTH * 2 / 3 else 0
    line = " ".join(text[start:].split(maxsplit=_EXCERPT_LENGTH)[:_EXCERPT_LENGTH])
    return f"“{'…' if start else ''}{line[:_EXCERPT_LENGTH]}{'…' if line[_EXCERPT_LENGTH:] else ''}”"
