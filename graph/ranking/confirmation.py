"""Finds the tool result that supports a statement. In any doubt there is none, since "supported" ends a search."""

from collections.abc import Sequence

from headwater.graph.claims.claim import Claim
from headwater.graph.claims.differences import has_opposites, name_keys
from headwater.graph.claims.grounding import is_evidence
from headwater.graph.claims.lineage import Lineage
from headwater.graph.claims.similarity import same_polarity, shared_prefixes
from headwater.graph.claims.tool_failures import admits_failure
from headwater.graph.text.layout import Form
from headwater.graph.text.statements import Stance, Statement, terms_in
from headwater.graph.text.values import Value, ValueKind, agrees
from headwater.graph.thresholds import SHORT_EVENT_CLAIMS
from headwater.graph.tools.attempts import Attempt, attempts
from headwater.graph.tools.outcomes import Outcome

_COVERED_SHARE = 0.6  # The share of a statement's words that the result or its call must hold, if its figures match.
_COVERED_SHARE_WITHOUT_FIGURES = 0.75


def supporting_claim(lineage: Lineage, claim: Claim) -> Claim | None:
    """Return the words of an earlier tool result that support a claim. Of a repeated call, only the last counts."""
    run, statement = lineage.run, claim.statement
    if statement.stance is Stance.NONE:
        return None
    earlier = (a for a in attempts(run).values() if run.rank[a.result.id] < run.rank[claim.event.id])
    latest = {(attempt.tool, (attempt.call or attempt.result).text): attempt for attempt in earlier}
    for attempt in sorted(latest.values(), key=lambda attempt: -run.rank[attempt.result.id]):
        usable = attempt.outcome is Outcome.OK or admits_failure(claim)
        source = _source_in(lineage, attempt, statement) if usable else None
        if source and is_evidence(lineage, source):
            return source
    return None


def _source_in(lineage: Lineage, attempt: Attempt, statement: Statement) -> Claim | None:
    """Return the result's closest claim, if the result holds all the statement's values and most of its words."""
    record = _record_about(lineage.claims(attempt.result.id), statement)
    asked = attempt.terms.union(*(terms_in(verdict.check) for verdict in attempt.verdicts))
    known = asked.union(*(claim.statement.anchors | claim.statement.context for claim in record))
    figures = [value for value in statement.specifics if value.kind is not ValueKind.LITERAL]
    subjects = {value.key for value in statement.values if value not in figures}

    def closeness(claim: Claim) -> int:
        return len(shared_prefixes(statement.terms - subjects or statement.terms, claim.statement.terms))

    groups = [_claims_with_figure(record, figure, statement) for figure in figures] or [list(filter(closeness, record))]
    if not (subjects <= known and all(groups)):
        return None
    sources = [max(group, key=closeness) for group in groups]
    if not figures:  # With no figure to tie them together, the words must be in one claim.
        known = asked | sources[0].statement.terms | (name_keys(statement) & sources[0].statement.context)
    covered = shared_prefixes(statement.terms, known)
    share = _COVERED_SHARE if figures else _COVERED_SHARE_WITHOUT_FIGURES
    if len(covered) < share * len(statement.terms) or has_opposites(statement.terms - covered, known):
        return None
    agreed = all(not source.statement.unsure and same_polarity(source.statement, statement) for source in sources)
    return sources[0] if agreed else None


def _claims_with_figure(record: Sequence[Claim], figure: Value, statement: Statement) -> list[Claim]:
    """Return the claims that give the same figure for the same thing, judging by the words beside the figure."""
    beside = set(statement.near(figure))
    with_figure = [claim for claim in record if any(agrees(value, figure) for value in claim.statement.values)]
    labelled = {c for c in record if c.statement.specifics and shared_prefixes(beside, c.statement.terms)}
    if labelled:
        return [claim for claim in with_figure if claim in labelled]
    return with_figure if len(record) <= SHORT_EVENT_CLAIMS else []


def _record_about(claims: Sequence[Claim], statement: Statement) -> Sequence[Claim]:
    """Return the claims on the statement's subject, where a result lists several subjects in the same form."""
    subjects = {value.key for value in statement.values if value.kind in (ValueKind.NAME, ValueKind.LITERAL)}
    start = next((index for index, claim in enumerate(claims) if subjects & claim.statement.anchors), None)
    if start is None:
        return claims
    first = claims[start].statement
    if first.form is not Form.FIELD:
        return [claim for claim in claims if subjects & claim.statement.context or not name_keys(claim.statement)]
    same_field = [i for i, claim in enumerate(claims) if claim.statement.clause.order[:1] == first.clause.order[:1]]
    if len(same_field) == 1:
        return claims
    return claims[start : next((index for index in same_field if index > start), len(claims))]
