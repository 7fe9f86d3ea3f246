"""The Jinja environment, labels and filters that the templates share."""

from collections.abc import Callable, Sequence
from typing import Any

from jinja2 import Environment, PackageLoader, StrictUndefined

from headwater.graph.events import Basis
from headwater.loaders.values import as_text
from headwater.review.reports.wording import BASES, KINDS, PROPOSERS, ROLES
from headwater.review.text import NAME_LENGTH, one_line, pluralize

_ROLES_BY_IMPORTANCE = ("root", "divergence", "origin", "lead", "target", "pinned", "telling", "passage")
_LONG_WORD = 15  # Letters. Anything longer without a space is an address, code or Chinese, and is cut anywhere.

StepData = dict[str, Any]


def environment(finalize: Callable[[Any], Any], *, autoescape: bool) -> Environment:
    """Return the Jinja environment. Every value that a template shows passes through `finalize`, to be escaped."""
    templates = Environment(
        loader=PackageLoader(__package__),
        autoescape=autoescape,
        finalize=finalize,
        undefined=StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
        keep_trailing_newline=True,
    )
    templates.filters |= {
        "counted": pluralize,
        "line": one_line,
        "worded": as_text,
        "quote": _quote,
        "cut": cut,
        "who": _who,
    }
    templates.filters |= {
        "folded": shorten_path,
        "first_differences": _first_differences,
        "moment": _format_time,
        "signed": _signature,
    }
    templates.globals |= {"ROLES": ROLES, "BASES": BASES, "KINDS": KINDS, "PROPOSERS": PROPOSERS}
    return templates


def shorten_path(path: Sequence[StepData], limit: int, passages: int | None = None) -> list[StepData]:
    """Return at most `limit` steps. Each says how many were `skipped` before it, and has their weakest `link`.

    Of a longer path, no more than `passages` steps are kept that only lie on the way.
    """

    def importance(index: int) -> tuple[int, int]:
        # Of the steps that only lie on the way, the first show the reaction to the fault. The last show nothing.
        role = path[index]["role"]
        return _ROLES_BY_IMPORTANCE.index(role), index if role == "passage" else min(index, len(path) - index)

    if len(path) > limit and passages is not None:
        limit = min(limit, passages + sum(step["role"] != "passage" for step in path))
    steps: list[StepData] = []
    next_index = 0
    for index in sorted(sorted(range(len(path)), key=importance)[:limit]):
        link = max((step["link"] for step in path[next_index : index + 1]), key=list(Basis).index)
        steps.append(path[index] | {"skipped": index - next_index, "link": link})
        next_index = index + 1
    return steps


def _first_differences(baseline: dict[str, Any]) -> list[dict[str, Any]]:
    """Return the main difference where the runs part, and the one at the first handoff if that comes later."""
    first = [baseline[name]["differences"][0] for name in ("parting", "handoff") if baseline[name]]
    return first[:1] if first[:1] == first[1:] else first


def _quote(ref: dict[str, Any]) -> str:
    return _without_last_word(ref["quote"] + "…") if ref.get("cut") else str(ref["quote"])


def cut(text: str, limit: int) -> str:
    """Return `text` on one line of at most `limit` characters, cut between words if it has any near the end."""
    line = one_line(text, limit)
    return line if line == one_line(text, limit + 1) else _without_last_word(line)


def _without_last_word(line: str) -> str:
    """Return a line that was cut, without the word that the cut may have split."""
    whole_words = line.rpartition(" ")[0].rstrip()
    return f"{whole_words}…" if whole_words and len(line) - len(whole_words) <= _LONG_WORD else line


def _who(ref: dict[str, Any]) -> str:
    tool = f", {one_line(ref['tool_step'], NAME_LENGTH)}" if ref["tool_step"] else ""
    return f"{one_line(ref['agent'], NAME_LENGTH)} at {one_line(ref['event'], NAME_LENGTH)}{tool}"


def _format_time(time: str) -> str:
    zone = "UTC" if time.endswith(("Z", "+00:00")) else time[-len("+hh:mm") :]
    return f"{time.replace('T', ' ')[: len('YYYY-MM-DD hh:mm:ss')]} {zone}"


def _signature(entry: dict[str, str]) -> str:
    return ", ".join(filter(None, (entry["author"], entry["time"][: len("YYYY-MM-DD")]))) or "unsigned"
