"""Formats an event's text for reading: JSON as indented fields, an edit as a diff, and other text as it is."""

import re
from collections.abc import Iterable, Iterator, Mapping
from difflib import SequenceMatcher
from typing import NamedTuple

from headwater.graph.arguments import FREE_TEXT, arguments_of, embedded_json
from headwater.graph.events import Event, Kind
from headwater.graph.findings import Ref
from headwater.graph.gist import value_text
from headwater.graph.tools.edits import FileEdit, file_edits
from headwater.review.text import pluralize
from headwater.tui.widgets.binary_data import text_with_sizes
from headwater.tui.widgets.styled_text import Lines, Piece, highlight_quote, line, with_label, wrap

_MAX_CHARACTERS = 100_000  # Of one stretch of text. Highlighting megabytes would delay a key.
_MAX_PARSED_CHARACTERS = 2_000_000  # So would parsing more than this.
_MAX_COMPARED_LINES = 1000  # Comparing lines takes quadratic time at worst, so a longer edit is shown as old and new.
_MAX_UNFOLDED_CHARACTERS = 1500  # Shorter JSON is never folded.
_CONTEXT_LINES = 3
_FLAT_LIST_ITEMS = 8  # A list of more plain values than this has a line for each.
_PATCH = re.compile(r"^(?:\*\*\* Begin Patch|@@ -\d[^\n]* @@)", re.MULTILINE)
_PATCH_STYLES = {"+++": "bold", "---": "bold", "***": "bold", "@@": "accent", "+": "added", "-": "removed"}


class _Limits(NamedTuple):
    """How much of a value is shown before the rest is folded."""

    depth: int
    items: int
    fields: int
    lines: int


_FOLDED = _Limits(depth=3, items=3, fields=20, lines=8)
_UNFOLDED = _Limits(depth=40, items=10**9, fields=10**9, lines=10**9)  # Deeper fields would have no room left.


class _IndentedLine(NamedTuple):
    """`label` is put before the text, and a wrapped line goes on under the text."""

    indent: int
    text: str
    style: str = ""
    label: str = ""


