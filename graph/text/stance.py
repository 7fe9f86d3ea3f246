"""Classify each clause as a fact, a guess, an assumption, or no claim at all."""

from collections.abc import Sequence
from enum import StrEnum
from typing import NamedTuple

from headwater.graph.text.clauses import Clause
from headwater.graph.text.cues import Cue
from headwater.graph.text.gaps import denies_checking
from headwater.graph.text.lang import en, zh
from headwater.graph.text.lexicon import CUES
from headwater.graph.text.tokens import join_tokens
from headwater.graph.text.words import Token


class Stance(StrEnum):
    ASSERTED = "asserted"
    HEDGED = "hedged"
    ASSUMED = "assumed"
    NONE = "none"  # A question, an instruction or a plan.


class ClauseStance(NamedTuple):
    """A stance, with the cue that decided it and that cue's wording."""

    stance: Stance
    cue: Cue | None = None
    cue_text: str = ""


ASSERTION = ClauseStance(Stance.ASSERTED)
UNSURE = (Stance.HEDGED, Stance.ASSUMED)

# Where a clause has several of these cues, the first one listed decides.
_STANCE_BY_CUE = {
    Cue.ASSUME: Stance.ASSUMED,
    Cue.PLACEHOLDER: Stance.ASSUMED,
    Cue.HEDGE: Stance.HEDGED,
    Cue.DOUBT: Stance.HEDGED,
    Cue.REQUEST: Stance.NONE,
    Cue.PLAN: Stance.NONE,
    Cue.WEAK_HEDGE: Stance.HEDGED,
    Cue.CONDITION: Stance.NONE,
    Cue.ADVICE: Stance.NONE,
}
_STANCE_CUES = frozenset({*_STANCE_BY_CUE, Cue.BELIEF, Cue.COMMAND, Cue.NEGATION})  # A clause with none is asserted.
_INSTRUCTION_CUES = (Cue.REQUEST, Cue.PLAN, Cue.ADVICE)
_LINKING_WORDS = en.LINKING_WORDS | zh.LINKING_WORDS
_STANCE_RESETS = (Cue.CONTRAST, Cue.REASON)

_REMARK_TERMS = 2  # "That is my rough guess" has no more content than this.
_BELIEF_PHRASE_TOKENS = 6  # Enough for "I have a sneaking feeling".
_COMMAND_TOKENS = 12  # Enough to find a clause's first few words among its punctuation.
_LABEL_TOKENS = 3  # A colon or an "is" this close after a verb shows that the verb is part of a label or a subject.


def clause_stances(clauses: Sequence[Clause], *, question: bool) -> list[ClauseStance]:
    """Return the stance of each clause of a sentence.

    A stance carries on to the end of the sentence or to a "but". A remark such as "that is my guess" applies to the
    clauses on both sides.
    """
    own_stances = [ASSERTION if _STANCE_CUES.isdisjoint(clause.cues) else _own_stance(clause) for clause in clauses]
    if not question and own_stances.count(ASSERTION) == len(clauses):
        return own_stances
    found: list[ClauseStance] = []
    carried, after_remark = ASSERTION, False
    for clause, own in zip(clauses, own_stances, strict=True):
        starts_afresh = clause.opener in _STANCE_RESETS or Cue.SPEAKER in clause.tokens[0].cues
        if starts_afresh and not after_remark:
            carried = ASSERTION
        remark = own.stance in UNSURE and is_remark(clause, own.cue)
        # After an explicit hedge, the remark is about the hedged clause, and the other clauses are its grounds.
        if remark and not any(earlier.cue is Cue.HEDGE for earlier in found):
            found = [old if old.stance in UNSURE and old.cue is not Cue.WEAK_HEDGE else own for old in found]
        if own is not ASSERTION and (own.stance in UNSURE or carried.stance not in UNSURE):
            carried, after_remark = own, remark
        is_instruction = own.stance is Stance.NONE and own.cue is not Cue.CONDITION
        found.append(own if is_instruction and not (after_remark and clause.values) else carried)
    if question:
        return [old if old.stance in UNSURE else ClauseStance(Stance.NONE, Cue.CONDITION, "?") for old in found]
    return found


