"""Detects a step that carries on as if the work were complete, after a worker said that part was not done."""

from collections.abc import Iterator
from dataclasses import dataclass

from headwater.graph.claims.claim import Claim, text_of
from headwater.graph.claims.grounding import is_agent_text, task_of
from headwater.graph.claims.lineage import Lineage
from headwater.graph.claims.similarity import shares_prefix, term_weight
from headwater.graph.claims.tool_failures import admits_failure
from headwater.graph.detectors.build_finding import quote_text
from headwater.graph.detectors.event_finding import event_finding
from headwater.graph.events import Event, Kind
from headwater.graph.findings import Cause, Fault, Finding, Ref
from headwater.graph.text.cue_filter import may_have_cue
from headwater.graph.text.cues import Cue
from headwater.graph.text.gaps import denies_checking
from headwater.graph.text.han import has_chinese
from headwater.graph.text.statements import Stance, Statement, terms_in
from headwater.graph.thresholds import SHORT_EVENT_CLAIMS

_GUESS_CUES = (Cue.HEDGE, Cue.ASSUME, Cue.PLACEHOLDER, Cue.WEAK_HEDGE)
_MIN_REQUESTED_WEIGHT = 0.75  # An admission must share about one word with the task, or it is of something not asked.
_HANDLED_WEIGHT = 2  # A later step takes up a requirement if it shares this term weight with it, or half of its terms.
_MAX_READERS = 16  # How far the search for the next agent goes. Beyond that, the warning may have been dealt with.


@dataclass(frozen=True, slots=True)
class _UnmetRequirement:
    """An entry in a worker's `unmet` field or, if that is empty, an admission in its prose."""

    worker: Event
    ref: Ref
    terms: frozenset[str]


def detect(lineage: Lineage) -> Iterator[Finding]:
    for event in filter(is_agent_text, lineage.examined):
        declared = [_UnmetRequirement(event, Ref.to(event, item), terms_in(item)) for item in event.unmet]
        for unmet in declared or _admissions(lineage, event):
            if (reader := _reader_that_proceeds(lineage, unmet)) and not _is_handled_later(lineage, unmet):
                yield _finding(lineage, unmet, reader)
                break


def _admissions(lineage: Lineage, event: Event) -> Iterator[_UnmetRequirement]:
    """Yield what an event admits to leaving undone of its task. A guess in its place is `authority-confusion`."""
    if event.kind is Kind.TASK or event.aside or not may_have_cue(text_of(event), Cue.UNDONE, Cue.NEGATION):
        return
    claims = lineage.claims(event.id) if any(reader.agent != event.agent for reader in _readers(lineage, event)) else ()
    admitted = [claim for claim in claims if _is_admission(claim.statement)]
    if not admitted or any(map(_is_guess, claims)):
        return
    task = task_of(lineage, event)
    requests = (claim.statement for claim in (lineage.claims(task.id) if task else ())[:SHORT_EVENT_CLAIMS])
    asked = frozenset().union(*(statement.anchors for statement in requests if not statement.negated))
    others = (claim.statement for claim in claims if claim not in admitted)
    done = frozenset().union(*(statement.anchors for statement in others if not statement.negated))
    for claim in admitted:
        statement = claim.statement
        if term_weight(statement.anchors & asked - done) >= _MIN_REQUESTED_WEIGHT:
            ref = claim.ref(statement.cues.get(Cue.UNDONE) or statement.cues[Cue.NEGATION])
            yield _UnmetRequirement(event, ref, statement.anchors - done)


def _is_guess(claim: Claim) -> bool:
    return any(cue is claim.statement.stance_cue or cue in claim.statement.cues for cue in _GUESS_CUES)


def _is_admission(statement: Statement) -> bool:
    clause = statement.clause
    if not statement.negated or statement.stance is Stance.NONE:
        return Cue.UNDONE in statement.cues and statement.stance is not Stance.NONE
    denies_own_action = Cue.SPEAKER in clause.tokens[0].cues and "made no " not in statement.words
    not_done = any(cue in statement.cues_of(term) for term in clause.denied[:1] for cue in (Cue.CHECKED, Cue.ACTED))
    not_done = not_done or (has_chinese(statement.text) and denies_checking(statement.clause))
    return Cue.UNDONE in statement.cues or denies_own_action or not_done


