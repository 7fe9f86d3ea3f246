"""Parse text into statements: one for each clause, table cell or JSON leaf, with its anchors and its stance."""

from collections.abc import Sequence
from functools import lru_cache
from itertools import groupby
from operator import attrgetter

from msgspec import Struct

from headwater.graph.text.clauses import Clause, clauses_of
from headwater.graph.text.cues import Cue
from headwater.graph.text.gaps import admits_gap
from headwater.graph.text.lang import en
from headwater.graph.text.layout import Form, Passage, passages
from headwater.graph.text.stance import ASSERTION, UNSURE, ClauseStance, Stance, clause_stances, is_remark
from headwater.graph.text.tokens import join_tokens, tokens_of
from headwater.graph.text.values import Value, ValueKind

__all__ = ["Stance", "Statement", "statements", "terms_in"]

_AUXILIARY_TOKENS = 3  # How far before a verb its subject is sought, as in "I have just sent".
_NO_CLAIM = ClauseStance(Stance.NONE)
_REMARK_TERMS = 2  # A hedge with no more content than this must be about something else.
_MAX_QUOTE_CHARACTERS = 400  # Past this, the clause is quoted in place of its sentence.
_TERMS_BEFORE, _TERMS_AFTER = 3, 2  # How many terms on each side of a value say what it is the value of.

# Python 3.11 is slow to look up an enum's members.
_ASSERTED, _HEADING, _PROSE, _CODE = Stance.ASSERTED, Form.HEADING, Form.PROSE, Form.CODE
_NEGATION, _COURTESY = Cue.NEGATION, Cue.COURTESY


class Statement(Struct, eq=False, gc=False):
    """One clause, with its stance and the words by which it is matched.

    `text` is the verbatim sentence, which begins at `start`. `context` holds the terms of the whole sentence and its
    heading. `stance_cue` decided the stance, and `cue_text` is its wording. The rest is copied from the `Clause`.
    """

    text: str
    start: int
    form: Form
    context: frozenset[str]
    stance: Stance
    stance_cue: Cue | None
    cue_text: str
    clause: Clause
    terms: frozenset[str]
    anchors: frozenset[str]
    values: Sequence[Value]
    specifics: Sequence[Value]
    cues: dict[Cue, str]

    @property
    def words(self) -> str:
        """Return the text of the clause alone."""
        return join_tokens(self.clause.tokens)

    @property
    def negated(self) -> bool:
        return _NEGATION in self.cues

    @property
    def unsure(self) -> bool:
        return self.stance in UNSURE

    @property
    def is_fact(self) -> bool:
        """Return whether the clause is asserted, and is not a heading or a courtesy."""
        return self.stance is _ASSERTED and self.form is not _HEADING and _COURTESY not in self.cues

    @property
    def permits(self) -> bool:
        """Return whether "may" gives permission ("the tenant may sublet"), and is no hedge ("it may rain")."""
        return self.cue_text == "may" and not en.MAY_AS_HEDGE.search(self.words)

    @property
    def corrects(self) -> bool:
        return Cue.CHANGE in self.cues or Cue.ERROR in self.cues

    @property
    def retracts(self) -> bool:
        return Cue.ERROR in self.cues

    @property
    def denies_a_figure(self) -> bool:
        """Return whether the clause only rejects a figure, as the end of "It is 88, not 38" does."""
        return bool(self.specifics) and Cue.NEGATION in self.clause.tokens[0].cues and not self.terms

    @property
    def admits_gap(self) -> bool:
        return self.clause.admits_gap

    def near(self, value: Value) -> list[str]:
        """Return the terms beside a value, up to the neighbouring values."""
        clause = self.clause
        own = clause.places[clause.values.index(value)]
        placed = zip(clause.places, clause.values, strict=True)
        others = [place for place, other in placed if other.kind is not ValueKind.NAME]
        low = max([own - _TERMS_BEFORE, 0, *(place for place in others if place < own)])
        return clause.order[low : min([own + _TERMS_AFTER, *(place for place in others if place > own)])]

    def word_before(self, value: Value) -> str | None:
        place = self.clause.places[self.clause.values.index(value)]
        return self.clause.order[place - 1] if place else None

    def reports(self, cue: Cue) -> bool:
        """Return whether a word with this cue is reported as done: "I sent", but not "will be sent"."""
        tokens = self.clause.tokens
        position = next((index for index, token in enumerate(tokens) if cue in token.cues), None)
        if position is None:
            return False
        preceding = tokens[max(position - _AUXILIARY_TOKENS, 0) : position]
        before = [token.word for token in preceding if token.word.isalpha() or token.cues]
        opens_sentence = not before and self.clause.opener is None and self.form is Form.PROSE
        return (
            (opens_sentence and tokens[position].text.istitle())
            or not en.WORDS_BEFORE_DONE_ACTION.isdisjoint(before)
            or not tokens[position].word.isascii()  # Chinese cue words carry their own tense.
        )

    def cues_of(self, term: str) -> set[Cue]:
        return {cue for token in self.clause.tokens if term in token.terms for cue in token.cues}

    def wording(self, terms: frozenset[str] | set[str]) -> list[str]:
        """Return the words, as written, that give these terms."""
        return [token.text.strip() for token in self.clause.tokens if not terms.isdisjoint(token.terms)]


