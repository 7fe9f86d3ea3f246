"""Sum up an event's JSON in one line."""

import json
from collections.abc import Iterable, Iterator, Mapping
from decimal import Decimal

from headwater.graph.arguments import FREE_TEXT, arguments_of, embedded_json
from headwater.graph.events import Event, Kind

_GIST_CHARACTERS = 300  # Wider than a row on any screen.
_GIST_DEPTH = 4  # Values nested deeper are left out.
# The arguments that say what a call acts on, most informative first. Their names are left out of a gist.
_MAIN_ARGUMENTS = ("command", "cmd", "pattern", "query", "q", "url", "file_path", "path", "filename", "code")
_BULKY_ARGUMENTS = frozenset("content contents file_text old_string new_string old_str new_str replace_all".split())
_LEDGER_FIELDS = ("is_request_satisfied", "is_in_loop", "is_progress_being_made")  # Magentic-One's progress ledger.


def gist(event: Event) -> str:
    """Return the event's text, or its main values on one line if the text is JSON. A gist is not a quote."""
    found = embedded_json(event.text)
    if event.kind is Kind.TOOL_CALL and (arguments := arguments_of(event)) and FREE_TEXT not in arguments:
        return _call_gist(arguments)
    if not found:
        return event.text
    summary = _ledger_gist(found.value) or _joined(_fields(found.value))
    return " ".join(filter(None, (found.before, summary, found.after[:_GIST_CHARACTERS]))) or event.text


def _call_gist(arguments: Mapping[str, object]) -> str:
    main = [name for name in _MAIN_ARGUMENTS if arguments.get(name)]
    if not main:
        return _joined(_fields(dict(arguments)))
    left_out = {*main, *_BULKY_ARGUMENTS, "description"}
    others = {name: value for name, value in arguments.items() if name not in left_out}
    values = [arguments[name] for name in main]
    words = [" ".join(map(str, value)) if isinstance(value, list) else str(value) for value in values]
    return _joined([" ".join(words), *(_fields(others) if others else ())])


def _ledger_gist(value: object) -> str:
    """Return the decisions in a Magentic-One progress ledger, or "" for any other value."""
    if not isinstance(value, dict):
        return ""
    answers = {name: field.get("answer") for name, field in value.items() if isinstance(field, dict)}
    satisfied, looping, progressing = (answers.get(name) for name in _LEDGER_FIELDS)
    if not all(isinstance(answer, bool) for answer in (satisfied, looping, progressing)):
        return ""
    states = ["done" if satisfied else "not done", "in a loop" * bool(looping), "no progress" * (not progressing)]
    speaker, instruction = answers.get("next_speaker"), answers.get("instruction_or_question")
    next_step = f"; next {speaker}: {instruction or ''}" if speaker and not satisfied else ""
    return ", ".join(filter(None, states)) + next_step


def _fields(value: object, name: str = "", depth: int = 0) -> Iterator[str]:
    """Yield "name: value" for each leaf, in order. A list of several objects is preceded by its length."""
    label = f"{name}: " if name else ""
    if depth > _GIST_DEPTH:
        yield f"{label}…"
    elif isinstance(value, dict) and value:
        for key, item in value.items():
            yield from _fields(item, str(key), depth + 1)
    elif isinstance(value, list) and any(isinstance(item, dict | list) for item in value):
        if len(value) > 1:
            yield f"{label}{len(value):,} items"
        for item in value:
            yield from _fields(item, name, depth + 1)
    else:
        yield label + value_text(value)


def value_text(value: object) -> str:
    """Return a string without its quotes, a flat list in brackets, and any other value as JSON."""
    if isinstance(value, list):
        return f"[{', '.join(map(value_text, value))}]"
    if isinstance(value, Decimal) or (isinstance(value, str) and value):
        return str(value)
    return json.dumps(value, ensure_ascii=False, default=str)


def _joined(parts: Iterable[str]) -> str:
    line = ""
    for part in parts:
        line += f" · {part}" if line else part
        if len(line) > _GIST_CHARACTERS:
            return line[:_GIST_CHARACTERS] + "…"
    return line
