"""Pairs the steps of two runs by task, agent and content, and by order only as a last resort."""

import re
from collections import defaultdict, deque
from collections.abc import Callable, Hashable, Iterable, Iterator, Sequence

from headwater.graph.diff.normalize import NormalizedRun, agent_role
from headwater.graph.events import Event, Kind
from headwater.graph.grouping import group_by

_MIN_SHARED_WORDS = 0.25  # The share of words that two steps must have in common to be paired on content.
_RAREST_WORDS = 12  # Words looked up for each step. Its commoner words add time, and few new candidates.
_MAX_STEPS_PER_WORD = 30  # A word that more steps than this share does not tell them apart.
_NUMBERED = re.compile(r"[\s_#-]*\d+$")

Steps = Sequence[Event]


def align(good: NormalizedRun, bad: NormalizedRun) -> list[tuple[Event | None, Event | None]]:
    """Return every step once, in the bad run's order. A step of the good run alone follows its predecessor."""
    matches = _Aligner(good, bad).matches()
    partners = {match.id: id for id, match in matches.items()}
    missing: defaultdict[str | None, list[tuple[Event | None, Event | None]]] = defaultdict(list)
    after = None
    for event in good.events:
        if event.id not in partners:
            missing[after].append((event, None))
        elif after is None or bad.run.rank[partners[event.id]] > bad.run.rank[after]:
            after = partners[event.id]
    return missing[None] + [row for event in bad.events for row in [(matches.get(event.id), event), *missing[event.id]]]


def match_candidates(goods: Sequence[frozenset[str]], bads: Iterable[frozenset[str]]) -> Iterator[list[int]]:
    """Yield, for each of `bads`, the indexes of the `goods` that share one of its rarest words."""
    index = defaultdict(list)
    for number, words in enumerate(goods):
        for word in words:
            index[word].append(number)
    for words in bads:
        holders = (index[word] for word in sorted(words) if 0 < len(index.get(word, ())) <= _MAX_STEPS_PER_WORD)
        yield sorted(set().union(*sorted(holders, key=len)[:_RAREST_WORDS]))


