"""The HTML report: one page that needs no network and no script, in light, in dark and on paper."""

import re
from collections.abc import Sequence

from markupsafe import Markup, escape

from headwater.review.reports import ReportData
from headwater.review.reports.blobs import without_base64
from headwater.review.reports.diagram import draw
from headwater.review.reports.page import PAGE_LIMITS, Page
from headwater.review.reports.templating import environment
from headwater.review.text import printable

_HUES = 8  # As many as the style sheet defines.


def render(data: ReportData, *, full: bool) -> str:
    """Return the page, with the full record under it: folded, or with `full` open."""
    data = without_base64(data)
    page = Page(data, PAGE_LIMITS[0])
    templates = environment(_escape, autoescape=True)
    agents = dict.fromkeys((*(step["agent"] for step in page.path), *data["agents"]))
    hues = {agent: f"hue{number % _HUES}" for number, agent in enumerate(agents, 1)}
    templates.filters |= {"marked": _highlight, "hue": lambda agent: hues.get(agent, "")}
    return templates.get_template("report.html").render(data, page=page, full=full, picture=draw(page.path))


def _escape(value: object) -> Markup:
    return value if isinstance(value, Markup) else escape(printable(str(value)))


def _highlight(quote: str, marks: Sequence[str]) -> Markup:
    """Return the escaped quote, with each of `marks` in a `<mark>` element."""
    words = "|".join(map(re.escape, sorted(filter(None, marks), key=len, reverse=True)))
    parts = re.split(f"({words})", quote, flags=re.IGNORECASE) if words else [quote]
    return Markup().join(
        Markup("<mark>{}</mark>").format(_escape(part)) if number % 2 else _escape(part)
        for number, part in enumerate(parts)
    )
