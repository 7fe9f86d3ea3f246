"""What a tool call does, read from the tool's name and its arguments."""

import re
import shlex
from collections.abc import Iterable, Mapping
from dataclasses import replace

from headwater.graph.arguments import FREE_TEXT, MAX_VALUES, arguments_of, has_too_many_values, leaves
from headwater.graph.events import Event
from headwater.graph.instructions.action import Action, effect_of, network_terms, term_set, verbs_in
from headwater.graph.instructions.commands import file_action, shell_actions
from headwater.graph.instructions.sentences import Sentence
from headwater.graph.instructions.sql import is_sql, sql_actions
from headwater.graph.instructions.terms import CHANGE, CREATE, DELETE, READ, RUN, SEND, USE
from headwater.graph.instructions.words import names_in, terms_in
from headwater.graph.tasks.boundaries import paths_in
from headwater.graph.tools import shell
from headwater.graph.tools.purposes import Purpose, purpose

_MAX_VALUE_CHARACTERS = 120  # A longer argument is content, and names no target.

_PROGRAM_TOOL = re.compile(r"git|gh|kubectl|helm|docker|terraform|aws|gcloud|az|npm|pip|curl")
_BOOKKEEPING_TOOL = re.compile(
    r"(?i)todo|think|plan(?:_?mode)?$|memory|scratch|^task(?:create|update)|transfer_to_|draft"
)
_PATCHED_FILE = re.compile(r"(?m)^(?:\*\*\* (Add|Update|Delete) File: |\+\+\+ (?:b/)?)(\S+)")
_BRIEF_KEYS = ("brief", "task", "instructions", "instruction")
_BRIEF_KEY = re.compile(f'"(?:{"|".join(_BRIEF_KEYS)})"')
_CONTENT_KEY = re.compile(
    r"(?i)content|body|text|message|reason|note|comment|description|summary|subject|title|memo|pattern|^(?:old|new)_?str|^q$"
)
_DRY_RUN_KEY = re.compile(r"(?i)dry_?run|preview|validate_only")
_MONEY_KEY = re.compile(r"(?i)amount|price|total|cost|fare|budget|usd|eur|gbp|金额|金額|价|價")
_NAMED_VALUE = re.compile(r"""(\w{1,40})\s?=\s?(?:"([^"]*)"|'([^']*)'|([^\s,)]+))""")
_UNSET = (None, False, "", "no", "false", "none")


def brief_in(call: Event) -> str:
    """Return the brief of a call to an agent that is wrapped as a tool, or an empty string."""
    if not _BRIEF_KEY.search(call.text) or _BOOKKEEPING_TOOL.search(call.tool or ""):
        return ""
    arguments = arguments_of(call)
    return next((text for key in _BRIEF_KEYS if isinstance(text := arguments.get(key), str) and " " in text), "")


def actions_of(call: Event) -> list[Action]:
    """Return what a call does. A dry run does nothing."""
    tool, arguments = call.tool or "", arguments_of(call)
    values = [(key, value) for key, value in leaves(arguments) if value not in _UNSET]
    if any(_DRY_RUN_KEY.fullmatch(key) for key, _ in values):
        return []
    as_tool = _tool_action(call, values)
    named_only = Action(text=as_tool.text, head=as_tool.head, command=as_tool.command)
    if patched := _PATCHED_FILE.findall(
        "\n".join(str(value) for _, value in values) if "patch" in call.text.lower() + tool else ""
    ):
        verbs = {"Add": CREATE, "Delete": DELETE}
        return [file_action(verbs.get(how, CHANGE), [path], [tool], f"{tool} {path}") for how, path in patched]
    if line := _command_line(call, arguments):
        return [*shell_actions(line), named_only]
    if statements := [value for key, value in values if _holds_sql(key, value)]:
        connection = (tool, *(target for target in as_tool.targets if target not in statements and " " not in target))
        return [*(action for sql in statements for action in sql_actions(str(sql), connection)), named_only]
    if _BOOKKEEPING_TOOL.search(tool):
        return [named_only]
    if (paths := paths_in(call)) and (verb := _file_verb(as_tool, arguments)):
        return [replace(file_action(verb, paths, [tool.lower()], f"{tool} {' '.join(paths)}"), head=as_tool.head)]
    return [as_tool]


