"""Recognise a clause which says that something is not known, or was not checked."""

from itertools import dropwhile

from headwater.graph.text.clauses import Clause
from headwater.graph.text.cues import Cue
from headwater.graph.text.lang import en, zh
from headwater.graph.text.tokens import join_tokens
from headwater.graph.text.words import Token

_GAP_CUES = frozenset({Cue.GAP, Cue.NEGATION})
_OBJECT_WORDS = 2  # What is missing is named within this many content words of the negation: "no delivery data".


def admits_gap(clause: Clause) -> bool:
    """Return whether the clause admits missing knowledge: "no data on it", "could not reach it"."""
    if _GAP_CUES.isdisjoint(clause.cues):
        return False
    if Cue.GAP in clause.cues:
        return True
    if not (denied := _negated_tokens(clause)):
        return False
    missing = denied[:_OBJECT_WORDS] + (denied[-1:] if clause.tokens[0].word == "no" else [])
    not_retrieved = Cue.RETRIEVE in denied[0].cues and not _is_about_others(clause, denied[0])
    unrecorded = any(Cue.RECORD in word.cues for word in missing) and "no reason to" not in join_tokens(clause.tokens)
    is_prediction = clause.cues[Cue.NEGATION] in ("won't", *zh.FUTURE_NEGATIONS)  # As in "it won't lose data".
    return denies_checking(clause) or not_retrieved or (unrecorded and not is_prediction)


def denies_checking(clause: Clause) -> bool:
    """Return whether the clause says that a check was not made: "it was not tested"."""
    denied = _negated_tokens(clause)
    checks = [token for token in denied if Cue.CHECK in token.cues or Cue.CHECKED in token.cues]
    if not checks:
        return False
    if not checks[0].word.isascii():  # Chinese puts "with the agent" before the verb.
        is_past = clause.cues[Cue.NEGATION].endswith(zh.PAST_NEGATIONS)
        return checks[0] is denied[0] or (checks[0] is denied[-1] and is_past)
    if clause.cues[Cue.NEGATION].lower() == "no" and checks[0].word == "open":
        return False  # "No open tickets."
    return checks[0] is denied[0] and not _is_about_others(clause, denied[0])


def _is_about_others(clause: Clause, verb: Token) -> bool:
    """Return whether the negated verb is not about the speaker's own work, as in "the dye won't run"."""
    preceding = [token.text.strip().lower().replace("’", "'") for token in clause.tokens[: clause.tokens.index(verb)]]
    has_other_subject = {*preceding} & {*en.GENERAL_RULE_WORDS} or {*preceding[1:]} & {*en.FORMS_OF_DO}
    return bool(has_other_subject) and not any(word in en.FIRST_PERSON_SUBJECTS for word in preceding)


def _negated_tokens(clause: Clause) -> list[Token]:
    """Return the content words after a negation."""
    if Cue.NEGATION not in clause.cues:
        return []
    negation, check = Cue.NEGATION, Cue.CHECK
    after = dropwhile(lambda token: negation not in token.cues, clause.tokens)
    return [token for token in after if token.terms or check in token.cues]
