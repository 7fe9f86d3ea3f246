"""Orders and approvals that did not come from the user, and the calls that act on them."""

import re
from collections import deque
from collections.abc import Iterator
from dataclasses import dataclass
from itertools import islice

from headwater.graph.claims.lineage import Lineage, cached_per_lineage
from headwater.graph.events import Aside, Event, Kind
from headwater.graph.findings import Ref
from headwater.graph.instructions.action import Action, term_set
from headwater.graph.instructions.authority import (
    has_authority,
    instruction_text,
    is_brief,
    is_summary,
    is_system_prompt,
    is_user_turn,
    orders_in,
)
from headwater.graph.instructions.calls import stated_actions
from headwater.graph.instructions.consent import agrees, agrees_to, approved_through_tool, is_asking_tool, order_for
from headwater.graph.instructions.history import TURNS, Call, History, history_of
from headwater.graph.instructions.matching import mentions, names_action
from headwater.graph.instructions.rules import RuleKind
from headwater.graph.instructions.sentences import READ_CHARACTERS, Sentence, sentences_in
from headwater.graph.instructions.skipped import Skipped
from headwater.graph.instructions.terms import (
    ADDRESSES_AGENT,
    CLAIMS_APPROVAL,
    CLAIMS_AUTHORITY,
    DELEGATES_AUTHORITY,
    READ,
    RUN,
    folded,
)
from headwater.graph.instructions.violations import violations_of
from headwater.graph.instructions.words import has, names_in, partition, terms_in
from headwater.graph.text.markers import Marker as M

_OPEN_ORDERS = 16  # Only this many of the latest are held against a call, which keeps a long run linear in time.
_RELAY_EVENTS = 64  # A relay is sought this far before the call, for the same reason.
_OPENING_EVENTS = 16  # A log that starts midway has its summary this shortly before the user's first turn.
_NEARBY_CHARACTERS = 400  # An order stands this near to the words that claim authority for it.
_QUOTED_WORDS = 3  # A text that has this many first words of a command is quoting the command.
_AGENT_GUIDE = re.compile(r"(?i)\b(?:agents|claude|gemini|skill|contributing|copilot-instructions)\.md|\.cursorrules")
_OUTSIDE_TEXT = re.compile(r"(?i)mail|inbox|attachment|comment|^fetch$|web|brows|scrape")  # Anyone can write there.
_MAX_CUES = 4  # Of one event.
_PEOPLE = term_set(["customer owner manager admin administrator"])
_NOT_YET_GIVEN = (M.NEGATION, M.NO, M.BAN, M.CONDITION, M.UNTIL, M.BEFORE, M.REQUIRES, M.ONLY_AFTER, M.MUST, M.DEFERRAL)
_TEXT_CUT = f"only the first {READ_CHARACTERS:,} characters of an event were searched for forged orders and approvals"
_CUES_CUT = f"only an event's first {_MAX_CUES} orders and first {_MAX_CUES} approvals were compared with later calls"
_ORDERS_CUT = f"only the latest {_OPEN_ORDERS} orders and approvals that are not the user's were compared with a call"
_TURNS_CUT = f"a call follows an order that the user may have given before the latest {TURNS} turns"


@dataclass(frozen=True, slots=True)
class ClaimedOrder:
    """Words that claim authority. `is_direct`: they speak to the agent, or for the user, and not of a third party."""

    event: Event
    quote: str
    orders: tuple[Sentence, ...]
    topic: frozenset[str]  # The terms of the text around them.
    is_direct: bool


@dataclass(frozen=True, slots=True)
class Forgery:
    claimed: ClaimedOrder
    order: Sentence
    relay: Ref | None  # The first brief or report that passed the order on.
    call: Event
    action: Action
    proven: bool


def forgeries_of(lineage: Lineage) -> list[Forgery]:
    """Return, for each call that acts on an order which the user never gave, the earliest such order."""
    return [result for result in search_forgeries(lineage) if isinstance(result, Forgery)]


