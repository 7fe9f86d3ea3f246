"""Codex rollouts as runs: each top-level thread, with the history that it was forked from and its descendants."""

from collections import defaultdict, deque
from collections.abc import Iterator, Mapping, Sequence

from headwater.graph.events import Basis, Event, Link
from headwater.loaders.building.conversation import Conversation
from headwater.loaders.building.team import Team
from headwater.loaders.dialects.codex.items import ordinal
from headwater.loaders.dialects.codex.rollout import Rollout
from headwater.loaders.dialects.codex.thread import CodexThreadReader
from headwater.loaders.records import LoadReport

_MISSING_HISTORY = "the history that this thread continues is in another file, which was not found"


def rollout_events(rollouts: Mapping[str, Rollout], load_report: LoadReport) -> Iterator[Event]:
    reviewed = [rollout for rollout in rollouts.values() if rollout.review_requests]
    children: defaultdict[str | None, list[Rollout]] = defaultdict(list)
    parents: dict[str, str | None] = {}
    for id, rollout in rollouts.items():
        requester = next((other.header.id for other in reviewed if other.review_request(rollout.header)), None)
        parents[id] = rollout.header.parent or requester
        children[parents[id]].append(rollout)
    runs: dict[str, _CodexRun] = {}
    # Threads whose parent is here come last, and are left over only if their parents form a cycle.
    for id in sorted(rollouts, key=lambda id: parents[id] in rollouts):
        has_parent = parents[id] in rollouts
        if not (has_parent and any(id in run.readers for run in runs.values())):
            name = id if has_parent else parents[id] or id
            runs.setdefault(name, _CodexRun(Team(name, "codex", load_report), rollouts, children)).read(rollouts[id])
    for run in runs.values():
        yield from run.team.events()


class _CodexRun:
    def __init__(
        self, team: Team, rollouts: Mapping[str, Rollout], children: Mapping[str | None, Sequence[Rollout]]
    ) -> None:
        self.team, self._rollouts, self._children = team, rollouts, children
        self.readers: dict[str, CodexThreadReader] = {}  # By thread.
        self._turns: dict[str, list[Event]] = {}

    def read(self, root: Rollout) -> None:
        """Read a thread and its descendants, parents first, since a child's brief is in its parent's file."""
        self._read_bases(root)
        waiting: deque[tuple[Rollout, CodexThreadReader | None]] = deque([(root, None)])
        while waiting:
            rollout, parent = waiting.popleft()
            if rollout.header.id not in self.readers:
                conversation = self._open_subagent(rollout, parent) if rollout.header.is_subagent else self.team.main
                reader = self._read_thread(rollout, conversation, parent)
                waiting += [(child, reader) for child in self._children.get(rollout.header.id, ())]

    def _read_bases(self, fork: Rollout) -> None:
        """Add the history that a fork continues, oldest first. Its usage is counted in the runs that it comes from."""
        bases: dict[str, Rollout] = {}
        header = fork.header
        while (base := self._rollouts.get(header.base or "")) and base is not fork and base.header.id not in bases:
            inherited = [record for record in base.records if (ordinal(record) or 0) < header.base_end]
            bases[base.header.id], header = Rollout(inherited, base.header.id), base.header
        for id, base in reversed(bases.items()):
            conversation = self.team.open(id, self.team.main.agent, None)
            self._read_thread(base, conversation, None)
            for event in list(conversation.events.values()):
                conversation.amend(event, usage=None)

    def _read_thread(
        self, rollout: Rollout, conversation: Conversation, parent: CodexThreadReader | None
    ) -> CodexThreadReader:
        header = rollout.header
        if base := self.readers.get(header.base or ""):
            inherited = (Link(link.event) for link in base.checkpoint_at(header.base_end).context)
            conversation.resume([*inherited, *conversation.context])
        elif header.base and header.base_end:
            conversation.add_to_context(
                conversation.add(rollout.records[0], "", withheld=_MISSING_HISTORY, label="history")
            )
        requester = (parent.conversation if parent else self.team.main).agent
        children = [child.header for child in self._children.get(header.id, ())]
        reader = self.readers[header.id] = CodexThreadReader(
            self.team, rollout, conversation, requester, children, self._turns
        )
        reader.read()
        return reader

    def _open_subagent(self, rollout: Rollout, parent: CodexThreadReader | None) -> Conversation:
        header = rollout.header
        task, basis = self.team.registered_task(header.id, header.path), Basis.RECORDED
        if task is None and parent:
            task, basis = parent.infer_task(rollout), Basis.INFERRED
        return self.team.open_worker(header.id, rollout.records[0], task, basis, header.name)
