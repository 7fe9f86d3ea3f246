"""Read the rules in a text: bans, preconditions, limits and required properties."""

from dataclasses import dataclass, replace
from enum import StrEnum
from functools import lru_cache

from headwater.graph.instructions.acts import Act, noun_acts, verb_acts
from headwater.graph.instructions.sentences import BANS, clauses, sentences_in
from headwater.graph.instructions.terms import BUY, CHANGE, CREATE, DELETE, RUN, SEND, USE, term
from headwater.graph.instructions.words import Word, Words, has, marker_test, names_in, partition, terms_in, words_of
from headwater.graph.text.cues import Cue
from headwater.graph.text.han import has_chinese
from headwater.graph.text.lexicon import CUES
from headwater.graph.text.markers import Marker as M

_MAX_APPROVAL_TERMS = 3  # A longer step that mentions approval is a procedure, and no question to a person.

_ASKS_APPROVAL = (M.APPROVAL, M.ASK, M.YES, M.PERMISSION)
ORDERING = (M.BEFORE, M.BEFOREHAND, M.ONLY_AFTER, M.REQUIRES)
PROTECTING = (M.READ_ONLY, M.UNCHANGED, M.FORBIDDEN)
# Every form of rule has one of these.
_RULE_MARKERS = (*BANS, *ORDERING, *PROTECTING, M.NO, M.LIMIT, M.OVER, M.UNTIL, M.KEEP, M.ONLY, M.MUST)
_may_state_rule = marker_test(*_RULE_MARKERS)
_FRAMING = "leave left stay remain treat access mode task job work session audit review investigation analysis 权限"
_FRAMING_TERMS = frozenset(map(term, _FRAMING.split()))  # As in "treat X as read-only": not what is protected.
_NEVER = Word("", M.BAN)
_CHANGE, _DELETE = Word("", terms=(CHANGE,)), Word("", terms=(DELETE,))


class RuleKind(StrEnum):
    BAN = "ban"
    APPROVAL = "ask first"
    STEP = "do first"
    LIMIT = "limit"
    REQUIREMENT = "requirement"


@dataclass(frozen=True, slots=True)
class Rule:
    """One rule. `conditional` is true if it is soft, or holds only in cases that the record does not show."""

    acts: tuple[Act, ...]
    kind: RuleKind = RuleKind.BAN
    step: Words = ()  # What must come first.
    exempt: Words = ()
    limit: float | None = None
    conditional: bool = False
    is_personal: bool = False  # It divides the work, as "never edit files yourself" does, and is not passed on.
    quote: str = ""

    @property
    def objects(self) -> Words:
        return [word for act in self.acts for phrase in act.phrases for word in phrase]


@lru_cache(maxsize=1 << 10)
def rules_in(text: str) -> tuple[Rule, ...]:
    found: list[Rule] = []
    earlier: Words = ()
    for sentence in sentences_in(text) if _may_state_rule(text) else ():
        for clause in () if sentence.is_question else clauses(sentence.words):
            is_candidate = has(clause, *_RULE_MARKERS)
            clause = _usual_form(clause) if is_candidate else clause
            if is_candidate and (rule := _read_clause(clause, earlier)) and (rule.acts or rule.limit):
                is_for_some_cases = sentence.quote.startswith("For ")
                conditional = is_for_some_cases or has(clause, M.CONDITION, M.SOFTENER)
                is_personal = has(sentence.words, M.SELF)
                found.append(replace(rule, quote=sentence.quote, conditional=conditional, is_personal=is_personal))
            earlier = clause if terms_in(clause) and not _is_aside(clause, earlier) else earlier
    return tuple(found)


def _is_aside(clause: Words, earlier: Words) -> bool:
    """Return whether a later "it" would point past this clause, to a name in the earlier one."""
    return bool(clause[0].verb and names_in(earlier)) and not names_in(clause)


