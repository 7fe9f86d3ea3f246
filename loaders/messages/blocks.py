"""One content block of a model message, in any API's shape: text, thinking, a document, a tool call or a result."""

from collections.abc import Callable
from dataclasses import replace
from typing import Any

from headwater.graph.events import Aside
from headwater.loaders.fields import first, mapping, objects, text_of
from headwater.loaders.messages.model import RESULT_NOT_RECORDED, Message, Role, ToolCall
from headwater.loaders.messages.outcomes import error_text, tool_outcome
from headwater.loaders.util import NAME_CHARACTERS, slug
from headwater.loaders.values import as_text

Fields = dict[str, Any]
BlockParser = Callable[[Fields, Role], list[Message]]

_NOT_TEXT = "images, audio and binary files are not read"
_ENCRYPTED_PAGES = "the pages that a hosted search returned are encrypted"
_CALL_IDS = ("call_id", "callId", "tool_call_id", "toolCallId", "tool_use_id", "toolUseId", "id")
_TOOL_NAMES = ("name", "toolName", "tool_name", "function")
_ARGUMENTS = ("arguments", "args", "input", "action", "queries", "code", "operation", "server_tool_call")
_OUTPUTS = ("content", "output", "result", "response", "results", "outputs", "tools", "server_tool_call_response")


def parse_block(block: object, role: Role) -> list[Message]:
    """Return what one block of a message in `role` holds. A block of an unknown type is named as unread."""
    if not isinstance(block, dict):
        return [Message(role, as_text(block))]
    block = _from_dotnet(block) if "$type" in block else block
    if block.get("type") == "error" and (error := error_text(block) or text_of(block, "message")):
        return [Message(Role.ASSISTANT, error, aside=Aside.NOTICE)]
    if found := _reader_for(block):
        reader, fields = found
        return reader(fields, role)
    keys = [key for key, held in block.items() if held is not None]
    kind = text_of(block, "type") or (keys[0] if len(keys) == 1 and isinstance(block[keys[0]], dict) else "")
    kind = kind[:NAME_CHARACTERS]
    return [Message(role, f"[{kind}]", unread=(kind,)) if kind else Message(role, as_text(block))]


def is_item(fields: Fields) -> bool:
    """Return whether an object is a block that the Responses API lists beside the messages."""
    kind = text_of(fields, "type")
    is_tool_item = kind.endswith(("_call", "_call_output", "_call_result", "_search_output"))
    return "role" not in fields and (is_tool_item or kind in ("reasoning", "compaction"))


def parse_content(content: object, role: Role) -> Message:
    """Return content as one message. Data that is not a list of known blocks is kept as JSON."""
    blocks = content if isinstance(content, list) else [content]
    known = [isinstance(block, dict) and _is_content(block) for block in blocks]
    if not any(known):
        is_prose = role is not Role.TOOL and bool(blocks) and all(isinstance(block, str) for block in blocks)
        return Message(role, "\n".join(map(as_text, blocks)) if is_prose else as_text(content))
    parts = [
        part
        for block, is_known in zip(blocks, known, strict=True)
        for part in (parse_block(block, role) if is_known else [Message(role, as_text(block))])
        if part.aside != Aside.THOUGHT
    ]
    withheld = next((part.withheld for part in parts if part.withheld), None)
    return Message(role, "\n".join(part.text for part in parts if part.text), withheld=withheld)


def content_text(content: object) -> str:
    """Return the text of a string or of a list of blocks."""
    return content if isinstance(content, str) else parse_content(content, Role.USER).text


def parse_call(fields: Fields) -> ToolCall:
    fields = mapping(fields.get("tool_call")) or fields
    if inner := mapping(first(fields, "function", "custom")):
        fields = fields | {"function": None} | inner
    kind = text_of(fields, "type")
    built_in = kind.removesuffix("_call") if kind.endswith("_call") and slug(kind) not in _READERS else ""
    tool = text_of(fields, *_TOOL_NAMES) or built_in or "unnamed tool"
    return ToolCall(tool, text_of(fields, *_ARGUMENTS), text_of(fields, *_CALL_IDS))


