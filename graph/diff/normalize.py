"""A run's text without what differs between any two runs: ids, timestamps and timings."""

import json
import re
from functools import cached_property

from headwater.graph.claims.claim import Claim
from headwater.graph.claims.lineage import Lineage
from headwater.graph.events import Event, Kind
from headwater.graph.grouping import group_by
from headwater.graph.text.values import Value

_VOLATILE = re.compile(
    r"(?<![0-9a-z])(?:[0-9a-f]{8}(?:-[0-9a-f]{4}){3}-[0-9a-f]{12}"
    r"|0x[0-9a-f]{6,}|(?=[a-f]{0,64}\d)(?=\d{0,64}[a-f])[0-9a-f]{7,}"
    r"|(?:call|toolu|msg|req|resp|run|span|trace|chatcmpl)[_-](?=[a-z]{0,64}\d)[0-9a-z]+"
    r"|\d{4}-\d\d-\d\d[T ]\d\d:\d\d:\d\d(?:[.,]\d+)?(?:Z|[+-]\d\d:?\d\d)?|\d\d:\d\d:\d\d(?:\.\d+)?"
    r"|(?:wall time|elapsed|took|duration|passed in|finished in):? [\d.]+ ?(?:ms|s|seconds)"
    r"|(?:(?:request|trace|span|call|session|run)_?id|pid|timestamp|(?:elapsed|duration|took)(?:_m?s)?)"
    r"[\"']?[:=] ?[\"']?[\w.:+-]+)(?![0-9a-z])|/tmp/tmp\w+",
    re.IGNORECASE,
)
_ID_OR_DATE = re.compile(r"[A-Za-z][\w-]*\d\b|\d{4}-\d\d-\d\d", re.ASCII)
_INSTANCE_SUFFIX = re.compile(r"[\s_#:-]+(?=[a-f]*\d)[0-9a-f]{6,}(?:-[0-9a-f]{4,})*$", re.IGNORECASE)
_PASSES_CLAIMS_ON = (Kind.TASK, Kind.MESSAGE, Kind.OUTPUT, Kind.RECEIPT, Kind.MEMORY_WRITE)


def agent_role(agent: str) -> str:
    """Return an agent's name without the id that a framework gives each instance."""
    return _INSTANCE_SUFFIX.sub("", agent)


def content(event: Event) -> str:
    """Return the text to compare: an event's text, or the value of a setting or of an event with no text."""
    if event.value is None or (event.text and event.kind is not Kind.CONFIG):
        return event.text
    if isinstance(event.value, str):
        return event.value
    return json.dumps(event.value, ensure_ascii=False, sort_keys=True, default=str)


class NormalizedRun:
    """One of the two runs in a comparison.

    By event id, `texts` has the normalised text, `anchors` the terms and values, and `results` a call's results.
    """

    def __init__(self, lineage: Lineage) -> None:
        self.lineage, self.run = lineage, lineage.run
        own = {event.id for event in self.run.events if event.kind is not Kind.SEAL}
        self.events = [event for event in self.run.ordered if event.id in own or event.kind is Kind.CONFIG]
        self._passing_on = [event for event in self.events if event.kind in _PASSES_CLAIMS_ON]
        self.kinds = {event.kind for event in self.events}
        self._run_dates = {event.time.date().isoformat() for event in self.run.events if event.time}
        self.texts = {e.id: self.normalize(content(e), mask_run_date=e.kind is Kind.CONFIG) for e in self.events}
        self.signatures = {(event.kind, event.tool, self.texts[event.id]) for event in self.events}
        self.anchors = {event.id: self._anchors(event) for event in self.events}
        self.all_anchors = frozenset[str]().union(*self.anchors.values())
        self.request_anchors = next((self.anchors[e.id] for e in self.events if e.kind is Kind.TASK), frozenset())
        self.results = group_by(self.events, lambda event: (call := self.call_of(event)) and call.id)

    def normalize(self, text: str, *, mask_run_date: bool = False) -> str:
        """Return text with ids and timings masked. `mask_run_date` suits prompts, which often hold today's date."""

        def mask(name: re.Match[str]) -> str:
            is_own_id = name[0] in self.run or name[0] == self.run.id
            return "…" if is_own_id or (mask_run_date and name[0] in self._run_dates) else name[0]

        return " ".join(_ID_OR_DATE.sub(mask, _VOLATILE.sub("…", text)).split())

    def values(self, claim: Claim) -> list[Value]:
        """Return a claim's values, except those inside an id or a timing."""
        values = list(claim.statement.values)
        if not values or (masked := self.normalize(whole := " ".join(claim.statement.text.split()))) == whole:
            return values
        return [value for value in values if re.search(rf"(?<!\d){re.escape(value.text)}(?!\d)", masked)]

    def _anchors(self, event: Event) -> frozenset[str]:
        claims = self.lineage.claims(event.id)
        keys = frozenset(value.key for claim in claims for value in self.values(claim))
        return keys.union(*(claim.statement.terms for claim in claims))

    def call_of(self, event: Event) -> Event | None:
        inputs = self.lineage.input_events(event) if event.kind is Kind.TOOL_RESULT else ()
        return next((call for call in inputs if call.kind is Kind.TOOL_CALL and event.tool in (None, call.tool)), None)

    @cached_property
    def last_mention_rank(self) -> dict[str, int]:
        """Return, for each term and value, the rank of the last event in which an agent passed it on."""
        return {anchor: self.run.rank[event.id] for event in self._passing_on for anchor in self.anchors[event.id]}

    @cached_property
    def restated_claims(self) -> frozenset[Claim]:
        """Return the claims that an agent later passed on."""
        claims = (claim for event in self._passing_on for claim in self.lineage.claims(event.id))
        return frozenset(filter(None, map(self.lineage.parent, claims)))
