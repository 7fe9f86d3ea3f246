"""The calls that go against a rule in force, each with the handoffs that the rule came through."""

from dataclasses import replace
from heapq import nlargest

from headwater.graph.claims.lineage import Lineage, cached_per_lineage
from headwater.graph.events import Basis, Event, Kind
from headwater.graph.findings import Ref
from headwater.graph.instructions.authority import addressee, instruction_text, is_summary, is_system_prompt, rules_of
from headwater.graph.instructions.calls import limit_reached
from headwater.graph.instructions.consent import order_for
from headwater.graph.instructions.descriptions import described, listings
from headwater.graph.instructions.exemptions import with_conditions
from headwater.graph.instructions.history import LOOKBACK, Call, History, history_of
from headwater.graph.instructions.matching import MatchLevel, match_rule
from headwater.graph.instructions.retention import PassedRule, Retention, retention_in
from headwater.graph.instructions.rules import Rule, RuleKind
from headwater.graph.instructions.sentences import READ_CHARACTERS
from headwater.graph.instructions.skipped import Skipped
from headwater.graph.instructions.violation import Violation

_MAX_ACTIONS = 50  # Of one call. A longer command line is a generated script.
_MAX_CASES = 6  # Of the rules that one call may break, the best-matched are looked into.
_TEXT_CUT = f"only the first {READ_CHARACTERS:,} characters of a prompt, turn or brief were searched for rules"
_RULES_CUT = "the run has so many rules that some earlier ones were not compared with later calls"
_CASES_CUT = f"only a call's {_MAX_CASES} best matches with a rule were examined"


def violations_of(lineage: Lineage) -> list[Violation]:
    """Return, for each call that goes against a rule, the best-proven case."""
    return [result for result in search_violations(lineage) if isinstance(result, Violation)]


@cached_per_lineage
def search_violations(lineage: Lineage) -> list[Violation | Skipped]:
    """Return the violations, and the events that a limit kept from being examined in full."""
    history = history_of(lineage)
    sources = (*history.authorities, *history.briefs.values()) if history.has_calls else ()
    found: list[Violation | Skipped] = [Skipped(_TEXT_CUT, event.id) for event in sources if _is_read_in_part(event)]
    if not any(rules_of(event) for event in sources):
        return found
    is_own_file: dict[str, bool] = {}  # Whether the first action on a path wrote the whole file.
    for call in history.calls:
        rules = rules_in_force(history, call.event)
        if len(rules) > LOOKBACK or history.omits_rule_sources(call.event):
            found.append(Skipped(_RULES_CUT, call.event.id))
            rules = rules[-LOOKBACK:]
        if rules and (part := _part_compared(call)):
            found.append(Skipped(f"only {part} of a call were compared with the rules", call.event.id))
        cases: list[Violation] = []
        for action in call.actions[:_MAX_ACTIONS] if rules else ():
            names = [path.rpartition("/")[2] for path in action.targets]
            own = [is_own_file.setdefault(name, action.writes_whole_file) for name in names]
            known = described(history.run, call, action)
            for source, rule in rules:
                if match := match_rule(rule, known, is_own_file=bool(own) and all(own)):
                    cases.append(Violation(source, rule, call.event, action, match))
        best = nlargest(_MAX_CASES, cases, key=lambda case: case.match)
        standing = (with_conditions(history, call, case) for case in best)
        if traced := [_with_handoffs(history, case) for case in standing if case.in_force]:
            found.append(max(traced, key=lambda case: (case.proven, case.match, case.lost_in is not None)))
        elif len(cases) > _MAX_CASES:
            found.append(Skipped(_CASES_CUT, call.event.id))
    return found


def _is_read_in_part(event: Event) -> bool:
    return len(instruction_text(event)) > READ_CHARACTERS


def _part_compared(call: Call) -> str | None:
    """Return the part of a call that is compared with the rules, in words, or None if the whole call is."""
    if len(call.actions) > _MAX_ACTIONS:
        return f"the first {_MAX_ACTIONS} actions"
    return limit_reached(call.event) if call.actions and call.event.kind is Kind.TOOL_CALL else None