def statements(text: str) -> list[Statement]:
    found: list[Statement] = []
    previous: list[Statement] = []
    for record, group in groupby(passages(text), key=attrgetter("record")):
        start = len(found)
        for passage in group:
            sentence = _passage_statements(passage)
            if sentence[0].stance in UNSURE and passage.form is _PROSE and _hedges_previous_sentence(sentence[0]):
                _apply_hedge(previous, sentence[0])
            found += sentence
            previous = sentence
        if record is not None and (remarks := [s for s in found[start:] if s.stance in UNSURE and _is_bare_hedge(s)]):
            _apply_hedge(found[start:], remarks[0])
    return found


def terms_in(text: str) -> frozenset[str]:
    """Return the terms and the keys of the values in a whole text."""
    sentences = (_parse_sentence(passage.words, passage.form)[0] for passage in passages(text))
    return frozenset().union(*(clause.anchors for clauses in sentences for clause in clauses))


def _passage_statements(passage: Passage) -> list[Statement]:
    clauses, stances, context = _parse_sentence(passage.words, passage.form)
    inherited = ASSERTION
    if passage.heading:
        heading, inherited = _parse_heading(passage.heading)
        context |= heading
    found = []
    for index, clause in enumerate(clauses):
        start, quote = passage.start, passage.quote
        is_too_long = len(quote) > _MAX_QUOTE_CHARACTERS
        if is_too_long and (words := join_tokens(clause.tokens)[:_MAX_QUOTE_CHARACTERS]) in quote:
            start, quote = start + quote.index(words), words
        stance, cue, cue_text = inherited if stances[index] is ASSERTION else stances[index]
        found.append(
            Statement(
                quote, start, passage.form, context, stance, cue, cue_text,
                clause, clause.terms, clause.anchors, clause.values, clause.specifics, clause.cues,
            )
        )  # fmt: skip
    return found


@lru_cache(maxsize=4096)
def _parse_sentence(words: str, form: Form) -> tuple[list[Clause], list[ClauseStance], frozenset[str]]:
    """Return the sentence's clauses, stances and terms. Agents often repeat each other, hence the cache."""
    clauses = clauses_of(tokens_of(words))
    for clause in clauses:
        clause.admits_gap = bool(clause.cues) and admits_gap(clause)
    stances = clause_stances(clauses, question=words.endswith(("?", "？")))
    if form is not _PROSE:
        stances = [_stance_outside_prose(stance, form) for stance in stances]
    terms = clauses[0].terms
    return clauses, stances, terms.union(*[clause.terms for clause in clauses[1:]]) if len(clauses) > 1 else terms


def _stance_outside_prose(stance: ClauseStance, form: Form) -> ClauseStance:
    if form is _CODE:
        return stance if stance.stance is Stance.ASSUMED else _NO_CLAIM
    return ASSERTION if stance.cue and form is Form.FIELD and stance.cue is Cue.COMMAND else stance


@lru_cache(maxsize=1024)
def _parse_heading(words: str) -> tuple[frozenset[str], ClauseStance]:
    """Return a heading's terms, and the stance that it gives the text below, as "Next steps" does."""
    _, stances, terms = _parse_sentence(words, Form.HEADING)
    last = stances[-1]
    return terms, last if last.stance in UNSURE or last.cue in (Cue.PLAN, Cue.ADVICE) else ASSERTION


def _hedges_previous_sentence(statement: Statement) -> bool:
    """Return whether the statement is a remark such as "That is only my guess"."""
    if statement.cue_text not in statement.words or not is_remark(statement.clause, statement.stance_cue):
        return False
    return Cue.POINTER in statement.cues or len(statement.context) <= _REMARK_TERMS


def _is_bare_hedge(statement: Statement) -> bool:
    """Return whether a hedged cell or field, such as `"confidence": "low"`, must be about the rest of its row."""
    return len(statement.terms) <= _REMARK_TERMS and not statement.specifics


def _apply_hedge(sentence: Sequence[Statement], remark: Statement) -> None:
    """Give the remark's stance to the assertions and questions of a sentence."""
    for statement in sentence:
        if statement.stance is Stance.ASSERTED or statement.cue_text == "?":
            statement.stance, statement.stance_cue = remark.stance, remark.stance_cue
            statement.cue_text = remark.cue_text
