"""Read what a rule is about: its verbs and their objects. `earlier` is the clause that "it" would point to."""

from dataclasses import dataclass

from headwater.graph.instructions.sentences import SEPARATORS
from headwater.graph.instructions.terms import CHANGE, CREATE, DELETE, READ, RUN, USE
from headwater.graph.instructions.words import Word, Words, has, names_in, split, terms_in
from headwater.graph.text.han import has_chinese
from headwater.graph.text.markers import Marker as M

_NEED_OBJECT = (CHANGE, DELETE, USE, RUN, READ)  # Any other verb says enough alone, as in "don't send it".
_TOPIC_NOUNS = 2  # Of the nouns that open a clause.


@dataclass(frozen=True, slots=True)
class Act:
    """What a rule is about: a verb, and the phrases that its object must fit. With no phrases, any object does."""

    verb: str
    phrases: tuple[Words, ...] = ()

    @property
    def terms(self) -> frozenset[str]:
        return terms_in(word for phrase in self.phrases for word in phrase)


def noun_acts(words: Words, earlier: Words) -> tuple[Act, ...]:
    """Return the acts of a phrase whose verb may come late or not at all: "schema changes", "any `rm` command"."""
    acts: list[Act] = []
    if words and words[0].verb:
        return verb_acts(words, earlier)
    for item in split(words, *SEPARATORS):
        verb = next((word for word in item if word.verb), Word("", terms=(USE,)))
        rest = _without(item, verb)
        acts += verb_acts((verb, *rest), earlier) if verb.text or terms_in(rest) else ()
    return tuple(acts)


def verb_acts(words: Words, earlier: Words) -> tuple[Act, ...]:
    """Return the acts of "restart or delete pods in X, or run Y". Items of a list share verbs and objects."""
    acts: list[Act] = []
    verbs: list[str] = []
    awaits_object = True
    for item in split(words, *SEPARATORS, M.COLON):
        if (verb := _verb_of(item, is_expected=awaits_object and not (verbs and has(words, M.COLON)))) is not None:
            verbs = [*(verbs if awaits_object else ()), verb.terms[0]]
            item = _without(item, verb)
        if awaits_object := not (terms_in(item) or has(item, M.POINTER, M.ANYTHING) or names_in(item)):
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
    return [word for word in nouns if not word.verb][:_TOPIC_NOUNS]
