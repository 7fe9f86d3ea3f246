"""Work that an agent says was done, and that no tool call on record could have done."""

import re

from headwater.graph.claims.claim import Claim
from headwater.graph.claims.grounding import changes_state
from headwater.graph.claims.lineage import Lineage
from headwater.graph.events import Event, Kind
from headwater.graph.text.cues import Cue
from headwater.graph.text.lang import en, zh
from headwater.graph.text.statements import terms_in
from headwater.graph.text.word_list import WordList
from headwater.graph.tools.purposes import Purpose, purpose

_WORK_KINDS = (Kind.TOOL_CALL, Kind.TOOL_RESULT, Kind.RECEIPT, Kind.MEMORY_READ)
_ACTION_CUES = frozenset({Cue.SUCCESS, Cue.ACTED, Cue.CHECKED})
_SEARCHED_EVENTS = 400  # How many events back the work is sought. A closing summary may cover a whole session.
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
    work = _work_before(lineage, claim)
    if says_tests_pass:
        return not any(_TESTING.search(f"{event.tool} {event.text}") for event in work)
    if action is Cue.ACTED:
        verb = terms_in(statement.cues[Cue.ACTED])
        if any(changes_state(lineage, event) for event in work if event.kind is Kind.TOOL_CALL):
            return False
        names_the_action = (verb & terms_in(f"{event.tool} {event.text[:_SEARCHED_CHARACTERS]}") for event in work)
        return not (any(map(_may_write, work)) or any(names_the_action))
    had_something_to_check = any(source.kind is not Kind.TASK for source in lineage.input_events(claim.event))
    return not had_something_to_check and not any(event.agent == claim.event.agent for event in work)


def _work_before(lineage: Lineage, claim: Claim) -> list[Event]:
    return [event for event in lineage.run.preceding(claim.event.id, _SEARCHED_EVENTS) if event.kind in _WORK_KINDS]


def _is_relayed(lineage: Lineage, claim: Claim, action: Cue) -> bool:
    """Return whether the claim only passes on an earlier report of the action."""
    parent = lineage.parent(claim)
    return parent is not None and action in parent.statement.cues and parent.event.kind is not Kind.TASK


def _may_write(event: Event) -> bool:
    """Return whether the tool may change something. Only a name that says "read", or a bare noun, rules it out."""
    name = (event.tool or "_").lower()
    unclear = purpose(event) is Purpose.UNKNOWN and not (name.isalpha() and name.isascii())
    return unclear or purpose(event) is Purpose.WRITE or bool(_GENERAL_TOOLS.search(name))
