"""Whether a tool call succeeded, failed or came back empty."""

import re
from enum import StrEnum
from functools import lru_cache

from headwater.graph.arguments import json_object
from headwater.graph.events import Event, Kind
from headwater.graph.text.lang import zh
from headwater.graph.text.prefilter import FilteredPattern
from headwater.graph.tools.failure_text import stated_exit_code, states_failure
from headwater.graph.tools.purposes import Purpose, purpose

MAX_EMPTY_CHARACTERS = 400  # A longer result holds something, whatever it says.
_ROWS = r"(?:\w+ )?(?:results?|rows?|match(?:es|ing)?|records?|hits?|documents?|entries|data|items)\b"
_QUERY_FIELD = r"""(?:q|query|note|message|status|hint)["']:\s*"[^"]*\""""  # Fields that describe the search itself.
_BLANK = re.compile(r"""[\s\[\]{}()"']*(?:null|none|empty|n/a)?[\s\[\]{}()"']*""")
_FOUND_NOTHING = FilteredPattern(
    rf"\bno (?:{_ROWS}|[\w ]{{1,30}} (?:found|matched|returned))|\bnot found|\bnothing (?:found|match)",
    rf"(?:(?<![\d.,])0|zero) {_ROWS}",
    r"""\A\W*(?:total|count|hits|results|found)["']:\s*0}""",
    rf"""\A\W*(?:(?:\w+["']:\s*0|{_QUERY_FIELD}),\s*["'])*\w+["']\s*:\s*(?:\[\s*\]|null)"""
    rf"""(?:,\s*["'](?:\w+["']:\s*(?:0|null)|{_QUERY_FIELD}))*\W*\Z""",
)
_FIELD = re.compile(r"""(\w+)["']?[:：=] ?("[^"]*"|'[^']*'|[^,，;\n{}]*)""")
_DESCRIBES_SEARCH = re.compile(r"\A(?:q|note|message|status|hint|ok|success|code|page|limit|took)\Z|query|search|_ms")
_NO_VALUE = ("0", "false")
_MIN_DATA_FIELDS = 2  # One field may only repeat what was asked for.
_OUTPUT_FIELDS = ("stdout", "stderr", "output", "result", "content", "text", "log", "logs", "message")
_READS_LOGS = re.compile(r"(?<![a-z])logs?(?![a-z])")


class Outcome(StrEnum):
    OK = "ok"
    FAILED = "failed"
    EMPTY = "came back empty"


def outcome(result: Event) -> Outcome:
    """Return a call's outcome, by its recorded status and then by its text.

    Many tools report a failure as an ordinary result. `OK` means that nothing shows otherwise: a result that is not
    recorded, or not read whole, is never `EMPTY`.
    """
    if result.failed:
        return Outcome.FAILED
    if result.kind is not Kind.TOOL_RESULT:
        return Outcome.OK
    stated = _stated_outcome(result.text, holds_logs=bool(_READS_LOGS.search(result.tool or "")))
    if stated is not Outcome.EMPTY:
        return stated
    # An action that goes well often prints nothing.
    usually_silent = (Purpose.WRITE,) if result.text.strip() else (Purpose.WRITE, Purpose.UNKNOWN)
    is_partly_read = result.withheld or result.unread or result.truncated
    return Outcome.OK if is_partly_read or purpose(result) in usually_silent else Outcome.EMPTY


@lru_cache(maxsize=1024)
def _stated_outcome(text: str, *, holds_logs: bool) -> Outcome:
    """Return the outcome that a result's text states. The errors in a log are others'. Many detectors ask."""
    if stated_exit_code(text) or (not holds_logs and states_failure(text)):
        return Outcome.FAILED
    is_empty = len(text) <= MAX_EMPTY_CHARACTERS and _says_nothing_was_found(text.lower()) and not _has_other_data(text)
    return Outcome.EMPTY if is_empty else Outcome.OK


def output_of(result: Event) -> str:
    """Return what a tool printed. A JSON object gives one line for each field, with its strings unescaped."""
    if not result.text.startswith("{") or (fields := json_object(result.text)) is None:
        return result.text
    return "\n".join(str(value) if name in _OUTPUT_FIELDS else f"{name}: {value}" for name, value in fields.items())


def _has_other_data(text: str) -> bool:
    """Return whether a result has several fields that hold data, beside the one that says that nothing was found."""
    fields = _FIELD.findall(text.lower())
    values = (value.strip("\"' ") for name, value in fields if not _DESCRIBES_SEARCH.search(name))
    return sum(value not in _NO_VALUE and not _says_nothing_was_found(value) for value in values) >= _MIN_DATA_FIELDS


def _says_nothing_was_found(text: str) -> bool:
    in_chinese = not text.isascii() and zh.EMPTY_RESULT.search(text)
    return bool(in_chinese or _BLANK.fullmatch(text) or _FOUND_NOTHING.search(text))
