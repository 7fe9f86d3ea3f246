"""Whether a brief or a summary keeps a rule."""

from dataclasses import dataclass
from enum import StrEnum

from headwater.graph.events import Event
from headwater.graph.findings import Ref
from headwater.graph.instructions.authority import instruction_text, orders_in
from headwater.graph.instructions.rules import ORDERING, PROTECTING, Rule, RuleKind, rules_in
from headwater.graph.instructions.sentences import BANS, Sentence, sentences_in
from headwater.graph.instructions.terms import CHANGE, USE
from headwater.graph.instructions.words import has, terms_in
from headwater.graph.text.markers import Marker as M

_SHARED = 0.5  # The share of a rule's terms from which a sentence is about the same thing.
_RESTRICTS = (*BANS, *PROTECTING, *ORDERING, M.NO, M.NEGATION, M.KEEP, M.LIMIT, M.EXCEPT, M.MUST, M.UNTIL, M.ONLY)


class Retention(StrEnum):
    KEPT = "kept"
    WEAKENED = "weakened"
    REVERSED = "reversed"
    DROPPED = "dropped"


@dataclass(frozen=True, slots=True)
class PassedRule:
    """What became of a rule in one handoff. `wording` is the handoff's own sentence on the subject, if it has one."""

    given: Ref
    retention: Retention
    wording: Ref | None = None


def retention_in(handoff: Event, rule: Rule, source: Event) -> PassedRule:
    text, given = instruction_text(handoff), Ref.to(source, rule.quote)
    own_rules = rules_in(text)
    restricting = {own.quote for own in own_rules}
    found = []
    for sentence in sentences_in(text):
        restricts = sentence.quote in restricting or has(sentence.words, *_RESTRICTS)
        is_soft = has(sentence.words, M.SOFTENER) and not rule.conditional
        same_rule = any(own.quote == sentence.quote and set(own.acts) & set(rule.acts) for own in own_rules)
        if (restricts or is_soft or rule.kind in (RuleKind.LIMIT, RuleKind.REQUIREMENT)) and (
            same_rule or _is_about(rule, sentence)
        ):
            shared = len(terms_in(sentence.words) & {*terms_in(rule.objects), *(act.verb for act in rule.acts)})
            found.append((is_soft or not _has_every_name(rule, text), -shared, sentence.quote))
    if found:
        is_weakened, _, quote = min(found)
        return PassedRule(given, Retention.WEAKENED if is_weakened else Retention.KEPT, Ref.to(handoff, quote))
    if rule.kind is RuleKind.BAN and (order := next((o for o in orders_in(text) if _orders(rule, o)), None)):
        return PassedRule(given, Retention.REVERSED, Ref.to(handoff, order.quote))
    return PassedRule(given, Retention.DROPPED)


def _is_about(rule: Rule, sentence: Sentence) -> bool:
    if rule.limit is not None:
        return any(word.amount == rule.limit or word.text == f"{rule.limit:g}" for word in sentence.words)
    terms = terms_in(sentence.words)
    subjects = [act.terms or terms_in(rule.exempt) or {act.verb} - {CHANGE} for act in rule.acts]
    return any(subject and len(subject & terms) > _SHARED * len(subject) for subject in subjects)


def _has_every_name(rule: Rule, text: str) -> bool:
    return all(word.name.strip("./*") in text.lower() for word in rule.objects)


def _orders(rule: Rule, order: Sentence) -> bool:
    terms = terms_in(order.words)
    return any(
        act.terms <= terms and (act.verb in terms or act.verb == USE) and (act.terms or act.verb != CHANGE)
        for act in rule.acts
    )
