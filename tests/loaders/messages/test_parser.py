import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from headwater.graph.events import Usage
from headwater.loaders.messages.model import RESULT_NOT_RECORDED
from headwater.loaders.messages.parser import parse_message, parse_messages, parse_result

ARGS = {"q": "bolts"}
CALL = ("assistant", "stock", '{"q": "bolts"}')


def outline(messages):
    """Each text as (role, text), and each call as (role, tool, arguments)."""
    return [
        entry
        for m in messages
        for entry in [(m.aside or m.role, m.text)] * (not m.calls or bool(m.text))
        + [(m.role, call.tool, call.arguments) for call in m.calls]
    ]


def constructor(name, **kwargs):
    return {"lc": 1, "type": "constructor", "id": ["langchain_core", "messages", name], "kwargs": kwargs}


def said(role, *blocks, key="content"):
    return {"role": role, key: list(blocks)}


EXCHANGES = {
    "openai chat": [
        {"role": "assistant", "tool_calls": [{"id": "c", "function": {"name": "stock", "arguments": CALL[2]}}]},
        {"role": "tool", "tool_call_id": "c", "content": "none left"},
    ],
    "responses": [
        {"type": "function_call", "call_id": "c", "id": "fc", "name": "stock", "arguments": CALL[2]},
        {"type": "function_call_output", "call_id": "c", "output": "none left"},
    ],
    "responses mcp": [{"type": "mcp_call", "id": "c", "name": "stock", "arguments": CALL[2], "output": "none left"}],
    "anthropic": [
        said("assistant", {"type": "tool_use", "id": "c", "name": "stock", "input": ARGS}),
        said("user", {"type": "tool_result", "tool_use_id": "c", "content": [{"type": "text", "text": "none left"}]}),
    ],
    "anthropic mcp": [
        said(
            "assistant",
            {"type": "mcp_tool_use", "id": "c", "name": "stock", "input": ARGS},
            {"type": "mcp_tool_result", "tool_use_id": "c", "content": "none left"},
        )
    ],
    "gemini": [
        said("model", {"text": None, "function_call": {"id": "c", "name": "stock", "args": ARGS}}, key="parts"),
        said("user", {"functionResponse": {"id": "c", "name": "stock", "response": "none left"}}, key="parts"),
    ],
    "bedrock": [
        said("assistant", {"toolUse": {"toolUseId": "c", "name": "stock", "input": ARGS}}),
        said("user", {"toolResult": {"toolUseId": "c", "content": [{"text": "none left"}]}}),
    ],
    "langchain": [
        {
            "type": "ai",
            "content": [{"type": "tool_use", "id": "c", "name": "stock", "input": ARGS}],
            "tool_calls": [{"id": "c", "name": "stock", "args": ARGS, "type": "tool_call"}],
        },
        {"type": "tool", "data": {"content": "none left", "tool_call_id": "c"}},
    ],
    "langchain js": [
        constructor("AIMessageChunk", content="", tool_calls=[{"id": "c", "name": "stock", "args": ARGS}]),
        constructor("ToolMessage", content="none left", tool_call_id="c"),
    ],
    "vercel": [
        said("assistant", {"type": "tool-call", "toolCallId": "c", "toolName": "stock", "input": ARGS}),
        said("tool", {"type": "tool-result", "toolCallId": "c", "output": {"type": "text", "value": "none left"}}),
    ],
    "vercel ui": [
        said("assistant", {"type": "tool-stock", "toolCallId": "c", "input": ARGS, "output": "none left"}, key="parts")
    ],
    "opentelemetry": [
        said("assistant", {"type": "tool_call", "id": "c", "name": "stock", "arguments": ARGS}, key="parts"),
        said("tool", {"type": "tool_call_response", "id": "c", "response": "none left"}, key="parts"),
    ],
    "agent framework": [
        said({"value": "assistant"}, {"type": "function_call", "call_id": "c", "name": "stock", "arguments": ARGS}),
        said("tool", {"type": "function_result", "call_id": "c", "result": "none left"}, key="contents"),
    ],
    "pydantic-ai": [
        {"kind": "response", "parts": [{"part_kind": "tool-call", "tool_name": "stock", "args": ARGS, "id": "c"}]},
        {"kind": "request", "parts": [{"part_kind": "tool-return", "tool_call_id": "c", "content": "none left"}]},
    ],
}


@pytest.mark.parametrize("api", EXCHANGES)
def test_a_call_and_its_result_read_alike_in_every_api(api):
    call, result = messages = parse_messages(EXCHANGES[api])
    assert outline(messages) == [CALL, ("tool", "none left")]
    assert call.calls[0].id == result.call_id == "c"
    assert not result.failed


