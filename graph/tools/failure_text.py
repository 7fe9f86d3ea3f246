"""Read a failure from a result's text: the exit code, the words that state the failure, and its cause."""

import re

from headwater.graph.findings import QUOTE_LENGTH
from headwater.graph.text.prefilter import FilteredPattern

HEADER_CHARACTERS = 400  # An exit code or a failure is stated this early.
_STATED_EXIT_CODE = FilteredPattern(
    r"(?m)(?:^(?:Exit [cC]ode:?|Process exited with code) |\A\s*<returncode>|\A\s*exitcode: "
    r"|\A\s*The script ran[^\n]{0,80}?exit code:? (?:was: )?|\A\{[^{}]*'(?:exit_code|returncode)': )(-?\d{1,9})\b",
)
# Copilot CLI and Gemini CLI state it after the output.
_TRAILING_EXIT_CODE = FilteredPattern(
    r"(?:<(?:exited|[^<>\n]{0,60} completed) with exit code |\nExit Code: )(-?\d{1,9})"
    r"(?:>\s*\Z|\n(?:Signal|Background PIDs|Process Group PGID): )"
)
# What frameworks return in place of a result when a tool raises an error, and then looser signs in lower-case text.
_RAISED_ERROR = re.compile(
    r"\s*(?:<tool_use_error>|Traceback \(most recent|(?i:\w*(?:error|exception)(?::| executing))|\w*Error\("
    r"|An error occurred while|I encountered an error"
    r"|Script failed\n|apply_patch verification failed|exec_command failed|(?:exec command|patch) rejected by user)"
)
_OPENS_WITH_FAILURE = re.compile(
    r"\W*(?:\w*(?:error|exception|unreachable|unavailable|denied|refused)\b(?!s|[ _]rate|[ _]count)"
    r"|err\b|traceback|fatal|aborted|panic:|failed|timed? ?out|(?:access|permission) denied"
    r"|[45]\d\d (?:bad|un[a-z]|payment|forbidden|not|method|request t|conflict|gone|too|internal|service un|gateway"
    r"|client e|server e|error|rate|access|invalid|permission|overloaded|quota)"
    r"|错误|錯誤|失败|失敗)"
)
_STATES_FAILURE = FilteredPattern(
    r"""\A[^\]}]*["'](?:error["']\s*:\s*["'{][^"'}]|status["']\s*:\s*["']error)""",
    r"""\b[1-9]\d* (?:tests? )?failed(?: in\b|\s*[,.;\n]|\s*\Z)|status["']\s*:\s*["']failed""",
    r"""["'](?:ok|success)["']\s*:\s*false""",
    r"\bexit(?:ed with)? (?:status|code):? [1-9]\d*\W*\Z",
    r": (?:no such file|command not found|connection refused|permission denied)",
    r"\A[^\d{\n]{0,60} timed out\W*\Z",
)
_ERROR_LINE = re.compile(r"error|exception|fail|fatal|denied|refused|not found|no such|timed? ?out|错误|失败", re.I)
_TRACEBACK = re.compile(r"Traceback \(most recent call last\):\n(?:[ \t].*\n)+([\w.]+(?::.*)?)$", re.MULTILINE)
_EXIT_HEADER = re.compile(  # What an executor puts around the output. It gives no cause.
    r"\A(?:exit ?code:? \d+(?: \(execution failed\))?\Z|Code output: *|<returncode>\d+</returncode>|</?output>)", re.I
)
_OPENING_ERROR = re.compile(r"<tool_use_error>([^\n<]+)|([^\n\\]{1,80} failed)(?=:(?:\n|\\n))(?![\s\S]*Traceback)")
_SEARCHED_CHARACTERS = 20_000
_SEARCHED_LINES = 200  # How many of an output's last lines are searched for the error.


def stated_exit_code(text: str) -> int | None:
    """Return the exit code that a harness wrote before or after a command's output."""
    if trailing := _TRAILING_EXIT_CODE.search(text[-HEADER_CHARACTERS:]):
        return int(trailing[1])
    opening = text[:HEADER_CHARACTERS]
    header = opening.partition("\nOutput:")[0].partition("<output>")[0]
    stated = _STATED_EXIT_CODE.search(header)
    return int(stated[1]) if stated and (stated.start() == 0 or header != opening) else None


def is_raised_error(text: str) -> bool:
    """Return whether a text opens as an exception or a framework's error message does."""
    return bool(_RAISED_ERROR.match(text[:HEADER_CHARACTERS]))


def states_failure(text: str) -> bool:
    """Return whether a text is a raised error, or says near its start in any other way that the call failed."""
    opening = text[:HEADER_CHARACTERS].lower()
    return bool(is_raised_error(text) or _OPENS_WITH_FAILURE.match(opening) or _STATES_FAILURE.search(opening))


def error_line(text: str) -> str:
    """Return an opening error message, a traceback's exception, the last line that names an error, or the first."""
    if opening := _OPENING_ERROR.match(text):
        return opening[opening.lastindex or 0].strip()[:QUOTE_LENGTH]
    text = re.sub(r"</?[a-z_]*error>", "", text)
    if exceptions := _TRACEBACK.findall(text[-_SEARCHED_CHARACTERS:]):
        return str(exceptions[-1][:QUOTE_LENGTH].strip())
    lines = [line.strip()[:QUOTE_LENGTH] for line in text.strip().splitlines()[-_SEARCHED_LINES:]]
    lines = [said for line in lines if (said := _EXIT_HEADER.sub("", line))] or lines or [""]
    return next(filter(_ERROR_LINE.search, reversed(lines)), lines[0])