def structured_lines(event: Event, quote: Ref | None, width: int, *, folded: bool = False) -> Lines:
    """Yield an event's text with `quote` highlighted. With `folded`, long JSON is shortened, unless it is quoted."""
    text = text_with_sizes(event, event.text)
    limits = _FOLDED if folded and quote is None and len(text) > _MAX_UNFOLDED_CHARACTERS else _UNFOLDED
    lines = _structure(event, text, limits) if len(text) <= _MAX_PARSED_CHARACTERS else None
    if lines is None:
        yield from wrap(_highlighted(text.strip(), "", quote), width)
        return
    for indent, content, style, label in lines:
        body = _highlighted(content, style, quote)
        margin = " " * min(indent, width // 2)
        if len(margin) + len(label) > width // 2 or not label.isascii():
            body, label = line((label, style or "muted"), body), ""
        yield from with_label((margin + label, style or "muted"), body, width, len(margin) + len(label))


def _highlighted(text: str, style: str, quote: Ref | None) -> Piece:
    """Return text with the quote highlighted, or else the quote's marked words: the quote may span several fields."""
    shown = text[:_MAX_CHARACTERS]
    if quote and quote.marks and quote.quote not in shown:
        quote = Ref(quote.event, quote.agent, quote.position, shown, quote.marks)
    body = highlight_quote(shown, quote)
    if style:
        body.stylize_before(style)
    return line(body, ("… the raw record has the rest" if shown != text else "", "muted"))


def _structure(event: Event, text: str, limits: _Limits) -> Iterable[_IndentedLine] | None:
    """Return the lines of an edit, of JSON or of a patch, or None for any other text."""
    edits = [edit for edit in file_edits(event) if edit.replacements]
    if edits:
        return _edit_lines(edits[0], arguments_of(event), limits)
    if found := embedded_json(text):
        return _json_lines(found.before, found.value, found.after, limits)
    if event.kind is Kind.TOOL_CALL and not text and event.arguments:
        return _value_lines(dict(event.arguments), 0, 0, limits)
    return _text_lines(text, 0, _UNFOLDED) if _PATCH.search(text[:_MAX_CHARACTERS]) else None


def _json_lines(before: str, value: object, after: str, limits: _Limits) -> Iterator[_IndentedLine]:
    if before:
        yield _IndentedLine(0, before)
    yield from _value_lines(value, 2 * bool(before), 0, limits)
    if after:
        yield _IndentedLine(0, after)


def _value_lines(value: object, indent: int, depth: int, limits: _Limits, label: str = "") -> Iterator[_IndentedLine]:
    """Yield a value after its label, which is a field's name, a list's dash, both, or empty."""
    is_block = isinstance(value, str) and "\n" in value.strip()
    if is_block or not isinstance(value, dict | list) or _is_flat(value):
        if is_block and label.strip(" -"):
            yield _IndentedLine(indent, "", label=label)
            yield from _text_lines(str(value), indent + len(label) - len(label.lstrip(" -")) + 2, limits)
        else:
            yield _IndentedLine(indent, value_text(value), label=label)
        return
    noun, limit = ("field", limits.fields) if isinstance(value, dict) else ("item", limits.items)
    if depth >= limits.depth:
        yield _IndentedLine(indent, f"▸ {pluralize(len(value), noun)}", "accent", label)
        return
    dashes = label[: len(label) - len(label.lstrip(" -"))]
    if label != dashes:
        yield _IndentedLine(indent, "", label=label)
        indent, dashes = indent + len(dashes) + 2, ""
    children = (
        ((f"{key}: ", item) for key, item in value.items())
        if isinstance(value, dict)
        else (("- ", item) for item in value)
    )
    for index, (name, item) in zip(range(limit), children, strict=False):
        prefix = " " * len(dashes) if index else dashes
        yield from _value_lines(
            item,
            indent,
            depth + isinstance(value, dict) + (name == "- " and isinstance(item, list)),
            limits,
            prefix + name,
        )
    if len(value) > limit:
        yield _IndentedLine(indent + len(dashes), f"▸ {pluralize(len(value) - limit, f'more {noun}')}", "accent")


def _is_flat(value: dict[str, object] | list[object]) -> bool:
    """Return whether a value is empty, or a short list of short plain values, and so fits on a line."""
    if isinstance(value, dict):
        return not value
    return len(value) <= _FLAT_LIST_ITEMS and not any(
        isinstance(item, dict | list) or "," in str(item) or "\n" in str(item) for item in value
    )


def _text_lines(text: str, indent: int, limits: _Limits) -> Iterator[_IndentedLine]:
    lines, is_patch = text.strip("\n").split("\n"), _PATCH.search(text[:_MAX_CHARACTERS])
    for each in lines if is_patch else lines[: limits.lines]:
        style = (
            next((style for start, style in _PATCH_STYLES.items() if each.startswith(start)), "") if is_patch else ""
        )
        yield _IndentedLine(indent, each.removesuffix("\r"), style)
    if not is_patch and len(lines) > limits.lines:
        yield _IndentedLine(indent, f"▸ {pluralize(len(lines) - limits.lines, 'more line')}", "accent")


def _edit_lines(edit: FileEdit, arguments: Mapping[str, object], limits: _Limits) -> Iterator[_IndentedLine]:
    """Yield the path, a diff of each replacement, and the arguments that neither shows."""
    yield _IndentedLine(0, edit.path, "bold")
    for index, (old, new) in enumerate(edit.replacements):
        if index:
            yield _IndentedLine(0, "⋯", "accent")
        yield from _diff_lines(old.split("\n") if old else [], new.split("\n") if new else [], limits)
    shown = [edit.path, *(text for pair in edit.replacements for text in pair)]
    if others := {name: v for name, v in arguments.items() if v not in shown and name not in ("edits", FREE_TEXT)}:
        yield from _value_lines(others, 0, 0, limits)


def _diff_lines(old: list[str], new: list[str], limits: _Limits) -> Iterator[_IndentedLine]:
    is_comparable = max(len(old), len(new)) <= _MAX_COMPARED_LINES
    steps = SequenceMatcher(None, old, new).get_opcodes() if is_comparable else [("replace", 0, len(old), 0, len(new))]
    for step, old_start, old_end, new_start, new_end in steps:
        if step != "equal":
            yield from (_IndentedLine(0, each, "removed", "- ") for each in old[old_start:old_end])
            yield from (_IndentedLine(0, each, "added", "+ ") for each in new[new_start:new_end])
            continue
        same = [_IndentedLine(2, each, "muted") for each in old[old_start:old_end]]
        head, tail = _CONTEXT_LINES * (old_start > 0), _CONTEXT_LINES * (old_end < len(old) or new_end < len(new))
        if limits is _FOLDED and (skipped := len(same) - head - tail) > 1:
            same[head : head + skipped] = [_IndentedLine(2, f"▸ {pluralize(skipped, 'unchanged line')}", "accent")]
        yield from same
