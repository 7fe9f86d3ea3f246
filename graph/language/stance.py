"""How each clause is meant: as a fact, as a guess, as an assumption, or as no claim at all."""

from collections.abc import Sequence
from enum import StrEnum
from itertools import dropwhile

from headwater.graph.language.clauses import Clause
from headwater.graph.language.cues import Cue
from headwater.graph.language.lexicon import CUES
from headwater.graph.language.tokens import spelling
from headwater.graph.language.values import Sort
from headwater.graph.language.words import Token


class Stance(StrEnum):
    ASSERTED = "asserted"
    HEDGED = "hedged"
    ASSUMED = "assumed"
    NONE = "none"  # A question, an instruction or a plan.


Reading = tuple[Stance, Cue | None, str]  # With the cue that decided it, and its wording.
PLAINLY: Reading = (Stance.ASSERTED, None, "")
UNSURE = (Stance.HEDGED, Stance.ASSUMED)

_DECIDING = {
    Cue.ASSUME: Stance.ASSUMED,
    Cue.STAND_IN: Stance.ASSUMED,
    Cue.HEDGE: Stance.HEDGED,
    Cue.DOUBT: Stance.HEDGED,
    Cue.REQUEST: Stance.NONE,
    Cue.PLAN: Stance.NONE,
    Cue.SEEMING: Stance.HEDGED,
    Cue.CONDITION: Stance.NONE,
    Cue.ADVICE: Stance.NONE,
}
TELLING = frozenset({*_DECIDING, Cue.MIND, Cue.COMMAND, Cue.NEGATION})  # Without one of these, a clause is asserted.
_OF_THE_WORLD = ("won't", "doesn't", "never", "no longer")
_ORDERING = (Cue.REQUEST, Cue.PLAN, Cue.ADVICE)  # "Please tell them that it is paid" still says that it is.
_LEAD_INS = frozenset({"then", "now", "also", "first", "just", "and"})
_STATING = frozenset({":", "：", "-", "is", "are", "was", "were", "has", "have", "not", "为", "是"})
_NEW_FOOTING = (Cue.CONTRAST, Cue.REASON)


def readings(clauses: Sequence[Clause], *, question: bool) -> list[Reading]:
    """A stance runs on to the end of the sentence or to a "but". A remark on the rest reaches both ways."""
    found: list[Reading] = []
    carried, remark = PLAINLY, False
    for clause in clauses:
        own = _own(clause)
        if clause.opener in _NEW_FOOTING and not remark:
            carried = PLAINLY
        if own[0] in UNSURE and is_remark(clause, own):
            found = [reading if reading[0] in UNSURE else own for reading in found]
        if own is not PLAINLY and (own[0] in UNSURE or carried[0] not in UNSURE):
            carried, remark = own, own[0] in UNSURE and is_remark(clause, own)
        orders = own[0] is Stance.NONE and own[1] is not Cue.CONDITION
        found.append(own if orders and not (remark and clause.values) else carried)
    if question:
        return [reading if reading[0] in UNSURE else (Stance.NONE, Cue.CONDITION, "?") for reading in found]
    return found


def is_remark(clause: Clause, reading: Reading) -> bool:
    """Whether a clause only says how sure its neighbours are, as "but that's my guess" does."""
    if clause.values and any(value.sort is not Sort.NAME for value in clause.values):
        return False
    pointing = Cue.POINTER in clause.cues and Cue.SPEAKER in clause.cues
    content = [term for token in clause.tokens if Cue.MIND not in token.cues for term in token.terms]
    return reading[1] is Cue.DOUBT or len(content) <= (2 if pointing else 0)


def admits_gap(clause: Clause) -> bool:
    """Whether a clause says that something is not known or was not looked at."""
    if Cue.GAP in clause.cues:
        return True
    return (
        _denies_checking(clause)
        or any(Cue.RECORD in t.cues for t in _telling_part(clause))
        or any(Cue.REACH in t.cues for t in _denied(clause)[:1])
    )


def _telling_part(clause: Clause) -> list[Token]:
    """Where a negation says what is missing: "no data on it", or "no delivery time is listed"."""
    denied = _denied(clause)
    return denied[:2] + (denied[-1:] if clause.tokens[0].word == "no" else [])


def _denies_checking(clause: Clause) -> bool:
    """ "Was not tested" does, and "won't run" does not."""
    if clause.cues.get(Cue.NEGATION, "").lower().replace("’", "'") in _OF_THE_WORLD and Cue.SPEAKER not in clause.cues:
        return False
    return any(Cue.CHECK in token.cues or Cue.CHECKED in token.cues for token in _denied(clause)[:1])


def _denied(clause: Clause) -> list[Token]:
    """The words of content after a negation."""
    if Cue.NEGATION not in clause.cues:
        return []
    after = dropwhile(lambda token: Cue.NEGATION not in token.cues, clause.tokens)
    return [token for token in after if token.terms or Cue.CHECK in token.cues]


def _own(clause: Clause) -> Reading:
    cues = clause.cues
    if TELLING.isdisjoint(cues):
        return PLAINLY
    if Cue.MIND in cues and Cue.SPEAKER in cues and (wording := _own_mind(clause.tokens)):
        return Stance.HEDGED, Cue.HEDGE, wording
    for cue, stance in _DECIDING.items():
        if cue in cues and (cue not in _ORDERING or Cue.RELAY not in cues):
            return stance, cue, cues[cue]
    if (Cue.SPEAKER in cues or clause.opener is Cue.CONTRAST) and _denies_checking(clause):
        return Stance.HEDGED, Cue.DOUBT, spelling(clause.tokens).rstrip(".。")
    if clause.tokens[0].text.strip().lower().replace("’", "'") == "don't":
        return Stance.NONE, Cue.COMMAND, "don't"
    words = [token.word for token in clause.tokens[:12] if token.word.isalnum() or token.cues or token.word == ":"]
    return (Stance.NONE, Cue.COMMAND, cues[Cue.COMMAND]) if commands(words) else PLAINLY


def _own_mind(tokens: list[Token]) -> str:
    """The words from "I" or "my" to a verb or noun of the mind: "I get the sense", "my own bet"."""
    start = next(index for index, token in enumerate(tokens) if Cue.SPEAKER in token.cues)
    for end, token in enumerate(tokens[start : start + 5], start):
        if Cue.MIND in token.cues:
            return spelling(tokens[start : end + 1])
        if end > start + 1 and token.terms and not token.cues:
            break
    return ""


def commands(words: Sequence[str]) -> bool:
    """ "Report the size" is an order, but "Report: 3 pages" and "Open disputes are 2" are not."""
    words = words[1:] if words and words[0] in _LEAD_INS else words
    return len(words) > 1 and Cue.COMMAND in CUES.get(words[0], ()) and _STATING.isdisjoint(words[1:4])
