"""Markdown with a Mermaid diagram. Ledger text stays text in both."""

import re
from collections.abc import Sequence

from headwater.review.reports import ReportData
from headwater.review.reports.blobs import without_base64
from headwater.review.reports.page import PAGE_LIMITS, Page
from headwater.review.reports.templating import StepData, environment
from headwater.review.reports.wording import FAULTY_ROLES, ROLES
from headwater.review.text import one_line, pluralize

_MARKUP = re.compile(r"[\\`*\[\]|~$#]|(?<![^\W_])_|_(?![^\W_])|:(?=//)|(?<=\bwww)\.", re.IGNORECASE)
_LIST_OR_RULE = re.compile(r"^\d+(?=[.)]( |$))|^(?=[-+]([- ]|$))")
_MENTION = re.compile(r"(?<!\w)@(?=\w)")
_ENTITIES = str.maketrans({"&": "&amp;", "<": "&lt;", ">": "&gt;"})

_NOT_PLAIN = re.compile(r"[^\w ,.?!'/()…\-\u3000-\u303f\uff00-\uffef]")
_SIGN = re.compile(r"^(?=[\W\d])|[\]<&\\@¶ﬂ]|\$(?=\$)|:(?=\S)|www|direction(?= )", re.IGNORECASE)
_PAIRED = re.compile(r"[`*~]|(?<![^\W_])_|_(?![^\W_])")
_LOOK_ALIKES = {"`": "ˋ", "*": "∗", "~": "∼", "_": "＿"}
_ARROWS = {"recorded": "-->", "inferred": "-.->", "adjacent": "-.->"}
_MAX_WORDS = 1200  # About five minutes of reading.
_VALUE_LENGTH = 4000  # Longer than any quote, so that only a stray value is cut.
_EVENT_LABEL_LENGTH, _AGENT_LABEL_LENGTH = 24, 30  # Longer labels make the diagram too wide for a page.


class _Trusted(str):
    """Markdown that this module wrote, which needs no escaping."""


def render(data: ReportData, *, full: bool) -> str:
    """Return the page, with quotes and lists as long as the word limit allows, and with `full` the record after it."""
    data = without_base64(data)
    for limits in PAGE_LIMITS:
        page = Page(data, limits)
        text = fill("report.md", **data, page=page, full=full, diagram=_mermaid(page.path))
        if len(text.split()) < _MAX_WORDS:
            break
    return text + (fill("record.md", **data) if full else "")


def fill(template: str, /, **values: object) -> str:
    """Return a Markdown template filled with `values`, each of them escaped."""
    return environment(_escape, autoescape=False).get_template(template).render(values)


def _escape(value: object) -> str:
    """Return a value on one line, with nothing that would make a link, an image, a tag, a cell or a mention."""
    if isinstance(value, _Trusted):
        return value
    text = _MARKUP.sub(r"\\\g<0>", one_line(str(value), _VALUE_LENGTH)).translate(_ENTITIES)
    return _MENTION.sub("@\u2060", _LIST_OR_RULE.sub(r"\g<0>\\", text))


def _mermaid(path: Sequence[StepData]) -> _Trusted:
    lines = ["flowchart LR"]
    for number, step in enumerate(path):
        name = f"{_label(step['event'], _EVENT_LABEL_LENGTH)} {_label(step['agent'], _AGENT_LABEL_LENGTH)}"
        lines.append(f'    n{number}["{name}<br/>{ROLES[step["role"]]}"]')
        if number:
            through = f", +{pluralize(step['skipped'], 'step')}" if step["skipped"] else ""
            lines.append(f'    n{number - 1} {_ARROWS[step["link"]]}|"{step["link"]}{through}"| n{number}')
        if step["role"] in FAULTY_ROLES:
            lines.append(f"    style n{number} stroke:#c2410c,stroke-width:3px")
    return _Trusted("\n".join(lines))


def _label(text: str, limit: int) -> str:
    """Return `text` escaped for a Mermaid label.

    Entity codes get text past Mermaid's parser, but some versions then read it as Markdown, maths or icons. So a word
    joiner breaks up each such sign, and the signs that work alone are replaced with look-alikes.
    """
    line = _PAIRED.sub(lambda match: _LOOK_ALIKES[match[0]], one_line(text, limit))
    return _NOT_PLAIN.sub(lambda match: f"#{ord(match[0])};", _SIGN.sub("\\g<0>\u2060", line))
