"""Lists of chat messages: bare, one a line, or anywhere in a document, as tau-bench and SWE-agent write them."""

from collections.abc import Iterator, Sequence
from dataclasses import replace

from headwater.graph.events import Aside, Event, Kind
from headwater.loaders.dialects import generic
from headwater.loaders.dialects.chat.harnesses import HarnessChat, abnormal_ending, run_totals
from headwater.loaders.dialects.chat.transcripts import (
    RUN_FIELDS,
    ChatLog,
    find_transcripts,
    has_role,
    message_lists,
    plain,
    uses_tools,
    usual_list,
)
from headwater.loaders.fields import first, mapping, name_in
from headwater.loaders.messages.blocks import content_text
from headwater.loaders.records import Record
from headwater.loaders.sources.source import Source

_SYSTEM_PROMPTS = ("system", "system_prompt", "system_instruction", "systemInstruction")
# A bare record with one of these says more than a chat message can, so it is someone's own log.
_OWN_LOG = {"agent", "kind", "parent", "parent_id", "depends_on", "inputs", "confidence", "sources", "to"}


def detect(source: Source) -> bool:
    if any(has_role(message) for document in source.sample for message in usual_list(document) or ()):
        return True
    if messages := [plain(message) for message in source.sample if has_role(message)]:
        return any(map(uses_tools, messages)) or not any(message.keys() & _OWN_LOG for message in messages)
    return any(map(message_lists, source.sample)) and not generic.detect(source)


def events(sources: Sequence[Source]) -> Iterator[Event]:
    taken: set[str] = set()
    for source in sources:
        transcripts = find_transcripts(source)
        for number, transcript in enumerate(transcripts, 1):
            run = source.run
            if len(transcripts) > 1:
                run = name_in(transcript.holder, *RUN_FIELDS, "id") or f"{source.run}-{number}"
            if run in taken:
                run = f"{source.name}-{number}" if len(transcripts) > 1 else source.name
            taken.add(run)
            yield from _transcript_events(transcript, run, source)


def _transcript_events(transcript: ChatLog, run: str, source: Source) -> list[Event]:
    """Return one run. Beside the messages, only the question, the settings and the ending are read: never a label."""
    holder, records = transcript.holder, transcript.records
    chat = HarnessChat(run, [Record(plain(record.value), record.place) for record in records], source.load_report)
    conversation = chat.conversation
    settings = {name: value for name, value in holder.items() if name in ("model", *_SYSTEM_PROMPTS)}
    header = Record(settings, replace(records[0].place, position=None))
    conversation.configure(header, "model", settings.get("model"), id="model")
    prompts = first(settings, *_SYSTEM_PROMPTS)
    prompts = mapping(prompts).get("parts") or prompts
    for agent, prompt in prompts.items() if isinstance(prompts, dict) else [(conversation.agent, prompts)]:
        conversation.add_instruction(header, "system_prompt", content_text(prompt), agent=agent, id="system")
    found = chat.events()
    totals = run_totals(holder)
    if totals and not any(event.usage for event in found):
        own = (at for at, event in enumerate(found) if not event.by_human and event.kind is not Kind.CONFIG)
        if (at := next(own, None)) is not None:
            found[at] = replace(found[at], usage=totals)
    if (ending := abnormal_ending(holder)) and not (found and found[-1].aside == Aside.NOTICE):
        footer = Record({"exit_status": ending}, replace(records[-1].place, position=None))
        found.append(
            conversation.add_turn(footer, f"The run ended: {ending}", id="exit", aside=Aside.NOTICE, status="error")
        )
    written = {record.place: record.value for record in records}
    found = [replace(event, raw=written.get(event.place, event.raw)) for event in found]
    if found and (question := holder.get("question")):
        found[0] = replace(found[0], extra={**found[0].extra, "question": question})
    return found
