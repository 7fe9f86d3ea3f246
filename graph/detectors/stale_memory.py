"""The use of a remembered fact that had already been superseded."""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property

from headwater.graph.claims import Claim
from headwater.graph.events import Basis, Event, Kind
from headwater.graph.findings import Cause, Fault, Finding, NotAssessed, Ref, Severity
from headwater.graph.likeness import SAME, anchors, likeness
from headwater.graph.lineage import Lineage
from headwater.graph.memory import Memory, deletes, precedes, recalls, wording
from headwater.graph.outdating import Change, change, conflict, names_in
from headwater.graph.run import Run

_NEAREST = 16  # How many of the findings that share a word with a memory are compared with it.


@dataclass(frozen=True, slots=True)
class _Recall:
    """A memory entering the run. `write` is None where it is not on record; `read` is any event that names it."""

    write: Event | None
    read: Event

    @property
    def memory(self) -> Event:
        return self.write if self.write and wording(self.write) else self.read


@dataclass(frozen=True, slots=True)
class _Outdated:
    change: Change
    by: Event
    proven: bool


def detect(lineage: Lineage) -> Iterator[Finding | NotAssessed]:
    recalled = list(_recalls(lineage.run))
    if not recalled:
        return
    judge, told = _Judge(lineage), set()
    for recall in recalled:
        for outdated in judge.outdated(recall):
            uses = [use for use in judge.uses(recall, outdated) if use not in told]
            told.update(uses)
            if uses:
                yield _finding(lineage.run, recall, outdated, uses)
    if unknown := tuple(r.read.id for r in recalled if r.write is None and r.read.kind is Kind.MEMORY_READ):
        reason = "the writes behind some memory reads are not on record, so their age is unknown"
        yield NotAssessed(lineage.run.id, reason, Fault.STALE_MEMORY, unknown)


def _recalls(run: Run) -> Iterator[_Recall]:
    writes = {event.id: event for event in run.ordered if event.kind is Kind.MEMORY_WRITE}
    for event in run.events:
        inputs = run.inputs[event.id].items() if writes else ()
        read = [writes[id] for id, basis in inputs if id in writes and basis is not Basis.ADJACENT]
        if event.kind is not Kind.MEMORY_WRITE:
            yield from (_Recall(write, event) for write in read)
        if not read and event.kind is Kind.MEMORY_READ and wording(event) and not event.failed:
            yield _Recall(None, event)