class _Aligner:
    """Matches down the delegation tree, so that equal text under different tasks is not paired."""

    def __init__(self, good: NormalizedRun, bad: NormalizedRun) -> None:
        self._good, self._bad = good, bad
        self._shared = _agent_types(good) & _agent_types(bad)
        self._matches: dict[str, Event] = {}
        self._matched_good: set[str] = set()
        self._tasks: deque[tuple[str | None, str | None]] = deque([(None, None)])
        self._steps_by_task = _by_task(good), _by_task(bad)

    def matches(self) -> dict[str, Event]:
        """Return the good run's steps by the ids of the matching steps of the bad run."""
        self._match_subtasks()
        remaining = ([event for events in steps.values() for event in events] for steps in self._steps_by_task)
        self._match(*remaining, by_order=False)
        self._match_subtasks()
        return self._matches

    def _match_subtasks(self) -> None:
        while self._tasks:
            good, bad = self._tasks.popleft()
            self._match(self._steps_by_task[0].get(good, ()), self._steps_by_task[1].get(bad, ()), by_order=True)

    def _match(self, goods: Steps, bads: Steps, *, by_order: bool) -> None:
        good_groups, bad_groups = (group_by(steps, self._group_key) for steps in self._unmatched(goods, bads))
        for group in filter(all, ((steps, bad_groups[key]) for key, steps in good_groups.items())):
            self._by_key(*group, _text_and_results)
            self._by_key(*self._unmatched(*group), lambda side, event: side.texts[event.id])
            self._by_content(*self._unmatched(*group))
            if by_order or group[0][0].kind is Kind.CONFIG:
                self._by_order(*group)

    def _group_key(self, event: Event) -> Hashable:
        """Return the key that steps must share to match. Agents in only one run share a key: one may be renamed."""
        sender, recipient = (
            agent_type if (agent_type := _agent_type(name or "")) in self._shared else None
            for name in (event.agent, event.to)
        )
        if event.kind is Kind.CONFIG:
            return event.kind, event.key, _agent_type(event.subject or "") if event.key else sender
        if event.kind is Kind.TASK:
            return event.kind, sender, recipient
        kind = Kind.MESSAGE if event.kind is Kind.OUTPUT else event.kind
        return kind, sender, event.tool, event.key, bool(event.aside)

    def _unmatched(self, goods: Steps, bads: Steps) -> tuple[Steps, Steps]:
        left = [event for event in goods if event.id not in self._matched_good]
        return left, [event for event in bads if event.id not in self._matches]

    def _by_key(self, goods: Steps, bads: Steps, key: Callable[[NormalizedRun, Event], Hashable]) -> None:
        waiting = group_by(reversed(goods), lambda event: key(self._good, event))
        for event in bads:
            if same := waiting[key(self._bad, event)]:
                self._pair(same.pop(), event)

    def _by_content(self, goods: Steps, bads: Steps) -> None:
        good_words, bad_words = [self._good.anchors[e.id] for e in goods], [self._bad.anchors[e.id] for e in bads]
        scored = [
            (-_dice_coefficient(good_words[good], bad_words[bad]), abs(good - bad), good, bad)
            for bad, candidates in enumerate(match_candidates(good_words, bad_words))
            for good in candidates
        ]
        for score, _, good, bad in sorted(scored):
            both_unmatched = goods[good].id not in self._matched_good and bads[bad].id not in self._matches
            if both_unmatched and -score >= _MIN_SHARED_WORDS:
                self._pair(goods[good], bads[bad])

    def _by_order(self, goods: Steps, bads: Steps) -> None:
        """Pair the unmatched steps between two paired steps, starting from the end, where an agent's answer is."""
        gaps: defaultdict[str | None, list[Event]] = defaultdict(list)
        before = None
        for event in goods:
            if event.id in self._matched_good:
                before = event.id
            else:
                gaps[before].append(event)
        before, placed = None, []
        for event in bads:
            if event.id in self._matches:
                before = self._matches[event.id].id
            else:
                placed.append((event, gaps[before]))
        for event, gap in reversed(placed):
            if gap:
                self._pair(gap.pop(), event)
        if all(len(left) == 1 for left in self._unmatched(goods, bads)):
            self._pair(*(left[0] for left in self._unmatched(goods, bads)))

    def _pair(self, good: Event, bad: Event) -> None:
        results = zip(self._good.results.get(good.id, ()), self._bad.results.get(bad.id, ()), strict=False)
        for good_step, bad_step in [(good, bad), *results]:
            self._matches[bad_step.id] = good_step
            self._matched_good.add(good_step.id)
        self._tasks.append((good.id, bad.id))


def _dice_coefficient(one: frozenset[str], other: frozenset[str]) -> float:
    return 2 * len(one & other) / (len(one) + len(other))


def _agent_types(side: NormalizedRun) -> set[str]:
    return {_agent_type(name) for event in side.events for name in (event.agent, event.to) if name}


def _agent_type(agent: str) -> str:
    """Return an agent's name without its instance id or number, which depends on the order of starting."""
    return _NUMBERED.sub("", agent_role(agent)).casefold()


def _by_task(side: NormalizedRun) -> dict[str | None, list[Event]]:
    """Return the steps by the id of their task. Tool results are left out, since they are paired with their calls."""
    steps = (event for event in side.events if not side.call_of(event))
    return group_by(steps, lambda e: task.id if (task := side.run.parent(e.id)) and task.run == side.run.id else None)


def _text_and_results(side: NormalizedRun, event: Event) -> Hashable:
    """Return a key under which a retried call matches the attempt that ended the same way."""
    return event.agent, *(side.texts[step.id] for step in (event, *side.results.get(event.id, ())))
