from headwater.graph.events import Usage
from tests.loaders.spans.traces import ANSWER, ASK, CALL, HISTORY, NOTE, ONE_CALL, REQUEST, opened, step, steps

TOKENS = {"llm.token_count.prompt": "50", "llm.token_count.completion": "7"}


def test_nested_records_of_one_call_give_the_best_of_each_and_count_once(tmp_path):
    run = opened(
        tmp_path,
        step("1", "LLM", REQUEST, CALL, {"llm.token_count.prompt": "900"}, end=3),
        step("2", "LLM", f"user: {ASK}", "None", TOKENS, parent="1", end=3),
        step("3", "LLM", HISTORY, ANSWER, start=5, end=9),
    ).run
    assert steps(run) == ONE_CALL
    assert [(event.usage, event.seconds) for event in run.events if event.seconds] == [(Usage(50, 7), 2), (None, 4)]


def test_a_loops_span_gives_its_answer_to_a_last_step_that_lost_it(tmp_path):
    run = opened(
        tmp_path,
        step("1", "LLM", REQUEST, NOTE),
        step("2", "LLM", REQUEST, CALL, parent="1", start=2, end=6),
        step("3", "TOOL", {"site": "north"}, "about 300", name="count", parent="1", start=4, end=5),
        step("4", "LLM", parent="1", start=7, end=8),
    )
    assert steps(run.run) == ONE_CALL and not run.notes


def test_two_instrumentors_side_by_side_are_one_call_but_two_samples_are_two(tmp_path):
    first = step("1", "LLM", REQUEST, ANSWER, name="ChatOpenAI")
    for name, answers in (("ChatCompletion", 1), ("ChatOpenAI", 2)):
        run = opened(tmp_path, first, step("2", "LLM", REQUEST, ANSWER, name=name, start=2, end=9)).run
        assert [text for _, text in steps(run)].count(NOTE) == answers


def test_a_tool_inside_its_own_wrapper_is_one_call(tmp_path):
    run = opened(
        tmp_path,
        step("1", "TOOL", "north", name="count"),
        step("2", "CHAIN", parent="1"),
        step("3", "TOOL", "north", "about 300", name="count", parent="2"),
    ).run
    assert steps(run) == [("tool_call", "north"), ("tool_result", "about 300")]


def test_two_equal_calls_in_one_reply_each_get_their_own_result(tmp_path):
    call = {"role": "assistant", "tool_calls": [{"function": {"name": "count", "arguments": "{}"}}]}
    tools = [step(f"t{n}", "TOOL", "{}", f"{n} left", {"tool.name": "count"}, start=n, end=n + 1) for n in (4, 6)]
    run = opened(tmp_path, step("m", "LLM", REQUEST, [call, call], end=3), *tools).run
    calls = [event.id for event in run.events if event.kind == "tool_call"]
    assert [event.inputs[0].event for event in run.events if event.kind == "tool_result"] == calls
