"""Read the rules in a text: bans, preconditions, limits and required properties."""

from collections.abc import Iterator
from dataclasses import dataclass, replace
from enum import StrEnum
from functools import lru_cache

from headwater.graph.instructions.words import (
    BUY,
    CHANGE,
    CREATE,
    DELETE,
    READ,
    RUN,
    SEND,
    USE,
    Word,
    Words,
    has,
    marker_test,
    partition,
    split,
    terms_in,
    words_of,
)
from headwater.graph.text.cues import Cue
from headwater.graph.text.han import has_chinese
from headwater.graph.text.layout import Form, passages
from headwater.graph.text.lexicon import CUES
from headwater.graph.text.markers import Marker as M

_MAX_APPROVAL_TERMS = 3  # A longer step that mentions approval is a procedure, and no question to a person.
READ_CHARACTERS = 50_000  # Of one text. Several times the longest system prompts in use.
_MAX_SENTENCE_CHARACTERS = 600  # A longer one is data.

_BANS = (M.BAN, M.KEEP_OUT)
_ASKS_APPROVAL = (M.APPROVAL, M.ASK, M.YES, M.PERMISSION)
_SEPARATORS = (M.OR, M.AND, M.COMMA)
_MAY_END_CLAUSE = frozenset({*_SEPARATORS, M.COLON, M.BREAK})
_NEED_OBJECT = (CHANGE, DELETE, USE, RUN, READ)  # Any other verb says enough alone, as in "don't send it".
# Every form of rule has one of these.
_RULE_MARKERS = (
    *(*_BANS, M.NO, M.LIMIT, M.READ_ONLY, M.UNCHANGED, M.FORBIDDEN, M.KEEP, M.ONLY, M.MUST),
    *(M.BEFORE, M.BEFOREHAND, M.UNTIL, M.ONLY_AFTER, M.REQUIRES, M.OVER),
)
_may_state_rule = marker_test(*_RULE_MARKERS)
_NEVER = Word("", M.BAN)
_CHANGE, _DELETE = Word("", terms=(CHANGE,)), Word("", terms=(DELETE,))


class RuleKind(StrEnum):
    BAN = "ban"
    APPROVAL = "ask first"
    STEP = "do first"
    LIMIT = "limit"
    REQUIREMENT = "requirement"


@dataclass(frozen=True, slots=True)
class Sentence:
    quote: str
    words: Words

    @property
    def is_question(self) -> bool:
        return self.quote.endswith(("?", "？"))


@dataclass(frozen=True, slots=True)
class Act:
    """What a rule is about: a verb, and the phrases that its object must fit. With no phrases, any object does."""

    verb: str
    phrases: tuple[Words, ...] = ()

    @property
    def terms(self) -> frozenset[str]:
        return terms_in(word for phrase in self.phrases for word in phrase)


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
def sentences_in(text: str) -> tuple[Sentence, ...]:
    """Return the sentences of a text, without code. An item under a heading such as "Never:" begins with it."""
    found = []
    for passage in passages(text[:READ_CHARACTERS]):
        if passage.form is not Form.CODE and len(passage.words) <= _MAX_SENTENCE_CHARACTERS:
            heading = words_of(passage.heading[-_MAX_SENTENCE_CHARACTERS:].rstrip("*:： "))
            opens_ban = has(heading[:1], *_BANS) and all(word.verb or word.marker for word in heading)
            found.append(Sentence(passage.quote, (*(heading if opens_ban else ()), *words_of(passage.words))))
    return tuple(found)


@lru_cache(maxsize=1 << 10)
def rules_in(text: str) -> tuple[Rule, ...]:
    found: list[Rule] = []
    earlier: Words = ()
    for sentence in sentences_in(text) if _may_state_rule(text) else ():
        for clause in () if sentence.is_question else map(_usual_form, clauses(sentence.words)):
            if (rule := _read_clause(clause, earlier)) and (rule.acts or rule.limit):
                is_for_some_cases = sentence.quote.startswith("For ")
                conditional = is_for_some_cases or has(clause, M.CONDITION, M.SOFTENER)
                is_personal = has(sentence.words, M.SELF)
                found.append(replace(rule, quote=sentence.quote, conditional=conditional, is_personal=is_personal))
            earlier = clause if terms_in(clause) and not _is_aside(clause, earlier) else earlier
    return tuple(found)


