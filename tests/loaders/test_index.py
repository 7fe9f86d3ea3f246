import json
import os
import sqlite3
import time
from contextlib import closing
from pathlib import Path

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from headwater.graph.errors import HeadwaterError
from headwater.loaders import cache, format1, index, parts
from headwater.loaders.ledger import Ledger
from headwater.loaders.options import Options
from tests.loaders.opening import IDS, LINES, RECORDS, database, insert, load, put
from tests.support import FIXTURES, SUPPLIER, write_ledger

CLEAN = b"".join(LINES)
OTHER = CLEAN.replace(b'"norvane"', b'"kestrow"')


@pytest.fixture(autouse=True)
def scans(monkeypatch):
    """Even small files are cached here. Gives the offset at which each scan of a file began."""
    monkeypatch.setattr(cache, "_SMALLEST_BYTES", 0)
    monkeypatch.setattr(cache, "_SETTLED_NS", 0)
    offsets, lines, rows = [], index._scan_lines, index._scan_rows
    monkeypatch.setattr(index, "_scan_lines", lambda *given: offsets.append(given[1].resume[2]) or lines(*given))
    monkeypatch.setattr(index, "_scan_rows", lambda *given: offsets.append(0) or rows(*given))
    return offsets


def cached():
    return sorted(Path(os.environ["XDG_CACHE_HOME"], "headwater", "index").iterdir())


def append(path, data):
    with path.open("ab") as stream:
        stream.write(data)


def test_the_index_is_kept_in_the_cache_with_its_account(tmp_path, scans):
    path = put(tmp_path / "log.jsonl", b"banner\n", LINES[0][:30], CLEAN, OTHER, LINES[0][:9])
    assert load(path) == load(path)
    assert (scans, len(cached()), list(tmp_path.iterdir())) == ([0], 1, [path])


def test_only_the_end_of_a_grown_file_is_scanned_and_a_half_line_is_read_once_whole(tmp_path, scans):
    path = put(tmp_path / "log.jsonl", *LINES[:10], LINES[10][:50])
    assert load(path).tally == {"parsed": 10, "rejected": 1}
    append(path, LINES[10][50:] + OTHER)
    found = load(path)
    assert (found.ids, found.tally, found.notes) == (IDS * 2, {"parsed": 22}, [])
    assert scans == [0, len(b"".join(LINES[:9]))]


def test_however_a_file_grew_its_index_is_what_a_fresh_one_would_be(tmp_path):
    pretty = json.dumps(RECORDS[0] | {"run": "pretty"}, indent=1).encode()
    whole = b"".join([*LINES[:5], b"a\nb\n", LINES[0][:40], *LINES[5:], bytes(9), OTHER, pretty, b"\n", pretty, b"\n{"])

    @settings(derandomize=True, database=None, deadline=None, max_examples=30)
    @given(st.sets(st.integers(len(LINES[0]), len(whole)), min_size=2, max_size=4))
    def check(sizes):
        for size in sorted(sizes):
            grown = load(put(tmp_path / "log.jsonl", whole[:size]))
        cached()[0].unlink()
        assert grown == load(tmp_path / "log.jsonl")

    check()


@pytest.mark.parametrize("tail", [b"", LINES[0]])
def test_an_edit_of_the_same_size_is_seen_though_the_time_is_put_back(tmp_path, tail):
    path = put(tmp_path / "log.jsonl", CLEAN)
    before = load(path) and path.stat()
    time.sleep(0.02)  # A tick of the file system's clock, which the real settling time covers.
    put(path, CLEAN.replace(b'"norvane"', b'"kestrow"', 1), tail)
    os.utime(path, ns=(before.st_atime_ns, before.st_mtime_ns))
    assert load(path).runs == ["kestrow", "norvane"]


def test_a_file_that_shrank_is_indexed_again_and_one_that_was_only_touched_is_not(tmp_path, scans):
    load(path := put(tmp_path / "log.jsonl", CLEAN))
    assert load(put(path, *LINES[:3])).ids == IDS[:3]
    os.utime(path, (0, 0))
    assert (load(path).ids, scans) == (IDS[:3], [0, 0])


def test_any_damage_to_the_cache_means_a_new_index(tmp_path, scans):
    expected = load(path := put(tmp_path / "log.jsonl", CLEAN, OTHER))
    sound = (file := cached()[0]).read_bytes()
    flips = [sound[:at] + bytes([sound[at] ^ 1]) + sound[at + 1 :] for at in range(0, len(sound), 29)]
    for damaged in (ruins := [b"", b"[]\n", sound[:-9], sound + b"x", *flips]):
        file.write_bytes(damaged)
        assert load(path) == expected
    assert len(scans) == 1 + len(ruins)


