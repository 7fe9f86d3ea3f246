"""Chooses the sources with which a claim's words, as opposed to its values, are compared."""

import re
from collections.abc import Iterator
from itertools import takewhile

from headwater.graph.claims.claim import Claim
from headwater.graph.claims.coverage import has_missing_context
from headwater.graph.claims.grounding import needs_strict_matching
from headwater.graph.claims.lineage import Lineage, cached_per_lineage
from headwater.graph.detectors.drift.model import Drift
from headwater.graph.detectors.drift.names import changed_names
from headwater.graph.detectors.drift.polarity import changed_negations, opposite_words
from headwater.graph.detectors.drift.scope import widened_scope
from headwater.graph.events import Kind
from headwater.graph.text.cues import Cue
from headwater.graph.text.layout import Form
from headwater.graph.text.statements import Stance
from headwater.graph.thresholds import SHORT_EVENT_CLAIMS
from headwater.graph.tools.outcomes import Outcome, outcome

_RULES_FOR_FACTS = (changed_negations, opposite_words, widened_scope, changed_names)
_RULES_FOR_INSTRUCTIONS = (changed_names,)
_PROGRAM_TEXT = re.compile(r"""[(=](?:(?<=\w\()(?:["')]|\w+[_.(])|(?<=\w=)\S|(?<=\w =) )""")  # A call or an assignment.
_SENTENCE_ENDS = tuple(".!?。！？")


def changed_wording(lineage: Lineage, claim: Claim) -> Iterator[Drift]:
    statement = claim.statement
    if not (sources := _sources(lineage, claim)) or statement.form is Form.HEADING:
        return
    is_fact = statement.stance is Stance.ASSERTED or statement.permits
    for rule in _RULES_FOR_FACTS if is_fact else _RULES_FOR_INSTRUCTIONS:
        for drift in rule(lineage, sources, claim):
            if not _may_be_update(lineage, drift):
                yield drift


def _sources(lineage: Lineage, claim: Claim) -> list[Claim]:
    """Return the input claims that `claim` may restate. A permission restates only a permission."""
    statement, inputs = claim.statement, lineage.input_candidates(claim)
    related = [one for one in inputs if not statement.anchors.isdisjoint(one.statement.anchors)]
    if not (sources := related and [source for source in related if _states_a_fact(lineage, source)]):
        return []
    if statement.permits:
        return [source for source in sources if source.statement.permits]
    return [source for source in sources if not source.statement.permits or source.event.kind is Kind.TOOL_RESULT]


@cached_per_lineage
def _states_a_fact(lineage: Lineage, claim: Claim) -> bool:
    statement, event = claim.statement, claim.event
    if event.kind is Kind.TOOL_RESULT:
        is_sentence = statement.form is Form.FIELD or statement.text.rstrip(" \"”'’)").endswith(_SENTENCE_ENDS)
        is_listing = not is_sentence and len(lineage.claims(event.id)) > SHORT_EVENT_CLAIMS
        may_be_code = is_listing or _PROGRAM_TEXT.search(statement.text)
        return statement.stance_cue is not Cue.CONDITION and not may_be_code
    # An agent may contradict the user, except in what the user asked it to pass on.
    is_binding = Cue.RELAY in statement.cues if event.by_human else event.kind is not Kind.TOOL_CALL
    is_stated = statement.stance is Stance.ASSERTED or statement.permits
    return is_binding and is_stated and statement.form is not Form.HEADING


def _may_be_update(lineage: Lineage, drift: Drift) -> bool:
    """Return whether the agent says that it is correcting something, or may have learned more since the source."""
    event, source, terms = drift.claim.event, drift.source.event, drift.claim.statement.terms
    if has_missing_context(lineage, event) or any(claim.statement.corrects for claim in lineage.claims(event.id)):
        return True
    may_be_retried = not needs_strict_matching(lineage) or outcome(source) is not Outcome.OK
    for newer in takewhile(lambda read: read is not source, lineage.input_events(event)):
        is_result = newer.kind is Kind.TOOL_RESULT
        is_related = any(not terms.isdisjoint(claim.statement.terms) for claim in lineage.claims(newer.id))
        is_retry = is_result and may_be_retried and lineage.run.reaches(source.id, newer.id)
        if is_retry or (is_related and (is_result or newer.by_human)):
            return True
    return False
