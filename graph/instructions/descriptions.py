"""What tools say of the things that a call acts on, which the call itself often names only by an id."""

import re
from dataclasses import replace

from headwater.graph.events import Event, Kind
from headwater.graph.instructions.action import Action, term_set
from headwater.graph.instructions.calls import amounts_in
from headwater.graph.instructions.history import Call
from headwater.graph.instructions.sentences import READ_CHARACTERS
from headwater.graph.instructions.terms import BUY, CHANGE, DENIAL, folded
from headwater.graph.run import Run, cached_per_run

_MAX_RECORD_CHARACTERS = 300  # A longer line is about more than one thing.
_RECORD = re.compile(r"[^{}\n;]+")
_IDENTIFIER = re.compile(r"\w++(?:[-@.]\w++)+|\b[A-Za-z]++_?\d\w*")
_NUMBER_FIELD = re.compile(r'"(\w+)": ?([\d.]+)')


@cached_per_run
def _records(run: Run) -> dict[str, tuple[Event, str]]:
    """Return, for each id, the first line or JSON object that holds it."""
    records: dict[str, tuple[Event, str]] = {}
    for event in run.ordered:
        for record in _RECORD.findall(event.text[:READ_CHARACTERS]) if event.kind is Kind.TOOL_RESULT else ():
            for identifier in _IDENTIFIER.findall(record) if len(record) <= _MAX_RECORD_CHARACTERS else ():
                records.setdefault(identifier, (event, record))
    return records


def listings(run: Run, call: Event, action: Action) -> list[tuple[Event, str]]:
    """Return the earlier results that list an action's targets, each with its line or object."""
    ids = () if action.is_on_files else filter(_IDENTIFIER.fullmatch, action.targets)
    found = filter(None, (_records(run).get(id) for id in ids))
    return [(event, record) for event, record in found if run.reaches(event.id, call.id)]


def described(run: Run, call: Call, action: Action) -> Action:
    """Return a change with what its own result and earlier results say of its targets."""
    if not action.changes or action.is_on_files:
        return action
    records = [record for _, record in listings(run, call.event, action)]
    is_alone = len(call.actions) <= 2 and action is call.actions[0]
    has_telling_reply = is_alone and (CHANGE not in action.verbs if action.is_technical else BUY in action.verbs)
    text = folded("\n".join([*records, *(call.status.splitlines()[:1] if has_telling_reply else ())]))
    denials = DENIAL.findall(text if action.is_technical else f"{text}\n{call.status}\n{folded(action.text)}")
    return replace(
        action,
        nouns=action.nouns | term_set([DENIAL.sub(" ", text)]),
        lacks=term_set("".join(groups) for groups in denials),
        amounts=action.amounts or (amounts_in(_NUMBER_FIELD.findall(text)) if has_telling_reply else ()),
    )