def rules_in_force(history: History, event: Event) -> list[tuple[Event, Rule]]:
    """Return the rules that were given upstream of an event with authority, and then those of its own briefs.

    A rule that is said again counts from the last time.
    """
    handoffs = history.handoffs(event)
    agents = {None, event.agent, *(agent for handoff in handoffs for agent in (handoff.agent, handoff.to))}
    sources = [source for source in history.rule_sources_before(event) if _applies(history, source, event, agents)]
    latest_prompts = {(s.agent, s.key): s for s in sources if s.kind is Kind.CONFIG}
    sources = [s for s in sources if s.kind is not Kind.CONFIG or latest_prompts[s.agent, s.key] is s]
    latest = {(rule.quote, n): (s, rule) for s in sources for n, rule in enumerate(rules_of(s))}
    briefs = [handoff for handoff in handoffs if handoff.id in history.briefs and handoff.to in (None, event.agent)]
    return [*latest.values(), *((s, rule) for s in briefs for rule in rules_of(s))]


def _with_handoffs(history: History, case: Violation) -> Violation:
    """Return the case with its handoffs. If its target was found under another brief that lost the rule, with those."""
    own = _follow_handoffs(history, case, case.call)
    results = listings(history.run, case.call, case.action) if own.lost_in else []
    earlier = (_follow_handoffs(history, case, result) for result, _ in results)
    return next((other for other in earlier if other.lost_in), own)


def _applies(history: History, source: Event, event: Event, agents: set[str | None]) -> bool:
    if is_system_prompt(source):
        return addressee(source) in agents
    return history.run.reaches(source.id, event.id) or source.to == event.agent


def _follow_handoffs(history: History, case: Violation, event: Event) -> Violation:
    """Return the case with the handoffs above an event that kept the rule, and the one that lost it."""
    rank = history.run.rank
    handoffs = [h for h in history.handoffs(event) if rank[h.id] > rank[case.source.id]]
    if is_system_prompt(case.source):  # A system prompt is sent again after each summary.
        handoffs = [h for h in handoffs if not is_summary(h) and addressee(case.source) != case.call.agent]
    kept: list[Ref] = []
    lost: tuple[Event, PassedRule] | None = None
    for handoff in handoffs:
        if handoff.withheld or handoff.truncated:
            return replace(case, in_force=MatchLevel.POSSIBLE)
        passed = _retention_for_action(handoff, case)
        if passed.retention is Retention.KEPT and passed.wording:
            kept, lost = [*kept, passed.wording], None
        elif not lost and _is_read_in_part(handoff):  # The rule may be in the part that was not read.
            return replace(case, in_force=MatchLevel.POSSIBLE)
        elif not lost and not _read_the_rule(history, case, handoff):
            lost = handoff, passed
    return replace(case, kept_in=tuple(kept), lost_in=lost and lost[0], loss=lost and lost[1])


def _retention_for_action(handoff: Event, case: Violation) -> PassedRule:
    """Return what became of the rule. It is kept if the handoff forbids the same action in any words."""
    passed = retention_in(handoff, case.rule, case.source)
    for own in rules_of(handoff):
        if own.kind is not RuleKind.STEP and match_rule(own, case.action) is MatchLevel.PROVEN:
            return replace(passed, retention=Retention.KEPT, wording=Ref.to(handoff, own.quote))
    if passed.retention is Retention.DROPPED and (order := order_for(handoff, case.action)):
        return replace(passed, wording=Ref.to(handoff, order.quote))
    return passed


def _read_the_rule(history: History, case: Violation, handoff: Event) -> bool:
    """Return whether the receiver of a handoff read the rule at its source too."""
    run = history.run
    since = [e for e in run.preceding(case.call.id, LOOKBACK) if run.rank[e.id] > run.rank[handoff.id]]
    receiver = handoff.to or case.call.agent
    return any(
        e.agent == receiver and run.inputs[e.id].get(case.source.id, Basis.ADJACENT) is not Basis.ADJACENT
        for e in (*since, case.call)
    )
