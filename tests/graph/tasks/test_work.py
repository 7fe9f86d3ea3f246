"""Which tool uses and receipts belong to a task."""

from headwater.graph.tasks.work import work_by_task
from tests.support import run_of, tool_use

TASK = {"agent": "lead", "kind": "task", "to": "coder", "text": "Fix it."}
RECEIPT = {"agent": "coder", "kind": "receipt", "exit_code": 0}


def own_work(*records):
    return {id: [event.id for event in work.own_work] for id, work in work_by_task(run_of(*records)).items()}


def test_work_without_a_parent_belongs_to_the_only_open_task():
    assert own_work(TASK, *tool_use("ls", "a"), RECEIPT, TASK, RECEIPT) == {"p0": ["p1", "p3"], "p4": ["p5"]}


def test_with_two_open_tasks_only_a_recorded_parent_counts():
    assert own_work(TASK, TASK, *tool_use("ls", "a"), {**RECEIPT, "parent": "p0"}) == {"p0": ["p4"], "p1": []}


def test_a_result_stands_in_for_a_call_that_is_not_on_record():
    assert own_work(TASK, tool_use("ls", "a")[1]) == {"p0": ["p1"]}


def test_a_subtask_is_bound_by_the_nearest_task_with_limits():
    run = run_of({**TASK, "allowed_tools": ["read"]}, {**TASK, "parent": "p0"}, TASK)
    assert [work.bound_by for work in work_by_task(run).values()] == [run["p0"], run["p0"], None]
