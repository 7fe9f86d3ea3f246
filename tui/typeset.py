"""Lines of styled text. Every string passes through `review.text` here, so none is ever markup or an escape."""

import json
import re
from collections.abc import Callable, Iterable, Iterator, Sequence
from itertools import chain, zip_longest

from rich.cells import cell_len, chop_cells, set_cell_size
from rich.style import Style
from rich.text import Span, Text

from headwater.graph.findings import QUOTE_LENGTH, Ref
from headwater.review.text import one_line, printable

Lines = Iterator[Text]
Content = Callable[[int], Iterable[Text]]  # Lines for a width.
Piece = str | tuple[str, str | Style] | Text

_WIDE = "\u2e80-\u9fff\uf900-\ufaff\uff00-\uffef"
_WORD = re.compile(rf"\n|[{_WIDE}][，。、；：！？）」”]* *|[^ \n{_WIDE}]{{1,500}} *| +")
_TWO_QUOTES = 70
TWO_PAGES = 140


def line(*pieces: Piece) -> Text:
    """Join plain strings, (string, style) pairs and other lines."""
    text = Text()
    for piece in pieces:
        if isinstance(piece, Text):
            text.append_text(piece)
        else:
            words, style = (piece, "") if isinstance(piece, str) else piece
            text.append(printable(words), style)
    return text


def joined(pieces: Iterable[Piece], between: str = " · ") -> Text:
    return line((between, "muted")).join(text for text in map(line, pieces) if text)


def cell(words: str, width: int, *, keep_end: bool = False) -> str:
    """Exactly `width` columns. Long ids tend to differ at the end, so that end can be the one kept."""
    words = one_line(words[-200:] if keep_end else words, 400)
    if cell_len(words) <= width:
        return set_cell_size(words, width)
    if keep_end:
        return "…" + set_cell_size(words[::-1], max(width - 1, 0))[::-1]
    return set_cell_size(words, max(width - 1, 0)) + "…"


def short_id(id: str, width: int = 12) -> str:
    return cell(id, width, keep_end=True).rstrip()


def listed(names: Sequence[str], most: int = 20) -> str:
    return ", ".join(names[:most]) + (" and more" if names[most:] else "")


def spread(left: Text, right: Text, width: int) -> Text:
    return line(fitted(left, max(width - right.cell_len - 1, 1)), " ", right)


def marked(words: str, ref: Ref | None) -> Text:
    """`words`, with the quote and the words that matter in it picked out."""
    text = line(words)
    start = text.plain.find(quote := printable(ref.quote)) if ref else -1
    if ref is None or start < 0:
        return text
    if quote != text.plain and (ref.marks or len(quote) < QUOTE_LENGTH):
        text.stylize("quote", start, start + len(quote))
    for mark in ref.marks:
        pattern = re.escape(printable(mark))
        whole = list(re.finditer(rf"(?<![a-z0-9]){pattern}(?![a-z0-9])", quote, re.IGNORECASE))
        for found in whole or re.finditer(pattern, quote, re.IGNORECASE):
            text.stylize("mark", start + found.start(), start + found.end())
    return text


def readable(text: str, between: str = "\n") -> str:
    """A JSON object, such as a tool's arguments, as a field a line with its strings unescaped. Other text as it is."""
    try:
        fields = json.loads(text) if text.lstrip().startswith("{") else {}
        shown = {name: v if isinstance(v, str) else json.dumps(v, ensure_ascii=False) for name, v in fields.items()}
    except (RecursionError, ValueError):
        shown = {}
    return between.join(f"{name}: {value}" for name, value in shown.items()) or text.strip()


def quoted(ref: Ref) -> Text:
    return line(marked(ref.quote, ref), ("…" * (len(ref.quote) == QUOTE_LENGTH), "muted"))


def wrapped(piece: Piece, width: int) -> Lines:
    """Lazily, so that a huge text costs only the lines on screen. Chinese breaks between any two characters."""
    text = line(piece)
    plain = text.plain
    for start, end in _breaks(plain, max(width, 2)):
        inside = (span for span in text.spans if span.start < end and span.end > start)
        spans = [Span(max(span.start, start) - start, min(span.end, end) - start, span.style) for span in inside]
        part = Text(plain[start:end], spans=spans)
        part.rstrip()
        yield part


def _breaks(plain: str, width: int) -> Iterator[tuple[int, int]]:
    start = at = used = 0
    for found in _WORD.finditer(plain):
        word = found[0]
        if word == "\n":
            yield start, at
            start, at, used = at + 1, at + 1, 0
            continue
        for part in chop_cells(word, width) if cell_len(word) > width else [word]:
            if used and used + cell_len(part.rstrip()) > width:
                yield start, at
                start, used = at, 0
            at, used = at + len(part), used + cell_len(part)
    yield start, len(plain)


def labelled(label: Piece, body: Piece, width: int, indent: int = 12) -> Lines:
    """A hanging label, which is muted unless it brings a style."""
    margin = line((label, "muted") if isinstance(label, str) else label)
    margin.truncate(indent, pad=True)
    for part in wrapped(body, width - indent):
        yield line(margin, part)
        margin = Text(" " * indent)


def heading(title: Piece, width: int) -> Text:
    text = line((title, "heading") if isinstance(title, str) else title, " ")
    return line(text, ("─" * (width - text.cell_len), "faint"))


def section(title: str, entries: Iterable[Piece], width: int, otherwise: str = "None.") -> Lines:
    yield heading(title, width)
    entries = iter(entries)
    for entry in chain([next(entries, (otherwise, "muted"))], entries):
        yield from labelled("", entry, width, 2)
    yield Text()


def columns(left: Content, right: Content, width: int, least: int = _TWO_QUOTES) -> Lines:
    """Side by side, or one above the other where there are fewer than `least` columns."""
    if width < least:
        yield from chain(left(width), right(width))
        return
    column = (width - 3) // 2
    for before, after in zip_longest(left(column), right(column), fillvalue=Text()):
        yield line(fitted(before, column), (" │ ", "faint"), after)


def fitted(text: Text, width: int) -> Text:
    """Exactly `width` columns."""
    text = text.copy()
    text.truncate(width, overflow="ellipsis", pad=True)
    return text


def progress_bar(doing: str, done: int, total: int, width: int = 20) -> Text:
    if not total:
        return line((f"{one_line(doing, 60)}…", "muted"))
    share = min(done / total, 1)
    filled = round(width * share)
    bar = line(("━" * filled, "accent"), ("─" * (width - filled), "faint"))
    return line((f"{one_line(doing, 40)} ", "muted"), bar, (f" {share:.0%}", "muted"))
