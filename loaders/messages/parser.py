"""The one parser of model messages: OpenAI, Anthropic, Gemini, Bedrock, LangChain, Vercel and OpenTelemetry."""

from collections.abc import Iterable, Iterator
from dataclasses import replace
from typing import Any

import orjson

from headwater.graph.events import Aside
from headwater.loaders.fields import first, listed, mapping, objects, text_of
from headwater.loaders.messages.blocks import (
    content_text,
    is_item,
    parse_block,
    parse_call,
    parse_result_block,
    result_message,
)
from headwater.loaders.messages.model import Message, Role, ToolCall
from headwater.loaders.messages.usage import usage_in
from headwater.loaders.sources.json_values import as_data
from headwater.loaders.util import KEYWORD_CHARACTERS, slug
from headwater.loaders.values import as_text

Fields = dict[str, Any]

_ROLES = {
    **dict.fromkeys(("system", "developer"), Role.SYSTEM),
    **dict.fromkeys(("user", "human"), Role.USER),
    **dict.fromkeys(("assistant", "ai", "model", "gpt", "chatbot", "toolcall"), Role.ASSISTANT),
    **dict.fromkeys(("tool", "function", "toolresponse", "toolresult", "ipython", "observation"), Role.TOOL),
}
_PYDANTIC_AI_ROLES = {"request": "user", "response": "assistant"}
_CONTENTS = ("content", "contents", "parts", "refusal")
_BODIES = {*_CONTENTS, "tool_calls", "function_call"}
_WRAPPERS = ("messages", "choices", "generations", "candidates", "contents", "message", "kwargs", "update")
_SYSTEM_PROMPTS = ("system", "system_instruction", "systemInstruction", "instructions")
_FINISH_REASONS = ("finish_reason", "finishReason", "stop_reason")
_EARLY_STOPS = {
    **dict.fromkeys(("length", "maxtokens", "maxoutputtokens"), "The reply was cut off at the limit of output tokens."),
    **dict.fromkeys(("contentfilter", "safety", "refusal"), "The reply was stopped by a content filter."),
}
_MAX_DEPTH = 12
_MAX_CACHED_BYTES = 4 << 20  # Of JSON: about a million tokens, so the longest history fits.
_BYTES_PER_ENTRY = 300  # What a parsed message takes beside its text.
_PLAIN_JSON = orjson.OPT_PASSTHROUGH_DATACLASS | orjson.OPT_PASSTHROUGH_DATETIME | orjson.OPT_PASSTHROUGH_SUBCLASS


class _MessageCache:
    """Parsed messages by their JSON, since each prompt repeats the messages before it. It is emptied when full."""

    def __init__(self) -> None:
        self._parsed: dict[bytes, list[Message]] = {}
        self._bytes = 0

    def parse(self, fields: Fields) -> list[Message]:
        try:
            key = orjson.dumps(fields, option=_PLAIN_JSON)
        except orjson.JSONEncodeError:
            return parse_message(fields)
        if (parts := self._parsed.get(key)) is None:
            if self._bytes > _MAX_CACHED_BYTES:
                self._parsed, self._bytes = {}, 0
            # orjson's own buffer is far larger than what it holds.
            parts = self._parsed[bytes(memoryview(key))] = parse_message(fields)
            self._bytes += len(key) + _BYTES_PER_ENTRY
        return parts


_parse_once = _MessageCache().parse


def parse_messages(value: object, role: Role | None = None) -> list[Message]:
    """Return the messages in a request, a response or a list. With `role`, a value that holds none is itself one."""
    data = as_data(value)
    found = list(_search(data, role, _MAX_DEPTH))
    if found or role is None or data in (None, "", [], {}):
        return found
    return [Message(role, content_text(value))]


def parse_message(fields: Fields, default: Role = Role.ASSISTANT) -> list[Message]:
    """Return the parts of one message in order: thinking, text with the calls after it, documents and tool results.

    A role that no API has, such as `researcher`, is the name of an assistant.
    """
    fields = normalize(fields)
    if "role" not in fields and (is_item(fields) or not fields.keys() & _BODIES):
        return parse_block(fields, default)
    written = text_of(fields, "role")
    role = role_named(written) or (Role.ASSISTANT if written else default)
    parts = list(_parts(fields, role))
    speaker = text_of(fields, "name", "author_name", "authorName") or ("" if role_named(written) else written)
    id = text_of(fields, "id")
    if speaker:
        parts = [part if part.role is Role.TOOL or part.name else replace(part, name=speaker) for part in parts]
    # An id names one part, so that a copy of the message can be matched part by part.
    parts = [replace(part, id=f"{id}/{number}" if number else id) for number, part in enumerate(parts)] if id else parts
    return _with_usage(parts, fields) + _early_stop(fields)


