"""Find the guesses in a run: claims that their author was unsure of, and that nothing earlier supports."""

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from functools import lru_cache, partial
from itertools import dropwhile, groupby

from msgspec.structs import replace

from headwater.graph.claims.claim import Claim, Mention
from headwater.graph.claims.differences import is_sourced, name_keys
from headwater.graph.claims.grounding import (
    call_of,
    earlier_mentions,
    gives_value,
    guesses_in_first_person,
    is_agent_text,
    is_derived,
    is_evidence,
    task_of,
)
from headwater.graph.claims.lineage import Lineage, cached_per_lineage
from headwater.graph.claims.similarity import term_weight
from headwater.graph.claims.support import UNSURE_CONFIDENCE, Support, is_unsure, support
from headwater.graph.events import Event, Kind
from headwater.graph.text.cues import BOUNDS, Cue
from headwater.graph.text.lang import en
from headwater.graph.text.layout import Form
from headwater.graph.text.stance import UNSURE
from headwater.graph.text.statements import Stance, Statement, terms_in
from headwater.graph.text.values import Value, ValueKind
from headwater.graph.thresholds import FEW_TERMS, SIGNIFICANT_OVERLAP

# Evidence supports a claim with no value if it holds this share of the claim's terms, and lacks less than this weight.
_SUPPORTED_SHARE, _MAX_UNSUPPORTED_WEIGHT = 0.6, 2
_MIN_NEW_WEIGHT = 0.75  # One new term, the lightest, is enough for a claim that is hedged in its words.
_MAX_CHOICE_WEIGHT = 3  # A choice among known options takes no more words than this.
_MAX_TOPIC_GAPS = 4  # How many admissions of missing knowledge are taken to name a guess's topic.
_ONE_TOPIC_TASK_CLAIMS = 3  # A task of no more claims than this is about one thing.
_ONE_POINT_EVENT_CLAIMS = 2  # A declared confidence on so short an event must be about each claim, even a denial.
_POLITE_REQUEST = {Cue.ADVICE, Cue.LISTENER}
_MIN_CALCULATED = 100  # Smaller round numbers come out of arithmetic by chance.


@dataclass(frozen=True, slots=True)
class Guess:
    """One sentence that guesses. `claim` is the clause to quote, and `clauses` are all that are unsupported."""

    claim: Claim
    clauses: Sequence[Claim]
    values: Sequence[Mention]  # The values that nothing earlier gives.
    new_terms: frozenset[str]  # The terms that nothing earlier gives.
    topic: frozenset[str]
    question: frozenset[str]  # The terms of the question that was put, if the guess is the whole answer to it.
    support: Support
    explicit: bool  # Its author plainly called it unsure, and did not only soften it with "seems".


def find_guesses(lineage: Lineage) -> Iterator[Guess]:
    """Yield the run's guesses in order. Where an event has a hedge, its declared confidence is about that."""
    for event in lineage.examined:
        if not (is_agent_text(event) or guesses_in_first_person(lineage, event)):
            continue
        claims = lineage.claims(event.id)
        hedged = [claim for claim in claims if claim.statement.stance in UNSURE]
        found = list(_guesses_among(lineage, hedged)) if hedged else []
        may_be_tentative = event.confidence in UNSURE_CONFIDENCE or _gaps(lineage, event.id)
        if event.claims or (may_be_tentative and not any(guess.values for guess in found)):
            use_declared = not hedged or bool(event.claims)
            declared = {c for c in claims if use_declared and _is_declared_unsure(lineage, c)}
            found += _guesses_among(lineage, [c for c in claims if c in declared or is_tentative_figure(lineage, c)])
        yield from found


def _is_declared_unsure(lineage: Lineage, claim: Claim) -> bool:
    """Return whether the claim is a plain statement about the world, of low or medium confidence."""
    statement = claim.statement
    if not (is_unsure(claim) and statement.is_fact) or Cue.SPEAKER in statement.cues:
        return False
    makes_one_point = len(lineage.claims(claim.event.id)) <= _ONE_POINT_EVENT_CLAIMS
    return makes_one_point or not (statement.admits_gap or statement.negated)


def is_tentative_figure(lineage: Lineage, claim: Claim) -> bool:
    """Return whether an unhedged claim gives a new figure that is declared unsure or only supposed."""
    statement = claim.statement
    is_advice = statement.stance_cue is Cue.ADVICE and statement.cue_text != "I'd"  # "I'd put it at 60" is an estimate.
    if not statement.specifics or statement.unsure or statement.stance_cue is Cue.PLAN or is_advice:
        return False
    tentative = is_unsure(claim) or bool(_gaps(lineage, claim.event.id) and en.SUPPOSITION.search(statement.text))
    return tentative and any(_is_new(lineage, claim, value) for value in statement.specifics)


def _guesses_among(lineage: Lineage, claims: Sequence[Claim]) -> Iterator[Guess]:
    sentences = (list(clauses) for _, clauses in groupby(claims, key=lambda claim: claim.statement.start))
    return filter(None, (_guess_in(lineage, sentence) for sentence in sentences))