class _Judge:
    def __init__(self, lineage: Lineage) -> None:
        self._lineage, self._run = lineage, lineage.run
        self._memory = Memory(self._run.ordered)
        self._changes: dict[tuple[str, str], list[Change]] = {}

    def outdated(self, recall: _Recall) -> Iterator[_Outdated]:
        """Each way in which the memory was overtaken, the best evidenced first."""
        yield from sorted(self._rewritten(recall), key=lambda found: not found.proven)
        yield from self._contradicted(recall)

    def uses(self, recall: _Recall, outdated: _Outdated) -> list[Claim]:
        """The tellings of the old fact from the first that came after its replacement."""
        found, tellers = [], {recall.read.id}
        for claim in self._holding(outdated.change):
            event = claim.event
            if not (self._run.reaches(recall.read.id, event.id) and self._tells(claim, outdated.change, tellers)):
                continue
            tellers.add(event.id)
            if found or (self._before(outdated.by, event) and not self._restored(recall, outdated, event)):
                found.append(claim)
        return found

    def _tells(self, claim: Claim, change: Change, tellers: set[str]) -> bool:
        event = claim.event
        if event.by_human or event.kind in (Kind.MEMORY_READ, Kind.TOOL_RESULT, Kind.CONFIG) or event.supersedes:
            return False
        if not change.ignored_by(claim.said) or change.noticed_in([c.said for c in self._lineage.claims(event.id)]):
            return False
        trail = self._lineage.trail(claim)
        if any(_is_evidence(told.event) and change.ignored_by(told.said) for told in self._own(trail)):
            return False  # The run had the same from a source of its own.
        alike = likeness(change.old.said, claim.said) >= SAME or any(told is change.old for told in trail)
        handed = event.id in tellers or not tellers.isdisjoint(self._run.inputs[event.id])
        return alike or (change.in_values and handed and bool(change.old.said.terms & claim.said.terms))

    def _own(self, claims: Sequence[Claim]) -> Iterator[Claim]:
        """Those of this run that came after the last memory among them."""
        for claim in reversed(claims):
            if claim.event.run != self._run.id or claim.event.kind is Kind.MEMORY_WRITE:
                return
            yield claim

    def _rewritten(self, recall: _Recall) -> Iterator[_Outdated]:
        old, end = recall.memory, self._run.events[-1]
        newer = self._memory.replacements(recall.write, end) if recall.write else self._memory.versions(old, old)[:1]
        for new in newer:
            declared = recall.write is not None and new.supersedes is not None
            shared = new.run == self._run.id or old.run != self._run.id  # Or two runs may each have had a store.
            for found in self._changed(old, new) if declared or shared else ():
                valued = old.value is not None and new.value is not None and old.value != new.value
                alike = found.new is not None and likeness(found.old.said, found.new.said) >= SAME
                reworded = not found.in_values and found.old.said.values and not (found.gone & _keys(found.old))
                plain = (found.in_values and (alike or declared)) or valued or (declared and not reworded)
                if plain or alike or declared:
                    yield _Outdated(found, new, proven=plain and found.new is not None)

    def _changed(self, old: Event, new: Event) -> list[Change]:
        if (old.id, new.id) not in self._changes:
            before, after = self._lineage.claims(old.id), () if deletes(new) else self._lineage.claims(new.id)
            kept = {claim.said.text for claim in after}
            changes = (change(claim, before, after) for claim in before if claim.said.text not in kept)
            self._changes[old.id, new.id] = [found for found in changes if found]
        return self._changes[old.id, new.id]

    def _restored(self, recall: _Recall, outdated: _Outdated, use: Event) -> bool:
        """Whether the memory had been put back as it was before the use."""
        newer = self._memory.replacements(recall.write, use) if recall.write else []
        if not newer or newer[-1] is outdated.by or self._before(newer[-1], outdated.by):
            return False
        return all(found.old is not outdated.change.old for found in self._changed(recall.memory, newer[-1]))

    def _contradicted(self, recall: _Recall) -> Iterator[_Outdated]:
        """What this run found out afresh about the same thing."""
        memory = recall.memory
        remembered = self._lineage.claims(memory.id)
        for old in (claim for claim in remembered if claim.said.values):
            near = {c: None for term in sorted(old.said.terms) for c in self._evidence.get(term, ())[-_NEAREST:]}
            for new in sorted(near, key=lambda claim: self._run.rank[claim.event.id]):
                newer = recall.write is None or self._before(recall.write, new.event)
                found = conflict(old, new) if newer and likeness(old.said, new.said) >= SAME else None
                if found and self._same_subject(memory, new.event) and not self._confirms(new.event, found):
                    yield _Outdated(found, new.event, proven=found.gone.isdisjoint(_names(old)))

    def _confirms(self, event: Event, found: Change) -> bool:
        return any(found.gone & anchors(c.said) for c in self._lineage.claims(event.id) if c is not found.new)

    def _same_subject(self, memory: Event, finding: Event) -> bool:
        """A lookup of another supplier has the same fields and other values."""
        context = [finding, *(self._run[id] for id in self._run.inputs[finding.id])]
        context = [event for event in context if event is finding or event.kind is Kind.TOOL_CALL]
        ours = names_in(self._lineage.claims(memory.id)) | ({memory.subject.casefold()} if memory.subject else set())
        text = " ".join(event.text for event in context).casefold()
        if any(name in text for name in ours):
            return True
        theirs = names_in([claim for event in context for claim in self._lineage.claims(event.id)])
        known = f"{wording(memory)} {memory.key} {memory.subject}".casefold()
        return any(word in known for name in theirs for word in name.split()[:1]) or not (ours or theirs)

    def _before(self, earlier: Event, later: Event) -> bool:
        if earlier.run == later.run:
            return self._run.rank[earlier.id] < self._run.rank[later.id]
        return precedes(earlier, later) or self._run.reaches(earlier.id, later.id)

    def _holding(self, change: Change) -> list[Claim]:
        words = change.gone or anchors(change.old.said)
        found = {claim: None for anchor in sorted(words) for claim in self._index.get(anchor, ())}
        return sorted(found, key=lambda claim: (self._run.rank[claim.event.id], claim.said.start))

    @cached_property
    def _index(self) -> dict[str, list[Claim]]:
        return self._by_anchor([event for event in self._run.events if event.kind is not Kind.TOOL_RESULT])

    @cached_property
    def _evidence(self) -> dict[str, list[Claim]]:
        return self._by_anchor([event for event in self._run.events if _is_evidence(event)])

    def _by_anchor(self, events: Sequence[Event]) -> dict[str, list[Claim]]:
        index = defaultdict(list)
        for claim in (claim for event in events for claim in self._lineage.claims(event.id)):
            for anchor in anchors(claim.said):
                index[anchor].append(claim)
        return index


def _is_evidence(event: Event) -> bool:
    return event.by_human or (event.kind is Kind.TOOL_RESULT and not event.failed and not recalls(event))


def _keys(claim: Claim) -> set[str]:
    return {value.key for value in claim.said.values}


def _names(claim: Claim) -> set[str]:
    return {value.key for value in claim.said.values if value.text.casefold() in names_in([claim])}


def _finding(run: Run, recall: _Recall, outdated: _Outdated, uses: Sequence[Claim]) -> Finding:
    found, use = outdated.change, uses[0]
    way = {event.id: event for event in (recall.write, recall.read) if event and event is not use.event}
    verb = "deleted it" if deletes(outdated.by) else "dropped it"
    instead = f"recorded “{found.new.said.text}”" if found.new else verb
    return Finding(
        run=run.id,
        kind=Fault.STALE_MEMORY,
        severity=Severity.of(proven=outdated.proven, reaches_output=any(use.event is run.output for use in uses)),
        summary=f"{use.event.agent} used {_aged(recall.write, use.event)}, “{found.old.said.text}”, "
        f"after {outdated.by.agent} had {instead}",
        cause=Cause.BAD_CONTEXT,
        origin=_marked(found.new, found.fresh) if found.new else Ref.to(outdated.by),
        hops=tuple(_marked(found.old, found.gone) if e is found.old.event else Ref.to(e) for e in way.values()),
        at=_marked(use, found.gone),
        repeats=tuple(_marked(later, found.gone) for later in uses[1:]),
    )


def _aged(write: Event | None, use: Event) -> str:
    days = (use.time - write.time).days if write and write.time and use.time else 0
    return f"a memory {days} days old" if days > 1 else "a memory"


def _marked(claim: Claim, keys: frozenset[str]) -> Ref:
    return claim.ref(*(value.text for value in claim.said.values if value.key in keys))
