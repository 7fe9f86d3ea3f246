from datetime import datetime

import pytest

from headwater.review.case import Case
from tests.support import write_ledger


@pytest.fixture
def at(tmp_path):
    def ask(moment, *records):
        timed = [r | {"time": f"2026-09-{r['time']:02}T09:00Z"} if "time" in r else r for r in records]
        with Case.open(write_ledger(tmp_path / "a.jsonl", *timed)) as case:
            return case.at(moment if isinstance(moment, str) else datetime(2026, 9, moment, 12))

    return ask


def write(id, value, **more):
    return {"id": id, "agent": "scout", "kind": "memory_write", "key": "terms", "value": value, **more}


def setting(key, value, **more):
    return {"agent": "runtime", "kind": "config", "key": key, "value": value, **more}


def values(entries):
    return [entry.value for entry in entries]


@pytest.mark.parametrize(("day", "held"), [(1, []), (2, ["net-30"]), (9, ["net-30"]), (10, ["net-60"])])
def test_memory_across_runs(at, day, held):
    records = write("a", "net-30", run="x", time=2), write("b", "net-60", run="y", time=10)
    assert values(at(day, *records).memory) == held


def test_a_write_replaces_what_it_names_under_any_key(at):
    found = at(5, write("a", "net-30", run="x", time=2), write("b", "net-60", run="y", time=3, key="t", supersedes="a"))
    assert [(entry.value, entry.replaces.id) for entry in found.memory] == [("net-60", "a")]


def test_subjects_do_not_share_a_key_and_a_failed_write_changes_nothing(at):
    records = write("a", 30, subject="A"), write("b", 60, subject="B"), write("c", 90, subject="B", status="error")
    assert values(at("c", *records).memory) == [30, 60]


def test_each_agent_keeps_its_own_settings(at):
    records = [setting("model", "m1", agent="a"), setting("model", "m2", agent="b"), {"agent": "a"}, {"agent": "b"}]
    assert [(entry.subject, entry.value) for entry in at("p3", *records).configuration] == [("a", "m1"), ("b", "m2")]


def test_it_says_what_was_never_recorded(at):
    records = (
        setting("prompt_version", "v1", subject="a", time=1),
        {"agent": "a", "time": 2},
        {"agent": "b", "time": 3},
        setting("model", "m1", time=9),
    )
    assert at(5, *records).not_recorded == (
        "No write to memory was ever recorded.",
        "The prompt version of b was never recorded.",
        "The model of a, b was recorded, but not as of then.",
        "The tools were never recorded.",
        "The task order was never recorded.",
    )


def test_the_tasks_are_those_assigned_so_far_in_the_run_under_way(at):
    tasks = [
        {"id": f"t{day}", "run": run, "agent": "a", "kind": "task", "time": day} for day, run in enumerate("xyyy", 1)
    ]
    assert [task.id for task in at(3, *tasks).tasks] == ["t2", "t3"]


def test_a_run_without_a_clock_is_not_placed(at):
    found = at(5, write("a", "net-30"))
    assert (values(found.memory), values(found.undated)) == ([], ["net-30"])
    assert found.not_recorded[0].startswith("No time was recorded")
