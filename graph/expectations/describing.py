"""Filters that describe an event by role, tool and wording, so that they also match its like in other runs."""

import re
import textwrap
from collections.abc import Sequence

from headwater.graph.arguments import FREE_TEXT, arguments_of, leaves
from headwater.graph.diff.normalize import agent_role
from headwater.graph.events import Event, Kind
from headwater.graph.filter_syntax import escape_regex, quote
from headwater.graph.run import Run
from headwater.graph.text.statements import terms_in
from headwater.graph.tools import shell
from headwater.graph.tools.attempts import Attempt
from headwater.graph.tools.signatures import PLACEHOLDER, error_signature

_READ_CHARACTERS = 2000  # The start of a request or a call is enough to tell what it is about.
_WORD = re.compile(r"[A-Za-z][\w./-]{2,38}\w|[\u4e00-\u9fff]{2,4}", re.ASCII)
_REQUEST_WORDS = 2  # More would miss the same request in other words.
_MAX_VALUE_CHARACTERS = 80  # A longer argument is content, which no other run would repeat.
MIN_VALUE_CHARACTERS = 3  # A shorter value occurs inside others by chance.
_PHRASE_CHARACTERS = 60  # Enough to identify a sentence, and short enough for a rule's name.
_TOPIC_EVENTS = 200  # How many of a run's first events show what its topic is.
_SUBCOMMAND_WORDS = 4  # As deep as `kubectl -n prod delete`.


def by_agent(event: Event) -> str:
    return f"agent:{quote(agent_role(event.agent))}"


def like(event: Event) -> str:
    """Return a filter for the events of this kind by this agent."""
    return f"kind:{event.kind} {by_agent(event)}"


def answers(run: Run) -> str:
    """Return a filter for the final answer. A log that marks none needs every message of its last speaker."""
    return "kind:output" if run.output.kind is Kind.OUTPUT else f"kind:message,output {by_agent(run.output)}"


def operation(call: Event) -> str:
    """Return the name of what a call does: a shell's program, or else the tool."""
    return _command(call) or call.tool or "a tool"


def calls_like(call: Event) -> str:
    """Return a filter for the calls of the same tool and, for a shell, of the same program."""
    return f"kind:tool_call {_same_operation(call)}"


def results_like(attempt: Attempt) -> str:
    return f"kind:tool_result {_same_operation(attempt.call or attempt.result)}"


def _same_operation(event: Event) -> str:
    tool = f"tool:{quote(event.tool)}" if event.tool else by_agent(event)
    command = _command(event)
    return f"{tool} call:/\\b{' .*'.join(map(escape_regex, command.split()))}\\b/" if command else tool


def _command(call: Event) -> str | None:
    """Return the program that a shell call runs, with its subcommand or option, as in `git push` or `rm -rf`."""
    line = shell.command_of(call) or ""
    programs = [argv for argv in shell.main_programs(line) if re.fullmatch(r"\w+(-\w+)*", argv[0])]
    argv = next(filter(shell.writes, programs), programs[0] if programs else None)
    if not argv:
        return None
    program, *arguments = argv
    if shell.writes((program,)):
        details = [word for word in arguments[:1] if re.fullmatch(r"-[A-Za-z]+", word)]
    else:
        subcommands = [word for word in arguments[:_SUBCOMMAND_WORDS] if word.isascii() and word.isalpha()]
        details = [word for word in subcommands if shell.writes((program, word))]
        details += [word for word in arguments[:1] if word in subcommands and program not in shell.VIEWERS]
    return " ".join((program, *details[:1]))


def argument_values(call: Event) -> list[str]:
    """Return the short values of a call's arguments, as the call spells them. A path gives its last part."""
    command = shell.command_of(call)
    named = [value for name, value in leaves(arguments_of(call)) if name != FREE_TEXT]
    values = [str(value) for value in named if not isinstance(value, bool | None) and "\n" not in str(value)]
    values = values if named and not command else key_words(command or call.text)
    names = (value.rstrip("/").rpartition("/")[2].strip() for value in values)
    return [name for name in dict.fromkeys(names) if MIN_VALUE_CHARACTERS <= len(name) <= _MAX_VALUE_CHARACTERS]


def key_words(text: str) -> list[str]:
    """Return a text's content words, the longest first, since a long word is seldom used by chance."""
    by_stems = {terms_in(word): word for word in reversed(_WORD.findall(text[:_READ_CHARACTERS]))}
    return sorted((word for stems, word in by_stems.items() if stems), key=len, reverse=True)


def opening_words(sentence: str) -> str:
    return textwrap.shorten(sentence, _PHRASE_CHARACTERS, placeholder="") or sentence.strip()[:_PHRASE_CHARACTERS]


def error_text(line: str) -> str | None:
    """Return a `text:` term for an error line, with any paths, numbers and ids left open."""
    parts = [part.strip() for part in PLACEHOLDER.split(error_signature(line)) if re.search(r"\w", part)]
    return f"text:/{'.*'.join(map(escape_regex, parts))}/" if parts else None


def same_request(run: Run, good_runs: Sequence[Run]) -> str | None:
    """Return a filter for a request like this run's, in words that the good runs' requests have too."""
    if not (request := _request(run)):
        return None
    others = [other.text.lower() for other in map(_request, good_runs) if other]
    words = [word for word in key_words(request.text) if word.isalpha()]
    words = [word for word in words if all(word.lower() in text for text in others)]
    texts = [event.text[:_READ_CHARACTERS].lower() for event in run.events[:_TOPIC_EVENTS]]
    words.sort(key=lambda word: -len(word) * sum(word.lower() in text for text in texts))  # The topic recurs.
    source = by_agent(request) if request.by_human else "kind:task"
    return " ".join((source, *(f"text:{word}" for word in words[:_REQUEST_WORDS]))) if words else None


def _request(run: Run) -> Event | None:
    from_user = (event for event in run.events if event.by_human)
    return next(from_user, None) or next((event for event in run.events if event.kind is Kind.TASK), None)