def parse_result(value: object, *records: Fields) -> Message:
    """Return what a tool returned, out of LangChain's envelope if it is in one. See `result_message` for `records`."""
    wrapped = [message for message in parse_messages(value) if message.role is Role.TOOL and message.call_id]
    if not wrapped:
        return result_message(value, *records)
    return replace(wrapped[-1], failed=wrapped[-1].failed or result_message(wrapped[-1].text, *records).failed)


def is_message(value: object) -> bool:
    """Return whether a value is one message with a role, or one item of the Responses API."""
    fields = normalize(value) if isinstance(value, dict) else {}
    return _has_role_and_body(fields) or is_item(fields)


def _has_role_and_body(fields: Fields) -> bool:
    return isinstance(fields.get("role"), str) and not _BODIES.isdisjoint(fields)


def role_named(name: str) -> Role | None:
    """Return the role that an API or one of LangChain's classes calls `name`."""
    return _ROLES.get(
        slug(name[:KEYWORD_CHARACTERS]).removeprefix("messagerole").removesuffix("chunk").removesuffix("message")
    )


def normalize(fields: Fields) -> Fields:
    """Return a message with its body at the top and a `role`, where a framework wraps it or gives it a type."""
    if isinstance(fields.get("role"), dict):  # Microsoft Agent Framework, Semantic Kernel
        return fields | {"role": text_of(fields["role"], "value", "label", "Label")}
    if "role" in fields:
        return fields
    if fields.keys() >= {"from", "value"} and role_named(text_of(fields, "from")):  # ShareGPT
        return {"role": fields["from"], "content": fields["value"]}
    kind = text_of(fields, "type")
    if kind == "constructor" and isinstance(fields.get("kwargs"), dict):  # LangChain's serialized form
        kind, fields = as_text((listed(fields.get("id")) or [""])[-1]), fields["kwargs"]
    elif role_named(kind) and isinstance(fields.get("data"), dict):
        fields = fields["data"]
    elif "parts" in fields:
        kind = _PYDANTIC_AI_ROLES.get(text_of(fields, "kind"), kind)
    role = role_named(kind)
    return {"role": role.value} | fields if role and fields.keys() & _BODIES else fields


def _search(value: object, role: Role | None, depth: int) -> Iterator[Message]:
    if not depth:
        return
    if isinstance(value, list):
        if len(value) == 2 and isinstance(value[0], str) and value[0] in _ROLES:
            yield Message(_ROLES[value[0]], content_text(value[1]))
        else:
            for item in value:
                is_plain_message = depth > 1 and type(item) is dict and _has_role_and_body(item)
                yield from _parse_once(item) if is_plain_message else _search(item, role, depth - 1)
    elif is_message(value) and isinstance(value, dict):
        yield from _parse_once(value)
    elif isinstance(value, dict) and (inner := _wrapped(value)) is not None:
        settings = mapping(value.get("config")) | value
        if role is not Role.ASSISTANT and (system := first(settings, *_SYSTEM_PROMPTS)):
            yield Message(Role.SYSTEM, content_text(mapping(system).get("parts") or system))
        yield from _hosted_search(value)
        yield from _with_usage(list(_search(inner, role, depth - 1)), value)
        yield from _early_stop(value)
    elif isinstance(value, dict) and role and value.keys() & {"parts", "tool_calls"}:
        yield from parse_message(value, role)


def _wrapped(fields: Fields) -> object:
    """Return the messages inside a request or a response; None if the object is neither."""
    if fields.get("object") == "response":
        return fields.get("output")
    if fields.keys() & {"model", "tools"} and isinstance(fields.get("input"), str | list):
        return ["user", fields["input"]] if isinstance(fields["input"], str) else fields["input"]
    if "parts" in mapping(fields.get("content")) and "type" not in fields:
        return fields["content"]
    if "stopReason" in fields and "message" in mapping(fields.get("output")):  # Bedrock
        return fields["output"]
    return next((fields[name] for name in _WRAPPERS if isinstance(fields.get(name), list | dict)), None)


def _hosted_search(candidate: Fields) -> Iterator[Message]:
    """Yield the search behind a grounded answer of Gemini's. The pages that it read are not stored."""
    if grounding := mapping(first(candidate, "groundingMetadata", "grounding_metadata")):
        call = ToolCall("google_search", text_of(grounding, "webSearchQueries", "web_search_queries"))
        yield Message(Role.ASSISTANT, calls=(call,))
        yield replace(result_message(None), name=call.tool)


def _early_stop(holder: Fields) -> list[Message]:
    """Return a notice if a model call's finish reason says that a limit or a filter ended the reply."""
    details = mapping(holder.get("response_metadata")) | mapping(holder.get("incomplete_details"))
    reason = text_of(holder, *_FINISH_REASONS) or text_of(details, *_FINISH_REASONS, "reason")
    notice = _EARLY_STOPS.get(slug(reason[:KEYWORD_CHARACTERS]))
    return [Message(Role.ASSISTANT, notice, aside=Aside.NOTICE)] if notice else []


