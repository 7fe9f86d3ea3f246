"""However the input changes, the command line prints what it would print with no cache."""

import json
import os
import sqlite3
import time
from contextlib import closing

import pytest

from headwater import Case
from headwater.graph.analysis import Analysis
from headwater.loaders import cache, reading
from headwater.loaders.sources import sqlite
from tests.loaders.groups.test_files import entry
from tests.loaders.groups.test_traces import call, line
from tests.loaders.opening import commit, insert, put
from tests.support import write_ledger


@pytest.fixture(autouse=True)
def all_is_indexed(monkeypatch):
    monkeypatch.setattr(cache, "_SMALLEST_BYTES", 0)
    monkeypatch.setattr(cache, "_SETTLED_NS", 0)
    monkeypatch.setattr(reading, "LARGE_BYTES", 0)


@pytest.fixture
def analysed(monkeypatch):
    runs, really = [], Analysis.__init__
    monkeypatch.setattr(Analysis, "__init__", lambda self, run, *more: runs.append(run.id) or really(self, run, *more))
    return runs


@pytest.fixture
def answer(cli, monkeypatch):
    """Gives the output of `runs`, `check` and `why` with the cache, having compared it with the output without."""

    def outputs(*arguments):
        commands = [("runs",), ("check",), ("why", "--run", "a")]
        return "".join(cli(*command, *arguments, "--json").out for command in commands)

    def compared(*arguments):
        found = outputs(*arguments)
        with monkeypatch.context() as patch:
            patch.setenv("HEADWATER_NO_CACHE", "1")
            assert found == outputs(*arguments)
        time.sleep(0.02)  # A tick of the file system's clock, which the real settling time covers.
        return found

    return compared


def record(run, text, **more):
    return {"run": run, "agent": "clerk", "kind": "output", "text": text, **more}


def native(run, text, _at):
    return json.dumps(record(run, text)).encode() + b"\n"


def otlp(run, text, at):
    return line(call(run, f"Question {at}?", text, at, id=f"m{at}"))


def session(run, text, at):
    return entry(run, "assistant", text, f"{run}{at}")


FORMS = pytest.mark.parametrize("form", [native, otlp, session])


def start_of(form):
    return form("a", "It is one.", 1) + form("a" if form is session else "b", "It is two.", 2)


@FORMS
def test_an_append_that_is_undone_and_made_again_with_other_words(tmp_path, answer, form):
    path = tmp_path / "a.jsonl"
    for text in ("It is six.", "It is ten."):
        assert "It is six." not in answer(put(path, start_of(form)))
        assert text in answer(put(path, start_of(form), form("a", text, 3)))


@FORMS
@pytest.mark.parametrize("is_replaced", [False, True])
def test_an_edit_that_keeps_the_length_and_the_time(tmp_path, answer, form, is_replaced):
    answer(path := put(tmp_path / "a.jsonl", start_of(form)))
    answer(put(path, start_of(form), form("a", "It is six.", 3)))
    before = path.stat()
    edited = put(tmp_path / "new" if is_replaced else path, path.read_bytes().replace(b"six", b"ten"))
    os.utime(edited, ns=(before.st_atime_ns, before.st_mtime_ns))
    assert "It is ten." in answer(edited.replace(path))


@FORMS
def test_a_file_that_is_edited_while_open_and_then_put_back(tmp_path, answer, form):
    content = start_of(form) + form("a", "It is six.", 3)
    with Case.open(path := put(tmp_path / "a.jsonl", content)) as case:
        time.sleep(0.02)
        put(path, content.replace(b"six", b"ten"))
        assert "It is ten." in repr(case.why(run="a"))
    assert "It is six." in answer(put(path, content))


def test_a_session_that_grows_while_open_and_is_then_cut_back(tmp_path, answer, analysed):
    path = put(tmp_path / "a.jsonl", start := start_of(session))
    put(tmp_path / "b.jsonl", session("b", "It is far.", 1))
    with Case.open(tmp_path) as case:
        put(path, start, session("a", "It is six.", 3))
        case.check()
    put(path, start)
    analysed.clear()
    with Case.open(tmp_path) as case:
        case.check()
    assert analysed == ["a"]
    assert "It is six." not in answer(tmp_path)


@pytest.mark.parametrize("form", [native, otlp])
def test_each_append_has_only_its_own_run_analysed_even_in_a_ledger_that_grows_while_open(tmp_path, analysed, form):
    path = put(tmp_path / "a.jsonl", start_of(form))
    for at, run in enumerate("cabcad", 3):
        with Case.open(path) as case:
            put(path, path.read_bytes(), form(run, "It is six.", at))
            case.check()
    assert analysed == [*"ab", *"cabca"]


@pytest.mark.parametrize("mode", ["WAL", "DELETE"])
def test_a_row_that_is_updated_in_a_database_that_is_read_in_place_or_has_a_wal(tmp_path, answer, monkeypatch, mode):
    monkeypatch.setattr(sqlite, "_COPIED_BYTES", 0)
    with closing(sqlite3.connect(path := tmp_path / "a.db", isolation_level=None)) as writer:
        writer.execute(f"PRAGMA journal_mode = {mode}")
        insert(writer, [record("a", "It is six.")])
        for text in ("It is six.", "It is ten.", "It is six."):
            writer.execute("UPDATE events SET text = ?", [text])
            assert text in answer(path)


def test_each_revision_in_git(tmp_path, answer):
    revisions = {}
    for text in ("", "It is six.", "It is ten."):
        put(tmp_path / "a.jsonl", start_of(native), native("a", text, 3) if text else b"")
        revisions[text] = commit(tmp_path)
    for text in ("", "It is six.", "", "It is ten."):
        assert (text or "It is one.") in answer(tmp_path, "--rev", revisions[text])


def test_an_append_to_the_run_that_another_borrows_from(tmp_path, answer):
    write_ledger(tmp_path / "a.jsonl", record("a", "It has 17 months of runway.", inputs=["g"]))
    start = record("b", "Hello.")
    for text in ("It probably has 17 months of runway.", "It possibly has 17 months of runway."):
        write_ledger(tmp_path / "b.jsonl", start)
        answer(tmp_path)
        write_ledger(tmp_path / "b.jsonl", start, record("b", text, id="g", agent="scout", kind="message", sources=[]))
        assert text in answer(tmp_path)


def test_a_run_that_made_the_id_of_a_cited_memory_ambiguous_is_removed(tmp_path, answer):
    guess = record("b", "It probably has 17 months of runway.", id="w", kind="memory_write", sources=[])
    write_ledger(tmp_path / "a.jsonl", guess, record("a", "It has 17 months of runway.", sources=["w"]))
    other = write_ledger(tmp_path / "c.jsonl", record("c", "Hello.", id="w"))
    answer(tmp_path)
    other.unlink()
    answer(tmp_path)
    with Case.open(tmp_path) as case:
        assert case.ledger.run("a")["w"].run == "b"