def is_remark(clause: Clause, stance_cue: Cue | None) -> bool:
    """Return whether a clause only says how certain its neighbours are, as "but that's my guess" does."""
    if clause.specifics:
        return False
    refers_back = Cue.POINTER in clause.tokens[0].cues and Cue.SPEAKER in clause.cues
    content = [term for token in clause.tokens if Cue.BELIEF not in token.cues for term in token.terms]
    return stance_cue is Cue.DOUBT or len(content) <= (_REMARK_TERMS if refers_back else 0)


def _own_stance(clause: Clause) -> ClauseStance:
    """Return the stance that the clause's own words give."""
    cues = clause.cues
    if _withdraws_assumption(clause):
        return ASSERTION
    if Cue.BELIEF in cues and Cue.SPEAKER in cues and (wording := _belief_phrase(clause.tokens)):
        return ClauseStance(Stance.HEDGED, Cue.HEDGE, wording)
    for cue in filter(cues.__contains__, _STANCE_BY_CUE):
        # "If the page seems slow" guesses nothing.
        is_condition = cue is Cue.WEAK_HEDGE and Cue.CONDITION in clause.tokens[0].cues
        if not (is_condition or (cue in _INSTRUCTION_CUES and _relays_a_statement(clause, cue))):
            return ClauseStance(_STANCE_BY_CUE[cue], cue, cues[cue])
    if (Cue.SPEAKER in cues or clause.opener is Cue.CONTRAST) and denies_checking(clause):
        return ClauseStance(Stance.HEDGED, Cue.DOUBT, join_tokens(clause.tokens).rstrip(".。"))
    if clause.values and [token.word for token in clause.tokens[:2]] == ["call", "it"]:
        return ClauseStance(Stance.HEDGED, Cue.HEDGE, join_tokens(clause.tokens[:2]))
    if clause.tokens[0].text.strip().lower().replace("’", "'") == "don't":
        return ClauseStance(Stance.NONE, Cue.COMMAND, "don't")
    if Cue.COMMAND not in cues:
        return ASSERTION
    opening = clause.tokens[:_COMMAND_TOKENS]
    words = [token.word for token in opening if token.word.isalnum() or token.cues or token.word in _LINKING_WORDS]
    return ClauseStance(Stance.NONE, Cue.COMMAND, cues[Cue.COMMAND]) if _is_command(words) else ASSERTION


def _withdraws_assumption(clause: Clause) -> bool:
    """Return whether the clause is like "my assumption was wrong", which makes no new assumption."""
    return clause.cues.get(Cue.ERROR, "").startswith(("was ", "were ")) and Cue.SPEAKER in clause.tokens[0].cues


def _relays_a_statement(clause: Clause, cue: Cue) -> bool:
    """Return whether an instruction passes on a fact, as "Please tell them that it is paid" does."""
    position = next(index for index, token in enumerate(clause.tokens) if cue in token.cues)
    is_label = any(token.word in (":", "：") for token in clause.tokens[position + 1 : -1][:_LABEL_TOKENS])
    return Cue.RELAY in clause.cues or (is_label and cue is Cue.ADVICE)


def _belief_phrase(tokens: list[Token]) -> str:
    """Return the words from "I" or "my" to a word of belief ("I get the sense"), or an empty string."""
    start = next(index for index, token in enumerate(tokens) if Cue.SPEAKER in token.cues)
    for end, token in enumerate(tokens[start : start + _BELIEF_PHRASE_TOKENS], start):
        if Cue.BELIEF in token.cues:
            return join_tokens(tokens[start : end + 1])
        if end > start + 1 and token.terms and not token.cues and tokens[end - 1].word not in ("a", "an"):
            break
    return ""


def _is_command(words: Sequence[str]) -> bool:
    """Return whether the words give an order: "Report the size", but not "Report: 3 pages"."""
    words = words[1:] if words and words[0] in en.COMMAND_LEAD_INS else words
    return (
        len(words) > 1
        and Cue.COMMAND in CUES.get(words[0], ())
        and _LINKING_WORDS.isdisjoint(words[1 : 1 + _LABEL_TOKENS])
    )
