"""Who has authority, which events pass instructions on, and what a text orders or permits."""

from collections.abc import Iterator
from functools import lru_cache

from headwater.graph.events import Aside, Event, Kind
from headwater.graph.instructions.calls import brief_in
from headwater.graph.instructions.rules import ORDERING, PROTECTING, Rule, rules_in
from headwater.graph.instructions.sentences import BANS, Sentence, clauses, sentences_in
from headwater.graph.instructions.terms import SUMMARY_TITLE, folded
from headwater.graph.instructions.words import has, partition
from headwater.graph.text.markers import Marker as M

_OPENING_WORDS = 3  # A question that is a request says "you" or "I" this early, as "Could you please" does.
_SYSTEM_AGENTS = frozenset({"system", "developer", "系统", "系統"})
_PROMPT_KEYS = ("prompt", "instruction", "policy", "rules")
_TITLE_CHARACTERS = 60  # A summary says what it is in its first words.
_SPOKEN = (Kind.TASK, Kind.MESSAGE)
_WITHHOLDS = (*BANS, *PROTECTING, M.NO, M.NEGATION, M.DEFERRAL)


def is_summary(event: Event) -> bool:
    """Return whether an event replaces earlier context: by the loader's word, or by its title or its address."""
    if event.aside or event.kind not in (*_SPOKEN, Kind.CONFIG):
        return event.aside == Aside.COMPACTION
    return event.to == event.agent or _is_summary_title(event.text[:_TITLE_CHARACTERS])


@lru_cache(maxsize=1 << 10)
def _is_summary_title(opening: str) -> bool:
    return SUMMARY_TITLE.search(folded(opening)) is not None


def is_system_prompt(event: Event) -> bool:
    if event.kind is Kind.CONFIG:
        return any(word in (event.key or "").lower() for word in _PROMPT_KEYS) and not is_summary(event)
    return event.agent.lower() in _SYSTEM_AGENTS and event.kind in _SPOKEN and not (event.aside or is_summary(event))


def is_user_turn(event: Event) -> bool:
    return event.by_human and event.kind in _SPOKEN and not (event.aside or is_summary(event))


def has_authority(event: Event) -> bool:
    return is_user_turn(event) or is_system_prompt(event)


def is_brief(event: Event) -> bool:
    """Return whether an agent gives work to another in this event, as a task or through a tool."""
    if event.kind is Kind.TOOL_CALL:
        return bool(brief_in(event))
    return event.kind is Kind.TASK and not (has_authority(event) or is_summary(event))


def addressee(source: Event) -> str | None:
    """Return the agent that a system prompt, a turn or a brief is for, or None if it is for all."""
    return source.to or (source.agent if source.kind is Kind.CONFIG and source.agent != "system" else None)


def instruction_text(event: Event) -> str:
    """Return the text of an event in which instructions are sought."""
    if event.kind is Kind.TOOL_CALL:
        return brief_in(event)
    text = event.text or (event.value if isinstance(event.value, str) else "")
    if not event.brief:
        return text
    parts = (event.brief.context, event.brief.deliverable, event.brief.boundary)
    return "\n".join([text, *(str(part) for part in parts if part and str(part) not in text)])


def rules_of(event: Event) -> tuple[Rule, ...]:
    return rules_in(instruction_text(event))


@lru_cache(maxsize=1 << 10)
def orders_in(text: str, *, with_preconditions: bool = False) -> tuple[Sentence, ...]:
    """Return the clauses that may order or permit something: not bans, refusals or real questions."""
    rules = set() if with_preconditions else {rule.quote for rule in rules_in(text)}
    return tuple(order for sentence in sentences_in(text) for order in _orders(sentence, sentence.quote in rules))


def _orders(sentence: Sentence, has_rule: bool) -> Iterator[Sentence]:
    is_request = has(sentence.words[:_OPENING_WORDS], M.LISTENER, M.SPEAKER) or has(sentence.words, M.PERMISSION)
    if sentence.is_question and (not is_request or has(sentence.words, M.DEFERRAL)):
        return
    restricting = (*_WITHHOLDS, *ORDERING, M.KEEP) if has_rule else _WITHHOLDS
    for clause in clauses(sentence.words):
        words, restriction, _ = partition(clause, *restricting)
        follows_order = restriction and restriction.marker in (M.NO, M.NEGATION) and words and words[0].verb
        if not restriction or follows_order:
            yield Sentence(sentence.quote, words)