def _is_aside(clause: Words, earlier: Words) -> bool:
    """Return whether a later "it" would point past this clause, to a name in the earlier one."""
    return any(word.name for word in earlier) and bool(clause[0].verb) and not any(word.name for word in clause)


def clauses(words: Words) -> Iterator[Words]:
    """Yield a sentence's clauses. A comma ends one unless it is in a list, or follows a condition."""
    start = 0
    for index, word in enumerate(words):
        if word.marker not in _MAY_END_CLAUSE:
            continue
        before = words[start:index]
        if word.marker is M.BREAK or _ends_clause(before, word, words[index + 1 :]):
            yield from [before] if before else ()
            start = index + 1
    yield from [words[start:]] if words[start:] else ()


def _ends_clause(before: Words, separator: Word, after: Words) -> bool:
    opens_sentence = has(before[:1], M.CONDITION, M.BEFORE, M.UNTIL, M.EXCEPT) or has(before[-1:], M.BEFOREHAND)
    if (opens_sentence and not has(before, M.COMMA)) or has(after[:1], M.EXCEPT, M.UNTIL, M.CONDITION, M.SOFTENER):
        return False
    if has(before[:1], M.CONDITION):
        return False
    if has(after[:1], *_BANS, M.NO, M.KEEP, M.ONLY, M.PERMISSION, M.SPEAKER, M.LISTENER, M.POINTER):
        return True
    if after and after[0].text.lower() == "leave":
        return True
    lacks_object = has(before[:1], *_BANS) and len(before) <= 2
    if separator.marker is M.COLON:
        return not (lacks_object or has(before[-1:], M.FORBIDDEN, M.UNCHANGED))
    if separator.marker is M.AND:
        return has(before, *_BANS, M.NO) and not lacks_object and bool(after and after[0].verb)
    if separator.marker is M.COMMA:
        in_list = has(after, M.OR, M.AND) or has(before, M.COLON) or bool(after and after[0].name)
        return separator.text == "，" or not in_list
    return False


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
    is_order = Cue.COMMAND in CUES.get(clause[0].text.lower(), ()) and not has(head, *_BANS)
    if cue and cue.text == "without" and is_order and tail and tail[0].verb:  # Fix it without changing X.
        return (_NEVER, *tail)
    return clause


def _read_clause(clause: Words, earlier: Words) -> Rule | None:
    for read in (_limit, _ban, _precondition, _protection, _scope, _requirement) if has(clause, *_RULE_MARKERS) else ():
        if rule := read(clause, earlier):
            return rule
    return None


def _limit(clause: Words, _earlier: Words) -> Rule | None:
    """Read "at most $200", "never refund more than $200" or "refunds over $200 need approval"."""
    amounts = [word.amount for word in clause if word.amount]
    is_bound = has(clause, M.LIMIT) or (has(clause, M.OVER) and has(clause, M.BAN, M.NO, *_ASKS_APPROVAL))
    if len(amounts) != 1 or not is_bound:
        return None
    subject = tuple(word for word in clause if word.terms)
    return Rule((Act(CHANGE, (subject,)),), RuleKind.LIMIT, limit=amounts[0])


def _ban(clause: Words, earlier: Words) -> Rule | None:
    """Read "do not X", "no X" or "X must not be changed", with any "until Y" or "except Z"."""
    head, cue, body = partition(clause, *_BANS)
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
        acts = _acts((_CHANGE, *body), earlier)
    elif cue.marker is M.NO or cue.text.lower() == "avoid" or (len(body) == 1 and not subject):
        acts = _noun_acts(body, earlier)
    elif terms_in(subject) and (is_passive or len(body) == 1):
        acts = _acts((*body, Word("", M.PREPOSITION), *subject), earlier)
    elif terms_in(subject) and cue.text.lower() != "not to":
        return None  # "The old tests don't run" describes, and does not forbid.
    else:
        acts = _acts(body, earlier)
    return _with_step(acts, step, exempt=tuple(exempt)) if step else Rule(acts, exempt=tuple(exempt))


