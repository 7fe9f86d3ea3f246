"""The telephone effect: a number, unit, date, name, negation, bound or scope that changes in the retelling."""

from collections.abc import Iterator
from itertools import chain

from headwater.graph.changes import Change
from headwater.graph.changes.figures import changed_figures
from headwater.graph.changes.wording import changed_wording
from headwater.graph.claims import Claim
from headwater.graph.events import Basis, Event, Kind
from headwater.graph.findings import Cause, Fault, Finding
from headwater.graph.grounds import BRIEF, speaks
from headwater.graph.language.cues import Cue
from headwater.graph.language.layout import Form
from headwater.graph.language.statements import Stance
from headwater.graph.lineage import Lineage
from headwater.graph.outcomes import Purpose, purpose
from headwater.graph.telling import finding, quoted


def detect(lineage: Lineage) -> Iterator[Finding]:
    repeated: set[tuple[str, str]] = set()
    for event in filter(_retells, lineage.run.ordered):
        for claim in filter(_is_told, lineage.claims(event.id)):
            change = next(chain(changed_figures(lineage, claim), changed_wording(lineage, claim)), None)
            if change and _is_handoff(lineage, change) and (event.id, claim.said.text) not in repeated:
                found = _finding(lineage, change)
                repeated |= {(ref.event, ref.quote) for ref in (found.at, *found.repeats)}
                yield found


def _retells(event: Event) -> bool:
    return speaks(event) or (event.kind is Kind.TOOL_CALL and purpose(event) is Purpose.ACTING)


def _is_handoff(lineage: Lineage, change: Change) -> bool:
    """Where no link is on record, an agent's new figure may be a new observation, and a long text a page it read."""
    source, told = change.source.event, change.told.event
    if source.kind is Kind.TOOL_RESULT or lineage.run.inputs[told.id].get(source.id) is Basis.RECORDED:
        return True
    own_words = source.agent == told.agent and len(lineage.run.events) > BRIEF
    return not own_words and len(lineage.claims(told.id)) <= 2 * BRIEF


def _is_told(claim: Claim) -> bool:
    said = claim.said
    return said.form is not Form.CODE and (
        said.stance is Stance.ASSERTED
        or said.why is Cue.SEEMING
        or (said.why in (Cue.COMMAND, Cue.REQUEST) and bool(said.values))
    )


def _finding(lineage: Lineage, change: Change) -> Finding:
    source, told = change.source, change.told
    whose = f"{source.event.tool or 'a tool'}'s result" if source.event.kind is Kind.TOOL_RESULT else source.event.agent
    if change.what == "negation":
        how = f"{'added' if change.became else 'dropped'} a negation in retelling {whose}"
    else:
        steps = " → ".join(f"“{words}”" for words in (change.was, *(v.text for _, v in change.through), change.became))
        how = f"changed the {change.what} in retelling {whose}, {steps}"
    return finding(
        lineage,
        Fault.DRIFT,
        f"{told.event.agent} {how}: {quoted(told)}",
        Cause.REASONING,
        proven=change.proven and len(lineage.claims(told.event.id)) <= 4 * BRIEF,
        origin=source.ref(change.was),
        hops=[claim.ref(value.text) for claim, value in change.through],
        at=told,
        marks=[change.became],
        value=change.value,
    )
