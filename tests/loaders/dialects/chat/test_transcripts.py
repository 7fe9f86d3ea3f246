"""Message lists in other programs' documents, and agents that write their commands as text."""

import json

import pytest

from headwater import Case


def user(text, **fields):
    return {"role": "user", "content": text, **fields}


def assistant(text, **fields):
    return {"role": "assistant", "content": text, **fields}


def events_in(tmp_path, document):
    (tmp_path / "log.json").write_text(json.dumps(document))
    with Case.open(tmp_path / "log.json") as case:
        return list(case.events())


@pytest.mark.parametrize(
    "wrap",
    [
        lambda talk: [{"task_id": number, "info": {"answer": "41"}, "traj": talk} for number in (1, 2)],
        lambda talk: {"info": {}, "simulations": [{"id": id, "messages": talk} for id in "ab"]},
        lambda talk: {"data": {"results": [{"log": {"turns_taken": json.dumps(talk)}}] * 2}},
    ],
)
def test_each_list_of_messages_is_a_run_wherever_it_lies(tmp_path, wrap):
    events = events_in(tmp_path, wrap([user("Count."), assistant("40.")]))
    assert [event.text for event in events] == ["Count.", "40."] * 2
    assert len({event.run for event in events}) == 2


def test_a_response_logged_beside_its_request_is_the_answer(tmp_path):
    document = {"request": {"messages": [user("Count.")]}, "response": {"choices": [{"message": assistant("40.")}]}}
    assert [(event.kind, event.text) for event in events_in(tmp_path, document)][1:] == [("output", "40.")]


@pytest.mark.parametrize(
    ("reply", "output"),
    [
        (assistant("Look.\n```bash\nls bolts\n```"), "<returncode>2</returncode>\n<output>no bolts</output>"),
        (assistant("Look.", action="ls bolts\n"), "Error: no bolts"),
        (assistant("Thought: Look.\nAction: bash\nAction Input: ls bolts"), "Observation: Error: no bolts"),
    ],
)
def test_a_command_s_output_is_a_result_and_not_the_user_s_word(tmp_path, reply, output):
    _, thought, call, result = events_in(tmp_path, {"history": [user("Count."), reply, user(output)]})
    assert (thought.text, call.kind, call.text) == ("Look.", "tool_call", "ls bolts")
    assert (result.kind, result.agent, result.status) == ("tool_result", "assistant", "error")


def test_code_in_an_ordinary_chat_was_not_run(tmp_path):
    events = events_in(tmp_path, [user("How?"), assistant("So:\n```bash\nls\n```"), user("Thanks.")])
    assert [event.kind for event in events] == ["task", "output", "message"]


def test_tool_use_in_an_unknown_field_is_named(tmp_path):
    events = events_in(tmp_path, [user("Count."), assistant("40.", toolResults=[{"bolts": 40}])])
    assert events[1].unread == ("toolResults",)


@pytest.mark.parametrize("spell", [str, lambda key: key[0].upper() + key[1:]])
def test_the_blocks_of_a_dotnet_thread(tmp_path, spell):
    def message(role, kind, **fields):
        block = {"$type": kind} | {spell(key): value for key, value in fields.items()}
        return {spell("role"): role, spell("contents"): [block]}

    messages = [
        message("user", "text", text="Count."),
        message("assistant", "functionCall", callId="c", name="count", arguments={"site": "north"}),
        message("tool", "functionResult", callId="c", result="Function failed.", exception="Timeout"),
        message("assistant", "hologram", width=3),
    ]
    request, call, result, unknown = events_in(tmp_path, {"storeState": {"messages": messages}})
    assert (request.text, call.kind, call.tool) == ("Count.", "tool_call", "count")
    assert (result.text, result.status) == ("Function failed.\nTimeout", "error")
    assert unknown.unread == ("hologram",)


@pytest.mark.parametrize(
    "document",
    [
        [user("Go."), {"type": "error", "error": {"type": "overloaded_error", "message": "Overloaded"}}],
        [user("Go."), {"role": "assistant", "contents": [{"$type": "error", "message": "Overloaded"}]}],
        [{"info": {}, "traj": [user("Go."), assistant("Gone.")]}, {"info": {"error": "Overloaded"}, "traj": []}],
    ],
)
def test_an_error_in_place_of_a_reply_is_a_failure(tmp_path, document):
    last = events_in(tmp_path, document)[-1]
    assert (last.text, last.aside, last.status) == ("Overloaded", "notice", "error")


@pytest.mark.parametrize(("ending", "is_cut"), [("Answer in full. " * 20, False), ("", True)])
def test_a_system_prompt_was_cut_only_if_it_ends_with_the_mark(tmp_path, ending, is_cut):
    prompt = {"role": "system", "content": f"An example of output: The pope is (truncated) {ending}"}
    events = events_in(tmp_path, [prompt, user("Who is he?"), assistant("I do not know.")])
    assert events[0].truncated is is_cut
