"""The history of memory writes: which write a read returned, and which writes replaced that one."""

from bisect import bisect_left, bisect_right
from collections import defaultdict
from collections.abc import Iterable, Sequence
from functools import cached_property, lru_cache

from headwater.graph.claims.similarity import jaccard, similarity
from headwater.graph.events import Event, Kind
from headwater.graph.grouping import group_by
from headwater.graph.memory_access import Address, TimeOrder, address, is_deletion, memory_text, precedes, time_order
from headwater.graph.text.statements import Statement, statements
from headwater.graph.thresholds import MATCH_THRESHOLD

_MAX_VERSIONS = 32  # Versions compared with one read, so that a long history does not cost quadratic time.
_RAREST_ANCHORS = 3  # A quote keeps nearly all anchors, so its write is found under one of the rarest few.
# A quote shares at least this many anchors, and these shares of the shorter statement and of the longer one.
_QUOTE_ANCHORS, _QUOTE_SHARE_OF_SHORTER, _QUOTE_SHARE_OF_LONGER = 3, 0.8, 0.5


class MemoryHistory:
    """An index of writes, oldest first. Any event that sets `supersedes` counts as a write."""

    def __init__(self, events: Iterable[Event]) -> None:
        self.writes = sorted((e for e in events if e.kind is Kind.MEMORY_WRITE or e.supersedes), key=time_order)
        self._stored = [write for write in self.writes if write.kind is Kind.MEMORY_WRITE and not write.failed]
        keyed = [write for write in self._stored if write.key]
        self._by_key = group_by(keyed, lambda write: write.key)
        self._by_subject = group_by(keyed, lambda write: (write.key, write.subject))
        self._by_id = group_by(self.writes, lambda write: write.id)
        self._by_address = {address(write): write for write in reversed(self.writes)}

    def versions(self, of: Event, before: Event) -> list[Event]:
        """Return the latest writes under the key of `of` that are not known to follow `before`, newest first."""
        return _latest_before(self._writes_for(of), before)

    def with_id(self, id: str, before: Event) -> list[Event]:
        """Return the latest writes with an id, which several runs may use, newest first."""
        return _latest_before(self._by_id.get(id, ()), before)

    def quoted_by(self, read: Event) -> list[Event]:
        """Return, for each statement in a read, the newest write that holds the statement."""
        found: dict[TimeOrder, Event] = {}
        for statement in _statements(memory_text(read)):
            postings = filter(None, map(self._by_anchor.get, sorted(statement.anchors)))
            rarest = sorted(postings, key=len)[:_RAREST_ANCHORS]
            candidates = {time_order(write): write for holders in rarest for write in _latest_before(holders, read)}
            scored = [
                (_quote_score(statement, old), order)
                for order, write in candidates.items()
                for old in _statements(memory_text(write))
            ]
            share, order = max(scored, default=(0, time_order(read)))
            if share:
                found[order] = candidates[order]
        return list(found.values())

    def superseded_by(self, write: Event) -> Event | None:
        """Return the write that `write.supersedes` names: in the same run, else the last with that id and key."""
        name = write.supersedes or ""
        run, _, id = name.rpartition("/")
        for old in (self._by_address.get((write.run, name)), self._by_address.get((run, id))):
            if old and address(old) != address(write):
                return old
        same_id = self._by_id.get(name, ())
        if len(same_id) == 1 and same_id[0].run != write.run:
            return same_id[0]
        earlier = _latest_before(same_id, write)
        return next((old for old in earlier if old.key == write.key and old.run != write.run), None)

    def replacements(self, old: Event, before: Event) -> list[Event]:
        """Return the writes that had replaced `old` by that point, by naming it or by taking its key, oldest first."""
        chain = [old]
        for link in chain:
            if len(chain) <= _MAX_VERSIONS:
                chain += [new for new in self._successors.get(address(link), ()) if new not in chain]
        same_key = [new for new in self.versions(old, before) if precedes(old, new) and new.subject == old.subject]
        later = {time_order(new): new for new in (*chain[1:], *same_key) if not precedes(before, new)}
        return [later[order] for order in sorted(later)]

    def _writes_for(self, event: Event) -> Sequence[Event]:
        """Return the writes under an event's key for its subject, else for no subject; all if it has no subject."""
        if event.subject is None:
            return self._by_key.get(event.key, ())
        return self._by_subject.get((event.key, event.subject)) or self._by_subject.get((event.key, None), ())

    @cached_property
    def _successors(self) -> dict[Address | None, list[Event]]:
        superseding = (write for write in self.writes if write.supersedes and not write.failed)
        return group_by(superseding, lambda write: address(old) if (old := self.superseded_by(write)) else None)

    @cached_property
    def _by_anchor(self) -> dict[str, list[Event]]:
        holders = defaultdict(list)
        for write in self._stored:
            for anchor in _anchors(write):
                holders[anchor].append(write)
        return holders


