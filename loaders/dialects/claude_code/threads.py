"""The records of one Claude Code session, sorted into the main thread and those of its sub-agents."""

from collections import defaultdict
from collections.abc import Iterable
from dataclasses import dataclass, field
from pathlib import PurePath
from typing import Any

from headwater.graph import lazy_networkx as nx
from headwater.loaders.fields import mapping, name_in
from headwater.loaders.records import LoadReport, Record, RecordStatus
from headwater.loaders.sources.source import Source
from headwater.loaders.values import as_text

MAIN_THREAD = ""


@dataclass(slots=True)
class AgentThread:
    """The records of one agent."""

    records: list[Record] = field(default_factory=list)
    sidecar: dict[str, Any] = field(default_factory=dict)  # The content of its `.meta.json` file.
    results: list[Record] = field(default_factory=list)  # From a workflow's journal.
    workflow: str | None = None


class SessionThreads:
    """A session's threads, by the id of the agent or, in `stream-json`, of the call that started it."""

    def __init__(self) -> None:
        self.threads: defaultdict[str, AgentThread] = defaultdict(AgentThread)
        self.teammates: set[str | None] = set()  # Those that this session started.
        self.is_stream = False
        self._progress_copies: defaultdict[str, list[Record]] = defaultdict(list)

    def add_transcript(self, source: Source, teammate: str | None = None) -> None:
        path = PurePath(source.name)
        owner = _agent_id(path) if path.name.startswith("agent-") else teammate
        thread_by_uuid: dict[str | None, str] = {}
        for record in _parents_first(source.records()):
            entry, thread = record.value, owner or MAIN_THREAD
            if entry.get("isSidechain"):
                # The oldest versions write sub-agents into the main file, with nothing but their own chain of records.
                uuid = name_in(entry, "uuid") or MAIN_THREAD
                thread = name_in(entry, "agentId") or owner or thread_by_uuid.get(name_in(entry, "parentUuid")) or uuid
                thread_by_uuid[uuid] = thread
            self.threads[thread].records.append(record)
            if path.parent.parent.name == "workflows":
                self.threads[thread].workflow = path.parent.name
            self.teammates.add(spawned_teammate(entry))
            progress = mapping(entry.get("data"))
            if (agent := name_in(progress, "agentId")) and (copy := mapping(progress.get("message"))):
                self._progress_copies[agent].append(Record(copy, record.place))

    def add_stream(self, records: Iterable[Record]) -> None:
        self.is_stream = True
        for record in records:
            is_message = record.value.get("type") in ("user", "assistant")
            caller = name_in(record.value, "parent_tool_use_id") if is_message else None
            self.threads[caller or MAIN_THREAD].records.append(record)

    def add_sidecar(self, source: Source) -> None:
        for record in source.records():
            if thread := self.threads.get(_agent_id(PurePath(source.name))):
                thread.sidecar = record.value
                source.load_report.mark(record.place, RecordStatus.MERGED)

    def add_journal(self, source: Source) -> None:
        for record in source.records():
            if "result" in record.value and (thread := self.threads.get(as_text(record.value.get("agentId")))):
                thread.results.append(record)

    def use_progress_copies(self, load_report: LoadReport) -> None:
        """Make a thread of the `progress` records that repeat a sub-agent's work, where its own file is missing."""
        for agent, copies in self._progress_copies.items():
            if agent not in self.threads:
                self.threads[agent].records = copies
                continue
            for copy in copies:
                load_report.mark(copy.place, RecordStatus.MERGED)


def result_details(entry: dict[str, Any]) -> dict[str, Any]:
    """Return what Claude Code notes beside a tool result. The model does not see it."""
    return mapping(entry.get("toolUseResult") or entry.get("tool_use_result"))


def spawned_teammate(entry: dict[str, Any]) -> str | None:
    """Return the id of the teammate whose start a tool result confirms."""
    details = result_details(entry)
    return name_in(details, "agent_id") if details.get("status") == "teammate_spawned" else None


def _agent_id(path: PurePath) -> str:
    return path.name.removeprefix("agent-").partition(".")[0]


def _parents_first(records: list[Record]) -> list[Record]:
    """Return the records in the file's order, unless `parentUuid` shows that the order was lost."""
    index: dict[str | None, int] = {}
    for number, record in enumerate(records):
        index.setdefault(name_in(record.value, "uuid") or "", number)
    parents = (index.get(name_in(record.value, "parentUuid", "logicalParentUuid")) for record in records)
    edges = [(parent, child) for child, parent in enumerate(parents) if parent is not None]
    if all(parent < child for parent, child in edges):
        return records
    graph: nx.DiGraph[int] = nx.DiGraph(edges)
    graph.add_nodes_from(range(len(records)))
    if not nx.is_directed_acyclic_graph(graph):
        return records
    order = nx.lexicographical_topological_sort(graph, lambda n: (as_text(records[n].value.get("timestamp")), n))
    return [records[number] for number in order]
