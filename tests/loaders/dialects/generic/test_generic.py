import json
import sqlite3
from contextlib import closing

import pytest

from tests.loaders.dialects.transcripts import ANSWER, load, own_log, told, write

STORY = [("user", "message", "Open the firewall."), ("scout", "message", ANSWER), ("admin", "output", "Opened 8443.")]


def database(path, **tables):
    with closing(sqlite3.connect(path)) as connection, connection:
        for name, rows in tables.items():
            connection.execute(f"CREATE TABLE {name} ({', '.join(rows[0])})")
            connection.executemany(f"INSERT INTO {name} VALUES (:{', :'.join(rows[0])})", rows)
    return path


def test_common_names_need_no_flags(tmp_path):
    run, load_report = load(write(tmp_path / "log.jsonl", own_log()))
    assert told(run) == STORY
    assert (run["2"].confidence, run["2"].time.year, run["2"].raw) == ("low", 2026, own_log()[1])
    assert run.inputs["3"] == {"1": "recorded", "2": "recorded"}
    assert not load_report.diagnostics


@pytest.mark.parametrize(
    "shape",
    [
        lambda who, words: {"agent": who, "content": words},
        lambda who, words: {"speaker": who, "text": words},
        lambda who, words: {"AgentName": who, "Message": words},
        lambda who, words: {"role": who, "content": words, "depends_on": []},
        lambda who, words: {"level": "info", "payload": {"from": who, "body": words}},
    ],
)
def test_other_shapes_give_the_same_speakers_and_words(tmp_path, shape):
    run, _ = load(write(tmp_path / "log.jsonl", [shape(who, words) for who, _, words in STORY]))
    assert [(event.agent, event.text) for event in run.events] == [(who, words) for who, _, words in STORY]


def test_a_document_may_list_the_records(tmp_path):
    assert told(load(write(tmp_path / "log.json", [{"version": 2, "steps": own_log()}]))[0]) == STORY


def test_a_parent_that_is_no_task_is_what_an_event_answers(tmp_path):
    records = [{"id": n, "sender": who, "body": "Words."} for n, who in enumerate("ab")]
    records[1]["parent_id"] = 0
    assert load(write(tmp_path / "log.jsonl", records))[0].inputs["1"] == {"0": "recorded"}


def test_map_reaches_into_objects_lists_and_json_in_strings(tmp_path, cli):
    records = [{"meta": {"who": who}, "said": json.dumps([{"words": words}])} for who, _, words in STORY]
    path = write(tmp_path / "log.jsonl", records)
    shown = cli("events", path, "--map", "agent=meta.who", "--map", "text=said.0.words", "--json").out.splitlines()
    assert [(event["agent"], event["text"]) for event in map(json.loads, shown)] == [(a, t) for a, _, t in STORY]


def test_map_overrides_a_name_that_would_be_recognised(tmp_path):
    records = [{"agent": "logger", "text": words, "who": who} for who, _, words in STORY]
    assert load(write(tmp_path / "log.jsonl", records), fields={"agent": "who"})[0].agents == ["user", "scout", "admin"]


@pytest.mark.parametrize(
    ("flags", "words"),
    [
        ([], ["meta.who", "utt", "--map agent=FIELD"]),
        (["--map", "agent=meta.whom", "--map", "text=utt"], ["`meta.whom`", "utt, meta.who"]),
        (["--map", "colour=utt"], ["`colour`", "agent"]),
    ],
)
def test_when_it_cannot_tell_it_names_the_fields_and_the_flag(tmp_path, cli, flags, words):
    result = cli("events", write(tmp_path / "log.jsonl", [{"meta": {"who": "a"}, "utt": "Hello."}]), *flags)
    assert result.status == 2
    assert [word for word in words if word not in result.err] == []


def test_the_one_table_that_fits_is_found(tmp_path):
    rows = [{"sender": who, "body": words, "type": kind} for who, kind, words in STORY]
    run, _ = load(database(tmp_path / "app.db", settings=[{"colour": "red"}], chat=rows))
    assert told(run) == STORY
    assert (run.output.place.table, run.output.place.row) == ("chat", 3)


def test_between_two_tables_the_user_chooses(tmp_path, cli):
    path = database(tmp_path / "app.db", **{name: [{"sender": name, "body": "Hello."}] for name in ("old", "new")})
    for flags in ([], ["--table", "newest"]):
        result = cli("events", path, *flags)
        assert result.status == 2
        assert "old (sender, body), new (sender, body)" in result.err
        assert "--table" in result.err
    assert load(path, table="new")[0].agents == ["new"]


def test_a_record_with_nothing_to_show_is_rejected_with_its_line(tmp_path):
    run, load_report = load(write(tmp_path / "log.jsonl", [*own_log(), {"heartbeat": 1}]))
    assert (len(run.events), load_report.tally["rejected"], load_report.diagnostics[0].place.line) == (3, 1, 4)


@pytest.mark.parametrize(
    ("record", "advice"),
    [
        ({"text": "Hello.", "meta": {"who": "scout"}}, "meta.who, so say which with --map agent=FIELD"),
        ({"agent": "scout", "utt": "Hello."}, "utt, so say which with --map text=FIELD"),
        ({"text": "Hello."}, None),
    ],
)
def test_a_log_that_loads_without_its_agents_or_its_text_says_so(tmp_path, record, advice):
    _, load_report = load(write(tmp_path / "log.jsonl", [record]))
    assert [note.message.endswith(advice) for note in load_report.diagnostics] == ([True] if advice else [])