def result_message(content: object, *records: Fields) -> Message:
    """Return a tool's result with its outcome. `records` are the log's objects about the call; None is not recorded."""
    envelope = mapping(content)
    if "isError" in envelope and "content" in envelope:  # MCP
        content, records = envelope["content"], (*records, envelope)
    elif envelope.keys() == {"type", "value"}:  # Vercel
        content, records = envelope["value"], (*records, {"is_error": text_of(envelope, "type").startswith("error")})
    elif text_of(envelope, "type").endswith("_error"):  # Anthropic's hosted tools
        records = (*records, {"is_error": True})
    result = parse_content(content, Role.TOOL)
    outcome = tool_outcome(result.text, *records)
    text = result.text or next(filter(None, map(error_text, records)), "")
    withheld = RESULT_NOT_RECORDED if content is None and not text else result.withheld
    return replace(result, text=text, withheld=withheld, failed=outcome.failed, exit_code=outcome.exit_code)


def parse_result_block(fields: Fields) -> Message:
    content = first(fields, *_OUTPUTS)
    if content is None and any(fields.get(name) == "" for name in _OUTPUTS):
        content = ""
    result = result_message(content, fields)
    if (exception := error_text({"exception": fields.get("exception")})) not in result.text:
        result = replace(result, text=f"{result.text}\n{exception}")  # Agent Framework's result gives no cause.
    return replace(result, call_id=text_of(fields, *_CALL_IDS), name=text_of(fields, *_TOOL_NAMES))


def _from_dotnet(block: Fields) -> Fields:
    """Return a block that .NET serialised, with `$type` as its type and its keys in camel case."""
    return {key[:1].lower() + key[1:]: held for key, held in block.items()} | {"type": block["$type"]}


def _reader_for(block: Fields) -> tuple[BlockParser, Fields] | None:
    """Return the reader of a block, and the fields to give it. Gemini and Bedrock name the type by a key."""
    block = mapping(block["toolInvocation"]) | {"type": "dynamic-tool"} if "toolInvocation" in block else block
    block = mapping(block.get("message_content")) or block
    kind = text_of(block, "type", "part_kind")
    if not kind:
        named = ((_READERS.get(slug(key)), held) for key, held in block.items() if held is not None)
        return next(((reader, held if isinstance(held, dict) else block) for reader, held in named if reader), None)
    if reader := _READERS.get(slug(kind)):
        return reader, block
    if kind.startswith("tool-") and "toolCallId" in block:  # Vercel's UI messages
        return _call_and_result, block | {"toolName": kind.removeprefix("tool-")}
    reader = next((reader for ending, reader in _ENDINGS.items() if slug(kind).endswith(ending)), None)
    reader = reader or (_text if isinstance(block.get("text"), str) else None)
    return (reader, block) if reader else None


def _is_content(block: Fields) -> bool:
    """Return whether an object in a result is a content block, and not data that happens to have a like field."""
    kind = slug(text_of(block, "type"))
    if not kind:
        return "message_content" in block or block.keys() in ({"text"}, {"json"}, {"image"}, {"document"})
    has_body = not block.keys().isdisjoint(("text", "content", "source", "data", "url", "image_url", "file_id"))
    return has_body and (_READERS.get(kind) in (_text, _thought, _media, _document, _page) or kind.endswith("text"))


def _text(fields: Fields, role: Role) -> list[Message]:
    """Return the text, after the passages that it cites."""
    if fields.get("thought") is True:
        return _thought(fields, role)
    citations = objects(first(fields, "citations", "annotations"))
    cited = dict.fromkeys(content_text(first(citation, "cited_text", "sourceContent")) for citation in citations)
    sources = dict.fromkeys(text_of(citation, "url", "filename", "document_title") for citation in citations)
    text = content_text(first(fields, "text", "content", "refusal"))
    passages = [Message(Role.DOCUMENT, passage, name="citation") for passage in cited if passage]
    return [*passages, Message(role, text, sources=tuple(filter(None, sources)))]


