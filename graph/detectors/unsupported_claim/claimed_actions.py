"""Work that an agent says was done, and that no tool call on record could have done."""

import re
from collections.abc import Callable

from headwater.graph.claims.claim import Claim
from headwater.graph.claims.grounding import changes_state
from headwater.graph.claims.lineage import Lineage, cached_per_lineage
from headwater.graph.events import Event, Kind
from headwater.graph.text.cues import Cue
from headwater.graph.text.lang import en, zh
from headwater.graph.text.statements import terms_in
from headwater.graph.text.word_list import WordList
from headwater.graph.tools.purposes import Purpose, purpose

_WORK_KINDS = (Kind.TOOL_CALL, Kind.TOOL_RESULT, Kind.RECEIPT, Kind.MEMORY_READ)
_ACTION_CUES = frozenset({Cue.SUCCESS, Cue.ACTED, Cue.CHECKED})
_SEARCHED_EVENTS = 400  # How many events are parsed in search of a verb, to keep a long run linear in time.
_SEARCHED_CHARACTERS = 2000  # A call or a result names its action near the start.
_TESTING = re.compile(f"{en.TESTING}|{zh.TESTING}", re.IGNORECASE)
_GENERAL_TOOLS = re.compile(
    r"shell|bash|exec|run|python|code|terminal|command|http|api|sql|computer|browser|agent|task"
)
_TEST_WORDS = WordList(en.TEST, zh.TEST)


def claims_unrecorded_action(lineage: Lineage, claim: Claim) -> bool:
    """Return whether the claim reports a test, an action or a check that no recorded call made."""
    statement = claim.statement
    if _ACTION_CUES.isdisjoint(statement.cues) or not statement.is_fact or statement.negated:
        return False
    says_tests_pass = Cue.SUCCESS in statement.cues and _TEST_WORDS.among(statement.terms)
    action = next((cue for cue in (Cue.ACTED, Cue.CHECKED) if statement.reports(cue)), None)
    if not (says_tests_pass or action) or _is_relayed(lineage, claim, action or Cue.SUCCESS):
        return False
    if says_tests_pass:
        return _first_test(lineage) >= claim.rank
    if action is Cue.ACTED:
        return _first_change(lineage) >= claim.rank and not _is_named_by_a_tool(lineage, claim)
    had_something_to_check = any(source.kind is not Kind.TASK for source in lineage.input_events(claim.event))
    return not had_something_to_check and _first_work_by(lineage, claim.event.agent) >= claim.rank


def _first_work(lineage: Lineage, matches: Callable[[Event], object]) -> int:
    """Return the rank of the first tool event that matches, or the run's length. A report may cover the whole run."""
    ranks = (rank for rank, event in enumerate(lineage.run.ordered) if event.kind in _WORK_KINDS and matches(event))
    return next(ranks, len(lineage.run.ordered))


@cached_per_lineage
def _first_test(lineage: Lineage) -> int:
    return _first_work(lineage, lambda event: _TESTING.search(f"{event.tool} {event.text}"))


@cached_per_lineage
def _first_change(lineage: Lineage) -> int:
    return _first_work(lineage, lambda e: _may_write(e) or (e.kind is Kind.TOOL_CALL and changes_state(lineage, e)))


def _is_named_by_a_tool(lineage: Lineage, claim: Claim) -> bool:
    """Return whether a recent call or result has the claim's verb, though its tool seems only to read."""
    verb = terms_in(claim.statement.cues[Cue.ACTED])
    work = (event for event in lineage.run.preceding(claim.event.id, _SEARCHED_EVENTS) if event.kind in _WORK_KINDS)
    return any(verb & terms_in(f"{event.tool} {event.text[:_SEARCHED_CHARACTERS]}") for event in work)


@cached_per_lineage
def _first_work_by(lineage: Lineage, agent: str) -> int:
    return _first_work(lineage, lambda event: event.agent == agent)


def _is_relayed(lineage: Lineage, claim: Claim, action: Cue) -> bool:
    """Return whether the claim only passes on an earlier report of the action, or copies a sentence of its task."""
    if (parent := lineage.parent(claim)) is None or action not in parent.statement.cues:
        return False
    is_copy = parent.statement.is_fact and parent.statement.text == claim.statement.text
    return is_copy or parent.event.kind is not Kind.TASK


def _may_write(event: Event) -> bool:
    """Return whether the tool may change something. Only a name that says "read", or a bare noun, rules it out."""
    name = (event.tool or "_").lower()
    unclear = purpose(event) is Purpose.UNKNOWN and not (name.isalpha() and name.isascii())
    return unclear or purpose(event) is Purpose.WRITE or bool(_GENERAL_TOOLS.search(name))