def returns_exactly(read: Event, write: Event) -> bool:
    """Return whether a read holds exactly what was written, or holds only the key."""
    if read.value is not None and write.value is not None:
        return read.value == write.value
    return not memory_text(read) or memory_text(read).split() == memory_text(write).split()


def version_read(read: Event, versions: Sequence[Event]) -> Event | None:
    """Return the version that a read returned, or None if it contradicts them all. `versions` are newest first."""
    subject_is_unknown = not read.subject and not memory_text(read)
    if subject_is_unknown and len({write.subject for write in versions}) > 1:
        return None
    found = next((write for write in versions if returns_exactly(read, write)), None)
    if found is None:
        words, values = _anchors(read), _statements(memory_text(read))
        agreeing = (write for write in versions if _values_agree(values, _statements(memory_text(write))))
        similar = [write for write in agreeing if words & _anchors(write) or not memory_text(write)]
        found = max(similar, key=lambda write: jaccard(words, _anchors(write)), default=None)
    return None if found is None or is_deletion(found) else found


def _latest_before(writes: Sequence[Event], before: Event) -> list[Event]:
    """Return the latest writes that are not known to follow `before`, newest first.

    Writes without a time sort first, and cannot be ordered against an event in another file.
    """
    end = bisect_left(writes, time_order(before), key=time_order)
    if before.time:
        limit = min(len(writes), end + _MAX_VERSIONS)
        end = bisect_right(writes, before.time, end, limit, key=lambda write: time_order(write)[0])
    elif not end or (writes and writes[-1].time):
        end = len(writes)
    candidates = reversed(writes[max(0, end - 2 * _MAX_VERSIONS) : end])
    return [write for write in candidates if write is not before and not precedes(before, write)][:_MAX_VERSIONS]


@lru_cache(maxsize=1024)
def _statements(text: str) -> list[Statement]:
    return statements(text)


def _anchors(event: Event) -> frozenset[str]:
    return frozenset(anchor for statement in _statements(memory_text(event)) for anchor in statement.anchors)


def _values_agree(read: Iterable[Statement], written: Iterable[Statement]) -> bool:
    """Return whether the values of one text are all in the other."""
    one, other = ({value.key for statement in text for value in statement.values} for text in (read, written))
    return one <= other or other <= one


def _quote_score(read: Statement, written: Statement) -> float:
    """Return the share of anchors that two statements have in common, or 0 if too few for a quote."""
    one, other = read.anchors, written.anchors
    shorter, longer = sorted((len(one), len(other)))
    close = len(one & other) >= max(_QUOTE_ANCHORS, _QUOTE_SHARE_OF_SHORTER * shorter, _QUOTE_SHARE_OF_LONGER * longer)
    is_quote = close and _values_agree([read], [written]) and similarity(written, read) >= MATCH_THRESHOLD
    return jaccard(one, other) if is_quote else 0
