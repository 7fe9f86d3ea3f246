"""Builds lines of styled text. Every string is made printable here, so ledger text is never markup or an escape."""

import json
import re
from collections.abc import Callable, Iterable, Iterator, Sequence
from itertools import chain, zip_longest

from rich.cells import cell_len, chop_cells, set_cell_size
from rich.style import Style
from rich.text import Span, Text

from headwater.graph.findings import QUOTE_LENGTH, Ref
from headwater.review.text import LABEL_LENGTH, NAME_LENGTH, one_line, printable

Lines = Iterator[Text]
Content = Callable[[int], Iterable[Text]]  # Lines for a width.
Piece = str | tuple[str, str | Style] | Text

_CJK = "\u2e80-\u9fff\uf900-\ufaff\uff00-\uffef"
_WORD = re.compile(rf"\n|[{_CJK}][，。、；：！？）」”]* *|[^ \n{_CJK}]{{1,500}} *| +")
_LEADING_FOLDERS = re.compile(r"(?<![^\s\"'=(])/(?:[\w.@-]+/){2,}(?=[\w.@-]+/[\w.@*-])")
_TWO_QUOTE_WIDTH = 70  # The narrowest width at which two short quotes are readable side by side.
TWO_COLUMN_WIDTH = 140  # The same for two blocks of prose.
_MAX_CELL_CHARACTERS = 200  # More than any column is wide, so the rest need not be measured.


def line(*pieces: Piece) -> Text:
    """Return one `Text` from plain strings, (string, style) pairs and other `Text` objects."""
    text = Text()
    for piece in pieces:
        if isinstance(piece, Text):
            text.append_text(piece)
        else:
            string, style = (piece, "") if isinstance(piece, str) else piece
            text.append(printable(string), style)
    return text


def joined(pieces: Iterable[Piece], separator: str = " · ") -> Text:
    """Return the pieces that are not empty, with a separator between them."""
    return line((separator, "muted")).join(text for text in map(line, pieces) if text)


def fixed_width(string: str, width: int, *, keep_end: bool = False) -> str:
    """Return `string` padded or cut to `width` columns. `keep_end` cuts the start, as long ids differ at the end."""
    string = one_line(string[-_MAX_CELL_CHARACTERS:] if keep_end else string, 2 * _MAX_CELL_CHARACTERS)
    if cell_len(string) <= width:
        return set_cell_size(string, width)
    if keep_end:
        return "…" + set_cell_size(string[::-1], max(width - 1, 0))[::-1]
    return set_cell_size(string, max(width - 1, 0)) + "…"


def short_id(id: str, width: int = 12) -> str:
    return fixed_width(id, width, keep_end=True).rstrip()


def short_paths(text: str) -> str:
    """Return text with each deep absolute path cut to its last two parts."""
    return _LEADING_FOLDERS.sub("…/", text)


def comma_list(names: Sequence[str], limit: int = 20) -> str:
    """Return the first names, separated by commas."""
    return ", ".join(names[:limit]) + (" and more" if names[limit:] else "")


def left_and_right(left: Text, right: Text, width: int) -> Text:
    """Return a line with one part at each edge. The left part is cut if both do not fit."""
    return line(fit(left, max(width - right.cell_len - 1, 1)), " ", right)


def highlight_quote(string: str, ref: Ref | None) -> Text:
    """Return `string` with the quote of `ref` and its marked words highlighted."""
    text = line(string)
    start = text.plain.find(quote := printable(ref.quote)) if ref else -1
    if ref is None or start < 0:
        return text
    is_only_the_opening = len(quote) >= QUOTE_LENGTH and not ref.marks
    if quote != text.plain and not is_only_the_opening:
        text.stylize("quote", start, start + len(quote))
    for mark in ref.marks:
        pattern = re.escape(printable(mark))
        whole_words = list(re.finditer(rf"(?<![a-z0-9]){pattern}(?![a-z0-9])", quote, re.IGNORECASE))
        for match in whole_words or re.finditer(pattern, quote, re.IGNORECASE):
            text.stylize("mark", start + match.start(), start + match.end())
    return text