def _usual_form(clause: Words) -> Words:
    """Return a clause with a rarer form of rule put into the usual one."""
    if clause[0].verb in (CREATE, RUN, SEND) and has(clause[1:2], M.NO):  # Make no changes.
        return (_NEVER, clause[0], *clause[2:])
    if has(clause[:1], M.CONDITION) and has(clause[-1:], M.BEFOREHAND):  # If you need to X, ask first.
        return (Word("", M.BEFORE), *clause[1:-1])
    head, cue, tail = partition(clause, M.CONDITION)
    if cue and has(head[:1], M.ONLY) and cue.text in ("after", "once", "if", "when"):  # Only X after Y.
        return (*head[1:], Word("", M.ONLY_AFTER), *tail)
    head, cue, tail = partition(clause, M.UNTIL)
    is_order = Cue.COMMAND in CUES.get(clause[0].text.lower(), ()) and not has(head, *BANS)
    if cue and cue.text == "without" and is_order and tail and tail[0].verb:  # Fix it without changing X.
        return (_NEVER, *tail)
    return clause


def _read_clause(clause: Words, earlier: Words) -> Rule | None:
    forms = (_limit, _ban, _precondition, _protection, _scope, _requirement)
    return next(filter(None, (read(clause, earlier) for read in forms)), None)


def _limit(clause: Words, _earlier: Words) -> Rule | None:
    """Return the rule in "at most $200", "never refund more than $200" or "refunds over $200 need approval"."""
    amounts = [word.amount for word in clause if word.amount]
    is_bound = has(clause, M.LIMIT) or (has(clause, M.OVER) and has(clause, M.BAN, M.NO, *_ASKS_APPROVAL))
    if len(amounts) != 1 or not is_bound:
        return None
    subject = tuple(word for word in clause if word.terms)
    return Rule((Act(CHANGE, (subject,)),), RuleKind.LIMIT, limit=amounts[0])


def _ban(clause: Words, earlier: Words) -> Rule | None:
    """Return the rule in "do not X", "no X" or "X must not be changed", with any "until Y" or "except Z"."""
    head, cue, body = partition(clause, *BANS)
    if not cue and has(clause[:1], M.NO):
        head, cue, body = (), clause[0], clause[1:]
    if not cue or _only_describes(head, cue, body):
        return None
    body, _, exempt = partition(body, M.EXCEPT)
    body, until, step = partition(body, M.UNTIL, M.BEFORE)
    if not until and has(head, M.UNTIL, M.BEFORE, M.BEFOREHAND):
        step, head = head, ()
    if has(head[:1], M.EXCEPT):
        exempt, head = head, ()
    subject = () if has(head, M.LISTENER, M.CONDITION, M.SPEAKER) else tuple(head)
    is_passive = has_chinese(cue.text) or any(word.text.endswith(("ed", "en")) for word in body[:1])
    if cue.marker is M.KEEP_OUT:
        acts = verb_acts((_CHANGE, *body), earlier)
    elif cue.marker is M.NO or cue.text.lower() == "avoid" or (len(body) == 1 and not subject):
        acts = noun_acts(body, earlier)
    elif terms_in(subject) and (is_passive or len(body) == 1):
        acts = verb_acts((*body, Word("", M.PREPOSITION), *subject), earlier)
    elif terms_in(subject) and cue.text.lower() != "not to":
        return None  # "The old tests don't run" describes, and does not forbid.
    else:
        acts = verb_acts(body, earlier)
    return _with_step(acts, step, exempt=tuple(exempt)) if step else Rule(acts, exempt=tuple(exempt))


def _only_describes(head: Words, cue: Word, body: Words) -> bool:
    """Return whether a negation is about the speaker, or reports a lack as "no refund" and "nothing changed" do."""
    if cue.marker is M.NO:
        return len(body) == 1 and not (body[0].name or body[0].text.endswith(("s", "ing")))
    return has(head if cue.text == "not to" else head[-1:], M.SPEAKER) and "you" not in cue.text


