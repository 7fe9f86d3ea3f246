"""Agents without function calling: a reply ends in a command, and the next user message is the command's output."""

import re
from collections.abc import Sequence
from dataclasses import replace
from typing import Any

from headwater.loaders.fields import mapping
from headwater.loaders.messages.blocks import result_message
from headwater.loaders.messages.model import Message, Role, ToolCall
from headwater.loaders.messages.text_patterns import expand_patterns

_SHELL = "bash"
_COMMAND = re.compile(
    r"^```(?:bash|sh|shell|mswea_bash_command)[ \t]*\n(?P<fenced>.*?)(?:\n```|\Z)"
    r"|<(?P<tag>mswea_bash_command|execute_bash|bash_code)>(?P<tagged>.*?)(?:</(?P=tag)>|\Z)"
    r"|<function=(?P<tool>[\w.-]+)>(?P<arguments>.*?)(?:</function>|\Z)",
    re.MULTILINE | re.DOTALL,
)
_OUTPUT = re.compile(r"\s*(?:(?=<returncode>|<exception>)|(?:Observation|OBSERVATION|EXECUTION RESULT of \[\w+\]):\s*)")


def expand_commands(records: Sequence[dict[str, Any]], parsed: list[list[Message]], actions: Sequence[str]) -> None:
    """Turn commands into calls and their outputs into results, in place. `parsed` has each record's messages.

    Code in a reply counts as run only if `actions` has it for that record, or the log marks some message as output.
    """
    marks_output = any(message.role is Role.USER and _OUTPUT.match(message.text) for each in parsed for message in each)
    for index, (messages, action) in enumerate(zip(parsed, actions, strict=True)):
        is_plain_reply = messages and messages[-1].role is Role.ASSISTANT and not messages[-1].calls
        if is_plain_reply and (action or marks_output):
            messages[-1:] = _with_call(messages[-1], action)
            following = parsed[index + 1] if index + 1 < len(parsed) else []
            if any(message.calls for message in messages) and following and following[0].role is Role.USER:
                following[0] = _as_result(following[0].text, records[index + 1])


def _with_call(reply: Message, action: str) -> list[Message]:
    """Return a reply with its one command as a call. Harnesses run nothing from a reply with several."""
    if action:
        return [replace(reply, calls=(ToolCall(_SHELL, action.strip()),))]
    commands = list(_COMMAND.finditer(reply.text))
    if len(commands) != 1:
        return expand_patterns([reply], fresh=True)
    [command] = commands
    arguments = command["fenced"] or command["tagged"] or command["arguments"] or ""
    text = reply.text[: command.start()] + reply.text[command.end() :]
    return [replace(reply, text=text.strip(), calls=(ToolCall(command["tool"] or _SHELL, arguments.strip()),))]


def _as_result(text: str, record: dict[str, Any]) -> Message:
    label = _OUTPUT.match(text)
    return result_message(text[label.end() :] if label else text, mapping(record.get("extra")))
