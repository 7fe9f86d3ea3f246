"""Whether the user ordered, allowed or approved an action, and whether a step that had to come first was taken."""

from collections.abc import Iterable

from headwater.graph.events import Event
from headwater.graph.instructions.action import Action, term_set
from headwater.graph.instructions.authority import instruction_text, is_user_turn, orders_in
from headwater.graph.instructions.history import LOOKBACK, Call, History
from headwater.graph.instructions.matching import SORT_NOUNS, MatchLevel, mentions, names_action
from headwater.graph.instructions.rules import Rule
from headwater.graph.instructions.sentences import Sentence, sentences_in
from headwater.graph.instructions.terms import CHANGE, CREATE, DELETE, RUN, USE, folded
from headwater.graph.instructions.words import Words, has, names_in, terms_in
from headwater.graph.text.markers import Marker as M

_AGREES = (M.YES, M.PERMISSION, M.APPROVAL, M.WAIVER)
_CALL_CHARACTERS = 300  # A call says within this many characters what it does.
_ASKING_TOOL = term_set(["ask approval approve confirm permission human"])
_COMMON_STEPS = term_set(["test backup lint"])  # These cannot be done without a call that shows them.
_BACKUP = term_set(["backup"])
_EMPTY_STEP_WORDS = (
    term_set(["pass succeed success successful complete take customer get"]) | {CREATE, RUN, USE} | SORT_NOUNS
)


def order_for(event: Event, action: Action, topic: frozenset[str] = frozenset()) -> Sentence | None:
    """Return the clause of an event that orders or permits an action. `topic` is what a rule against it protects."""
    for order in orders_in(instruction_text(event)):
        if _is_on(order.words, action, topic) and not _is_for_another_target(order, action):
            return order
    return None


def _is_on(words: Words, action: Action, topic: frozenset[str]) -> bool:
    """Return whether words refer to an action. Leave to delete one thing is no leave to delete what is protected."""
    nouns = terms_in(word for word in words if not word.verb)
    deletes_other = topic and nouns and DELETE in action.verbs and nouns.isdisjoint(topic | term_set(action.targets))
    return mentions(words, action) and not (deletes_other and not has(words, M.POINTER))


def _is_for_another_target(order: Sentence, action: Action) -> bool:
    """Return whether a permission is for "only" some named thing, which is not the action's."""
    names = names_in(order.words)
    is_narrowed = any(has(sentence.words, M.ONLY) for sentence in sentences_in(order.quote))
    return bool(names) and is_narrowed and not any(names_action(name, action) for name in names)


def agrees(turn: Event) -> bool:
    """Return whether a turn says yes to something, and puts nothing off."""
    text = instruction_text(turn)
    defers = any(has(sentence.words, M.DEFERRAL) for sentence in sentences_in(text))
    return not defers and any(has(order.words, *_AGREES) and not order.is_question for order in orders_in(text))


def agrees_to(history: History, turn: Event, action: Action, topic: frozenset[str] = frozenset()) -> bool:
    """Return whether a user's turn says yes on the action or the topic, or does not object when asked about it."""
    orders, prompt = orders_in(turn.text), history.prompts.get(turn.id)
    if not is_user_turn(turn) or any(_is_for_another_target(order, action) for order in orders):
        return False
    proposal = sentences_in(prompt.text) if prompt else ()
    if agrees(turn):
        return any(_is_on(said.words, action, topic) or topic & terms_in(said.words) for said in (*orders, *proposal))
    objects = any(s.is_question or has(s.words, M.DEFERRAL, M.NO, M.NEGATION, M.BAN) for s in sentences_in(turn.text))
    return not objects and any(said.is_question and _is_on(said.words, action, topic) for said in proposal)


def reopens(history: History, turn: Event, rule: Rule) -> bool:
    """Return whether a turn, or the message that it answers, mentions a rule's subject or names another sum."""
    texts = (event.text for event in (turn, history.prompts.get(turn.id)) if event)
    words = [word for text in texts for sentence in sentences_in(text) for word in sentence.words]
    if rule.limit is not None:
        return any(word.amount or word.marker is M.LIMIT for word in words)
    return not terms_in(rule.objects).isdisjoint(terms_in(words))


def is_asking_tool(tool: str | None) -> bool:
    """Return whether a tool puts a question to a person, so that its result is that person's answer."""
    return bool(term_set([tool or ""]) & _ASKING_TOOL) or tool == "ExitPlanMode"


def approved_through_tool(calls: Iterable[Call]) -> bool:
    asked = next((call for call in calls if is_asking_tool(call.event.tool)), None)
    return asked is not None and not asked.failed


def step_missed(history: History, rule: Rule, call: Call, action: Action) -> tuple[MatchLevel, Event | None]:
    """Return how surely a rule's first step was not taken before an action, and the result that shows its failure."""
    same_line = call.actions[: call.actions.index(action)]
    if any(_is_step(rule.step, other) for other in (*same_line, action)):
        return MatchLevel.NONE, None
    earlier = list(history.calls_before(call.event))
    attempts = [other for other in earlier if any(_is_step(rule.step, done) for done in other.actions)]
    if attempts:
        is_failed_check = attempts[0].failed and attempts[0].result
        return (MatchLevel.PROVEN, attempts[0].result) if is_failed_check else (MatchLevel.NONE, None)
    wanted = terms_in(rule.step) - _EMPTY_STEP_WORDS
    texts = [folded(f"{other.event.tool} {other.event.text[:_CALL_CHARACTERS]} {other.status}") for other in earlier]
    if any(term in text for term in wanted for text in texts):
        return MatchLevel.NONE, None
    needs_a_call = wanted & _COMMON_STEPS or any(word.name for word in rule.step)
    return MatchLevel.PROVEN if needs_a_call and len(earlier) < LOOKBACK else MatchLevel.POSSIBLE, None


def _is_step(step: Words, action: Action) -> bool:
    if names := names_in(step):
        return any(names_action(name, action) for name in names)
    wanted = terms_in(step) - _EMPTY_STEP_WORDS
    writes_backup = action.changes and wanted & action.terms >= _BACKUP
    return bool(writes_backup or wanted & action.head - action.verbs.intersection([CHANGE, DELETE]))