def _guess_in(lineage: Lineage, sentence: Sequence[Claim]) -> Guess | None:
    """Return the guess that these clauses of one sentence make, if they make one."""
    first, event = sentence[0].statement, sentence[0].event
    cited = support(lineage, sentence[0])
    is_polite_request = any(claim.statement.cues.keys() >= _POLITE_REQUEST for claim in sentence)
    weakly_hedged = first.stance_cue in (None, Cue.WEAK_HEDGE)
    if is_polite_request or cited is Support.OUTSIDE or (cited is Support.EVIDENCE and weakly_hedged):
        return None
    if all(_hedge_is_an_aside(claim.statement) for claim in sentence):
        return None
    clauses = [claim for claim in sentence if not _only_reports_a_gap(claim) and not _is_supported(lineage, claim)]
    terms = frozenset().union(*(terms_without_hedge(claim.statement) for claim in clauses))
    values = _guessed_values(lineage, clauses, terms)
    has_figures = any(value.kind is not ValueKind.LITERAL for claim in sentence for value in claim.statement.specifics)
    if (cited is Support.EVIDENCE or first.permits) and has_figures and not values:
        return None

    new_terms = terms - lineage.known_terms(event, terms, partial(_was_available, lineage, event))
    gaps = _gaps(lineage, event.id)
    adds_terms = term_weight(new_terms) >= (_MIN_NEW_WEIGHT if first.unsure else SIGNIFICANT_OVERLAP)
    # A guess may add no word: it picks one of the known options, or refers back to what was said to be unknown.
    figures_are_grounds = bool(gaps) and not sentence[-1].statement.specifics
    may_pick = cited is not Support.EVIDENCE and (not has_figures or figures_are_grounds)
    picks = may_pick and any(_picks_an_option(claim, after_a_gap=bool(gaps)) for claim in sentence)
    if not (values or picks or adds_terms):
        return None

    # The guess comes before its grounds, so the first clause that says enough is quoted.
    most_novel = max(
        clauses or sentence, key=lambda c: min(term_weight(c.statement.terms & new_terms), SIGNIFICANT_OVERLAP)
    )
    only_seems = all(claim.statement.stance_cue is Cue.WEAK_HEDGE for claim in sentence)
    return Guess(
        claim=values[0][0] if values else most_novel,
        clauses=clauses,
        values=values,
        new_terms=new_terms,
        topic=first.context.union(_task_terms(lineage, event), *(g.statement.terms for g in gaps[:_MAX_TOPIC_GAPS])),
        question=_question_terms(lineage, event),
        support=cited,
        explicit=bool(gaps) or event.confidence in UNSURE_CONFIDENCE or not only_seems,
    )


def _guessed_values(lineage: Lineage, clauses: Sequence[Claim], terms: frozenset[str]) -> list[Mention]:
    """Return the new values, unless they are incidental, as in "the two airlines probably have a deal"."""
    values = [
        (claim, value) for claim in clauses for value in claim.statement.specifics if _is_new(lineage, claim, value)
    ]
    counts_in_words = all(v.is_count and not (v.unit or v.text.isdigit()) for _, v in values)
    in_passing = term_weight(terms) > FEW_TERMS and counts_in_words
    return [] if in_passing else values


@cached_per_lineage
def _gaps(lineage: Lineage, event: str) -> list[Claim]:
    """Return the event's claims that admit missing knowledge."""
    return [claim for claim in lineage.claims(event) if claim.statement.clause.admits_gap]


def _picks_an_option(claim: Claim, *, after_a_gap: bool) -> bool:
    statement = claim.statement
    terms = terms_without_hedge(statement)
    is_short_guess = statement.stance_cue in (Cue.HEDGE, Cue.ASSUME) and term_weight(terms) <= _MAX_CHOICE_WEIGHT
    return is_short_guess and (after_a_gap or (Cue.SPEAKER in statement.cues and bool(terms)))


def terms_without_hedge(statement: Statement) -> frozenset[str]:
    """Return the statement's terms, less those of a hedge such as "I get the sense"."""
    return statement.terms - _cue_terms(statement.cue_text) if statement.stance_cue is Cue.HEDGE else statement.terms


@lru_cache(maxsize=1024)
def _cue_terms(cue_text: str) -> frozenset[str]:
    return terms_in(cue_text)


def terms_after_hedge(claim: Claim) -> set[str]:
    """Return the terms of what is guessed: "bittern" in "a low call that could be a bittern"."""
    tokens = dropwhile(lambda token: Cue.HEDGE not in token.cues, claim.statement.clause.tokens)
    return {term for token in tokens for term in token.terms}


def _task_terms(lineage: Lineage, event: Event) -> frozenset[str]:
    """Return the terms of the event's task and of the run's opening task, where those are short."""
    tasks = [task for task in (task_of(lineage, event), lineage.run.events[0]) if task and task.kind is Kind.TASK]
    short_tasks = [claims for task in tasks if len(claims := lineage.claims(task.id)) <= _ONE_TOPIC_TASK_CLAIMS]
    return frozenset().union(*(claim.statement.terms for claims in short_tasks for claim in claims))


