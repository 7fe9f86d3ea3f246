"""Follow one rule from where it was given, through briefs and summaries, to the calls that go against it."""

from collections.abc import Iterator
from dataclasses import dataclass

from headwater.graph.claims.lineage import Lineage, cached_per_lineage
from headwater.graph.events import Event
from headwater.graph.findings import Ref
from headwater.graph.instructions.authority import has_authority, is_brief, is_summary, is_system_prompt, rules_of
from headwater.graph.instructions.history import history_of
from headwater.graph.instructions.retention import PassedRule, Retention, retention_in
from headwater.graph.instructions.rules import Rule
from headwater.graph.instructions.violations import rules_in_force, violations_of


@dataclass(frozen=True, slots=True)
class RuleTrace:
    """A rule, what each later handoff made of it, and the calls that are proven to go against it."""

    given: Ref
    handoffs: tuple[tuple[Ref, Retention], ...]
    broken_by: tuple[Ref, ...]


@cached_per_lineage
def rules_passed(lineage: Lineage, id: str) -> list[PassedRule]:
    """Return how a brief or a summary kept, changed or dropped each rule that its author was under."""
    handoff = lineage.run[id]
    if not (is_brief(handoff) or is_summary(handoff)) or handoff.withheld:
        return []
    passed: dict[str, PassedRule] = {}
    for source, rule in rules_in_force(history_of(lineage), handoff):
        if not (is_system_prompt(source) if is_summary(handoff) else rule.is_personal):
            passed.setdefault(rule.quote, retention_in(handoff, rule, source))
    # Where a call has put a rule to the test, the finding's verdict is the more exact one.
    for case in violations_of(lineage):
        if case.loss and case.lost_in is handoff:
            passed[case.rule.quote] = case.loss
        for wording in (ref for ref in case.kept_in if ref.event == handoff.id):
            passed[case.rule.quote] = PassedRule(Ref.to(case.source, case.rule.quote), Retention.KEPT, wording)
    return list(passed.values())


def rule_traces(lineage: Lineage, event: Event) -> list[RuleTrace]:
    """Return the traces of the rules that an event gives, passes on, loses or breaks."""
    rules = [(event, rule) for rule in rules_of(event)] if has_authority(event) or is_brief(event) else []
    passed = {rule.given.quote: rule for rule in rules_passed(lineage, event.id)}
    restated = {rule.wording.quote for rule in passed.values() if rule.wording}
    rules = [(source, rule) for source, rule in rules if rule.quote not in restated]
    if passed:
        rules += [(source, rule) for source, rule in rules_in_force(history_of(lineage), event) if rule.quote in passed]
    rules += [(case.source, case.rule) for case in violations_of(lineage) if case.call is event and case.proven]
    distinct = {(source.id, rule.quote): (source, rule) for source, rule in reversed(rules)}
    return [_trace(lineage, source, rule) for source, rule in reversed(distinct.values())]


def _trace(lineage: Lineage, source: Event, rule: Rule) -> RuleTrace:
    cases = [c for c in violations_of(lineage) if c.source is source and c.rule.quote == rule.quote and c.proven]
    return RuleTrace(
        Ref.to(source, rule.quote), tuple(_handoffs(lineage, source, rule)), tuple(Ref.to(case.call) for case in cases)
    )


def _handoffs(lineage: Lineage, source: Event, rule: Rule) -> Iterator[tuple[Ref, Retention]]:
    history = history_of(lineage)
    for handoff in lineage.run.ordered:
        is_handoff = handoff.id in history.briefs or handoff.id in history.summaries
        if is_handoff and handoff is not source and lineage.run.reaches(source.id, handoff.id):
            for passed in rules_passed(lineage, handoff.id):
                if passed.given.quote == rule.quote:
                    yield passed.wording or Ref.to(handoff), passed.retention
