"""Whether a tool call succeeded, failed or came back empty."""

import re
from enum import StrEnum

from headwater.graph.arguments import json_object
from headwater.graph.events import Event, Kind
from headwater.graph.text.lang import zh
from headwater.graph.tools.exit_codes import stated_exit_code
from headwater.graph.tools.purposes import Purpose, purpose

_STATUS_CHARACTERS = 400  # A failure shows within this many characters, and a longer result is not empty.

# Each pattern is tried only where one of its words occurs, since most results hold none.
_FAILED = {
    "": re.compile(
        r"\A\W*(?:\w*(?:error|exception|unreachable|unavailable|denied|refused)\b(?!s|[ _]rate|[ _]count)"
        r"|err\b|traceback|fatal|aborted|panic:|failed|timed? ?out|(?:access|permission) denied"
        r"|[45]\d\d (?:bad|un[a-z]|payment|forbidden|not|method|request t|conflict|gone|too|internal|service un|gateway"
        r"|client e|server e|error|rate|access|invalid|permission|overloaded|quota)"
        r"|错误|錯誤|失败|失敗)"
    ),
    "error": re.compile(r"""\A[^\]}]*["'](?:error["']\s*:\s*["'{][^"'}]|status["']\s*:\s*["']error)"""),
    "failed": re.compile(r"""\b[1-9]\d* (?:tests? )?failed(?: in\b|\s*[,.;\n]|\s*\Z)|status["']\s*:\s*["']failed"""),
    "false": re.compile(r"""["'](?:ok|success)["']\s*:\s*false"""),
    "exit": re.compile(r"\bexit(?:ed with)? (?:status|code):? [1-9]\d*\W*\Z"),
    ": ": re.compile(r": (?:no such file|command not found|connection refused|permission denied)"),
    "timed out": re.compile(r"\A[^\d{\n]{0,60} timed out\W*\Z"),
}
_ROWS = r"(?:\w+ )?(?:results?|rows?|match(?:es|ing)?|records?|hits?|documents?|entries|data|items)\b"
_QUERY_FIELD = r"""(?:q|query|note|message|status|hint)["']:\s*"[^"]*\""""  # Fields that describe the search itself.
_ONLY_EMPTY_FIELDS = re.compile(
    rf"""\A\W*(?:(?:\w+["']:\s*0|{_QUERY_FIELD}),\s*["'])*\w+["']\s*:\s*(?:\[\s*\]|null)"""
    rf"""(?:,\s*["'](?:\w+["']:\s*(?:0|null)|{_QUERY_FIELD}))*\W*\Z"""
)
_EMPTY = {
    "": re.compile(r"""\A[\s\[\]{}()"']*(?:null|none|empty|n/a)?[\s\[\]{}()"']*\Z"""),
    "no ": re.compile(rf"\bno (?:{_ROWS}|[\w ]{{1,30}} (?:found|matched|returned))"),
    "not": re.compile(r"\bnot found|\bnothing (?:found|match)"),
    "0 ": re.compile(rf"(?<![\d.,])0 {_ROWS}"),
    "zero ": re.compile(f"zero {_ROWS}"),
    "0}": re.compile(r"""\A\W*(?:total|count|hits|results|found)["']:\s*0}"""),
    "[": _ONLY_EMPTY_FIELDS,
    "null": _ONLY_EMPTY_FIELDS,
}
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
    """Return how a call came out, by its recorded status and then by its text.

    Many tools report a failure as an ordinary result. `OK` means that nothing shows otherwise: a result that is not
    recorded, or not read whole, is never `EMPTY`.
    """
    if result.failed:
        return Outcome.FAILED
    if result.kind is not Kind.TOOL_RESULT:
        return Outcome.OK
    if stated_exit_code(result.text):
        return Outcome.FAILED
    text = result.text[:_STATUS_CHARACTERS].lower()
    if _matches_any(_FAILED, text) and not _READS_LOGS.search(result.tool or ""):  # A log holds others' errors.
        return Outcome.FAILED
    empty = _matches_any(_EMPTY, text) or (not text.isascii() and zh.EMPTY_RESULT.search(text))
    read_whole = not (result.withheld or result.unread or result.truncated or len(result.text) > _STATUS_CHARACTERS)
    if not (empty and read_whole) or _has_other_data(text):
        return Outcome.OK
    # An action that goes well often prints nothing.
    silence_is_normal = purpose(result) is Purpose.WRITE or (not text.strip() and purpose(result) is Purpose.UNKNOWN)
    return Outcome.OK if silence_is_normal else Outcome.EMPTY


def output_of(result: Event) -> str:
    """Return what a tool printed. A JSON object gives one line for each field, with its strings unescaped."""
    if not result.text.startswith("{") or (fields := json_object(result.text)) is None:
        return result.text
    return "\n".join(str(value) if name in _OUTPUT_FIELDS else f"{name}: {value}" for name, value in fields.items())


def _has_other_data(text: str) -> bool:
    """Return whether a result has several fields that hold data, beside the one that says that nothing was found."""
    values = (value.strip("\"' ") for name, value in _FIELD.findall(text) if not _DESCRIBES_SEARCH.search(name))
    data = [value for value in values if value not in _NO_VALUE and not _matches_any(_EMPTY, value)]
    return sum(not zh.EMPTY_RESULT.search(value) for value in data) >= _MIN_DATA_FIELDS


def _matches_any(patterns: dict[str, re.Pattern[str]], text: str) -> bool:
    return any(pattern.search(text) for word, pattern in patterns.items() if word in text)