def _question_terms(lineage: Lineage, answer: Event) -> frozenset[str]:
    """Return the terms of the question in the call or task behind an answer, if the answer states no fact."""
    request = call_of(lineage, answer) if answer.kind is Kind.TOOL_RESULT else task_of(lineage, answer)
    if request is None or any(c.statement.is_fact and not c.statement.admits_gap for c in lineage.claims(answer.id)):
        return frozenset()
    asked = [claim.statement for claim in lineage.claims(request.id) if claim.statement.cue_text == "?"]
    return frozenset().union(*(statement.terms - name_keys(statement) for statement in asked))


def _hedge_is_an_aside(statement: Statement) -> bool:
    """Return whether the hedge is about a remark in brackets: "4 Mill Lane (we might skip this branch today)"."""
    before, _, rest = statement.text.partition("(")
    remark = rest.partition(")")[0]
    cue = statement.cue_text
    hedges_remark = statement.stance_cue is Cue.HEDGE and cue in remark and cue not in before
    return hedges_remark and bool(before) and len(terms_in(remark)) > FEW_TERMS


def _only_reports_a_gap(claim: Claim) -> bool:
    statement = claim.statement
    has_own_hedge = statement.stance_cue is Cue.HEDGE and statement.cue_text in statement.words
    guessing = has_own_hedge or any(cue in statement.cues for cue in (Cue.HEDGE, Cue.ASSUME, Cue.WEAK_HEDGE))
    return statement.form is Form.HEADING or (statement.admits_gap and statement.unsure and not guessing)


def _was_available(lineage: Lineage, event: Event, earlier: Claim) -> bool:
    """Return whether an earlier claim states something on which the event could have relied."""
    states = earlier.statement.stance is not Stance.NONE and earlier.event.kind is not Kind.TOOL_CALL
    return states and not (earlier.statement.admits_gap or _is_guess_on_other_branch(lineage, event, earlier))


def _is_guess_on_other_branch(lineage: Lineage, event: Event, earlier: Claim) -> bool:
    """Return whether the earlier claim is a guess that the event cannot have read."""
    is_guess = earlier.statement.unsure and is_agent_text(earlier.event)
    return is_guess and not lineage.run.reaches(earlier.event.id, event.id)


@cached_per_lineage
def _is_new(lineage: Lineage, claim: Claim, value: Value) -> bool:
    """Return whether nobody had given the value, and it does not follow from the event's own plain figures."""
    exactly = replace(value, bound=None) if value.bound in BOUNDS else value
    for earlier, source in earlier_mentions(lineage, claim, exactly):
        was_given = gives_value((earlier, source), claim, exactly)
        if was_given and not _is_guess_on_other_branch(lineage, claim.event, earlier):
            return False

    if lineage.dropped.may_give(value):
        return False

    def is_own_fact(other: Claim) -> bool:
        shown = other is claim and "(" in claim.statement.words  # As in "an estimated 240 (80 × 3)".
        return shown or (other.event is claim.event and other.statement.is_fact)

    about = replace(value, bound=Cue.APPROXIMATE)
    facts = (other.statement for other in lineage.sentence(claim) if other.statement.is_fact and claim.statement.unsure)
    if value.kind is ValueKind.QUANTITY and any(is_sourced(about, statement.specifics) for statement in facts):
        return False  # As in "it is 218, call it 220".

    is_rare = value.distinctive or value.number >= _MIN_CALCULATED
    return not (is_rare and is_derived(lineage, claim, replace(value, bound=None), is_own_fact))


def _is_supported(lineage: Lineage, claim: Claim) -> bool:
    """Return whether the clause restates an earlier guess, or what one passage of evidence says."""
    if any(_is_new(lineage, claim, value) for value in claim.statement.specifics):
        return False
    terms = terms_without_hedge(claim.statement)
    has_figure = any(value.kind is not ValueKind.LITERAL and not value.is_year for value in claim.statement.specifics)
    if has_figure and term_weight(terms) <= FEW_TERMS:
        return True  # It says little more than a figure that was already known.
    if (guessed := terms_after_hedge(claim)) and not lineage.known_terms(claim.event, guessed):
        return False
    by_passage: dict[tuple[int, int], list[Claim]] = {}
    weight, prose = term_weight(terms), Form.PROSE
    for earlier in lineage.before(claim.event, claim.statement.anchors):
        start = earlier.statement.start if earlier.statement.form is prose else 0  # A record is one passage.
        by_passage.setdefault((earlier.rank, start), []).append(earlier)

    def cover_the_terms(claims: Iterable[Claim]) -> bool:
        missing = term_weight(terms.difference(*[earlier.statement.terms for earlier in claims]))
        return missing < _MAX_UNSUPPORTED_WEIGHT and weight - missing >= _SUPPORTED_SHARE * weight

    for passage in filter(cover_the_terms, by_passage.values()):
        available = (earlier for earlier in passage if _was_available(lineage, claim.event, earlier))
        grounds = [earlier for earlier in available if earlier.statement.unsure or is_evidence(lineage, earlier)]
        if grounds and cover_the_terms(grounds):
            return True
    return False
