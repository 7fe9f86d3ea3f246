import pickle
import sys

import msgpack
import pytest

from headwater.loaders.dialects.langgraph.serialization import deserialize
from tests.loaders.frameworks import altered, load, of_kind, said, sources

DATABASE = "langgraph/incident.db"


class Touch:
    def __init__(self, path):
        self.path = path

    def __reduce__(self):
        return open, (str(self.path), "w")


def test_edges_are_the_writes_that_set_a_node_off():
    run = load(DATABASE).run
    assert sources(run, said(run, "analyst")) == {"researcher": "recorded", "compliance": "recorded"}
    assert sources(run, said(run, "writer")) == {"analyst": "recorded"}


@pytest.mark.parametrize("path", [DATABASE, "migration/langgraph-keyed-zh.db", "migration/langgraph-managed-en.db"])
def test_nodes_are_named_without_the_task_path(path, tmp_path):
    older = load(altered(path, tmp_path, "ALTER TABLE writes DROP COLUMN task_path")).run
    assert [(e.agent, e.text, e.inputs) for e in older.events] == [
        (e.agent, e.text, e.inputs) for e in load(path).run.events
    ]


@pytest.mark.parametrize("name", ["features", "features-0.2"])
def test_sends_documents_interrupts_and_errors(name):
    run = load(f"migration/langgraph-{name}.db").run
    assert [event.agent for event in of_kind(run, "tool_result")] == ["retrieve"] * 4
    assert [event.agent for event in run.events].count("reader") == 2
    assert sources(run, said(run, "legal")) == {"reader": "recorded"}
    assert sources(run, said(run, "judge")) == {"legal": "recorded", "cost": "recorded"}
    assert said(run, "judge").text == '{"choice": "move to the smaller cluster", "nodes": 2}'
    assert said(run, "user").text == "Approved by the duty manager."
    crash = run.events[-1]
    assert (crash.agent, crash.status, run.parent(crash.id).text) == ("editor", "error", "Write the memo again.")


def test_each_thread_is_a_run(tmp_path):
    copy = altered(DATABASE, tmp_path, "UPDATE checkpoints SET thread_id = 'other'")
    (tmp_path / "again").mkdir()
    copy = altered(copy, tmp_path / "again", "UPDATE writes SET thread_id = 'other'")
    assert [run.id.rpartition("-")[0] for run in load(DATABASE, copy).runs] == ["norvane-review", "other"]


def test_a_pickle_is_withheld_and_never_run(tmp_path):
    sql = "UPDATE writes SET type = 'pickle', value = ? WHERE task_path LIKE '%analyst' AND value != x''"
    loaded = load(altered(DATABASE, tmp_path, sql, pickle.dumps(Touch(tmp_path / "ran"))))
    [hidden] = [event for event in loaded.run.events if event.agent == "analyst"]
    assert "pickled" in hidden.withheld and "pickled" in loaded.notes[0]
    assert loaded.run.reaches(hidden.id, loaded.run.output.id)
    assert not (tmp_path / "ran").exists()


def test_a_named_class_is_not_imported():
    value = msgpack.packb(msgpack.ExtType(2, msgpack.packb(["colorsys", "rgb_to_hls", {"r": 1}])))
    sys.modules.pop("colorsys", None)
    assert deserialize("msgpack", value) == {"r": 1}
    assert "colorsys" not in sys.modules


def test_deep_values_are_read_or_refused_with_the_cause():
    assert str(deserialize("msgpack", b"\x91" * 150 + b"\x01")).count("[") == 150
    value = b"\x01"
    for _ in range(2000):
        value = msgpack.packb(msgpack.ExtType(7, value))
    with pytest.raises(ValueError, match="nested too deeply"):
        deserialize("msgpack", value)


def test_the_state_is_read_where_no_writes_were_kept(tmp_path):
    loaded = load(altered(DATABASE, tmp_path, "DELETE FROM writes"))
    assert loaded.run.reaches(said(loaded.run, "researcher").id, said(loaded.run, "analyst").id)
    assert "were not kept" in loaded.notes[0]
