"""Legitimate reasons for a value to differ from the one that an agent read."""

import re

from headwater.graph.claims.claim import Claim
from headwater.graph.claims.grounding import is_derived, needs_strict_matching
from headwater.graph.claims.lineage import Lineage
from headwater.graph.claims.novelty import appears_in_recent_text
from headwater.graph.claims.similarity import similarity, term_weight
from headwater.graph.events import Kind
from headwater.graph.text.cues import BOUNDS, Cue
from headwater.graph.text.lang import en, zh
from headwater.graph.text.values import Value
from headwater.graph.text.word_list import WordList
from headwater.graph.thresholds import FEW_VALUES, RESTATEMENT_THRESHOLD

_SCORE_BEYOND_ARITHMETIC = 3  # From this match score, a sum that ignores the old value is taken for chance.
# A copy shares at least this many words, and these shares of the source's words and of its own.
_COPY_WORDS, _COPY_SHARE_OF_SOURCE, _COPY_SHARE_OF_CLAIM = 3, 0.75, 0.6
_TARGET_WORDS = WordList(en.TARGET_WORDS, zh.TARGET_WORDS)
_UPDATE = re.compile(f"{en.UPDATE_PATTERN}|{zh.UPDATE_PATTERN}", re.IGNORECASE)


def is_calculated(lineage: Lineage, source: Claim, old: Value, claim: Claim, new: Value, match_score: float) -> bool:
    """Return whether `new` may have been calculated or found elsewhere, and so is no wrong copy of `old`."""
    if appears_in_recent_text(lineage, claim, new) or lineage.dropped.may_give(new):
        return True
    alike = sum(old.key in other.statement.anchors for other in lineage.claims(source.event.id))
    if old.number and new.number / old.number in range(2, alike + 1):
        return True  # The sum of equal rows.
    if _is_copy(lineage, source, claim):
        return is_derived(lineage, claim, new, lambda other: other.event is claim.event or other is source)
    if is_derived(lineage, claim, new, using=old):
        return True
    inputs = lineage.input_claims(claim.event)
    repeats_a_total = Cue.COMPUTED in source.statement.cues and source in inputs
    if Cue.COMPUTED in claim.statement.cues and not repeats_a_total:
        return True
    has_few_values = sum(len(other.statement.specifics) for other in inputs) <= FEW_VALUES
    return has_few_values and match_score < _SCORE_BEYOND_ARITHMETIC and is_derived(lineage, claim, new)


def _is_copy(lineage: Lineage, source: Claim, claim: Claim) -> bool:
    """Return whether a claim repeats its source's words, with no sign of a calculation and no newer information."""
    before, after = source.statement, claim.statement
    shares = _COPY_SHARE_OF_SOURCE * term_weight(before.terms), _COPY_SHARE_OF_CLAIM * term_weight(after.terms)
    needed = max(_COPY_WORDS, *shares)
    if term_weight(before.terms & after.terms) < needed or _UPDATE.search(after.text) or Cue.COMPUTED in after.cues:
        return False
    newer = (other for other in lineage.input_claims(claim.event) if other.rank > source.rank)
    return not any(
        other.event.by_human or (other.event.kind is Kind.TOOL_RESULT and after.terms & other.statement.context)
        for other in newer
    )


def is_result_for_target(lineage: Lineage, source: Claim, old: Value, claim: Claim, new: Value) -> bool:
    """Return whether `old` is a target or limit, and `new` the result that was measured against it."""
    before, after = source.statement, claim.statement
    bound_sets_a_limit = old.bound in BOUNDS and (source.event.kind is Kind.TASK or needs_strict_matching(lineage))
    is_target = bound_sets_a_limit or bool(_TARGET_WORDS.among(before.terms))
    is_result = new.bound in (None, Cue.APPROXIMATE) and not _TARGET_WORDS.among(after.terms)
    return is_target and is_result and similarity(before, after) < RESTATEMENT_THRESHOLD
