import sqlite3
from contextlib import closing

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from headwater.graph.errors import HeadwaterError
from headwater.loaders.sources import sqlite
from tests.loaders.opening import IDS, RECORDS, database, insert, load, put, snapshot, story
from tests.support import SUPPLIER

MANY = [{"id": f"m{n}", "run": f"r{n % 3}", "agent": "a", "text": "x" * 200} for n in range(300)]


def test_a_table_gives_the_same_events_each_with_its_row(tmp_path):
    found = load(database(tmp_path / "log.db"))
    assert story(found) == story(load(SUPPLIER))
    assert (found.events[7].place.table, found.events[7].place.row, found.events[7].position) == ("events", 8, 7)


@pytest.mark.parametrize("linked", [False, True])
def test_rows_still_in_the_wal_are_read_and_nothing_is_touched(tmp_path, linked):
    (tmp_path / "live").mkdir()
    with closing(sqlite3.connect(path := tmp_path / "live" / "log.db")) as writer:
        insert(writer, RECORDS[:4])
        writer.execute("PRAGMA journal_mode = WAL")
        insert(writer, RECORDS[4:])
        (tmp_path / "link.db").symlink_to(path)
        before = snapshot(tmp_path)
        found = load(tmp_path / "link.db" if linked else tmp_path / "live")
        assert (found.ids, found.skipped, snapshot(tmp_path)) == (IDS, {}, before)


def test_a_large_database_is_read_where_it_lies_and_left_as_it_was(tmp_path, monkeypatch):
    monkeypatch.setattr(sqlite, "_COPIED_BYTES", 0)
    with closing(sqlite3.connect(path := tmp_path / "a #1?.db")) as writer:
        writer.execute("PRAGMA journal_mode = WAL")
        insert(writer, RECORDS)
    before = snapshot(tmp_path)
    assert (load(path).ids, snapshot(tmp_path)) == (IDS, before)


def test_letter_case_blobs_and_a_table_without_rowids(tmp_path):
    with closing(sqlite3.connect(path := tmp_path / "log.db")) as writer, writer:
        writer.execute("CREATE TABLE Events (ID PRIMARY KEY, Agent, Text, Truncated) WITHOUT ROWID")
        writer.execute("INSERT INTO Events VALUES (7, 'a', ?, 0)", ["中文".encode()])
    found = load(path)
    assert [(e.id, e.run, e.text, e.truncated) for e in found.events] == [("7", "log", "中文", False)]
    assert found.tally == {"parsed": 1}


def test_the_rows_on_both_sides_of_a_ruined_page_survive(tmp_path):
    data = database(tmp_path / "whole.db", MANY).read_bytes()
    data = data[: 8 * 4096] + bytes(4096) + data[9 * 4096 :]
    found = load(put(tmp_path / "log.db", data))
    left = [record["id"] for record in MANY if f"{record['id']}{record['run']}a".encode() in data]
    assert sorted(found.ids) == sorted(left)
    first = next(row for row, record in enumerate(MANY, 1) if record["id"] not in left)
    assert found.notes == [
        (first, f"the database is damaged: rows {first} to {first + 299 - len(left)} cannot be read")
    ]


def test_a_database_that_was_cut_short_gives_its_first_rows(tmp_path):
    found = load(put(tmp_path / "log.db", database(tmp_path / "whole.db", MANY).read_bytes()[: 10 * 4096]))
    assert len(found.ids) > 100
    assert found.notes == [
        (n := len(found.ids) + 1, f"the database is damaged or cut short: rows from {n} on cannot be read")
    ]


def test_no_damage_crashes(tmp_path):
    data = database(tmp_path / "whole.db", MANY[:60]).read_bytes()

    @settings(derandomize=True, database=None, deadline=None, max_examples=40)
    @given(st.integers(16, len(data)), st.binary(min_size=1, max_size=200))
    def check(start, junk):
        try:
            found = load(put(tmp_path / "log.db", data[:start], junk, data[start + len(junk) :]))
        except HeadwaterError as error:
            assert "loader failed" not in str(error)
        else:
            assert found.tally.get("parsed", 0) <= len(found.events)

    check()


def test_a_table_whose_name_is_damaged_into_a_blob_is_still_read(tmp_path):
    path = database(tmp_path / "log.db")
    with closing(sqlite3.connect(path)) as connection, connection:
        connection.execute("PRAGMA writable_schema = ON")
        connection.execute("UPDATE sqlite_master SET name = CAST(name AS BLOB)")
    assert load(path).ids == IDS