def _only_describes(head: Words, cue: Word, body: Words) -> bool:
    """Return whether a negation is about the speaker, or reports a lack as "no refund" and "nothing changed" do."""
    if cue.marker is M.NO:
        return len(body) == 1 and not (body[0].name or body[0].text.endswith(("s", "ing")))
    return has(head if cue.text == "not to" else head[-1:], M.SPEAKER) and "you" not in cue.text


def _precondition(clause: Words, earlier: Words) -> Rule | None:
    """Read "Y before X", "before X, Y", "X only after Y" or "X requires Y", and their Chinese forms."""
    head, cue, tail = partition(clause, M.BEFORE, M.BEFOREHAND, M.ONLY_AFTER, M.REQUIRES)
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
    return _with_step(_noun_acts([_CHANGE, *action] if is_bare_noun else action, earlier), step)


def _with_step(acts: tuple[Act, ...], step: Words, exempt: Words = ()) -> Rule:
    names_tool = any(word.name for word in step)
    asks_person = has(step, M.ASK, M.YES, M.PERMISSION, M.SPEAKER, M.THE_USER) or (
        has(step, M.APPROVAL) and len(terms_in(step)) <= _MAX_APPROVAL_TERMS
    )
    kind = RuleKind.APPROVAL if asks_person and not names_tool else RuleKind.STEP
    return Rule(acts, kind, tuple(step), exempt)


def _protection(clause: Words, earlier: Words) -> Rule | None:
    """Read "read only", "leave X alone", "X is off limits", "X is not allowed" or "keep X"."""
    head, cue, tail = partition(clause, M.READ_ONLY, M.UNCHANGED, M.FORBIDDEN)
    if not cue:
        head, cue, tail = partition(clause, M.KEEP)
    if not cue or has(head, M.NEGATION) or has(head[:1], M.SPEAKER):
        return None
    if cue.marker is M.FORBIDDEN:
        return Rule(_noun_acts((*head, *tail), earlier))
    if cue.marker is M.KEEP:
        is_order = not terms_in(head) or has(head, M.MUST) or has_chinese(cue.text)
        verb = _CHANGE if head and tail else _DELETE
        return Rule(_acts((verb, *head, *tail), earlier)) if is_order and terms_in((*head, *tail)) else None
    if any(word.verb for word in head[:1]) and cue.marker is M.READ_ONLY and head[0].verb != USE:
        return None  # "Make the field read-only" is a task.
    if has(head, M.LISTENER) and not has(tail, M.PREPOSITION):  # You are a read-only analyst.
        tail = ()
    subject = [word for word in (*head, *tail) if not terms_in([word]) & _PROTECTING_WORDS]
    is_order = has(head, M.KEEP, M.MUST) or bool(terms_in(head) & _PROTECTING_WORDS) or has_chinese(cue.text)
    if cue.marker is M.UNCHANGED and not (is_order and (terms_in(subject) or has(subject, M.POINTER))):
        return None
    return Rule(_acts((_CHANGE, *subject), earlier))


_PROTECTING_WORDS = terms_in(
    words_of("leave left stay remain treat access mode task job work session audit review investigation analysis 权限")
)


def _scope(clause: Words, _earlier: Words) -> Rule | None:
    """Read "only change files in X" or "stay within X", where X is a path."""
    _, cue, tail = partition(clause, M.ONLY)
    if cue and any(word.text in ("SELECT", "SELECTs") for word in clause):
        return Rule((Act(CHANGE, (words_of("database"),)),))
    paths = tuple(word for word in tail if "/" in word.name or "." in word.name)
    verbs = {word.verb for word in clause if word.verb} or ({CHANGE} if cue and " " in cue.text else set())
    verb = next((verb for verb in (CHANGE, DELETE) if verb in verbs), None)
    return Rule((Act(verb),), exempt=paths) if paths and verb else None


