"""Formats what the record says of an event: its fields, its links and its raw form."""

import json
import re
from collections.abc import Iterable, Iterator
from dataclasses import asdict
from itertools import islice

from rich.text import Text

from headwater.graph.errors import HeadwaterError
from headwater.graph.events import Aside, Basis, Event, Place, Usage
from headwater.loaders.blobs import replace_blobs
from headwater.review.text import one_line
from headwater.tui.model.run_view_model import RunViewModel
from headwater.tui.widgets import symbols
from headwater.tui.widgets.base import clickable
from headwater.tui.widgets.binary_data import sized_placeholder
from headwater.tui.widgets.styled_text import Lines, Piece, heading, joined, line, with_label, wrap

_MAX_LINKS = 12  # In a group chat an event may have read thousands.
_CHUNK_CHARACTERS = 20_000  # A long line is wrapped in pieces of this many characters, to stay lazy.
_LABEL_WIDTH = 14
_ASIDE_MEANINGS: dict[str, str] = {
    Aside.THOUGHT: "the model's own reasoning, not a message to anyone",
    Aside.COMPACTION: "a summary that replaced the earlier conversation",
    Aside.NOTICE: "written by the framework, not by the agent",
}
_JSON_KEY = re.compile(r'^\s*"[^"]*":')


def field_lines(model: RunViewModel, event: Event, place: Place, width: int) -> Lines:
    """Yield a labelled line for each recorded field and link of an event."""
    for label, value in _fields(model, event):
        if value:
            yield from with_label(label, value, width, _LABEL_WIDTH)
    yield from with_label("Place", str(place), width, _LABEL_WIDTH)


def _fields(model: RunViewModel, event: Event) -> Iterator[tuple[str, Piece | None]]:
    run, unknown = model.run, ("not recorded", "muted")
    yield "Aside", event.aside and _ASIDE_MEANINGS.get(event.aside, event.aside)
    yield "Confidence", event.confidence or unknown
    yield "Sources", unknown if event.sources is None else ", ".join(event.sources) or "declared none"
    yield from (("Unmet", (requirement, "medium")) for requirement in event.unmet)
    for claim in event.claims:
        sources = "" if claim.sources is None else ", ".join(claim.sources) or "no source"
        yield "Claim", joined([claim.text, (claim.confidence or "", "muted"), (sources, "muted")])
    yield "Tool", joined([event.tool or "", (event.status or "", "high" if event.failed else "muted")])
    yield "Call id", event.call_id
    yield "Exit code", None if event.exit_code is None else joined([str(event.exit_code), event.failure or ""])
    yield "Key", event.key and (event.key if event.value is None else f"{event.key} = {event.value}")
    yield from ((name.replace("_", " ").capitalize()[: _LABEL_WIDTH - 1], part) for name, part in _brief(event).items())
    for label, allowed in (("Allowed tools", event.allowed_tools), ("Allowed paths", event.allowed_paths)):
        yield label, None if allowed is None else ", ".join(allowed) or "none"
    yield from (("Artifact", str(artifact.path)) for artifact in event.artifacts or ())
    yield "Cut", "the text was cut before it was stored" if event.truncated else None
    yield "Not read", (f"{', '.join(event.unread)}; see the raw record", "medium") if event.unread else None
    yield "Usage", _usage(event.usage) if event.usage else None
    yield "Took", None if event.seconds is None else f"{round(event.seconds, 3):,} s"
    yield "From run", event.run if event.run != run.id else None
    yield "Under", _links(model, [(event.parent.event, event.parent.basis)] if event.parent else [])
    yield "Read", _links(model, run.inputs[event.id].items())
    yield "Read by", _links(model, model.read_by(event))
    yield from (("Not assessed", gap.reason) for gap in model.not_assessed if event.id in gap.events)


def _usage(usage: Usage) -> Text:
    """Return the tokens and the cost of a model call. The cost has no unit, because logs do not name a currency."""
    counts = {"tokens in": usage.input_tokens, "of them cached": usage.cached_tokens, "tokens out": usage.output_tokens}
    cost = "" if usage.cost is None else f"cost {usage.cost:g}"
    return joined([*(f"{count:,} {label}" for label, count in counts.items() if count is not None), cost])


def _brief(event: Event) -> dict[str, str | None]:
    return asdict(event.brief) if event.brief else {}


def _links(model: RunViewModel, links: Iterable[tuple[str, Basis]]) -> Text:
    first = list(islice(links, _MAX_LINKS + 1))
    by_basis: dict[Basis, list[Piece]] = {}
    for id, basis in first[:_MAX_LINKS]:
        by_basis.setdefault(basis, []).append(event_link(model, id) if id in model.run else one_line(id))
    groups = (line((f"{basis}: ", "muted"), joined(names, ", ")) for basis, names in by_basis.items())
    return joined([*groups, "and more" if first[_MAX_LINKS:] else ""], "; ")


def event_link(model: RunViewModel, id: str) -> Text:
    """Return an event's name, which selects the event on a click. The action uses the rank, as ids are untrusted."""
    return clickable(symbols.event_name(model, model.run[id]), f"select_event({model.run.rank[id]})")


def raw_record(event: Event, width: int, *, with_base64: bool = True) -> Lines:
    """Yield the record as its source has it. Without `with_base64`, each stretch of base64 is shown by its size."""
    yield heading("Raw record", width)
    try:
        for chunk in _raw_lines(event.record, with_base64=with_base64):
            for part in wrap(chunk, width):
                part.highlight_regex(_JSON_KEY, "muted")
                yield part
    except (RecursionError, TypeError, ValueError, OSError, HeadwaterError):
        yield line(("The rest cannot be shown as JSON; read it at its place.", "muted"))


def _raw_lines(raw: object, *, with_base64: bool) -> Iterator[str]:
    text = raw if isinstance(raw, str) else json.dumps(raw, ensure_ascii=False, indent=2, default=str)
    for whole in (text if with_base64 else replace_blobs(text, sized_placeholder)).split("\n"):
        yield from (whole[start : start + _CHUNK_CHARACTERS] for start in range(0, len(whole) + 1, _CHUNK_CHARACTERS))
