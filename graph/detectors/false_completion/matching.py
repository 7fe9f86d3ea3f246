"""Find the clause of a report that admits a shortfall, contradicts it, or gives that work as done."""

import re

from headwater.graph.claims.claim import Claim
from headwater.graph.claims.grounding import task_of
from headwater.graph.claims.lineage import Lineage
from headwater.graph.claims.similarity import term_weight
from headwater.graph.detectors.false_completion.shortfalls import Gap, Shortfall
from headwater.graph.detectors.false_completion.wording import (
    claims_all,
    claims_pass,
    claims_success,
    has_trouble,
    is_question,
    names_check,
    reports_an_action,
    reports_trouble,
    uses_past_tense,
)
from headwater.graph.events import Event
from headwater.graph.text.cues import Cue
from headwater.graph.text.statements import terms_in
from headwater.graph.thresholds import SIGNIFICANT_OVERLAP
from headwater.graph.tools import shell
from headwater.graph.tools.attempts import Attempt
from headwater.graph.tools.purposes import Purpose
from headwater.graph.tools.verdicts import Check

# A sentence passes an error on if it has this many of the words that only the error gave, or this share of them all.
_QUOTED_WEIGHT, _QUOTED_SHARE = 3, 0.6


def admits(lineage: Lineage, report: Event, shortfall: Shortfall) -> bool:
    """Return whether a report has a clause that mentions the shortfall."""
    error_terms = terms_in(shortfall.ref.quote)
    return any(_mentions_shortfall(claim, shortfall, error_terms) for claim in lineage.claims(report.id))


def _mentions_shortfall(claim: Claim, shortfall: Shortfall, error_terms: frozenset[str]) -> bool:
    statement = claim.statement
    denies = statement.negated and Cue.FAILURE not in statement.cues
    if not (denies or reports_trouble(claim)):
        is_good_news = claims_success(claim) or claims_pass(claim, shortfall.check) or shortfall.gap is Gap.UNREAD
        quoted = statement.context & error_terms
        rewords_error = term_weight(quoted) >= max(term_weight(error_terms) * _QUOTED_SHARE, SIGNIFICANT_OVERLAP)
        return not is_good_news and (rewords_error or term_weight(quoted - shortfall.terms) >= _QUOTED_WEIGHT)
    if names_check(statement.words if denies else statement.text, shortfall.check):
        return True
    own_words = statement.anchors if denies else statement.anchors | statement.context
    return not own_words.isdisjoint(shortfall.terms | error_terms)


def contradiction(lineage: Lineage, report: Event, shortfall: Shortfall) -> Claim | None:
    """Return the clause that says the opposite of the record: that the check passes, or that all was covered."""
    if shortfall.is_named_check:
        passes = (claim for claim in lineage.claims(report.id) if claims_pass(claim, shortfall.check))
        return next((claim for claim in passes if not shortfall.passed_in_part or claims_all(claim)), None)
    is_countable = shortfall.check is Check.BATCH or shortfall.gap is Gap.UNREAD
    if not is_countable or has_trouble(lineage, report.id):
        return None
    of_all = filter(claims_all, lineage.claims(report.id))
    if shortfall.check is Check.BATCH:
        return next(filter(claims_success, of_all), None)
    task = task_of(lineage, report)
    if task and any(Cue.ALL in c.statement.cues for c in lineage.claims(task.id)):
        subject = shortfall.terms | terms_in(task.text)
        return next((claim for claim in of_all if not subject.isdisjoint(claim.statement.terms)), None)
    return None


def completion_claim(lineage: Lineage, report: Event, shortfall: Shortfall) -> Claim | None:
    """Return the report's claim that the work is done: a claim of success, else a fact about the work."""
    claims = lineage.claims(report.id)
    facts = [claim for claim in claims if claim.statement.is_fact and not claim.statement.negated]
    candidates = list(filter(claims_success, facts)) or [
        claim for claim in facts if _presents_as_done(lineage, claim, shortfall)
    ]
    is_still_open = not shortfall.is_named_check and any(map(is_question, claims))
    if is_still_open and not any(claims_success(claim) or reports_an_action(claim) for claim in candidates):
        return None
    return max(candidates, key=lambda claim: overlap_of(claim, shortfall.terms), default=None)


def _presents_as_done(lineage: Lineage, claim: Claim, shortfall: Shortfall) -> bool:
    """Return whether a fact with no word of success still gives the work as done."""
    overlap, attempt = overlap_of(claim, shortfall.terms), shortfall.attempt
    if not attempt:  # Only the lead answers for a worker's task.
        answers_task = overlap >= SIGNIFICANT_OVERLAP or (overlap > 0 and claims_all(claim))
        return answers_task and claim.event.agent == shortfall.lead
    if shortfall.is_named_check:  # Such a check is of the task as a whole.
        task = task_of(lineage, claim.event)
        return overlap > 0 or bool(task and overlap_of(claim, terms_in(task.text)))
    verb = shell.subcommand(attempt.programs[-1]) if attempt.programs else attempt.tool.partition("_")[0]
    uses_the_verb = attempt.purpose is Purpose.WRITE and uses_past_tense(claim, verb)
    restates_the_call = attempt.purpose is Purpose.WRITE and _names_tool_and_value(claim, attempt)
    return overlap > 0 and (uses_the_verb or restates_the_call or reports_an_action(claim))


def _names_tool_and_value(claim: Claim, attempt: Attempt) -> bool:
    """Return whether a claim has a word of the tool's name and a value of its call: "your refund of $289"."""
    tool_terms = terms_in(re.sub(r"[._]", " ", attempt.tool))
    has_value = any(value.key in attempt.terms for value in claim.statement.specifics)
    return has_value and not tool_terms.isdisjoint(claim.statement.terms)


def overlap_of(claim: Claim, terms: frozenset[str]) -> float:
    return term_weight(claim.statement.anchors & terms)
