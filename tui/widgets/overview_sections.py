"""Formats an overview as sections of one-line rows, for the overview pane and the `overview` command."""

import re
from collections import Counter
from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass
from functools import partial
from itertools import takewhile
from typing import NamedTuple

from rich.cells import cell_len
from rich.text import Text

from headwater.graph.events import Usage
from headwater.graph.findings import QUOTE_LENGTH, Ref
from headwater.graph.overview import Overview
from headwater.graph.overview.agents import AgentSummary
from headwater.graph.overview.changes import ChangedFile, SideEffect
from headwater.graph.overview.errors import RunError
from headwater.graph.overview.outcome import EndingStatus
from headwater.graph.overview.timing import TimeCategory, TimeShare
from headwater.graph.overview.tokens import TokenShare, token_count
from headwater.graph.tools.edits import Operation
from headwater.review.text import one_line, pluralize
from headwater.tui.widgets.figures import duration, percentage, share_bar, short_count
from headwater.tui.widgets.styled_text import Piece, fixed_width, joined, line, short_id, short_paths, wrap

LABEL_WIDTH = 10
_NOT_RECORDED = ("not recorded", "muted")
_MAX_NAME_WIDTH = 24
_MAX_BAR_WIDTH = 30
_TALLIED_NAMES = 12  # More than fit in a line.
_COUNTED_AT_A_GLANCE = 3  # A longer list of agents is preceded by their number.
_WEIGHTS = {  # See `Section.weight`.
    "Request": 2,
    "Then": 0.6,
    "Answer": 1.5,
    "Agents": 2.5,
    "Errors": 3,
    "Errors, none open": 1,
    "Files": 2,
    "Actions": 0.7,
    "Actions, no files": 3,
    "Context": 0.4,
    "Time": 3,
    "Tokens": 1.1,
    "Tokens, one row": 0.3,
}
_ACTIVITY_LABELS = {
    TimeCategory.AGENT: "{}",
    TimeCategory.TOOL: "{} (tool)",
    TimeCategory.COMPACTION: "compacting {}",
    TimeCategory.WAITING: "waiting for {}",
    TimeCategory.UNKNOWN: "not attributed",
}


class OverviewRow(NamedTuple):
    """A line, drawn only when it is shown, and the event that it leads to."""

    event: str | None
    draw: Callable[[], Text]


@dataclass(frozen=True, slots=True)
class Section:
    """A labelled summary, and the rows under it. `weight` is its share of the lines where not all rows fit."""

    label: str
    summary: OverviewRow
    rows: Sequence[OverviewRow] = ()
    weight: float = 1
    is_prose: bool = False  # The rows continue the summary, and are not a list.

    @property
    def starts_group(self) -> bool:
        """Return whether a gap belongs above the section. The request and what came of it are one group."""
        return self.label not in ("Then", "Answer", "Ended")


def overview_sections(overview: Overview, width: int, colour: Callable[[str], str] = lambda _: "") -> list[Section]:
    """Return the sections, for `width` columns beside the labels. `colour` gives the style of an agent's name."""
    return list(_Formatter(overview, max(width, LABEL_WIDTH), colour).sections())


def _row(event: str | None, *pieces: Piece) -> OverviewRow:
    return OverviewRow(event, partial(line, *pieces))