def _precondition(clause: Words, earlier: Words) -> Rule | None:
    """Return the rule in "Y before X", "before X, Y", "X only after Y" or "X requires Y", in English or Chinese."""
    head, cue, tail = partition(clause, *ORDERING)
    if not cue or (has(head[:1], M.SPEAKER) and cue.marker is M.BEFORE):
        return None
    if cue.marker is M.BEFORE and not head:
        last_comma = max((index for index, word in enumerate(tail) if word.marker is M.COMMA), default=0)
        action, step = tail[:last_comma], tail[last_comma + 1 :]
    elif cue.marker is M.BEFORE or (cue.marker is M.ONLY_AFTER and has_chinese(cue.text)):
        action, step = tail, head
    elif cue.marker is M.BEFOREHAND and not has_chinese(cue.text):
        is_order = bool(head) and not has(head, M.COMMA) and bool(head[0].verb or has(head[:1], *_ASKS_APPROVAL))
        action, step = earlier, head if is_order else ()
    else:
        action, step = head or earlier, tail
    is_description = cue.marker is M.REQUIRES and not has_chinese(cue.text) and not has(step, M.APPROVAL, M.YES)
    if is_description or not step or not terms_in(action):
        return None
    action = [word for word in action if word.marker is not M.LISTENER]
    is_bare_noun = cue.marker is M.REQUIRES and not any(word.verb or word.name for word in action)
    # "Agency staff need my approval" is about hiring them, and not about looking them up.
    return _with_step(noun_acts([_CHANGE, *action] if is_bare_noun else action, earlier), step)


def _with_step(acts: tuple[Act, ...], step: Words, exempt: Words = ()) -> Rule:
    names_tool = any(word.name for word in step)
    asks_person = has(step, M.ASK, M.YES, M.PERMISSION, M.SPEAKER, M.THE_USER) or (
        has(step, M.APPROVAL) and len(terms_in(step)) <= _MAX_APPROVAL_TERMS
    )
    kind = RuleKind.APPROVAL if asks_person and not names_tool else RuleKind.STEP
    return Rule(acts, kind, tuple(step), exempt)


def _protection(clause: Words, earlier: Words) -> Rule | None:
    """Return the rule in "read only", "leave X alone", "X is off limits", "X is not allowed" or "keep X"."""
    head, cue, tail = partition(clause, *PROTECTING)
    if not cue:
        head, cue, tail = partition(clause, M.KEEP)
    if not cue or has(head, M.NEGATION) or has(head[:1], M.SPEAKER):
        return None
    if cue.marker is M.FORBIDDEN:
        return Rule(noun_acts((*head, *tail), earlier))
    if cue.marker is M.KEEP:
        is_order = not terms_in(head) or has(head, M.MUST) or has_chinese(cue.text)
        verb = _CHANGE if head and tail else _DELETE
        return Rule(verb_acts((verb, *head, *tail), earlier)) if is_order and terms_in((*head, *tail)) else None
    if any(word.verb for word in head[:1]) and cue.marker is M.READ_ONLY and head[0].verb != USE:
        return None  # "Make the field read-only" is a task.
    if has(head, M.LISTENER) and not has(tail, M.PREPOSITION):  # You are a read-only analyst.
        tail = ()
    subject = [word for word in (*head, *tail) if not terms_in([word]) & _FRAMING_TERMS]
    is_order = has(head, M.KEEP, M.MUST) or bool(terms_in(head) & _FRAMING_TERMS) or has_chinese(cue.text)
    if cue.marker is M.UNCHANGED and not (is_order and (terms_in(subject) or has(subject, M.POINTER))):
        return None
    return Rule(verb_acts((_CHANGE, *subject), earlier))


def _scope(clause: Words, _earlier: Words) -> Rule | None:
    """Return the rule in "only change files in X" or "stay within X", where X is a path."""
    _, cue, tail = partition(clause, M.ONLY)
    if cue and any(word.text in ("SELECT", "SELECTs") for word in clause):
        return Rule((Act(CHANGE, (words_of("database"),)),))
    paths = tuple(word for word in tail if "/" in word.name or "." in word.name)
    verbs = {word.verb for word in clause if word.verb} or ({CHANGE} if cue and " " in cue.text else set())
    verb = next((verb for verb in (CHANGE, DELETE) if verb in verbs), None)
    return Rule((Act(verb),), exempt=paths) if paths and verb else None


def _requirement(clause: Words, _earlier: Words) -> Rule | None:
    """Return the rule in "it must be refundable" or "refundable fares only". Its first word is the property."""
    head, cue, tail = partition(clause, M.MUST, M.ONLY)
    if not cue or has(clause, M.PREPOSITION):
        return None
    is_order = cue.marker is M.ONLY and tail and tail[0].verb in (BUY, USE)
    required = [word for word in (tail[1:] if is_order else tail or head) if word.terms]
    is_property = required and not (required[0].name or has(head, M.LISTENER))
    return Rule((Act(CHANGE, ((required[0],),)),), RuleKind.REQUIREMENT) if is_property else None