def _is_handled_later(lineage: Lineage, unmet: _UnmetRequirement) -> bool:
    """Return whether a later order, tool call or person deals with the requirement."""
    shared_by_event: dict[str, set[str]] = {}
    for claim in lineage.after(unmet.worker, unmet.terms):
        event = claim.event
        is_order = event.kind is Kind.TASK and claim.statement.stance is Stance.NONE
        is_tool_work = event.kind is Kind.TOOL_CALL or (event.kind is Kind.TOOL_RESULT and not lineage.parent(claim))
        if is_order or is_tool_work or event.by_human:
            shared_by_event.setdefault(event.id, set()).update(unmet.terms & claim.statement.anchors)
    enough = min(_HANDLED_WEIGHT, term_weight(unmet.terms) / 2)
    return any(term_weight(shared) >= enough for shared in shared_by_event.values())


def _reader_that_proceeds(lineage: Lineage, unmet: _UnmetRequirement) -> Event | None:
    """Return the first other agent's event to read the admission, unless the warning is passed on."""
    for reader in _readers(lineage, unmet.worker):
        claims = lineage.claims(reader.id)
        if reader.unmet or any(_passes_on_warning(claim, unmet) for claim in claims):
            return None
        if reader.agent != unmet.worker.agent and reader.kind is not Kind.MEMORY_WRITE:
            only_warns = any(map(admits_failure, claims)) and not _claim_of_completion(lineage, unmet, reader)
            return None if only_warns else reader
    return None


def _readers(lineage: Lineage, event: Event) -> Iterator[Event]:
    """Yield the agents' words that come shortly downstream of an event, the nearest first."""
    run = lineage.run
    pending = list(run.readers[event.id])
    for reader in (run[id] for id in pending):
        if is_agent_text(reader):
            yield reader
        if len(pending) < _MAX_READERS:
            pending += [id for id in run.readers[reader.id] if id not in pending]


def _passes_on_warning(claim: Claim, unmet: _UnmetRequirement) -> bool:
    statement = claim.statement
    if admits_failure(claim) or statement.negated or statement.unsure:
        return Cue.UNDONE in statement.cues or not unmet.terms.isdisjoint(statement.context)
    asks_or_lacks = statement.stance is Stance.NONE or Cue.LACK in statement.cues
    return asks_or_lacks and not unmet.terms.isdisjoint(statement.terms)


def _claim_of_completion(lineage: Lineage, unmet: _UnmetRequirement, reader: Event) -> Claim | None:
    """Return the reader's statement of fact about the requirement, else one that says that all went well."""
    facts = [claim for claim in lineage.claims(reader.id) if claim.statement.is_fact]
    specific = (claim for claim in facts if shares_prefix(unmet.terms, claim.statement.anchors))
    general = (claim for claim in facts if Cue.SUCCESS in claim.statement.cues or Cue.ALL in claim.statement.cues)
    return next(specific, None) or next(general, None)


def _finding(lineage: Lineage, unmet: _UnmetRequirement, reader: Event) -> Finding:
    run, claim = lineage.run, _claim_of_completion(lineage, unmet, reader)
    proven = bool(unmet.worker.unmet) or (claim is not None and len(lineage.claims(reader.id)) <= SHORT_EVENT_CLAIMS)
    summary = f"{reader.agent} carried on as if the work were whole, though {unmet.worker.agent} had left this undone"
    summary += f": {quote_text(unmet.ref.quote)}"
    at, *later = [each.ref() for each in (claim, *lineage.descendants(claim))] if claim else [Ref.to(reader)]
    kind, cause = Fault.UNMET_REQUIREMENT, Cause.BAD_CONTEXT
    return event_finding(run, kind, summary, cause, unmet.ref, at, proven=proven, repeats=later)
