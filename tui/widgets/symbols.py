"""The symbols and short labels of events, findings and links. No meaning is carried by colour alone."""

from dataclasses import replace

from rich.text import Text

from headwater.graph.events import Basis, Event, Kind
from headwater.graph.findings import Fault, Finding
from headwater.graph.gist import gist
from headwater.review.casefile.conclusions import RootCause
from headwater.review.text import LABEL_LENGTH, one_line
from headwater.tui.model.run_view_model import RunViewModel
from headwater.tui.widgets.binary_data import text_with_sizes
from headwater.tui.widgets.styled_text import fixed_width, joined, line, short_id, short_paths, styled_quote

KIND_SYMBOLS = {
    Kind.TASK: "■",
    Kind.MESSAGE: "●",
    Kind.TOOL_CALL: "○",
    Kind.TOOL_RESULT: "◉",
    Kind.MEMORY_WRITE: "≡",
    Kind.MEMORY_READ: "≡",
    Kind.CONFIG: "§",
    Kind.RECEIPT: "✓",
    Kind.OUTPUT: "★",
    Kind.SEAL: "#",
}
FAILED = "✗"
NOTED = "¶"
ROOT_CAUSE = "»"
LEGEND = {
    "▲": "authority confusion: a guess taken for a fact",
    "△": "the guess",
    "◆": "any other finding",
    "◇": "what it is judged against",
    "≈": "another mention of the faulty claim",
    "?": "a lead, not proof",
    NOTED: "has a note, pin or ruling of yours",
    ROOT_CAUSE: "your root cause",
    "▸": "more is folded here: → opens rows, and Enter an event's whole text",
}
VERTICAL_LINES = {Basis.RECORDED: "│", Basis.INFERRED: "╎", Basis.ADJACENT: "┊"}
HORIZONTAL_LINES = {Basis.RECORDED: "─", Basis.INFERRED: "╌", Basis.ADJACENT: "┈"}
_SHOWN_LEADS = 3  # Marking every suspect would mark most of a short run.
_SHOWN_SOURCES = 3
_PARSED_CHARACTERS = 200_000  # Parsing longer JSON for one row would slow scrolling.
_MAX_NAME_WIDTH = 40
_MAX_ID_WIDTH = 24


def finding_symbol(finding: Finding, id: str | None = None) -> tuple[str, str]:
    """Return the symbol and style for an event's role in a finding; by default for the event where it happened."""
    at, origin = "▲△" if finding.kind is Fault.AUTHORITY_CONFUSION else "◆◇"
    if id in (None, finding.at.event):
        return at, finding.severity
    return origin if finding.origin and finding.origin.event == id else "≈", finding.severity


def event_flag(model: RunViewModel, event: Event) -> tuple[str, str]:
    """Return the symbol and style that mark an event as part of a finding or as a lead, or else a space."""
    if findings := model.findings_in(event.id):
        return finding_symbol(findings[0], event.id)
    why = model.why
    leads = why.leads[:_SHOWN_LEADS] if why and not why.proven else ()
    if any(lead.ref.event == event.id and not lead.position_only for lead in leads):
        return "?", "medium"
    return " ", ""


def node_symbol(model: RunViewModel, event: Event) -> tuple[str, str]:
    """Return the symbol and style of an event in a diagram: its finding, its failure or its kind."""
    symbol, style = event_flag(model, event)
    if symbol in "▲△◆◇":
        return symbol, style
    failed = event.failed or (model.results is not None and event.id in model.results.errors)
    return (FAILED, "high") if failed else (KIND_SYMBOLS[event.kind], model.colour(event.agent))


def event_name(model: RunViewModel, event: Event) -> Text:
    """Return an event's id and agent."""
    return line((short_id(event.id, _MAX_ID_WIDTH), "muted"), " ", agent_name(model, event.agent))


def event_with_recipient(model: RunViewModel, event: Event) -> Text:
    """Return an event's id and agent, and its recipient if it has one."""
    return line(event_name(model, event), line((" → ", "muted"), agent_name(model, event.to)) if event.to else "")


def link_label(basis: Basis) -> Text:
    return line((f"{VERTICAL_LINES[basis]} {basis} ", "muted"))


def agent_name(model: RunViewModel, agent: str) -> Text:
    return line((one_line(agent, _MAX_NAME_WIDTH), model.colour(agent)))


def name_columns(model: RunViewModel, event: Event, width: int) -> Text:
    """Return an event's finding symbol, id and agent, each at a fixed width."""
    id = fixed_width(event.id, min(model.id_width, max(width // 11, 4)), keep_end=True)
    agent = fixed_width(event.agent, min(model.agent_width, max(width // 5, 6)))
    return line(event_flag(model, event), " ", (id, "muted"), " ", (agent, model.colour(event.agent)), "  ")


def event_summary(model: RunViewModel, event: Event, width: int) -> Text:
    """Return an event in one line: the faulty claim if the event is part of a finding, and otherwise its text."""
    entries = model.entries_on(event.id)
    user_symbol = "" if not entries else f"{ROOT_CAUSE if isinstance(entries[0], RootCause) else NOTED} "
    return line((user_symbol, "yours"), _summary_text(model, event, width))


def _summary_text(model: RunViewModel, event: Event, width: int) -> Text:
    for finding in model.findings_in(event.id)[:1]:
        if finding.at.event == event.id:
            return line((one_line(finding.at.quote or event.text, width), finding.severity))
    for ref in model.cited_quotes(event.id)[:1]:
        if ref.quote and not event.tool:
            return styled_quote(replace(ref, quote=one_line(ref.quote, width)))
    return plain_summary(event, width)


def tool_or_key(event: Event) -> Text:
    """Return the event's tool or memory key, to put before its text."""
    lead = event.tool or event.key
    return line((f"{one_line(lead, _MAX_NAME_WIDTH)} " if lead else "", "italic"))


def plain_summary(event: Event, width: int) -> Text:
    """Return an event's text in one line. Tool and memory events are muted, so that messages stand out."""
    text = gist(event) if len(event.text) <= _PARSED_CHARACTERS else event.text
    text = text_with_sizes(event, text[:_PARSED_CHARACTERS])
    text = text or event.withheld or ("" if event.value is None else str(event.value))
    if event.kind in (Kind.TASK, Kind.MESSAGE, Kind.OUTPUT):
        return line(tool_or_key(event), one_line(text, width))
    return line(tool_or_key(event), (one_line(short_paths(one_line(text, 4 * width)), width), "muted"))


def kind_label(event: Event) -> str:
    return event.kind.replace("_", " ")


def reliability(event: Event) -> Text:
    """Return the confidence and sources that an event declares."""
    if event.sources:
        sources = f"cites {', '.join(event.sources[:_SHOWN_SOURCES])}" + "…" * (len(event.sources) > _SHOWN_SOURCES)
    else:
        sources = "" if event.sources is None else "no source"
    confidence = f"{event.confidence} confidence" if event.confidence else ""
    return joined([(confidence, "muted"), (one_line(sources, LABEL_LENGTH), "muted")])