def format_json_fields(text: str) -> str:
    """Return a JSON object, such as a tool's arguments, as `name: value` fields, and other text as it is."""
    try:
        fields = json.loads(text) if text.lstrip().startswith("{") else {}
        values = {name: v if isinstance(v, str) else json.dumps(v, ensure_ascii=False) for name, v in fields.items()}
    except (RecursionError, ValueError):
        values = {}
    return "\n".join(f"{name}: {value}" for name, value in values.items()) or text.strip()


def styled_quote(ref: Ref) -> Text:
    """Return a quote with its marked words highlighted, and an ellipsis if the quote was cut."""
    return line(highlight_quote(ref.quote, ref), ("…" * (len(ref.quote) == QUOTE_LENGTH), "muted"))


def wrap(piece: Piece, width: int) -> Lines:
    """Yield the text wrapped to `width`, lazily, so that a huge text costs only the lines on screen."""
    text = line(piece)
    plain = text.plain
    for start, end in _line_spans(plain, max(width, 2)):
        inside = (span for span in text.spans if span.start < end and span.end > start)
        spans = [Span(max(span.start, start) - start, min(span.end, end) - start, span.style) for span in inside]
        part = Text(plain[start:end], spans=spans)
        part.rstrip()
        yield part


def _line_spans(plain: str, width: int) -> Iterator[tuple[int, int]]:
    """Yield the start and end offset of each line. Chinese text may break between any two characters."""
    start = offset = used = 0
    for match in _WORD.finditer(plain):
        word = match[0]
        if word == "\n":
            yield start, offset
            start, offset, used = offset + 1, offset + 1, 0
            continue
        for part in chop_cells(word, width) if cell_len(word) > width else [word]:
            if used and used + cell_len(part.rstrip()) > width:
                yield start, offset
                start, used = offset, 0
            offset, used = offset + len(part), used + cell_len(part)
    yield start, len(plain)


def with_label(label: Piece, body: Piece, width: int, indent: int = 12) -> Lines:
    """Yield `body` wrapped beside a hanging label. A label with no style is muted."""
    margin = line((label, "muted") if isinstance(label, str) else label)
    margin.truncate(indent, pad=True)
    for part in wrap(body, width - indent):
        yield line(margin, part)
        margin = Text(" " * indent)


def heading(title: Piece, width: int) -> Text:
    text = line((title, "heading") if isinstance(title, str) else title, " ")
    return line(text, ("─" * (width - text.cell_len), "faint"))


def section(title: str, entries: Iterable[Piece], width: int, otherwise: str = "None.") -> Lines:
    """Yield a heading and the indented entries, or `otherwise` if there is no entry."""
    yield heading(title, width)
    entries = iter(entries)
    for entry in chain([next(entries, (otherwise, "muted"))], entries):
        yield from with_label("", entry, width, 2)
    yield Text()


def two_columns(left: Content, right: Content, width: int, min_width: int = _TWO_QUOTE_WIDTH) -> Lines:
    """Yield two blocks side by side, or one above the other if `width` is less than `min_width`."""
    if width < min_width:
        yield from chain(left(width), right(width))
        return
    column = (width - 3) // 2
    for before, after in zip_longest(left(column), right(column), fillvalue=Text()):
        yield line(fit(before, column), (" │ ", "faint"), after)


def fit(text: Text, width: int) -> Text:
    """Return a copy of `text` padded or cut to `width` columns."""
    text = text.copy()
    text.truncate(width, overflow="ellipsis", pad=True)
    return text


def progress_bar(label: str, done: int, total: int, width: int = 20) -> Text:
    if not total:
        return line((f"{one_line(label, LABEL_LENGTH)}…", "muted"))
    share = min(done / total, 1)
    filled = round(width * share)
    bar = line(("━" * filled, "accent"), ("─" * (width - filled), "faint"))
    return line((f"{one_line(label, NAME_LENGTH)} ", "muted"), bar, (f" {share:.0%}", "muted"))