def _with_usage(messages: list[Message], holder: Fields) -> list[Message]:
    """Return the messages with the usage of their model call on the first one that the model wrote."""
    index = next((index for index, message in enumerate(messages) if message.role is Role.ASSISTANT), None)
    if index is not None and not messages[index].usage and (usage := usage_in(holder)):
        messages[index] = replace(messages[index], usage=usage)
    return messages


def _parts(fields: Fields, role: Role) -> Iterable[Message]:
    content = first(fields, *_CONTENTS)
    blocks = content if isinstance(content, list) else [] if content is None else [content]
    if role is Role.TOOL:
        return _tool_message(fields, blocks)
    thought = first(fields, "reasoning_content", "reasoning") or _additional(fields).get("reasoning_content")
    parts = [Message(role, thought, aside=Aside.THOUGHT)] if isinstance(thought, str) else []
    if isinstance(content, dict) and "type" not in content:
        parts.append(Message(role, as_text(content)))  # Structured output.
    else:
        parts += [part for block in blocks for part in parse_block(block, role)]
    parts += _listed_calls(fields, {call.id for part in parts for call in part.calls if call.id})
    parts += (parse_result_block(result) for result in listed(fields.get("tool_responses")) if isinstance(result, dict))
    return (part for part in _joined(parts) if part.has_text or part.calls or part.role is Role.TOOL)


def _tool_message(fields: Fields, blocks: list[Any]) -> list[Message]:
    """Return the results that a message in the tool's role lists, or else the message itself as one result."""
    if [mapping(block).get("type") for block in blocks] == ["function"]:
        return []  # Langfuse lists a tool's definition among the messages.
    if responses := [result for result in listed(fields.get("tool_responses")) if isinstance(result, dict)]:
        return [parse_result_block(result) for result in responses]  # AG2 repeats them all in `content`.
    if grouped := objects(fields.get("tool_messages")):  # tau2-bench
        return [parse_result_block(result) for result in grouped]
    inner = [part for block in blocks if isinstance(block, dict) for part in parse_block(block, Role.USER)]
    if results := [part for part in inner if part.role is Role.TOOL]:
        return results
    content = next((fields[name] for name in _CONTENTS if fields.get(name) is not None), None)
    return [parse_result_block(fields | {"content": content, "id": None})]


def _additional(fields: Fields) -> Fields:
    return mapping(fields.get("additional_kwargs"))


def _listed_calls(fields: Fields, known_ids: set[str]) -> Iterator[Message]:
    """Yield the calls beside a message's content, but for those that the content has too."""
    names = ("tool_calls", "toolCalls", "function_call")
    holder = fields if any(fields.get(name) for name in names) else _additional(fields)
    name = next((name for name in names if holder.get(name)), "")
    value = as_data(holder.get(name))
    for call in value if isinstance(value, list) else [value] if value else []:
        if not isinstance(call, dict):
            yield Message(Role.ASSISTANT, unread=(name,))
        elif (parsed := parse_call(call)).id not in known_ids:
            yield Message(Role.ASSISTANT, calls=(parsed,))


def _joined(parts: list[Message]) -> list[Message]:
    """Return the parts with neighbouring texts joined, and each call on the text before it."""
    groups: list[list[Message]] = []
    for part in _citations_first(parts):
        last = groups[-1][-1] if groups else None
        same_speech = last and part.role is not Role.TOOL and (last.role, last.aside) == (part.role, part.aside)
        if last and same_speech and not (last.calls and part.text):
            groups[-1].append(part)
        else:
            groups.append([part])
    return [_merged(group) if len(group) > 1 else group[0] for group in groups]


def _citations_first(parts: list[Message]) -> Iterator[Message]:
    """Yield the parts with each cited passage ahead of the whole text that cites it."""
    text: list[Message] = []
    for part in parts:
        if part.role is Role.ASSISTANT and not part.calls and not part.aside:
            text.append(part)
            continue
        if part.role is not Role.DOCUMENT:
            yield from text
            text = []
        yield part
    yield from text


def _merged(parts: list[Message]) -> Message:
    sources = tuple(dict.fromkeys(source for part in parts for source in part.sources))
    separator = "" if sources else "\n"  # A citation splits its sentence into several blocks.
    return replace(
        parts[0],
        text=separator.join(part.text for part in parts if part.text),
        calls=tuple(call for part in parts for call in part.calls),
        sources=sources,
        withheld=next((part.withheld for part in parts if part.withheld), None),
        unread=tuple(dict.fromkeys(name for part in parts for name in part.unread)),
    )