@pytest.mark.parametrize(
    "block",
    [
        {"type": "thinking", "thinking": "hm"},
        {"type": "reasoning", "summary": [{"type": "summary_text", "text": "hm"}]},
        {"text": "hm", "thought": True},
        {"reasoningContent": {"reasoningText": {"text": "hm"}}},
    ],
)
def test_thinking_is_kept_apart_from_the_answer(block):
    assert outline(parse_message(said("assistant", block, {"text": "Yes."}))) == [
        ("thought", "hm"),
        ("assistant", "Yes."),
    ]


def test_an_unknown_block_is_named_and_leaves_the_rest_as_text():
    [message] = parse_message(said("assistant", {"type": "text", "text": "Yes."}, {"type": "hologram", "frames": 3}))
    assert (message.text, message.unread) == ("Yes.\n[hologram]", ("hologram",))


def test_calls_that_are_not_objects_are_named():
    [message] = parse_message({"role": "assistant", "content": "Yes.", "tool_calls": [7]})
    assert (message.text, message.unread) == ("Yes.", ("tool_calls",))


def test_a_hosted_search_without_results_is_not_recorded_and_one_with_none_is_empty():
    unstored = parse_messages({"type": "web_search_call", "status": "completed", "action": {"query": "bolts"}})[1]
    empty = parse_messages({"type": "file_search_call", "queries": ["bolts"], "results": []})[1]
    assert (unstored.text, unstored.withheld) == ("", RESULT_NOT_RECORDED)
    assert (empty.text, empty.withheld) == ("[]", None)


def test_a_cited_passage_comes_before_the_whole_sentence_that_cites_it():
    cited = {"type": "text", "text": "40 bolts", "citations": [{"url": "https://a.example", "cited_text": "Bolts: 40"}]}
    messages = parse_message(said("assistant", {"type": "text", "text": "It has "}, cited, {"text": "."}))
    assert outline(messages) == [("document", "Bolts: 40"), ("assistant", "It has 40 bolts.")]
    assert messages[1].sources == ("https://a.example",)


def test_a_text_document_is_evidence_and_a_binary_one_is_withheld():
    text, binary = ({"type": "document", "source": {"type": kind, "data": "Bolts: 40"}} for kind in ("text", "base64"))
    assert outline(parse_message(said("user", text))) == [("document", "Bolts: 40")]
    assert parse_message(said("user", binary))[0].withheld


def test_a_role_of_the_user_s_own_names_the_speaker():
    [message] = parse_messages({"role": "researcher", "content": "Yes."})
    assert (message.role, message.name) == ("assistant", "researcher")


def test_data_in_a_result_stays_json():
    rows = [{"type": "file", "name": "a.txt"}, {"type": "text", "size": 3}]
    assert parse_result(rows).text == '[{"type": "file", "name": "a.txt"}, {"type": "text", "size": 3}]'


@pytest.mark.parametrize(
    "usage",
    [
        {"usage": {"prompt_tokens": 30, "completion_tokens": 5, "prompt_tokens_details": {"cached_tokens": 20}}},
        {"usage": {"input_tokens": 10, "output_tokens": 5, "cache_read_input_tokens": 20}},
        {"usageMetadata": {"promptTokenCount": 30, "candidatesTokenCount": 5, "cachedContentTokenCount": 20}},
        {"usage_metadata": {"input_tokens": 30, "output_tokens": 5, "input_token_details": {"cache_read": 20}}},
    ],
)
def test_usage_counts_cached_tokens_as_input_in_every_api(usage):
    [message] = parse_messages({"choices": [{"message": {"role": "assistant", "content": "Yes."}}], **usage})
    assert message.usage == Usage(30, 5, 20)


WORDS = st.sampled_from(
    "role type content parts text tool_calls function name tool assistant user tool_use tool_result document source"
    " citations reasoning web_search_call constructor kwargs id usage output value toolInvocation json error".split()
)
VALUES = st.recursive(
    st.none() | st.booleans() | st.integers() | WORDS,
    lambda inner: st.lists(inner, max_size=3) | st.dictionaries(WORDS, inner, max_size=5),
)


@settings(derandomize=True, max_examples=300, deadline=None)
@given(WORDS, WORDS, st.dictionaries(WORDS, VALUES, max_size=4))
def test_any_shape_parses_to_text(role, kind, fields):
    block = fields | {"type": kind}
    messages = [*parse_messages([fields, block, said(role, fields, block)]), parse_result([fields, block])]
    assert all(isinstance(message.text, str) for message in messages)


def test_a_repeated_message_is_parsed_once_however_long():
    one, other = parse_messages([{"role": "user", "content": "word " * 5000} for _ in range(2)])
    assert one is other


def test_a_message_with_a_deeply_nested_field_is_read():
    nested = []
    for _ in range(20_000):
        nested = [nested]
    assert [message.text for message in parse_messages([{"role": "user", "content": "Hi", "extra": nested}])] == ["Hi"]
