"""Finding the lists of messages in a file, wherever it wraps them."""

from collections import Counter
from dataclasses import dataclass, field, replace
from typing import Any

from headwater.loaders.dialects.chat.harnesses import Fields, crash_without_messages, domain_policy
from headwater.loaders.fields import first, name_in
from headwater.loaders.messages.parser import is_message, normalize, parse_message, parse_messages
from headwater.loaders.records import Record
from headwater.loaders.sources.json_values import as_data
from headwater.loaders.sources.source import Source
from headwater.loaders.util import time_in

RUN_FIELDS = ("run", "run_id", "conversation_id", "session_id", "thread_id")

_USUAL_KEYS = ("history", "messages", "chat_history")
_MAX_DEPTH = 6  # Of the objects around a list of messages. The limit keeps detection quick on any JSON.
_SAMPLED_ITEMS = 20  # A list is judged by its first items.


@dataclass(slots=True)
class ChatLog:
    holder: Fields  # The object that lists the messages.
    records: list[Record] = field(default_factory=list)


def plain(message: object) -> Fields:
    """Return a message with a `role`, and with capitalised keys in lower case."""
    fields = message if isinstance(message, dict) else {}
    return normalize({key.lower() if key[:1].isupper() else key: value for key, value in fields.items()})


def has_role(message: object) -> bool:
    return "role" in (fields := plain(message)) and is_message(fields)


def uses_tools(message: Fields) -> bool:
    return any(part.calls or part.call_id for part in parse_message(message))


def usual_list(document: Fields) -> list[Any] | None:
    """Return the longest list under `messages`, `history` or `chat_history`."""
    values = (as_data(value) for key, value in document.items() if key.lower() in _USUAL_KEYS)
    lists = [value for value in values if isinstance(value, list) and value]
    return max(lists, key=len) if lists and not has_role(document) else None


def message_lists(document: Fields, depth: int = _MAX_DEPTH) -> list[tuple[Fields, list[Any]]]:
    """Return each list of messages with the object that holds it.

    Each item of a list of objects, such as a benchmark's results, may hold a conversation. Of an object's fields
    only the one with the most messages counts, since the others are copies or examples.
    """
    if not depth or has_role(document):
        return []
    if (usual := usual_list(document)) and any(map(has_role, usual)):
        return [(document, usual)]
    candidates = []
    for value in map(as_data, document.values()):
        items = [item for item in (value if isinstance(value, list) else [value]) if isinstance(item, dict)]
        sample = items[:_SAMPLED_ITEMS]
        if isinstance(value, list) and 2 * sum(is_message(plain(item)) for item in sample) > len(sample):
            candidates.append([(document, value)])
        else:
            candidates.append([found for item in items for found in message_lists(item, depth - 1)])
    return max(candidates, key=lambda lists: sum(len(messages) for _, messages in lists), default=[])


def find_transcripts(source: Source) -> list[ChatLog]:
    holders: dict[int, Fields] = {}  # By the `id()` of each listed message.

    def unpack(document: Fields) -> list[Fields]:
        lists = message_lists(document) or crash_without_messages(document)
        found = []
        policy = domain_policy(document)
        for listing, items in lists:
            holder = {"system_prompt": policy} | listing if policy else listing
            messages = [item if isinstance(item, dict) else {"value": item} for item in items]
            messages += _logged_response(document) if len(lists) == 1 else []
            holders.update(dict.fromkeys(map(id, messages), holder))
            found += messages
        return found or [document]

    records = source.records(unpack)
    per_line = Counter(record.place.line for record in records)
    one_list_a_line = min(per_line.values(), default=0) > 1
    transcripts: dict[object, ChatLog] = {}
    for record in records:
        holder, run = holders.get(id(record.value)), name_in(plain(record.value), *RUN_FIELDS)
        key = id(holder) if holder else (run, one_list_a_line and record.place.line)
        transcripts.setdefault(key, ChatLog(holder or {"run": run})).records.append(record)
    if len(transcripts) > 1:
        _renumber(list(transcripts.values()), source)
    if not holders and len(per_line) == len(records):
        for transcript in transcripts.values():
            transcript.records = _by_clock(transcript.records)
    return list(transcripts.values())


def _logged_response(document: Fields) -> list[Fields]:
    """Return the model's response, where a log keeps it beside the request's messages."""
    response = as_data(first(document, "response", "completion"))
    return [response] if isinstance(response, dict) and parse_messages(response) else []


def _by_clock(records: list[Record]) -> list[Record]:
    """Return a log's lines by time, unless some lack one or tool calls show that the file's order is the true one."""
    times = {record.place: time for record in records if (time := time_in(plain(record.value)))}
    if len(times) < len(records) or any(uses_tools(plain(record.value)) for record in records):
        return records
    return sorted(records, key=lambda record: times[record.place])


def _renumber(transcripts: list[ChatLog], source: Source) -> None:
    """Count positions within each transcript. `row` keeps apart the places of transcripts on one line."""
    for row, transcript in enumerate(transcripts):
        for position, record in enumerate(transcript.records):
            place = replace(record.place, position=position, row=row)
            source.record_places.discard(record.place)
            if status := source.load_report.statuses.pop(record.place, None):
                source.load_report.mark(place, status)
            transcript.records[position] = source.record(record.value, place)
