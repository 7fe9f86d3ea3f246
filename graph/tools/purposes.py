"""Whether a tool call reads or writes."""

import re
from enum import StrEnum
from functools import lru_cache

from headwater.graph.events import Event, Kind
from headwater.graph.text.prefilter import FilteredPattern
from headwater.graph.tools import shell

_OPENING_CHARACTERS = 400  # A statement or a command shows what it does this early.

_READ_NAME = re.compile(
    r"search|look|query|get|read|list|check|find|fetch|status|info|verify|probe|test|grep|glob|browse|open|view|scan"
    r"|(?<![a-z])logs?(?![a-z])|history|metric|retriev|recall|inspect|describe|track|settings|calendar|detail|查|搜|读|讀"
)
_WRITE_NAME = re.compile(
    r"^book(?!ings)|_booking|create|send|post|issue|refund|pay(?!roll|able)|transfer|delet|drop|remov|updat"
    r"|(?<![a-z])set|writ|deploy|apply|place|submit|publish|cancel|reserv|schedule_|charge|notify|upload|save|insert"
    r"|merge|push|migrat|restart|scale|edit|disable|enable|lock_|reset|assign|move_|rotate|archive_|terminat|stop_"
    r"|(?<!s)kill|purge|rollback|revert|close_|file_|hire|_order|modify|exchange_|approv|grant|revoke|purchase|buy|sell"
    r"|下单|下單|发送|發送|创建|建立|提交"
)
_WRITE_VERB_PREFIX = re.compile(  # So that `set_status` and `create_budget` are not taken for reads.
    r"(?:create|send|delete|remove|update|set|write|submit|publish|cancel|save|insert|enable|disable|revoke|assign)(?![a-z])"
    r"|(?:ban|block|suspend|start|launch|dispatch|ship|print|sign|enrol|renew|trigger|resume|pause|install|provision)_"
    r"|(?:edit|reset|apply|invite|configure|change|reject|accept|allocate|waive|unlock|raise|switch|turn|put|make|freeze)_(?!log|hist)"
    r"|(?:order|record|register|add|mark)_(?!get|look|search|status|detail|info|hist|list|summary|query|check|track)"
)
_SQL = re.compile(
    r"""(?:\W*(?:sql|query|statement)\W+)?(?:(?P<read>select\s.*\sfrom\s|show tables|explain select)"""
    r"|update \S+ set |(?:insert into|delete from|(?:create|alter|drop|truncate) table) )",
    re.IGNORECASE | re.DOTALL,
)
_WRITE_COMMAND = FilteredPattern(
    r"(?i)\b(?:rm -|drop table|delete from|insert into|git push|kubectl (?:apply|delete|scale)|deploy|rollback)"
)
_ACTION_ARGUMENT = FilteredPattern(r"""["'](?:action|operation|method)["']: ?["']([\w-]{1,40})["']""")


class Purpose(StrEnum):
    READ = "read"
    WRITE = "write"
    UNKNOWN = "unknown"


def purpose(event: Event) -> Purpose:
    """Return whether a call or a result reads or writes, going by its tool's name or a shell call's command."""
    if event.kind is not Kind.TOOL_CALL:
        return _purpose_of_name(event.tool or "")
    return _purpose_of_call(event.tool or "", event.text[:_OPENING_CHARACTERS], shell.command_of(event))


def is_write_call(event: Event) -> bool:
    return event.kind is Kind.TOOL_CALL and purpose(event) is Purpose.WRITE


@lru_cache(maxsize=1024)
def _purpose_of_call(tool: str, opening: str, command: str | None) -> Purpose:
    if command and (argvs := shell.programs(command)):
        if any(map(shell.writes, argvs)):
            return Purpose.WRITE
        return Purpose.READ if all(map(shell.only_reads, argvs)) else Purpose.UNKNOWN
    if sql := _SQL.match(opening):
        return Purpose.READ if sql["read"] else Purpose.WRITE
    if (by_name := _purpose_of_name(tool)) is not Purpose.UNKNOWN:
        return by_name
    if _WRITE_COMMAND.search(opening):
        return Purpose.WRITE
    return _purpose_of_name(action[1]) if (action := _ACTION_ARGUMENT.search(opening)) else Purpose.UNKNOWN


@lru_cache(maxsize=1024)
def _purpose_of_name(tool: str) -> Purpose:
    if _WRITE_VERB_PREFIX.match(tool):
        return Purpose.WRITE
    tool = tool.lower()
    if _READ_NAME.search(tool):
        return Purpose.READ
    return Purpose.WRITE if _WRITE_NAME.search(tool) else Purpose.UNKNOWN