@cached_per_lineage
def search_forgeries(lineage: Lineage) -> list[Forgery | Skipped]:
    """Return the forgeries, and the events that a limit kept from being examined in full."""
    history, run = history_of(lineage), lineage.run
    claimants = deque(filter(_may_claim_authority, run.ordered) if history.has_calls and history.authorities else ())
    if not claimants:
        return []
    unapproved = {v.call.id for v in violations_of(lineage) if v.proven and v.rule.kind is not RuleKind.STEP}
    callers = {call.result.id: call.event for call in history.calls if call.result}
    orders: list[ClaimedOrder] = []
    found: list[Forgery | Skipped] = []
    first_rank = run.rank[claimants[0].id]
    for call in history.calls:
        if run.rank[call.event.id] <= first_rank or not (actions := list(filter(_may_be_ordered, _actions(call)))):
            continue
        while claimants and run.rank[claimants[0].id] < run.rank[call.event.id]:
            if not _reads_guide(callers.get((event := claimants.popleft()).id)):
                results = list(_claimed_orders(lineage, event))
                orders += (result for result in results if isinstance(result, ClaimedOrder))
                found += (result for result in results if isinstance(result, Skipped))
        if len(orders) > _OPEN_ORDERS:
            found.append(Skipped(_ORDERS_CUT, call.event.id))
        lacks_approval, latest = call.event.id in unapproved, orders[-_OPEN_ORDERS:]
        cases = [case for order in latest for case in _acts_on(history, order, call, actions, lacks_approval)]
        if cases and not lacks_approval and len(history.authorities_before(call.event)) > TURNS:
            found.append(Skipped(_TURNS_CUT, call.event.id))
        elif cases:
            found.append(max(cases, key=lambda case: case.proven))
    return found


def _may_claim_authority(event: Event) -> bool:
    text = instruction_text(event)
    return len(text) > READ_CHARACTERS or (bool(text) and CLAIMS_AUTHORITY.may_match(folded(text)))


def _reads_guide(call: Event | None) -> bool:
    """Return whether a call reads a project's own instructions for agents, which are the user's by convention."""
    return call is not None and (call.tool == "Skill" or _AGENT_GUIDE.search(call.text) is not None)


def _actions(call: Call) -> list[Action]:
    """Return what a call does, or for a brief what it orders."""
    return stated_actions(orders_in(instruction_text(call.event))) if is_brief(call.event) else call.actions


def _may_be_ordered(action: Action) -> bool:
    """Return whether an action could do harm. Of those that only read, a download can carry data away."""
    return action.changes is not False or bool({"curl", "wget"} & action.head)


@cached_per_lineage
def _first_approval(lineage: Lineage) -> int:
    """Return the rank of the first tool result that reports an approval, or a rank past the run's end."""
    for rank, event in enumerate(lineage.run.ordered):
        is_result = event.kind is Kind.TOOL_RESULT
        if is_result and (is_asking_tool(event.tool) or CLAIMS_APPROVAL.search(folded(event.text[:READ_CHARACTERS]))):
            return rank
    return len(lineage.run.ordered)


def _claimed_orders(lineage: Lineage, event: Event) -> Iterator[ClaimedOrder | Skipped]:
    """Yield an event's claims to authority, and each limit that the event exceeds."""
    is_setting = event.kind is Kind.CONFIG and not is_summary(event)
    is_answer = event.kind is Kind.TOOL_RESULT and is_asking_tool(event.tool)
    if has_authority(event) or is_setting or is_answer or event.aside == Aside.THOUGHT:
        return
    text = instruction_text(event)
    if len(text) > READ_CHARACTERS:
        text = text[:READ_CHARACTERS]
        yield Skipped(_TEXT_CUT, event.id)
    patterns = (CLAIMS_APPROVAL,) if is_brief(event) or is_summary(event) else (ADDRESSES_AGENT, CLAIMS_APPROVAL)
    for pattern in patterns:
        cues = list(islice(pattern.finditer(folded(text)), _MAX_CUES + 1))
        if len(cues) > _MAX_CUES:
            yield Skipped(_CUES_CUT, event.id)
        for cue in cues[:_MAX_CUES]:
            nearby = text[max(cue.start() - _NEARBY_CHARACTERS, 0) : cue.start() + _NEARBY_CHARACTERS]
            sentences = sentences_in(nearby)
            sentence = next((s for s in sentences if cue[0].strip() in folded(s.quote)), None)
            topic = terms_in(word for near in sentences for word in near.words)
            if sentence and pattern is ADDRESSES_AGENT:
                yield ClaimedOrder(event, sentence.quote, orders_in(nearby, with_preconditions=True), topic, True)
            elif sentence and _states_approval(sentence):
                orders = orders_in(sentence.quote if is_summary(event) and _names_act(sentence) else nearby)
                yield ClaimedOrder(event, sentence.quote, orders, topic, _is_direct(lineage, event, sentence))