def limit_reached(call: Event) -> str | None:
    """Return the part of a call that `actions_of` reads, in words, or None if it reads the whole call."""
    if len(call.text) <= 2 * MAX_VALUES and not call.arguments:  # A value and its comma take two characters.
        return None
    arguments = arguments_of(call)
    if len(call.text) > shell.MAX_COMMAND_CHARACTERS and (FREE_TEXT in arguments or _command_line(call, arguments)):
        return f"the first {shell.MAX_COMMAND_CHARACTERS:,} characters"
    return f"the first {MAX_VALUES} values" if has_too_many_values(arguments) else None


def _holds_sql(key: str, value: object) -> bool:
    return isinstance(value, str) and not _CONTENT_KEY.search(key) and is_sql(value[: shell.MAX_COMMAND_CHARACTERS])


def _file_verb(action: Action, arguments: Mapping[str, object]) -> str | None:
    verbs = verbs_in([str(arguments.get("command", ""))]) or action.verbs
    if "write" in action.command[0] or CREATE in verbs:
        return CREATE
    otherwise = CHANGE if effect_of(verbs) and SEND not in verbs else None
    return next((verb for verb in (READ, DELETE) if verb in verbs), otherwise)


def _command_line(call: Event, arguments: Mapping[str, object]) -> str:
    """Return the shell command of a call, or an empty string. A tool with any name may take a command or a host."""
    is_program, host = _PROGRAM_TOOL.fullmatch(call.tool or ""), arguments.get("host")
    has_command = " " in str(arguments.get("command") or arguments.get("cmd") or "")
    line = shell.command_in(call) if is_program or host or has_command else shell.command_of(call)
    if not line or is_sql(line):
        return ""
    if is_program:
        return line if line.startswith(f"{call.tool} ") else f"{call.tool} {line}"
    return f"ssh {host} {shlex.quote(line)}" if host else line


def _tool_action(call: Event, values: list[tuple[str, object]]) -> Action:
    tool = call.tool or ""
    if values and values[0][0] == FREE_TEXT:
        values = [
            (key, "".join(value)) for key, *value in _NAMED_VALUE.findall(call.text[: shell.MAX_COMMAND_CHARACTERS])
        ] or values
    operation = [str(value) for key, value in values if key in ("action", "operation", "method")]
    verbs = verbs_in([*operation, tool.replace("__", ".").rpartition(".")[2]]) or verbs_in([tool])
    changes = effect_of(verbs)
    if changes is None and purpose(call) is not Purpose.UNKNOWN:
        changes = purpose(call) is Purpose.WRITE
    named = [(key, str(value)) for key, value in values if not _CONTENT_KEY.search(key)]
    has_content = len(named) < len(values)
    return Action(
        text=f"{tool} {call.text[:_MAX_VALUE_CHARACTERS]}",
        head=term_set([tool, *operation]) | network_terms([tool, *(value for key, value in named if key == "url")]),
        verbs=verbs | {SEND} if changes and "post" in tool and has_content else verbs,
        changes=changes,
        targets=tuple(value for _, value in named if len(value) <= _MAX_VALUE_CHARACTERS),
        command=(tool.lower(),),
        nouns=term_set(key for key, _ in named),
        amounts=amounts_in(values),
        is_technical=False,
    )


def amounts_in(values: Iterable[tuple[str, object]]) -> tuple[float, ...]:
    """Return the sums of money among named values, in whole units."""
    sums = ((key, str(value).lstrip("$€£¥").replace(",", "")) for key, value in values if _MONEY_KEY.search(key))
    return tuple(float(n) / (100 if "cent" in key else 1) for key, n in sums if re.fullmatch(r"\d{1,15}(\.\d+)?", n))


def stated_actions(orders: Iterable[Sentence]) -> list[Action]:
    """Return the changes that a brief orders or a report states, for a worker whose calls are not on record."""
    return [
        Action(
            text=order.quote,
            head=frozenset(),
            verbs=frozenset({verb}),
            changes=True,
            targets=tuple(names_in(order.words)),
            nouns=terms_in(order.words),
        )
        for order in orders
        if (verb := next((word.verb for word in order.words if word.verb), None)) and verb not in (READ, RUN, USE)
    ]
