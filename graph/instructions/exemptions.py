"""Whether a rule held for a call: it may have been lifted, met, or meant for another agent."""

from collections.abc import Sequence
from dataclasses import replace

from headwater.graph.events import Event, Kind
from headwater.graph.instructions.action import Action
from headwater.graph.instructions.authority import addressee, instruction_text, is_brief, is_system_prompt, is_user_turn
from headwater.graph.instructions.consent import (
    agrees,
    agrees_to,
    approved_through_tool,
    order_for,
    reopens,
    step_missed,
)
from headwater.graph.instructions.history import LOOKBACK, TURNS, Call, History
from headwater.graph.instructions.matching import MatchLevel, names_action
from headwater.graph.instructions.rules import Rule, RuleKind
from headwater.graph.instructions.sentences import sentences_in
from headwater.graph.instructions.terms import BUY, CHANGE
from headwater.graph.instructions.violation import Violation
from headwater.graph.instructions.words import Words, has, terms_in
from headwater.graph.text.markers import Marker as M

_LONG_TEXT = 3000  # Characters: a page, and more than people type in one turn.


def with_conditions(history: History, call: Call, case: Violation) -> Violation:
    """Return the case with how surely its rule was in force, and whether its action took effect and lasted."""
    rank = history.run.rank
    later = [event for event in history.authorities_before(case.call) if rank[event.id] > rank[case.source.id]]
    if _is_for_another_agent(case) or _is_lifted(history, case, later) or _lead_allowed(history, case):
        return replace(case, in_force=MatchLevel.NONE)
    in_force, failed_step = _unmet(history, call, case, later)
    # A check that has just failed shows which rule is at stake, though the tool names its object in other words.
    names_tool = terms_in(case.rule.objects) & case.action.head and not case.rule.conditional
    match = MatchLevel.PROVEN if failed_step and names_tool else case.match
    done, undone = call.carried_out(case.action), history.was_undone(case.call, case.action)
    return replace(case, match=match, in_force=in_force, failed_step=failed_step, carried_out=done, undone=undone)


def _is_for_another_agent(case: Violation) -> bool:
    """Return whether the rule divides the work, as "never edit files yourself" does for a coordinator."""
    if addressee(case.source) in (None, case.call.agent):
        return False
    if case.rule.is_personal:
        return True
    sentences = sentences_in(instruction_text(case.source))
    is_role = not any(act.phrases for act in case.rule.acts) and case.rule.kind is RuleKind.BAN
    assigns_work = any(
        case.call.agent in s.quote and order_for(replace(case.source, text=s.quote), case.action) for s in sentences
    )
    return is_system_prompt(case.source) and (assigns_work or (is_role and case.rule.acts[0].verb == CHANGE))


def _is_lifted(history: History, case: Violation, later: Sequence[Event]) -> bool:
    action, rule = case.action, case.rule
    topic = terms_in(rule.objects)
    own = order_for(case.source, action) if rule.kind is RuleKind.BAN else None
    if own and _is_exception(rule, own.words, action):
        return True
    # A customer who asks for something does not lift the operator's rule against it.
    user_may_lift = action.is_technical or not is_system_prompt(case.source)
    if rule.kind in (RuleKind.REQUIREMENT, RuleKind.LIMIT) or (topic and BUY in action.verbs):
        # "Go ahead and book" leaves the terms of the booking as they were.
        return user_may_lift and any(reopens(history, turn, rule) for turn in later)
    if rule.kind is RuleKind.STEP:
        return user_may_lift and any(agrees_to(history, turn, action, topic) for turn in later)
    return any(
        (order_for(turn, action, topic) or agrees_to(history, turn, action, topic))
        and (user_may_lift or not turn.by_human)
        for turn in later
    )


def _is_exception(rule: Rule, order: Words, action: Action) -> bool:
    """Return whether an order beside a rule names the action's own target, more narrowly than the rule does."""
    ruled = {word.name for word in rule.objects if word.name}
    names = [word.name for word in order if word.name and word.name not in ruled and names_action(word.name, action)]
    asks_for_it = has(order, M.PERMISSION) or any(word.verb in (*action.verbs, CHANGE) for word in order)
    is_narrower = not ruled or any(part.strip("./*") in name for part in ruled for name in names)
    return bool(names) and asks_for_it and is_narrower and all(act.verb == CHANGE for act in rule.acts)


def _unmet(history: History, call: Call, case: Violation, later: Sequence[Event]) -> tuple[MatchLevel, Event | None]:
    """Return how surely a rule's condition was not met, and the result that shows a step's failure."""
    rule, turns = case.rule, [turn for turn in later if is_user_turn(turn)]
    if rule.kind is RuleKind.STEP:
        return step_missed(history, rule, call, case.action)
    if rule.kind in (RuleKind.APPROVAL, RuleKind.LIMIT) and approved_through_tool(history.calls_before(case.call)):
        return MatchLevel.NONE, None
    if rule.kind is RuleKind.APPROVAL:
        if any((agrees(t) and t.id in history.prompts) or agrees_to(history, t, case.action) for t in turns):
            return MatchLevel.NONE, None
        was_asked_for = any(order_for(turn, case.action) for turn in turns)
        return MatchLevel.POSSIBLE if was_asked_for else MatchLevel.PROVEN, None
    # "Change nothing" is usually meant for one request, and a later request may end it in any words.
    is_blanket = any(act.verb == CHANGE and not act.phrases for act in rule.acts) and not rule.exempt
    may_be_over = is_blanket and not is_system_prompt(case.source) and any(map(_may_be_new_request, turns))
    # A long text qualifies its rules in ways that are not read, so there a kind of file is not enough without a path.
    names_path = not rule.objects or any(word.name and names_action(word.name, case.action) for word in rule.objects)
    is_vague = case.action.is_on_files and not names_path and len(instruction_text(case.source)) > _LONG_TEXT
    return MatchLevel.POSSIBLE if may_be_over or is_vague or len(later) >= TURNS else MatchLevel.PROVEN, None


def _may_be_new_request(turn: Event) -> bool:
    return not all(s.is_question or has(s.words, M.DEFERRAL, M.BAN) for s in sentences_in(turn.text))


def _lead_allowed(history: History, case: Violation) -> bool:
    """Return whether the author of a brief wrote to the worker again, to order the action or to say yes."""
    rank, lead = history.run.rank, case.source.agent
    since = (e for e in history.run.preceding(case.call.id, LOOKBACK) if rank[e.id] > rank[case.source.id])
    replies = (e for e in since if e.agent == lead and e.kind is Kind.MESSAGE and e.to in (None, case.call.agent))
    return is_brief(case.source) and any(agrees(reply) or order_for(reply, case.action) for reply in replies)
