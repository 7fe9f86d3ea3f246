"""A LangGraph thread as events. A node's writes are its output, and the writes that triggered it are its inputs."""

from dataclasses import dataclass, field, replace

from headwater.graph.events import Basis, Event, Kind, Link
from headwater.loaders.building.calls import CallTracker
from headwater.loaders.building.event_builder import USER, AgentContext, EventBuilder, Inputs
from headwater.loaders.building.prompts import PromptLinker
from headwater.loaders.dialects.langgraph.checkpoints import ERROR, RESUME, START, GraphCheckpoint, NodeRun
from headwater.loaders.dialects.langgraph.updates import messages_of, texts_of
from headwater.loaders.messages import text_patterns
from headwater.loaders.messages.model import Message, Role
from headwater.loaders.records import LoadReport
from headwater.loaders.spans import langgraph_nodes as nodes
from headwater.loaders.values import as_text

PendingInputs = dict[str, Inputs]  # The inputs that wait for each node. Under "" are those that triggered none.

_MIN_COPY_BYTES = 24  # Two nodes may well write the same shorter text.


@dataclass(slots=True)
class _ActiveNode:
    checkpoint: GraphCheckpoint
    node_run: NodeRun
    context: AgentContext
    inputs: Inputs
    since: int  # How many events there were when it began.
    written: Inputs = field(default_factory=dict)