def _thought(fields: Fields, role: Role) -> list[Message]:
    held = (fields.get(name) for name in ("thinking", "reasoningText", "reasoning", "text", "content", "summary"))
    value = next(filter(None, held), None) if not fields.get("redacted") else fields.get("summary")
    text = text_of(value, "text") if isinstance(value, dict) else content_text(value)
    withheld = None if text.strip() else "the model's reasoning is encrypted or was not recorded"
    return [Message(role, text, aside=Aside.THOUGHT, withheld=withheld)]


def _compaction(fields: Fields, role: Role) -> list[Message]:
    text = content_text(first(fields, "content", "summary"))
    withheld = None if text else "the summary of the earlier conversation is not readable"
    return [Message(Role.ASSISTANT, text, aside=Aside.COMPACTION, withheld=withheld)]


def _media(fields: Fields, role: Role) -> list[Message]:
    kind = text_of(fields, "type").removeprefix("input_").removesuffix("_url")
    return [Message(role, f"[{kind or 'media'}]", withheld=_NOT_TEXT)]


def _document(fields: Fields, role: Role) -> list[Message]:
    source = mapping(fields.get("source"))
    body = source.get("data") if source.get("type") == "text" else first(source | fields, "text", "content")
    if not (text := content_text(body)):
        return _media(fields, role)
    return [Message(Role.DOCUMENT, f"{text_of(fields, 'title')}\n{text}".strip(), name="document")]


def _page(fields: Fields, role: Role) -> list[Message]:
    """Return one hit of a hosted search. Only its title and address are in the clear."""
    return [Message(role, f"{text_of(fields, 'title')} <{text_of(fields, 'url')}>", withheld=_ENCRYPTED_PAGES)]


def _call(fields: Fields, role: Role) -> list[Message]:
    if "tool_type" in fields:  # Inspect AI keeps a hosted tool's result in its call.
        return _call_and_result(fields, role)
    return [Message(Role.ASSISTANT, calls=(parse_call(fields),))]


def _result(fields: Fields, role: Role) -> list[Message]:
    return [parse_result_block(fields)]


def _call_and_result(fields: Fields, role: Role) -> list[Message]:
    call = parse_call(fields)
    return [Message(Role.ASSISTANT, calls=(call,)), replace(parse_result_block(fields), name=call.tool)]


def _built_in_call(fields: Fields, role: Role) -> list[Message]:
    """Return a call of the Responses API. Without a `call_id` the provider ran it, and no later item answers it."""
    return (_call if "call_id" in fields or "callId" in fields else _call_and_result)(fields, role)


def _readers(table: dict[BlockParser, str]) -> dict[str, BlockParser]:
    return {slug(kind): reader for reader, kinds in table.items() for kind in kinds.split()}


_READERS = _readers(
    {
        _text: "text refusal citationsContent",
        _thought: "thinking redacted_thinking reasoning redacted-reasoning reasoningContent text_reasoning",
        _compaction: "compaction",
        _media: "image image_url input_image audio input_audio video file input_file blob binary uri data inlineData"
        " fileData container_upload computer_screenshot",
        _document: "document search_result text-plain web_fetch_result",
        _page: "web_search_result",
        _call: "tool_call tool_use function_call custom_tool_call server_tool_call invalid_tool_call",
        _result: "tool_result tool-return functionResponse function_result codeExecutionResult",
        _call_and_result: "dynamic-tool",
        lambda fields, role: _call(fields | {"name": "code_execution"}, role): "executableCode",
        lambda fields, role: _result(fields | {"is_error": True}, role): "tool-error retry-prompt",
        lambda fields, role: _text(fields, Role.USER): "user-prompt",
        lambda fields, role: _text(fields, Role.SYSTEM): "system-prompt",
        lambda fields, role: [Message(role, as_text(fields.get("json", fields)))]: "json",
        lambda fields, role: parse_block(fields.get("value"), role): "non_standard",
        lambda fields, role: [Message(role, withheld="the text is encrypted")]: "encrypted_content",
        lambda fields, role: []: "cachePoint step-start step-finish usage source source-url source-document"
        " mcp_list_tools item_reference",
    }
)
_ENDINGS = _readers(
    {
        _call: "tool_use",
        _result: "tool_result call_output call_response call_result search_output",
        _built_in_call: "call",
        _text: "text",
    }
)