def test_a_cache_that_cannot_be_written_is_no_obstacle(tmp_path, monkeypatch):
    monkeypatch.setenv("XDG_CACHE_HOME", str(put(tmp_path / "a file")))
    assert load(SUPPLIER).ids == IDS


def test_verify_does_not_trust_the_index(tmp_path, cli, monkeypatch):
    sealed = (FIXTURES / "frozen" / "chain-1.jsonl").read_bytes()
    load(path := put(tmp_path / "log.jsonl", sealed))
    put(path, sealed.replace(b'"agent":"', b'"agenT":"', 1))
    monkeypatch.delattr(cache.Cache, "load")
    assert cli("verify", path, "--json").json["status"] == "broken"


def test_a_database_is_cached_until_it_changes(tmp_path, scans):
    with closing(sqlite3.connect(path := tmp_path / "log.db")) as writer:
        writer.execute("PRAGMA journal_mode = WAL")
        insert(writer, RECORDS[:4])
        assert (load(path).ids, load(path).ids, scans) == (IDS[:4], IDS[:4], [0])
        insert(writer, RECORDS[4:])
        assert load(path).ids == IDS


@pytest.mark.parametrize("form", ["jsonl", "db"])
def test_only_the_run_that_is_asked_for_is_built(tmp_path, monkeypatch, form):
    records = [*RECORDS, *(record | {"run": "kestrow"} for record in RECORDS)]
    path = put(tmp_path / "log", CLEAN, OTHER) if form == "jsonl" else database(tmp_path / "log", records)
    built, real = [], format1.read_event
    monkeypatch.setattr(format1, "read_event", lambda *given: built.append(given[3]) or real(*given))
    with closing(Ledger([str(path)], Options())) as ledger:
        ledger.run("kestrow")
    assert built == ["kestrow"] * 11


def test_a_part_lists_the_ids_of_its_events(tmp_path):
    records = [{"ID": 7, "agent": "a", "text": ""}, {"agent": "a", "text": ""}]
    paths = [write_ledger(tmp_path / "log.jsonl", *records), database(tmp_path / "log.db", [{"id": 7}, {"text": ""}])]
    with closing(Ledger(list(map(str, paths)), Options())) as ledger:
        assert [list(part.ids()) for part in ledger.parts["log"]] == [["7", "p1"]] * 2


def test_progress_comes_in_small_steps_and_ends_complete(tmp_path):
    steps = []
    with closing(Ledger([str(put(tmp_path / "log", CLEAN * 1000))], Options(), lambda *step: steps.append(step))):
        done = [done for doing, done, _ in steps if doing.startswith("Indexing")]
    assert (len(done) > 3, done, done[-1]) == (True, sorted(done), len(CLEAN) * 1000)


def test_a_file_that_is_rewritten_while_open_is_not_misread(tmp_path):
    with closing(Ledger([str(path := put(tmp_path / "log", CLEAN))], Options())) as ledger:
        for content in (OTHER, b"\n\n" + CLEAN):
            put(path, content)
            with pytest.raises(HeadwaterError, match="was changed while it was being read"):
                ledger.run("norvane")


def test_a_long_run_shares_its_names_and_leaves_its_records_in_the_file(tmp_path, monkeypatch):
    monkeypatch.setattr(parts, "_LONG_RUN", 0)
    records = [{"id": "first", "agent": "clerk"}, {"agent": "clerk", "inputs": ["first", 7], "own": [{"a": 1}]}]
    path = put(tmp_path / "log.jsonl", *(json.dumps(record).encode() + b"\n" for record in records))
    with closing(Ledger([str(path)], Options())) as ledger:
        first, second = ledger.events("log")
    assert [first.record, second.record] == records
    assert first.agent is second.agent


def fingerprints(*paths, **options):
    with closing(Ledger([str(path) for path in paths], Options())) as ledger:
        return {run: ledger.fingerprint(run, **options) for run in ledger.parts}


def said(run, text, **more):
    return json.dumps({"run": run, "agent": "clerk", "text": text, **more}).encode() + b"\n"


def test_a_fingerprint_changes_with_the_run_and_with_the_memory_that_it_may_read(tmp_path):
    start = said("a", "One.") + said("b", "Two.")
    before = fingerprints(path := put(tmp_path / "log", start))
    grown = fingerprints(put(path, start, said("b", "Three.")))
    assert (grown["a"] == before["a"], grown["b"] == before["b"]) == (True, False)
    other = put(tmp_path / "other", said("c", "Four.", kind="config"))
    assert fingerprints(path, other)["a"] == before["a"]
    assert fingerprints(path, other, whole_ledger=True)["a"] != fingerprints(path, whole_ledger=True)["a"]
    assert fingerprints(path, put(other, said("c", "Four.", kind="memory_write")))["a"] != before["a"]
    assert fingerprints(put(path, start.replace(b"One", b"Six")))["a"] != before["a"]
