"""How a tool call came out, from the flags, exit codes and statuses that a log records."""

import re
from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any

from headwater.graph.tools.failure_text import HEADER_CHARACTERS, is_raised_error, stated_exit_code
from headwater.loaders.fields import mapping, objects, text_of
from headwater.loaders.util import KEYWORD_CHARACTERS, slug

Fields = Mapping[str, Any]

_EXIT_CODES = ("exit_code", "exitCode", "exitcode", "returncode", "return_code", "returnCode", "exit_status")
_ERROR_FLAGS = ("is_error", "isError", "timed_out", "timedOut")
_SUCCESS_FLAGS = ("success", "ok")
_ERRORS = ("error", "exception", "errorText", "error_message")
_STATUSES = ("status", "state", "outcome")
_FAILED = {"error", "errored", "failed", "failure", "timeout", "timedout", "outputerror", "outcomefailed"}
_NOT_RUN = {"declined", "denied", "rejected", "cancelled", "canceled", "aborted", "outputdenied"}
_NO_ERROR = {"", "none", "null", "false", "0"}
# A result with other fields is a record of something else, such as a payment, and its status is that thing's.
_ENVELOPE = {*_STATUSES, *"message reason detail details code output result stdout stderr content data".split()}


@dataclass(frozen=True, slots=True)
class ToolOutcome:
    failed: bool = False
    exit_code: int | None = None


def tool_outcome(text: str, *records: Fields) -> ToolOutcome:
    """Return the outcome of the call whose result is `text`. `records` are the log's own objects about that call.

    Any sign of failure counts, in a record or inside a JSON result. The first words of the text count only where
    no flag or exit code is recorded, because several frameworks return an exception as an ordinary result.
    """
    payloads = objects(text)[:1] if '"outcome"' in text[:HEADER_CHARACTERS] else []
    payload = payloads[0] if payloads else mapping(text)
    holders = [*records, payload, *(mapping(payload.get(name)) for name in ("metadata", "outcome"))]
    exit_code = _exit_code(holders, text)
    flags = [flag for fields in holders for flag in _failure_flags(fields)]
    failed = (
        bool(exit_code)
        or any(flags)
        or any(map(error_text, (*records, payload)))
        or any(_status(record) in _FAILED | _NOT_RUN for record in records)
        or _status(payload) == "error"
        or (_status(payload) in _FAILED and payload.keys() <= _ENVELOPE)
    )
    if not failed and exit_code is None and not flags:
        failed = is_raised_error(text)
    return ToolOutcome(failed, exit_code)


def error_text(fields: Fields) -> str:
    """Return the error that an object reports, or an empty string."""
    for name in _ERRORS:
        error = fields.get(name)
        if isinstance(error, dict) and error:
            return text_of(error, "message") or text_of(fields, name)
        if error is True or (isinstance(error, str) and error.strip("() ").lower() not in _NO_ERROR):
            return text_of(fields, name)
    return ""


def _exit_code(holders: list[Fields], text: str) -> int | None:
    codes = (text_of(fields, name) for fields in holders for name in _EXIT_CODES if name in fields)
    return next((int(code) for code in codes if re.fullmatch(r"-?\d{1,9}", code)), stated_exit_code(text))


def _failure_flags(fields: Fields) -> list[bool]:
    """Return each recorded flag, as True where it means failure."""
    errors = [flag for name in _ERROR_FLAGS if isinstance(flag := fields.get(name), bool)]
    return errors + [not flag for name in _SUCCESS_FLAGS if isinstance(flag := fields.get(name), bool)]


def _status(fields: Fields) -> str:
    return next(
        (slug(status[:KEYWORD_CHARACTERS]) for name in _STATUSES if isinstance(status := fields.get(name), str)), ""
    )
