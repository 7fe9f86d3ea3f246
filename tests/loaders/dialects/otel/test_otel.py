import json

import pytest

from tests.loaders.frameworks import lines, load, of_kind, said, sources
from tests.support import PUBLIC, needs_public_data, write_ledger

GEN_AI = "otel_genai/incident.otlp.jsonl"
NOTE = "The warehouse probably holds about 300 pallets, but I did not count them."


def spans_of(path):
    scopes = (scope for line in lines(path) for batch in line["resourceSpans"] for scope in batch["scopeSpans"])
    return [span for scope in scopes for span in scope["spans"]]


def opened(folder, spans):
    return load(write_ledger(folder / "trace.json", {"resourceSpans": [{"scopeSpans": [{"spans": spans}]}]}))


def span(id, parent="", trace="a", start=1, end=99, **attributes):
    return {
        "traceId": trace,
        "spanId": id,
        "parentSpanId": parent,
        "startTimeUnixNano": str((1_800_000_000 + start) * 10**9),
        "endTimeUnixNano": str((1_800_000_000 + end) * 10**9),
        "attributes": [
            {"key": "gen_ai." + key.replace("_", "."), "value": {"stringValue": value}}
            for key, value in attributes.items()
        ],
    }


def chat(id, agent, prompt, reply, **fields):
    asked, answered = (
        json.dumps([{"role": role, "parts": [{"type": "text", "content": text}]}])
        for role, text in (("user", prompt), ("assistant", reply))
    )
    return span(id, operation_name="chat", agent_name=agent, input_messages=asked, output_messages=answered, **fields)


def tool(id, name, arguments, result, **fields):
    called = {"tool_name": name, "tool_call_arguments": arguments, "tool_call_result": result}
    return span(id, operation_name="execute_tool", **called, **fields)


def story(run):
    return {(event.agent, event.kind, event.text, *sorted(sources(run, event))) for event in run.events}


@pytest.mark.parametrize("path", ["crewai/incident.otlp.jsonl", "langgraph/incident.otlp.jsonl", GEN_AI])
def test_edges_come_from_prompts_and_not_from_nesting(path):
    run = load(path).run
    assert sources(run, said(run, "compliance")) == {}
    assert sources(run, said(run, "writer")) == {said(run, "analyst").agent: "inferred"}


def test_console_output_and_otlp_are_one_run():
    assert [story(run) for run in load(GEN_AI, "otel_genai/incident.console.json").runs] == [story(load(GEN_AI).run)]


@pytest.mark.parametrize("clock", [lambda time: 1_800_000_000 * 10**9, lambda time: 4 * 10**18 - time])
def test_tied_or_backward_times_change_nothing(clock, tmp_path):
    spans = spans_of(GEN_AI)
    for each in spans:
        each |= {key: str(clock(int(each[key]))) for key in ("startTimeUnixNano", "endTimeUnixNano")}
    assert story(opened(tmp_path, spans[::-1]).run) == story(load(GEN_AI).run)


def test_a_missing_span_leaves_its_children_in_the_run(tmp_path):
    loaded = opened(tmp_path, [each for each in spans_of(GEN_AI) if each["name"] != "invoke_agent researcher"])
    assert [story(run) for run in loaded.runs] == [story(load(GEN_AI).run)]
    assert "is missing" in loaded.notes[0]


def test_a_cycle_is_named_and_cut(tmp_path):
    spans = spans_of(GEN_AI)
    next(each for each in spans if "parentSpanId" not in each)["parentSpanId"] = spans[0]["spanId"]
    loaded = opened(tmp_path, spans)
    assert {event.text for event in loaded.run.events} == {event.text for event in load(GEN_AI).run.events}
    assert "closes a cycle" in loaded.notes[0]


def test_spans_that_share_an_id_are_all_kept(tmp_path):
    loaded = opened(tmp_path, [chat("x", "clerk", f"Count {n}.", f"I count {n}.", start=n, end=n) for n in range(300)])
    assert len({event.text for event in loaded.run.events}) == 600
    assert loaded.notes == ["300 spans share the id x; all are kept"]


def test_agents_nested_1500_deep(tmp_path):
    spans = []
    for n in range(1500):
        spans.append(span(f"a{n}", f"t{n - 1}" if n else "", operation_name="invoke_agent", agent_name=f"agent{n}"))
        spans.append(tool(f"t{n}", "ask", f"Go to floor {n}.", f"Floor {n} is clear.", parent=f"a{n}"))
    run = opened(tmp_path, spans).run
    [event], depth = of_kind(run, "tool_result"), 0
    while event := run.parent(event.id):
        depth += 1
    assert depth == 1499


def test_a_sub_agent_under_another_trace_id_is_joined_as_inferred(tmp_path):
    spans = [
        span("1", operation_name="invoke_agent", agent_name="lead"),
        tool("2", "ask_clerk", "How full is the warehouse?", NOTE, parent="1", start=2, end=9),
        chat("3", "clerk", "How full is the warehouse?", NOTE, trace="b", start=3, end=8),
        chat("4", "stranger", "What day is it?", "It is Friday.", trace="c", start=3, end=8),
    ]
    run, other = opened(tmp_path, spans).runs
    answer = said(run, "clerk")
    assert (run.parent(answer.id).agent, answer.parent.basis) == ("lead", "inferred")
    assert not of_kind(run, "tool_result") and other.agents == ["user", "stranger"]


def test_megabytes_of_base64_are_left_out_of_the_text(tmp_path):
    blob = "QUJD" * 1_000_000
    spans = [tool("1", "screenshot", "{}", blob, end=2), chat("2", "clerk", f"Read this: {blob}", NOTE, start=3)]
    run = opened(tmp_path, spans).run
    assert of_kind(run, "tool_result")[0].text == "[binary data]"
    assert max(len(event.text) for event in run.events) < 100


def test_a_trace_without_content_is_withheld(tmp_path):
    spans = spans_of(GEN_AI)
    for each in spans:
        each["attributes"] = [pair for pair in each.get("attributes", ()) if pair["key"].endswith(".name")]
    run = opened(tmp_path, spans).run
    assert {"researcher", "compliance", "analyst", "writer"} <= set(run.agents)
    assert all(event.withheld for event in run.events if event.kind != "tool_call")


@needs_public_data
@pytest.mark.parametrize(
    ("name", "tasks", "result"),
    [
        ("rag_earnings_agent", [("user", None), ("user", "agent")], ("agent", "VectorStoreRetriever")),
        ("smol_deep_research_agent", [("user", "agent"), ("agent", "search_agent")], ("search_agent", "web_search")),
        ("tempo_export_with_batches", [("user", "helm_agent")], ("helm_agent", "helm_list_releases")),
    ],
)
def test_public_traces(name, tasks, result):
    [run] = load(PUBLIC / "formats" / "otlp" / f"{name}.json").runs
    [found] = of_kind(run, "tool_result")
    assert [(task.agent, task.to) for task in of_kind(run, "task")] == tasks
    assert (found.agent, found.tool) == result and run.reaches(found.id, run.output.id)
