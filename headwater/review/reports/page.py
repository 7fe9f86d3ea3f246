"""Chooses what goes on a report's page, which is the part before the full record."""

from dataclasses import dataclass
from typing import Any, NamedTuple

from headwater.review.reports import ReportData
from headwater.review.reports.templating import StepData, cut, shorten_path
from headwater.review.reports.wording import BASES, ENDINGS, KINDS
from headwater.review.text import NAME_LENGTH, one_line, pluralize

_JsonObject = dict[str, Any]


_MAX_PASSAGES = 2  # A long path is told by the steps that matter, and only this many of those between.


@dataclass(frozen=True, slots=True)
class PageLimits:
    """The characters in a main quote and in a brief one, the entries in a list, and the steps in the path."""

    quote: int
    brief: int
    items: int
    steps: int


# From roomy to tight. Markdown takes the first that keeps the page within its word limit.
PAGE_LIMITS = (
    PageLimits(400, 200, 8, 6),
    PageLimits(300, 140, 6, 6),
    PageLimits(200, 100, 4, 5),
    PageLimits(120, 60, 2, 4),
    PageLimits(60, 30, 1, 3),
)


class LabelledQuote(NamedTuple):
    label: str
    ref: _JsonObject
    is_fault: bool = False


class Page:
    """The parts of the page. Path and impact follow the investigator's root cause, or else Headwater's verdict."""

    def __init__(self, data: ReportData, limits: PageLimits) -> None:
        self._data, self.limits = data, limits
        self._root, self._divergence, self._conclusions = data["root_cause"], data["divergence"], data["conclusions"]
        self._view = self._root or data
        self.title = self._conclusions["title"] or f"Incident report: {one_line(data['run'], 2 * NAME_LENGTH)}"
        self.request = _start_and_end(data["request"], limits)
        outcome = data["answer"] or data["ending"]["at"]
        self.outcome = LabelledQuote(
            ENDINGS[data["ending"]["status"]], outcome | {"quote": _start_and_end(outcome, limits)}
        )
        self.path = shorten_path(self._view["path"], limits.steps, _MAX_PASSAGES)
        self.bases = [basis for basis in BASES if basis in {step["link"] for step in self.path[1:]}]
        self.cause_heading, self.quotes = self._cause()
        quoted_events = {quote.ref["event"] for quote in (self.outcome, *self.quotes)}
        self.shows_target = not self._root and data["target"]["event"] not in quoted_events

        pins = [pin for pin in self._conclusions["pins"] if not self._adds_nothing(pin)]
        remarks, findings, leads = self._remarks(), self._other_findings(), self._other_leads()
        self.pins, self.remarks = pins[: limits.items], remarks[: limits.items]
        tool_items = max(limits.items // 2, 1)  # The investigator's entries get more room than Headwater's.
        self.findings = [finding for finding in findings if finding["severity"] != "low"][:tool_items]
        self._gaps = data["not_assessed"][:tool_items]
        self.leads = [] if self._root or self._divergence else leads[: tool_items - len(self.findings)]
        self._omitted = {
            "later user turn": data["request"]["follow_ups"],
            "path step": len(self._view["path"]) - len(self.path),
            "pin": len(pins) - len(self.pins),
            "note": len(remarks) - len(self.remarks),
            "finding": len(findings) - len(self.findings) + data["findings_left_out"],
            "lead": len(leads) - len(self.leads),
            "unassessed question": len(data["not_assessed"]) - len(self._gaps),
        }

    @property
    def standing(self) -> str:
        """Return the investigator's ruling on Headwater's verdict."""
        if self._conclusions["root_cause"]:
            return (
                f"The investigator's root cause is on no event of this run. {self._conclusions['root_cause']['text']}"
            )
        if self._divergence and self._divergence["standing"] == "confirmed":
            return "The investigator has confirmed this finding."
        return "Nobody has named a root cause yet."

    @property
    def agreement(self) -> str:
        """Return how Headwater's own view relates to the root cause."""
        event = self._root["at"]["event"]
        if self._divergence and self._divergence["at"]["event"] == event:
            return "Headwater's first divergence is the event named as the root cause."
        suspects = [suspect["event"] for suspect in self._data["suspects"] if not suspect["position_only"]]
        if event in suspects:
            return f"Headwater ranks the root cause as suspect {suspects.index(event) + 1}."
        return "The root cause is not among Headwater's first suspects." if suspects else ""

    @property
    def comparisons(self) -> list[str]:
        """Return the comparisons with the expected result and the baseline, unless the verdict already gives them."""
        departure, baseline = self._data["departure"], self._data["baseline"]
        sentences = (departure and departure["summary"], baseline and baseline["verdict"])
        return [sentence for sentence in sentences if sentence and sentence not in self._data["verdict"]]

    @property
    def reasons(self) -> list[str]:
        """Return why Headwater suspects its best lead, if the page is about that lead."""
        leads = {quote.ref["event"] for quote in self.quotes if quote.ref.get("role") == "lead"}
        reasons = (reason for lead in self._data["suspects"] if lead["event"] in leads for reason in lead["reasons"])
        return [reason for reason in reasons if reason not in self._data["verdict"]][: max(self.limits.items // 2, 1)]

    @property
    def impact(self) -> str:
        """Return what lies downstream of the cause, or nothing if the page names no cause."""
        impact = self._view["impact"]
        start = one_line(impact["from"]["event"], NAME_LENGTH)
        if not self.path:
            return ""
        if not impact["events"]:
            return f"Nothing on record read {start}."
        agents = pluralize(len(impact["agents"]), "agent")
        sentences = [f"Downstream of {start}: {pluralize(impact['events'], 'event')} by {agents}."]
        if impact["repeats"]:
            sentences.append(f"It shows again in {impact['repeats']:,} of them.")
        if writes := impact["writes"]:
            tools = [f"{one_line(tool, NAME_LENGTH)} ({count:,})" for tool, count in writes.items()]
            listed = ", ".join(tools[: self.limits.items]) + " and others" * (len(tools) > self.limits.items)
            sentences.append(f"Calls that write, among those events: {listed}.")
        if self._root and not self._root["reaches_target"]:
            sentences.append(f"No link in the record leads to {one_line(self._root['target'], NAME_LENGTH)}.")
        return " ".join(sentences)

    @property
    def caveats(self) -> list[str]:
        data = self._data
        problems = len(data["diagnostics"]) + data["diagnostics_left_out"]
        caveats = [
            *(f"Not assessed: {gap['reason']}" for gap in self._gaps),
            data["dismissed"] and f"The investigator dismissed {pluralize(len(data['dismissed']), 'finding')}.",
            problems and f"The input has {pluralize(problems, 'problem')}, which the full record lists.",
            data["skipped_files"] and f"Not read: {pluralize(data['skipped_files'], 'file')} among the named paths.",
            data.get("judgment", {}).get("statement"),
            data["integrity"]["headline"],
            data["masking"]["statement"],
        ]
        return list(filter(None, caveats))

    @property
    def left_out(self) -> str:
        counts = "".join(f"{pluralize(count, noun)}, " for noun, count in self._omitted.items() if count)
        return f"Left out of this page: {counts}the timeline, configuration and sources. “…” marks a cut."

    def is_quoted_above(self, ref: StepData) -> bool:
        """Return whether the words of a step are already on the page, as the cause, a pin or the answer."""
        shown = [quote.ref for quote in self.quotes] + [pin["at"] for pin in self.pins if pin["at"]]
        shown.append(self.outcome.ref)
        if ref["event"] == self.outcome.ref["event"] and not ref["carries"]:
            return True
        words = " ".join(ref["quote"].split())[: self.limits.brief]
        return any(other["event"] == ref["event"] and words in " ".join(other["quote"].split()) for other in shown)

    def _cause(self) -> tuple[str, list[LabelledQuote]]:
        """Return the heading of the cause, and the quotes that show where it came from and where it went."""
        if self._root:
            source = self._root["source"]
            before = [LabelledQuote("Input", source | {"basis": source["link"]})] if source else []
            after = [LabelledQuote("Result", self._root["result"])] if self._root["result"] else self._last_repeat()
            return "Root cause", [*before, LabelledQuote("Root cause", self._root["at"], is_fault=True), *after]
        if self._divergence:
            origin, wording = self._divergence["origin"], KINDS[self._divergence["kind"]]
            at = LabelledQuote(wording.at, self._divergence["at"], is_fault=True)
            return "First divergence", [
                *([LabelledQuote(wording.origin, origin)] if origin else []),
                at,
                *self._last_repeat(),
            ]
        if self._data["support"]:
            return "Support", [LabelledQuote("The tool's result", step) for step in self.path[:1]]
        labels = {"origin": "Where the expected value was seen", "lead": "The lead"}
        return "Best lead, not proven", [LabelledQuote(labels[s["role"]], s) for s in self.path if s["role"] in labels]

    def _last_repeat(self) -> list[LabelledQuote]:
        repeats = [step for step in self._view["path"] if step["carries"] and step["role"] in ("telling", "target")]
        return [LabelledQuote("Where it led", step) for step in repeats[-1:]]

    def _adds_nothing(self, pin: _JsonObject) -> bool:
        """Return whether a pin only marks the words that are quoted as the cause."""
        return not pin["text"] and "warning" not in pin and any(quote.ref == pin["at"] for quote in self.quotes)

    def _remarks(self) -> list[tuple[str, _JsonObject]]:
        """Return the investigator's notes and rulings, each with a label."""

        def place(entry: _JsonObject, preposition: str) -> str:
            return f" {preposition} {one_line(entry['event'], NAME_LENGTH)}" if entry["event"] else ""

        notes = [(f"Note{place(note, 'on')}", note) for note in self._conclusions["notes"]]
        rulings = [
            (
                f"{'Reviewed' if ruling['standing'] == 'open' else ruling['standing'].capitalize()} {ruling['kind']}"
                + place(ruling, "at")
                + (f", cause {ruling['cause']}" if ruling["cause"] else ""),
                ruling,
            )
            for ruling in self._conclusions["rulings"]
        ]
        return [*notes, *rulings]

    def _other_findings(self) -> list[_JsonObject]:
        """Return the findings other than the verdict's that are not dismissed, the most severe first."""
        verdict_id = self._divergence and self._divergence["id"]
        others = [f for f in self._data["findings"] if f["id"] != verdict_id and f["standing"] != "dismissed"]
        return sorted(others, key=lambda finding: ("high", "medium", "low").index(finding["severity"]))

    def _other_leads(self) -> list[_JsonObject]:
        quoted = {quote.ref["event"] for quote in self.quotes}
        leads = (suspect for suspect in self._data["suspects"] if not (suspect["proven"] or suspect["position_only"]))
        return [lead for lead in leads if lead["event"] not in quoted]


def _start_and_end(ref: _JsonObject, limits: PageLimits) -> str:
    """Return an event's text on one line. Of a long text, return the final answer, or else the start and the end."""
    room = limits.quote + limits.brief
    text = " ".join(ref["quote"].split())
    if len(text) <= room and not ref["end"]:
        return text
    if ref.get("final"):
        return f"… {cut(ref['final']['quote'], room)}"
    end = " ".join((ref["end"] or ref)["quote"].split())[-limits.brief :]
    return f"{cut(text + '…', room - limits.brief)} {end.partition(' ')[2] or end}"
