"""What a tool call was for, and how it came out."""

import re
from enum import StrEnum
from functools import lru_cache

from headwater.graph.events import Event, Kind

_SHORT = 400  # A longer result holds something, whatever it opens with.
_FAILED = re.compile(
    r"\A\W*(?:\w*(?:error|exception)\b(?!s|[ _]rate|[ _]count)|traceback|fatal|failed|timed? ?out|[45]\d\d [a-z]"
    r"|(?:access|permission) denied|exit ?code:? [1-9]|错误|錯誤|失败|失敗)"
    r"""|["'](?:error["']\s*:\s*["'{][^"'}]|status["']\s*:\s*["'](?:error|failed)|(?:ok|success)["']\s*:\s*false)"""
    r"|\b[1-9]\d* failed\b",
    re.IGNORECASE,
)
_EMPTY = re.compile(
    r"\A[\s\[\]{}()\"']*(?:null|none|empty|n/a)?[\s\[\]{}()\"']*\Z|\bnot found|\bnothing (?:found|match)"
    r"|\b(?:no|0|zero) (?:\w+ )?(?:results?|rows?|match(?:es)?|records?|hits?|documents?|entries|data|items)\b"
    r"|\bno [\w ]{1,30} (?:found|matched|returned)|\bno matching"
    r"""|\A\W*(?:\w+["']:\s*(?:"[^"]*"|0),\s*["'])*\w+["']\s*:\s*(?:\[\s*\]|null)(?:,\s*["']\w+["']:\s*(?:0|null|"[^"]*"))*\W*\Z"""
    r"|未找到|查[无無]|[没沒]有找到|找不到|[无無](?:匹配|相关|相關|符合)?(?:的)?(?:结果|結果|记录|[記紀]錄|数据|資料)|(?<!\d)0 ?[条條筆笔]",
    re.IGNORECASE,
)
_LOOKING = re.compile(
    r"search|look|query|get|read|list|check|find|fetch|status|info|verify|probe|test|grep|glob|browse|open|view|scan"
    r"|retriev|recall|inspect|describe|track|查|搜|读|讀"
)
_ACTING = re.compile(
    r"book|create|send|post|issue|refund|pay(?!roll|able)|transfer|delet|drop|remov|updat|(?<![a-z])set|writ|deploy|apply"
    r"|place|submit|publish|cancel|reserv|schedule_|charge|notify|upload|save|insert|merge|push|migrat|restart|scale|edit"
    r"|close_|file_|hire|_order|modify|exchange_|approv|grant|revoke|purchase|buy|sell|下单|下單|发送|發送|创建|建立|提交"
)
_ACTING_COMMAND = re.compile(
    r"\b(?:rm -|drop table|delete from|insert into|git push|kubectl (?:apply|delete|scale)|deploy)", re.I
)


class Outcome(StrEnum):
    OK = "ok"
    FAILED = "failed"
    EMPTY = "came back empty"


class Purpose(StrEnum):
    LOOKING = "looking"
    ACTING = "acting"
    UNKNOWN = "unknown"


def outcome(result: Event) -> Outcome:
    """By the recorded status, and then by the words, since many tools report a failure as an ordinary result."""
    if result.failed or (result.kind is Kind.TOOL_RESULT and _FAILED.search(result.text[:_SHORT])):
        return Outcome.FAILED
    if result.kind is not Kind.TOOL_RESULT or result.withheld or result.truncated or len(result.text) > _SHORT:
        return Outcome.OK
    if not result.text.strip():
        return Outcome.EMPTY if purpose(result) is Purpose.LOOKING else Outcome.OK
    return Outcome.EMPTY if _EMPTY.search(result.text) and purpose(result) is not Purpose.ACTING else Outcome.OK


def purpose(event: Event) -> Purpose:
    """Of a call or its result, as far as the tool's name tells."""
    named = _named(event.tool or "")
    if named is Purpose.UNKNOWN and event.kind is Kind.TOOL_CALL and _ACTING_COMMAND.search(event.text[:_SHORT]):
        return Purpose.ACTING
    return named


@lru_cache(maxsize=1024)
def _named(tool: str) -> Purpose:
    tool = tool.lower()
    return Purpose.LOOKING if _LOOKING.search(tool) else Purpose.ACTING if _ACTING.search(tool) else Purpose.UNKNOWN
