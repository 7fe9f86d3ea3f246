"""A "some", "only", "3 of 12" or single name that becomes "all"."""

import re
from collections.abc import Iterator, Sequence

from headwater.graph.claims.claim import Claim
from headwater.graph.claims.differences import names_in
from headwater.graph.claims.lineage import Lineage
from headwater.graph.claims.similarity import is_similar, similarity, term_weight
from headwater.graph.detectors.drift.model import Changed, Drift
from headwater.graph.detectors.drift.names import is_proper_name
from headwater.graph.events import Kind
from headwater.graph.text.cues import Cue
from headwater.graph.text.statements import Statement
from headwater.graph.text.values import ValueKind
from headwater.graph.thresholds import MATCH_THRESHOLD, SIGNIFICANT_OVERLAP

_QUANTIFIED_TOKENS, _QUANTIFIED_TERMS = 5, 3  # The length of the noun phrase that follows an "all".
_FRAGMENT_TERMS = 3  # A clause this short is matched by its whole sentence.


def widened_scope(lineage: Lineage, sources: Sequence[Claim], claim: Claim) -> Iterator[Drift]:
    """Yield a drift for each restriction in the most similar source sentence that the claim's "all" replaces."""
    after = claim.statement
    if Cue.ALL not in after.cues or (after.negated and after.cues[Cue.ALL].isascii()) or _restriction(after):
        return
    score, closest = _most_similar(sources, [claim])
    if score < MATCH_THRESHOLD:
        score, closest = _most_similar(sources, lineage.sentence(claim))
    sentence = lineage.sentence(closest)
    old_count, new_count = (
        sum(bool(_restriction(clause.statement)) for clause in lineage.sentence(one)) for one in (closest, claim)
    )
    if new_count >= max(old_count, 1) or any(Cue.ALL in clause.statement.cues for clause in sentence):
        return
    event = [other.statement for other in lineage.claims(claim.event.id)]
    restated = frozenset().union(*(statement.anchors for statement in event))
    same_value = any(value.unit and value.key in after.anchors for c in sentence for value in c.statement.specifics)
    same_sentence = score >= MATCH_THRESHOLD or same_value
    for source in sentence:
        before = source.statement
        restriction = _restriction(before)
        if not restriction or (before.negated and Cue.LACK not in after.cues):
            continue
        same_group = not before.terms.isdisjoint(_quantified_terms(after))
        clause_is_replaced = same_group or source is closest or not before.terms <= restated
        same_clause = same_group and term_weight(before.terms & after.terms) >= SIGNIFICANT_OVERLAP
        is_kept = any(_restriction(other) and is_similar(before, other) for other in event)
        means_the_part = f"all {restriction} " in after.words.lower()  # "9 of 200 failed. All 9 were at night."
        if ((same_sentence and clause_is_replaced) or same_clause) and not (is_kept or means_the_part):
            yield Drift(source, claim, Changed.SCOPE, restriction, after.cues[Cue.ALL])
    clause_matches = len(after.terms) <= _FRAGMENT_TERMS or is_similar(closest.statement, after)
    has_own_name = any(value.kind is ValueKind.NAME for value in after.values[1:])
    if score >= MATCH_THRESHOLD and clause_matches and not has_own_name:
        for source in sentence:
            if name := _dropped_name(lineage, source, restated):
                yield Drift(source, claim, Changed.SCOPE, name, after.cues[Cue.ALL])


def _most_similar(sources: Sequence[Claim], claims: Sequence[Claim]) -> tuple[float, Claim]:
    scored = ((similarity(source.statement, claim.statement), source) for claim in claims for source in sources)
    return max(scored, key=lambda pair: pair[0])


def _dropped_name(lineage: Lineage, source: Claim, restated: frozenset[str]) -> str | None:
    """Return the first unquoted name in `source` that is not among the `restated` anchors."""
    before = source.statement
    dropped = (name for name in names_in(before) if name.key not in restated and f'"{name.text}' not in before.text)
    is_log_line = source.event.kind is Kind.TOOL_RESULT and before.text[0].isdigit()
    if before.negated or is_log_line:
        return None
    return next((name.text for name in dropped if is_proper_name(lineage, source, name)), None)


def _restriction(statement: Statement) -> str:
    """Return the words that restrict a clause to a part: "some", "only", or the 3 in "3 of 12"."""
    counts = (value.text for value in statement.values if value.kind is ValueKind.QUANTITY and not value.unit)
    parts = (n for n in counts if re.search(rf"{re.escape(n)} of (?!{re.escape(n)}\b)", statement.words))
    return statement.cues.get(Cue.SOME) or statement.cues.get(Cue.ONLY) or next(parts, "")


def _quantified_terms(statement: Statement) -> list[str]:
    tokens = statement.clause.tokens
    start = next(index for index, token in enumerate(tokens) if Cue.ALL in token.cues)
    return [term for token in tokens[start : start + _QUANTIFIED_TOKENS] for term in token.terms][:_QUANTIFIED_TERMS]