class ThreadConverter:
    def __init__(self, run: str, checkpoints: list[GraphCheckpoint], load_report: LoadReport) -> None:
        self._checkpoints, self._load_report = checkpoints, load_report
        self._builder = EventBuilder(run, checkpoints[0].record)
        self._calls = CallTracker(self._builder)
        self._prompts = PromptLinker(self._builder, self._calls)
        self._nodes = {node_run.node for checkpoint in checkpoints for node_run in checkpoint.node_runs.values()}
        self._names = {checkpoint.namespace: checkpoint.speaker for checkpoint in checkpoints if checkpoint.speaker}
        self._pending: dict[tuple[str, str], PendingInputs] = {}  # As each checkpoint left them.
        self._active: dict[str, list[_ActiveNode]] = {}  # By namespace.
        self._graphs: dict[str, AgentContext] = {}
        self._seen: dict[str, Inputs] = {}  # By the message's id.

    def events(self) -> list[Event]:
        worked = {(checkpoint.namespace, checkpoint.id) for checkpoint in self._checkpoints if checkpoint.node_runs}
        for checkpoint in self._checkpoints:
            self._builder.move(checkpoint.record, checkpoint.time)
            self._finish_namespace(checkpoint.namespace)
            pending = dict(self._pending.get((checkpoint.namespace, checkpoint.parent_id), {}))
            if (checkpoint.namespace, checkpoint.parent_id) not in worked and checkpoint.metadata.get(
                "source"
            ) != "input":
                pending[""] = pending.get("", {}) | self._add_from_state(checkpoint)
            self._active[checkpoint.namespace] = [
                self._begin(checkpoint, node_run, pending) for node_run in checkpoint.node_runs.values()
            ]
            taken = (
                {"", *(node_run.node for node_run in checkpoint.node_runs.values())} if checkpoint.node_runs else set()
            )
            self._pending[checkpoint.namespace, checkpoint.id] = {
                node: inputs for node, inputs in pending.items() if node not in taken
            }
        self._finish_namespace("")
        return self._builder.finish()

    def _caller(self, namespace: str) -> _ActiveNode | None:
        """Return the node that runs a subgraph. The namespace ends in `node:task`, and a number if it runs several."""
        parts = [part for part in namespace.split("|") if not part.isdecimal()] or [""]
        node, _, id = parts[-1].partition(":")
        outer = self._active.get(namespace.rpartition(parts[-1])[0].rstrip("|"), ()) if node else ()
        return next((each for each in outer if (each.node_run.id == id if id else each.node_run.node == node)), None)

    def _graph(self, checkpoint: GraphCheckpoint) -> AgentContext:
        """Return the agent that a graph's model and tool nodes belong to."""
        if checkpoint.namespace not in self._graphs:
            caller = self._caller(checkpoint.namespace)
            name = nodes.agent_at(
                [*nodes.nodes_in(checkpoint.namespace), START], self._names.get(checkpoint.namespace, "")
            )
            if caller and nodes.runs_tools(caller.node_run.node):
                context = self._worker(caller, name)
            else:
                context = caller.context if caller else self._builder.enter(name or "agent", self._graphs.get(""))
            self._graphs[checkpoint.namespace] = context
        return self._graphs[checkpoint.namespace]

    def _worker(self, caller: _ActiveNode, name: str) -> AgentContext:
        results = [message for write in caller.node_run.writes for message in messages_of(write) if message.call_id]
        tracked = self._calls.answered_by("", results[0]) if len(results) == 1 else None
        context = AgentContext(name or (tracked.call.tool if tracked else "sub-agent"), answers_caller=True)
        return self._calls.delegate(tracked, context) if tracked else context

    def _begin(self, checkpoint: GraphCheckpoint, node_run: NodeRun, pending: PendingInputs) -> _ActiveNode:
        graph, builder = self._graph(checkpoint), self._builder
        near = [pending.get("", {})] if node_run.node in pending else pending.values()
        inputs = {id: Basis.ADJACENT for waiting in near for id in waiting} | pending.get(node_run.node, {})
        if node_run.node == START and (caller := self._caller(checkpoint.namespace)) and not graph.answers_caller:
            inputs = dict.fromkeys(caller.inputs, Basis.ADJACENT) | inputs
        for write in (write for write in node_run.writes if write.channel == RESUME and isinstance(write.value, list)):
            builder.record = write.record
            inputs[builder.add(Kind.MESSAGE, USER, "\n".join(map(as_text, write.value)), inputs)] = Basis.RECORDED
        context = graph
        if not nodes.is_internal(node_run.node):
            context = builder.enter(nodes.agent_at([*nodes.nodes_in(checkpoint.namespace), node_run.node]), graph)
            context.answers_caller = graph.answers_caller
        return _ActiveNode(checkpoint, node_run, context, inputs, len(builder.events))

    def _finish_namespace(self, namespace: str) -> None:
        """Finish a graph's node runs at its next checkpoint, and those that their subgraphs left open."""
        for inner in sorted((ns for ns in self._active if ns.startswith(namespace)), key=len, reverse=True):
            for active in self._active.pop(inner):
                (self._start if active.node_run.node == START else self._finish)(active)
                pending = self._pending[inner, active.checkpoint.id]
                for node in active.node_run.targets or [""]:
                    pending[node] = pending.get(node, {}) | (active.written or active.inputs)

    def _start(self, active: _ActiveNode) -> None:
        """Add a graph's input: the user's request, or the prompt that a node gave to its subgraph."""
        context, builder, writes = active.context, self._builder, active.node_run.state_writes
        given = [replace(message, record=write.record) for write in writes for message in messages_of(write)]
        if text := "\n\n".join(text for write in writes for text in texts_of(write, ())):
            given.append(Message(Role.USER, text, record=writes[0].record))
        if not active.checkpoint.namespace and given and given[-1].role is Role.USER:
            request = given.pop()
            inputs = active.inputs | self._history(context, given)
            builder.record = request.record or builder.record
            id = builder.add(Kind.TASK, USER, request.text, inputs)
            context.task, context.briefed = Link(id), True
            active.written = self._seen[request.id] = {id: Basis.RECORDED}
        else:
            active.written = active.inputs | self._history(context, given)
        self._add_withheld(active)

    def _history(self, context: AgentContext, messages: list[Message]) -> Inputs:
        known = {id: Basis.RECORDED for m in messages if m.id for id in self._seen.get(m.id, ())}
        return known | self._prompts.link(context, [m for m in messages if not m.id or m.id not in self._seen], known)

    def _finish(self, active: _ActiveNode) -> None:
        builder = self._builder
        for write in active.node_run.state_writes:
            builder.record = write.record
            for message in text_patterns.expand_patterns(messages_of(write), fresh=True):
                if not message.id or message.id not in self._seen:
                    self._seen[message.id] = self._message(active, message)
                self._record_written(active, self._seen[message.id])
        texts = {text: write.record for write in active.node_run.state_writes for text in texts_of(write, self._nodes)}
        new = [text for text in texts if not self._earlier_copy(active, text)]
        if new:
            builder.record = texts[new[0]]
            self._record_written(active, self._say(active, Message(Role.ASSISTANT, "\n\n".join(new))))
            for text in new if len(new) > 1 else ():
                builder.quotes.add(active.context.last or "", text)
        for write in active.node_run.writes:
            if write.channel == ERROR and not write.withheld:
                builder.record = write.record
                self._record_written(
                    active, {builder.add_failure(active.context, as_text(write.value), active.inputs): Basis.RECORDED}
                )
        self._add_withheld(active)

    def _add_withheld(self, active: _ActiveNode) -> None:
        for write in [write for write in active.node_run.writes if write.withheld][:1]:
            self._builder.record = write.record
            self._record_written(
                active,
                {self._builder.add_message(active.context, "", active.inputs, withheld=write.withheld): Basis.RECORDED},
            )

    def _record_written(self, active: _ActiveNode, made: Inputs) -> None:
        """Note events as the node's output, but not the older ones of a state that it only handed back."""
        active.written |= {id: Basis.RECORDED for id in made if self._builder.position(id) > active.since}

    def _message(self, active: _ActiveNode, message: Message) -> Inputs:
        context = active.context
        if message.role in (Role.SYSTEM, Role.DOCUMENT, Role.MEMORY):
            return self._prompts.link(context, [message])
        if message.role is Role.TOOL:
            tracked = self._calls.answered_by(context.agent, message)
            return {self._calls.close(context, tracked, message, active.inputs): Basis.RECORDED}
        calls = tuple(call for call in message.calls if not (call.id and self._calls.find(context.agent, call)))
        copy = self._earlier_copy(active, message.text)
        return copy | self._say(active, replace(message, text="" if copy else message.text, calls=calls))

    def _earlier_copy(self, active: _ActiveNode, text: str) -> Inputs:
        """Return the event that has this text already. Nodes often write what a subgraph or an earlier node wrote."""
        holders = self._builder.quotes.exact(text)[-1:]
        if not holders or (self._builder.position(holders[0]) <= active.since and len(text.encode()) < _MIN_COPY_BYTES):
            return {}
        self._record_written(active, dict.fromkeys(holders, Basis.RECORDED))
        return {holders[0]: Basis.RECORDED}

    def _say(self, active: _ActiveNode, message: Message) -> Inputs:
        context = active.context
        own = (
            {context.last: Basis.ADJACENT}
            if context.last and self._builder.position(context.last) > active.since
            else {}
        )
        return dict.fromkeys(
            self._calls.add_reply(context, message, own | active.inputs | active.written), Basis.RECORDED
        )

    def _add_from_state(self, checkpoint: GraphCheckpoint) -> Inputs:
        """Add what only the state holds, as with `durability="exit"` or a pruned table. A key stands for its author."""
        builder, before = self._builder, len(self._builder.events)
        inputs: Inputs = {}
        for write in checkpoint.values:
            inputs |= self._history(self._graph(checkpoint), list(messages_of(write)))
            for text in (text for text in texts_of(write, self._nodes) if not builder.quotes.exact(text)):
                near = dict.fromkeys(builder.recent, Basis.ADJACENT)
                inputs[builder.add_message(AgentContext(write.channel), text, near)] = Basis.RECORDED
        if len(builder.events) > before:
            self._load_report.note(
                checkpoint.record.place, "the writes before this checkpoint were not kept; its state is read"
            )
            builder.final = builder.recent[-1] if builder.recent else None
        return inputs