class _Formatter:
    def __init__(self, overview: Overview, width: int, colour: Callable[[str], str]) -> None:
        self._overview, self._width, self._colour = overview, width, colour
        self._has_several_agents = len(overview.agents) > 1
        self._errors_of_several = len({error.at.agent for error in overview.errors}) > 1
        self._requests = {ref.event for ref in (overview.request, *overview.follow_ups)}

    def sections(self) -> Iterator[Section]:
        overview = self._overview
        yield self._prose("Request", overview.request)
        if len(later := overview.follow_ups) == 1:
            yield self._prose("Then", later[0])
        elif later:
            turns = [OverviewRow(ref.event, partial(self._quote, ref)) for ref in later]
            yield Section(
                "Then",
                _row(
                    later[-1].event,
                    f"{pluralize(len(later), 'more user turn')}",
                    (f", last: {one_line(later[-1].quote)}", "muted"),
                ),
                turns,
                _WEIGHTS["Then"],
            )
        if overview.answer:
            yield self._prose("Answer", overview.answer)
        yield Section("Ended", _row(overview.ending.at.event, self._ending()))
        yield self._agents()
        yield self._errors()
        yield from self._changes()
        if summaries := overview.compactions:
            rows = [OverviewRow(ref.event, partial(self._quote, ref, with_agent=True)) for ref in summaries]
            count = pluralize(len(summaries), "compaction")
            yield Section(
                "Context", _row(rows[0].event, count, (" into a summary", "muted")), rows, _WEIGHTS["Context"]
            )
        yield self._time()
        yield self._tokens()

    def _prose(self, label: str, ref: Ref) -> Section:
        first, *rest = (_row(ref.event, part) for part in wrap(self._quote(ref), self._width))
        return Section(label, first, rest, _WEIGHTS[label], is_prose=True)

    def _quote(self, ref: Ref, *, with_agent: bool = False) -> Text:
        text = one_line(ref.quote, 2 * QUOTE_LENGTH) + "…" * (len(ref.quote) == QUOTE_LENGTH)
        return line(self._by(ref.agent) if with_agent else "", text or ("(no text)", "muted"))

    def _name(self, agent: str) -> Piece:
        return one_line(agent), self._colour(agent)

    def _by(self, agent: str) -> Text:
        """Return an agent's name to put before what it did, unless the run has only one agent."""
        name = (f"{one_line(agent, _MAX_NAME_WIDTH)}  ", self._colour(agent))
        return line(name if self._has_several_agents else "")

    def _name_width(self, names: Iterable[str]) -> int:
        return min(max(map(cell_len, names), default=0), _MAX_NAME_WIDTH, self._width // 3)

    def _ending(self) -> Text:
        ending, answer = self._overview.ending, self._overview.answer
        if ending.status is EndingStatus.STOPPED:
            return line(("✗ stopped with no answer: ", "high"), self._quote(ending.at))
        tool = f"in a call to {one_line(ending.tool)}" if ending.tool else ""
        if answer is None:
            return joined([("with no answer on record", "medium"), tool], ", ")
        if tool:
            return line(tool, ("; the answer above is the last message before it", "muted"))
        if ending.forced_by:
            return line(("with an answer forced by: ", "medium"), one_line(ending.forced_by))
        if ending.waiting:
            return line("on ", self._name(answer.agent), "'s reply to a task from ", self._name(ending.waiting))
        return line("with an answer from ", self._name(answer.agent))

    def _agents(self) -> Section:
        """Return each agent's first exchange, and then the later ones. The agent that is quoted above comes last."""
        agents = self._overview.agents
        if not agents:
            return Section("Agents", _row(None, ("none but the user", "muted")))
        width = self._name_width(agent.agent for agent in agents)
        exchanges = [[*self._exchanges(agent, width)] for agent in agents]
        answerer = self._overview.answer and self._overview.answer.agent
        order = sorted(range(len(agents)), key=lambda index: agents[index].agent == answerer)
        rows = [row for index in order for exchange in exchanges[index][:1] for row in exchange]
        rows += (row for listed in exchanges for exchange in listed[1:] for row in exchange)
        names = joined((self._name(agent.agent) for agent in agents[:_TALLIED_NAMES]), ", ")
        count = f"{len(agents):,} in all: " if len(agents) > _COUNTED_AT_A_GLANCE else ""
        summary = line(count, names, ("" if agents[1:] else f"  {_workload(agents[0])}", "muted"))
        return Section("Agents", _row(agents[0].first, summary), rows, _WEIGHTS["Agents"])

    def _exchanges(self, agent: AgentSummary, width: int) -> Iterator[list[OverviewRow]]:
        """Yield the rows of each of an agent's tasks, without what the sections above already quote."""

        def draw(verb: str, ref: Ref | None, *, named: bool = True) -> Text:
            name = (fixed_width(agent.agent if named else "", width), self._colour(agent.agent))
            return line(name, (f" {verb:<9}", "muted"), self._quote(ref) if ref else ("nothing on record", "muted"))

        answer, is_listed = self._overview.answer, False
        for each in agent.assignments:
            if each.asked and each.asked.event not in self._requests:
                reply = OverviewRow(
                    (each.answered or each.asked).event, partial(draw, "answered", each.answered, named=False)
                )
                yield [OverviewRow(each.asked.event, partial(draw, "asked", each.asked)), reply]
            elif each.answered and each.answered != answer:
                yield [OverviewRow(each.answered.event, partial(draw, "said", each.answered))]
            else:
                continue
            is_listed = True
        if agent.unlisted:
            rest = f" and {pluralize(agent.unlisted, 'more task')}; `headwater overview --all` lists them"
            yield [_row(None, (fixed_width(agent.agent, width), self._colour(agent.agent)), (rest, "muted"))]
        if self._has_several_agents and not is_listed:
            role = " · gave the answer" if answer and answer.agent == agent.agent else ""
            name = (fixed_width(agent.agent, width), self._colour(agent.agent))
            yield [_row(agent.first, name, (f" {_workload(agent)}{role}", "muted"))]

    def _errors(self) -> Section:
        errors = sorted(self._overview.errors, key=lambda error: (not error.is_unresolved, error.expected))
        if not errors:
            return Section("Errors", _row(None, ("none on record", "muted")))
        counts = Counter(
            "open" if error.is_unresolved else "expected" if error.expected else "resolved" for error in errors
        )
        parts: list[Piece] = [
            (f"✗ {counts['open']:,} unresolved", "high") if counts["open"] else "",
            f"✓ {counts['resolved']:,} resolved" if counts["resolved"] else "",
            (f"{counts['expected']:,} harmless, such as a search with no match", "muted") if counts["expected"] else "",
            _tally((error.tool for error in errors if error.tool), "muted"),
        ]
        rows = [OverviewRow(error.at.event, partial(self._error, error)) for error in errors]
        return Section(
            "Errors",
            _row(rows[0].event, joined(parts)),
            rows,
            _WEIGHTS["Errors" if counts["open"] else "Errors, none open"],
        )

    def _error(self, error: RunError) -> Text:
        symbol = ("✗ ", "high") if error.is_unresolved else ("· ", "muted") if error.expected else ("✓ ", "good")
        fix = f"resolved at {short_id(error.resolved_by.event)}" if error.resolved_by else ""
        source = (f"{one_line(error.tool, _MAX_NAME_WIDTH)}  ", "italic") if error.tool else ""
        message = one_line(short_paths(error.at.quote.strip("= ")), self._width)
        call = one_line(short_paths(error.call or ""), self._width)
        by = self._by(error.at.agent) if self._errors_of_several else ""
        return line(symbol, by, source, joined([message, (fix, "muted"), (call, "muted")]))

    def _changes(self) -> Iterator[Section]:
        overview = self._overview
        if overview.files:
            yield self._files(sorted(overview.files, key=lambda file: -len(file.events)))
        if actions := overview.actions:
            yield self._actions(actions)
        if not overview.files and not actions:
            reason = (
                "none found in the tool calls" if overview.records_tools else "not recorded: the log has no tool calls"
            )
            yield Section("Changes", _row(None, (reason, "muted")))

    def _files(self, files: list[ChangedFile]) -> Section:
        paths = {file.path for file in files}
        folder = _common_folder(paths)
        authors = list(dict.fromkeys(file.agent for file in files))
        others = f"{len(authors) - _TALLIED_NAMES:,} more" if authors[_TALLIED_NAMES:] else ""
        names = joined([*map(self._name, authors[:_TALLIED_NAMES]), others], ", ")
        where = (f", in {one_line(short_paths(folder))}" if folder else "", "muted")
        width = max(cell_len(one_line(path.removeprefix(folder))) for path in paths)

        def draw(file: ChangedFile) -> Text:
            counts = Counter(file.operations).items()
            done = ", ".join(operation + f" ×{count:,}" * (count > 1) for operation, count in counts)
            is_gone = file.operations[-1] is Operation.DELETED
            note = line("  ", self._by(file.agent) if authors[1:] else "", (done, "medium" if is_gone else "muted"))
            room = min(width, max(self._width - max(note.cell_len, len("  written, edited")), self._width // 2))
            return line(fixed_width(file.path.removeprefix(folder), room, keep_end=True), note)

        rows = [OverviewRow(file.events[0], partial(draw, file)) for file in files]
        return Section(
            "Files", _row(rows[0].event, f"{len(paths):,} changed by ", names, where), rows, _WEIGHTS["Files"]
        )

    def _actions(self, actions: Sequence[SideEffect]) -> Section:
        by_several = len({action.agent for action in actions}) > 1

        def draw(action: SideEffect) -> Text:
            state = (
                ("✗ call failed  ", "high")
                if action.failed
                else ("no result  ", "medium")
                if action.failed is None
                else ""
            )
            detail = (f" {one_line(short_paths(action.detail), self._width)}", "muted")
            return line(state, self._by(action.agent) if by_several else "", (one_line(action.name), "italic"), detail)

        tally = _tally(action.name for action in actions)
        failures = len({action.event for action in actions if action.failed})
        author = line("by ", self._name(actions[0].agent), ": ") if self._has_several_agents and not by_several else ""
        summary = joined([line(author, tally), (f"{pluralize(failures, 'call')} failed" if failures else "", "muted")])
        rows = [OverviewRow(action.event, partial(draw, action)) for action in actions]
        return Section(
            "Actions",
            _row(rows[0].event, summary),
            rows,
            _WEIGHTS["Actions" if self._overview.files else "Actions, no files"],
        )

    def _time(self) -> Section:
        time = self._overview.time
        total = sum(share.seconds for share in time.shares)
        if not time.seconds and not total:
            return Section("Time", _row(None, _NOT_RECORDED))
        width = self._name_width(map(_activity_label, time.shares))

        def draw(share: TimeShare) -> Text:
            style = self._colour(share.name) if share.activity is TimeCategory.AGENT else "muted"
            return self._bar(_activity_label(share), width, share.seconds / total, style, duration(share.seconds))

        timed_steps = f"{duration(total)} in timed steps" if total else "its parts are not recorded"
        basis = "split by timestamps" if time.from_timestamps else timed_steps
        summary = joined(
            [
                duration(time.seconds) if time.seconds else "",
                (f"from {time.start:%Y-%m-%d %H:%M}" if time.start else "", "muted"),
                (basis, "muted"),
            ]
        )
        rows = [OverviewRow(share.longest, partial(draw, share)) for share in time.shares]
        return Section("Time", _row(rows[0].event if rows else None, summary), rows, _WEIGHTS["Time"])

    def _tokens(self) -> Section:
        usage = self._overview.usage
        if not usage.calls:
            return Section("Tokens", _row(None, ("not recorded, and neither is cost", "muted")))
        total, width = token_count(usage.total), self._name_width(share.agent for share in usage.shares)

        def draw(share: TokenShare) -> Text:
            count = token_count(share.total)
            calls = pluralize(share.calls, "call") if share.calls > 1 else ""  # One figure may be a whole run's total.
            figures = [short_count(count) if count else "", calls, _cost(share.total)]
            note = " · ".join(filter(None, figures))
            return self._bar(share.agent, width, count / (total or 1), self._colour(share.agent), note)

        cost = _cost(usage.total)
        if 0 < usage.priced_calls < usage.calls:
            cost += f" for {usage.priced_calls:,} of {usage.calls:,} calls"
        summary = joined([*_token_counts(usage.total), cost or ("cost not recorded", "muted")])
        rows = [OverviewRow(share.largest, partial(draw, share)) for share in usage.shares]
        return Section(
            "Tokens", _row(rows[0].event, summary), rows, _WEIGHTS["Tokens" if rows[1:] else "Tokens, one row"]
        )

    def _bar(self, name: str, name_width: int, share: float, style: str, note: str) -> Text:
        bar = share_bar(share, min(self._width // 4, _MAX_BAR_WIDTH), style)
        return line(fixed_width(name, name_width), " ", bar, "  ", note)


def _tally(names: Iterable[str], style: str = "") -> Text:
    """Return the most frequent names, each with its count."""
    counts = Counter(names).most_common(_TALLIED_NAMES)
    return joined((line((one_line(name), style), (f" ×{n:,}" * (n > 1), "muted")) for name, n in counts), ", ")


def _workload(agent: AgentSummary) -> str:
    return pluralize(agent.events, "event") + f" · {pluralize(agent.tool_calls, 'tool call')}" * bool(agent.tool_calls)


def _common_folder(paths: Iterable[str]) -> str:
    """Return the folder that holds all the absolute paths, with its last separator, if there are several."""
    absolute = [re.findall(r"[^/\\]*[/\\]", path) for path in paths if re.match(r"/|\w:\\", path)]
    shared = [parts[0] for parts in takewhile(lambda parts: len(set(parts)) == 1, zip(*absolute, strict=False))]
    return "".join(shared) if absolute[1:] and shared[1:] else ""


def _activity_label(share: TimeShare) -> str:
    return _ACTIVITY_LABELS[share.activity].format(share.name)


def _token_counts(usage: Usage) -> Iterator[Piece]:
    cached = usage.cached_tokens / usage.input_tokens if usage.cached_tokens and usage.input_tokens else None
    if usage.input_tokens is None:
        yield "input not recorded", "muted"
    else:
        yield line(
            f"{short_count(usage.input_tokens)} in", (f" ({percentage(cached)} cached)" if cached else "", "muted")
        )
    yield ("output not recorded", "muted") if usage.output_tokens is None else f"{short_count(usage.output_tokens)} out"


def _cost(usage: Usage) -> str:
    """Return the cost, or "" if it is not recorded. It has no unit, because logs do not name a currency."""
    if not usage.cost:
        return "" if usage.cost is None else "cost logged as 0"
    return f"cost {usage.cost:,.2f}" if usage.cost >= 1 else f"cost {usage.cost:.3g}"
