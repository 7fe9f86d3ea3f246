import json
import random
import sys

import pytest

from headwater.graph.errors import HeadwaterError
from headwater.loaders.dialects import plug_ins
from headwater.sample_ledgers import demo_paths
from tests.loaders.opening import IDS, LINES, RECORDS, database, load, put, story
from tests.support import SUPPLIER, write_ledger

PLUG_IN = """
from headwater.graph.events import Event

def detect(source):
    if b"confuse" in source.head:
        raise KeyError("puzzled")
    return any("shout" in record for record in source.sample)

def companions(source):
    return source.original.parent.glob("*.also")

def events(sources):
    for source in sources:
        for record in source.records():
            yield Event(id=record.value["shout"], run="loud", agent="crier", place=record.place)
"""


def test_the_three_forms_of_the_sample_are_one_run():
    stem = demo_paths()[0].removesuffix(".jsonl")
    found = load(f"{stem}.db", f"{stem}.bundle", f"{stem}.jsonl")
    count = len(load(f"{stem}.jsonl").ids)
    assert (len(found.ids), found.tally, found.notes) == (count, {"parsed": count, "merged": 2 * count}, [])


def test_overlapping_files_merge(tmp_path):
    found = load(put(tmp_path / "late.jsonl", *LINES[5:]), database(tmp_path / "early.db", RECORDS[:8]))
    assert (story(found), found.tally) == (story(load(SUPPLIER)), {"parsed": 11, "merged": 3})


def test_overlapping_files_without_ids_merge_by_time(tmp_path):
    bare = [{name: record[name] for name in ("run", "time", "agent", "text")} for record in RECORDS]
    found = load(write_ledger(tmp_path / "a.jsonl", *bare[:8]), write_ledger(tmp_path / "b.jsonl", *bare[5:]))
    assert [event.text for event in found.events] == [record["text"] for record in RECORDS]


def test_a_file_named_twice_is_read_once(tmp_path):
    path = put(tmp_path / "log.jsonl", *LINES)
    assert load(path, tmp_path, path).tally == {"parsed": 11}


def test_two_versions_of_one_event_are_both_kept(tmp_path):
    found = load(SUPPLIER, write_ledger(tmp_path / "edited.jsonl", RECORDS[7] | {"text": "Edited."}))
    assert (len(found.ids), "share the id e8" in found.notes[0][1]) == (12, True)


def test_files_of_one_name_in_two_folders_are_two_runs_unless_they_are_copies(tmp_path):
    for folder, text in (("monday", "One."), ("monday-copy", "One."), ("tuesday", "Two.")):
        put(tmp_path / folder / "log.jsonl", json.dumps({"agent": "a", "text": text}).encode())
    found = load(tmp_path)
    assert (found.runs, len(found.events)) == ([f"{tmp_path}/monday/log", f"{tmp_path}/tuesday/log"], 2)


def test_records_in_any_order_give_the_same_run(tmp_path):
    shuffled = random.Random(1).sample(LINES, len(LINES))
    found = load(put(tmp_path / "log.jsonl", *shuffled))
    assert (story(found), found.notes) == (story(load(SUPPLIER)), [])


@pytest.mark.parametrize(
    ("record", "options", "format"),
    [
        ({"agent": "a", "text": "t", "cost": 3}, {}, "native"),
        ({"text": "t"}, {}, "native"),
        ({"agent": "a", "content": "t"}, {}, "generic"),
        ({"agent": "a", "text": "t", "depends_on": []}, {}, "generic"),
        ({"agent": "a", "text": "?", "said": "t"}, {"fields": {"text": "said"}}, "generic"),
        ({"agent": "a", "text": "t", "depends_on": []}, {"format": "native"}, "native"),
    ],
)
def test_a_log_that_only_resembles_format_1_is_not_taken_for_it(tmp_path, record, options, format):
    found = load(write_ledger(tmp_path / "log.jsonl", record), **options)
    assert ([*found.formats.values()], found.events[0].text) == ([format], "t")


def test_an_unknown_format_lists_the_known():
    with pytest.raises(HeadwaterError, match=r"There is no format csv; --format takes .*native"):
        load(SUPPLIER, format="csv")


@pytest.fixture
def installed(tmp_path, monkeypatch):
    site = tmp_path / "site"
    put(site / "loud_dialect.py", PLUG_IN.encode())
    put(site / "loud-1.dist-info" / "METADATA", b"Name: loud\nVersion: 1\n")
    points = b"[headwater.dialects]\nloud = loud_dialect\nbroken = no_such_module\nhollow = json\n"
    put(site / "loud-1.dist-info" / "entry_points.txt", points)
    monkeypatch.syspath_prepend(site)
    plug_ins.cache_clear()
    yield tmp_path / "logs"
    sys.modules.pop("loud_dialect", None)
    plug_ins.cache_clear()


def test_another_package_adds_a_dialect_with_companions_and_broken_ones_are_named(installed):
    put(installed / "more.also", b'{"shout": "b"}')
    found = load(put(installed / "log", b'{"shout": "a"}'))
    assert (found.ids, set(found.formats.values())) == (["a", "b"], {"loud"})
    assert [message for _, message in found.notes] == [
        "not used, because it failed to load (ModuleNotFoundError: No module named 'no_such_module')",
        "not used, because it lacks `detect` or `events`",
    ]
    with pytest.raises(HeadwaterError, match="The format broken cannot be used: it failed to load"):
        load(SUPPLIER, format="broken")


def test_a_dialect_that_raises_loses_only_that_file(installed, cli):
    put(installed / "a", b'{"shout": "a"}')
    bad = put(installed / "b", b'{"shout": "b"}\n{"whisper": "c"}')
    put(installed / "c", b'{"shout": "d"}')
    write_ledger(installed / "d", *(record | {"confuse": 1} for record in RECORDS))
    found = load(installed)
    assert (found.ids, found.tally) == (["a", "d", *IDS], {"parsed": 13})
    assert found.skipped == {str(bad): "the loud loader failed on it (KeyError: 'shout')"}
    result = cli("runs", bad)
    assert (result.status, result.err.count("\n")) == (2, 1)


def test_a_named_log_is_searched_past_a_long_preamble(tmp_path):
    assert load(put(tmp_path / "app.log", b"INFO warming up\n" * 10_000, *LINES)).ids == IDS


def test_a_database_is_not_scanned_as_text(tmp_path):
    with pytest.raises(HeadwaterError, match="no record is an event in chat"):
        load(database(tmp_path / "a.db"), format="chat")


def test_a_workspace_comes_after_the_runs_beside_it(tmp_path):
    put(tmp_path / "SESSION-STATE.md", b"## Notes\nNothing yet.\n")
    put(tmp_path / "run.jsonl", *LINES)
    assert load(tmp_path).runs == ["norvane", tmp_path.name]


def test_a_stray_pair_of_braces_is_no_log_to_map(tmp_path):
    with pytest.raises(HeadwaterError, match="no known format"):
        load(put(tmp_path / "noise.bin", b"\x01\x02\n{\n}\n\x03"))
