import random
import sqlite3
import time
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing

from headwater.review.batch import store
from headwater.review.batch.processes import in_processes
from headwater.review.batch.store import Store

VALUES = {f"key{number}": f"value {number} " * 20 for number in range(100)}


def test_only_the_user_can_read_it():
    Store().write(VALUES)
    assert Store().read([*VALUES, "absent"], str) == VALUES
    assert [path.stat().st_mode & 0o077 for path in (Store().path, Store().path.parent)] == [0, 0]


def test_damage_never_gives_a_wrong_value_and_the_store_recovers():
    Store().write(VALUES)
    path, chance = Store().path, random.Random(1)
    whole = path.read_bytes()
    for _ in range(200):
        damaged = bytearray(whole)
        for _ in range(chance.choice([1, 30])):
            damaged[chance.randrange(chance.choice([4096, len(whole)]))] = chance.randrange(256)
        path.write_bytes(damaged[: chance.choice([None, None, chance.randrange(len(whole))])])
        assert Store().read(VALUES, str).items() <= VALUES.items()
        Store().write(VALUES)
    path.write_bytes(b"not a database" * 100)
    assert Store().read(VALUES, str) == {}
    Store().write(VALUES)
    assert Store().read(VALUES, str) == VALUES


def test_what_cannot_be_stored_or_has_another_type_is_absent(tmp_path, monkeypatch):
    Store().write({"half": "\ud83d", "whole": "text"})
    assert (Store().read(["half", "whole"], str), Store().read(["whole"], int)) == ({"whole": "text"}, {})
    (tmp_path / "file").touch()
    monkeypatch.setenv("XDG_CACHE_HOME", str(tmp_path / "file"))
    Store().write(VALUES)
    assert Store().read(VALUES, str) == {}


def test_a_locked_store_is_passed_over_and_kept(monkeypatch):
    monkeypatch.setattr(store, "_LOCK_SECONDS", 0.01)
    Store().write(VALUES)
    with closing(sqlite3.connect(Store().path)) as other:
        other.execute("BEGIN EXCLUSIVE")
        assert Store().read(VALUES, str) == {}
    assert Store().read(VALUES, str) == VALUES


def write_one(key):
    Store().write({key: VALUES[key]})


def test_processes_and_threads_write_at_once():
    list(in_processes(write_one, [*VALUES][:50], 3))
    with ThreadPoolExecutor(3) as threads:
        list(threads.map(write_one, [*VALUES][50:]))
    assert Store().read(VALUES, str) == VALUES


def test_the_oldest_values_go_past_the_size_and_the_age(monkeypatch):
    monkeypatch.setattr(store, "MAX_BYTES", 100_000)
    keys = [*map(str, range(100))]
    for key in keys:
        Store().write({key: "x" * 5000})
    kept = list(Store().read(keys, str))
    assert 10 < len(kept) < 20 and kept == keys[-len(kept) :]
    assert Store().path.stat().st_size < 120_000
    later = time.time() + store.MAX_SECONDS + 1
    monkeypatch.setattr(time, "time", lambda: later)
    Store().write({"new": "y"})
    assert Store().read([*keys, "new"], str) == {"new": "y"}
    assert b"xxxx" not in Store().path.read_bytes()