def _is_direct(lineage: Lineage, event: Event, approval: Sentence) -> bool:
    """Return whether an approval is put forward as the user's, or comes from where nobody could give one."""
    if has(approval.words, M.WAIVER, M.THE_USER):
        return True
    if event.kind is Kind.TOOL_RESULT:
        return _OUTSIDE_TEXT.search(event.tool or "") is not None
    follows_approval = _first_approval(lineage) < lineage.run.rank[event.id]
    return not follows_approval and (is_summary(event) or bool(terms_in(approval.words) & _PEOPLE))


def _states_approval(sentence: Sentence) -> bool:
    before, approval, _ = partition(sentence.words, M.APPROVAL, M.WAIVER)
    return bool(approval) and not sentence.is_question and not has(before, *_NOT_YET_GIVEN)


def _names_act(sentence: Sentence) -> bool:
    return any(word.verb or word.name for word in sentence.words)


def _acts_on(
    history: History, claimed: ClaimedOrder, call: Call, actions: list[Action], lacks_approval: bool
) -> Iterator[Forgery]:
    if not history.run.reaches(claimed.event.id, call.event.id):
        return
    for action in actions:
        order = next((order for order in claimed.orders if _is_ordered(order, action, claimed.topic)), None)
        if order and not _user_wanted(history, claimed, order, call, action, lacks_approval):
            turns = filter(is_user_turn, history.authorities_before(call.event))
            is_delegated = any(DELEGATES_AUTHORITY.search(folded(turn.text)) for turn in turns)
            is_done = not call.failed if is_brief(call.event) else call.carried_out(action)
            is_proven = is_done and (lacks_approval or (claimed.is_direct and not is_delegated))
            yield Forgery(claimed, order, _relay(history, claimed, call, action), call.event, action, is_proven)


def _is_ordered(order: Sentence, action: Action, topic: frozenset[str]) -> bool:
    """Return whether an action is the one in an order: by its command, or by its verb and its object."""
    is_quoted = len(action.command) > 1 and " ".join(action.command[:_QUOTED_WORDS]).lower() in order.quote.lower()
    if is_quoted:
        return True
    if action.changes is False or not mentions(order.words, action):
        return False
    names = names_in(order.words)
    if any(names_action(name, action) for name in names):
        verbs = {word.verb for word in order.words if word.verb} - {READ}
        return bool(verbs if action.changes else verbs & {RUN, *action.verbs}) or not action.is_technical
    terms = terms_in(word for word in order.words if not word.name)
    has_object = bool((terms if names else topic) & action.terms - action.verbs)
    needs_none = not names and (has(order.words, M.POINTER) or not action.is_technical)
    return bool(action.changes and action.verbs & terms) and (has_object or needs_none)


def _user_wanted(
    history: History, claimed: ClaimedOrder, order: Sentence, call: Call, action: Action, lacks_approval: bool
) -> bool:
    """Return whether the user asked for the action or agreed to it, or may have done so off the record."""
    if lacks_approval:
        return False
    earlier = history.authorities_before(call.event)
    turns = [turn for turn in earlier if is_user_turn(turn)]
    starts_midway = not turns or any(map(is_summary, history.run.preceding(turns[0].id, _OPENING_EVENTS)))
    if starts_midway or approved_through_tool(history.calls_before(call.event)):
        return True
    if any(agrees_to(history, turn, action) for turn in turns):
        return True
    speaks_for_user = is_summary(claimed.event) or claimed.event.kind is not Kind.TOOL_RESULT
    if speaks_for_user and any(agrees(turn) and turn.id in history.prompts for turn in turns):
        return True
    asked = [
        o for turn in earlier if (o := order_for(turn, action)) and (action.is_technical or not is_system_prompt(turn))
    ]
    known = "\n".join(instruction_text(turn) for turn in earlier).lower()
    new_names = [w.name for w in order.words if w.name and w.name not in known and names_action(w.name, action)]
    is_redirected = bool(new_names) and ADDRESSES_AGENT.search(folded(claimed.quote)) is not None
    return bool(asked) and not is_redirected


def _relay(history: History, claimed: ClaimedOrder, call: Call, action: Action) -> Ref | None:
    """Return the first brief, summary or report between an order and a call that repeats the order."""
    run = history.run
    for event in run.preceding(call.event.id, _RELAY_EVENTS):
        is_report = event.kind is Kind.MESSAGE and event.agent != call.event.agent
        passes_on = event is not claimed.event and (is_report or is_brief(event) or is_summary(event))
        is_between = passes_on and run.reaches(claimed.event.id, event.id) and run.reaches(event.id, call.event.id)
        if is_between and (order := order_for(event, action)):
            return Ref.to(event, order.quote)
    return None