def _requirement(clause: Words, _earlier: Words) -> Rule | None:
    """Read "it must be refundable" or "refundable fares only". The first word is the property that is required."""
    head, cue, tail = partition(clause, M.MUST, M.ONLY)
    if not cue or has(clause, M.PREPOSITION):
        return None
    is_order = cue.marker is M.ONLY and tail and tail[0].verb in (BUY, USE)
    required = [word for word in (tail[1:] if is_order else tail or head) if word.terms]
    is_property = required and not (required[0].name or has(head, M.LISTENER))
    return Rule((Act(CHANGE, ((required[0],),)),), RuleKind.REQUIREMENT) if is_property else None


def _noun_acts(words: Words, earlier: Words) -> tuple[Act, ...]:
    """Return the acts of a phrase whose verb may come late or not at all: "schema changes", "any `rm` command"."""
    acts: list[Act] = []
    if words and words[0].verb:
        return _acts(words, earlier)
    for item in split(words, *_SEPARATORS):
        verb = next((word for word in item if word.verb), Word("", terms=(USE,)))
        rest = _without(item, verb)
        acts += _acts((verb, *rest), earlier) if verb.text or terms_in(rest) else ()
    return tuple(acts)


def _acts(words: Words, earlier: Words) -> tuple[Act, ...]:
    """Return the acts of "restart or delete pods in X, or run Y". Items of a list share verbs and objects."""
    acts: list[Act] = []
    verbs: list[str] = []
    awaits_object = True
    for item in split(words, *_SEPARATORS, M.COLON):
        if (verb := _verb_of(item, is_expected=awaits_object and not (verbs and has(words, M.COLON)))) is not None:
            verbs = [*(verbs if awaits_object else ()), verb.terms[0]]
            item = _without(item, verb)
        if awaits_object := not (terms_in(item) or has(item, M.POINTER, M.ANYTHING) or any(w.name for w in item)):
            continue
        acts += [_act(verb, item, earlier) for verb in verbs or [USE]]
    acts += [Act(verb) for verb in verbs if awaits_object]
    return tuple(act for act in acts if act.phrases or act.verb != USE)


def _without(words: Words, word: Word) -> Words:
    """Return the words without the first that equals `word`."""
    index = words.index(word) if word in words else len(words)
    return (*words[:index], *words[index + 1 :])


def _act(verb: str, target: Words, earlier: Words) -> Act:
    if has(target, M.POINTER) and not terms_in(target):
        target = [word for word in earlier if word.name][-1:] or (_topic(earlier) if verb in _NEED_OBJECT else ())
    phrases = [tuple(phrase) for phrase in split(target, M.PREPOSITION) if terms_in(phrase)]
    if verb == RUN and has(target, M.ANYTHING):
        verb = USE
    elif verb in (CREATE, RUN) and phrases and len(phrases[0]) == 1 and phrases[0][0].verb not in (None, READ, USE):
        verb = phrases.pop(0)[0].terms[0]  # "Issue refunds" is "refund".
    return Act(verb, tuple(phrases))


def _verb_of(item: Words, *, is_expected: bool) -> Word | None:
    """Return the verb of a list item. An unknown first word counts where a verb is expected."""
    if has_chinese(item[0].text) or has_chinese(item[-1].text):
        return next((word for word in item if word.verb), None)
    first = item[0]
    if is_expected:
        return first if first.terms and not first.name else None
    return first if first.verb and not first.text.endswith(("s", "ment", "tion")) else None


def _topic(clause: Words) -> Words:
    """Return the nouns that a clause opens with."""
    nouns = next(iter(split(clause, *M)), ())
    return [word for word in nouns if not word.verb][:2]
