import multiprocessing
import os
import pickle
import shutil
import signal
import socket
import subprocess
import sys
import threading
from itertools import pairwise

import pytest

from headwater import Case, HeadwaterError
from headwater.graph.analysis import Analysis
from headwater.review.batch import cluster
from headwater.review.batch.processes import in_processes
from tests.loaders.opening import RECORDS, database, put
from tests.review.incidents import supplier_records
from tests.support import write_ledger


@pytest.fixture(autouse=True)
def no_cache(monkeypatch):
    """Each way of dividing the work must really do the work."""
    monkeypatch.setenv("HEADWATER_NO_CACHE", "1")


def stories(count, prefix="r"):
    return [record | {"run": f"{prefix}{number}"} for record in RECORDS for number in range(count)]


@pytest.fixture
def archive(tmp_path):
    """Lines, rows and a transcript; a bad field and a lost link; and a run that reads from another."""
    guess = {
        "id": "guess",
        "run": "lender",
        "agent": "a",
        "text": "It probably has 17 months of runway.",
        "sources": [],
    }
    told = {
        "run": "borrower",
        "agent": "b",
        "kind": "output",
        "text": "It has 17 months of runway.",
        "inputs": ["guess"],
    }
    odd = {"run": "r3", "agent": "a", "time": "soon", "inputs": ["lost"]}
    setting = {"run": "r4", "agent": "a", "kind": "config", "key": "model", "value": "m"}
    put(tmp_path / "archive" / "chat.json", b'[{"role": "user", "content": "Hello."}]')
    write_ledger(tmp_path / "archive" / "log.jsonl", guess, *stories(20), odd, setting, told)
    database(tmp_path / "archive" / "log.db", stories(20, "row"))
    return tmp_path / "archive"


def checked(path, progress=None, **sharing):
    with Case.open(path, progress=progress) as case:
        return case.check(**sharing).as_json()


def test_processes_find_what_one_process_does_whether_forked_or_spawned(archive):
    expected = checked(archive)
    assert {"borrower", "r19", "row19"} <= {finding["run"] for finding in expected["findings"]}
    assert len(expected["diagnostics"]) == 2
    assert checked(archive, jobs=3) == expected
    results = []
    thread = threading.Thread(target=lambda: results.append(checked(archive, jobs=2)))
    thread.start()
    thread.join()
    assert (results, multiprocessing.active_children()) == ([expected], [])


def test_a_worker_that_dies_or_raises_ends_the_work():
    with pytest.raises(HeadwaterError, match="worker process died"):
        list(in_processes(os._exit, [1], 1))
    with pytest.raises(ValueError, match="invalid literal"):
        list(in_processes(int, ["x"], 1))


SLOW_CHECK = """
import os, signal, sys, time
from headwater.cli import main
from headwater.review.batch.assess import Assessor

def slowly(*_):
    os.write(1, b"%d\\n" % os.getpid())
    time.sleep(60)

Assessor.assess = slowly
signal.signal(signal.SIGINT, signal.default_int_handler)  # A background job inherits it ignored.
main(["check", sys.argv[1], "--jobs", "2"])
"""


@pytest.mark.skipif(sys.platform != "linux", reason="the workers are slowed by a patch that only a fork inherits")
def test_ctrl_c_stops_the_workers_and_leaves_nothing(archive, tmp_path):
    (scratch := tmp_path / "scratch").mkdir()
    command, pipe = [sys.executable, "-c", SLOW_CHECK, archive], subprocess.PIPE
    environment = os.environ | {"TMPDIR": str(scratch)}
    with subprocess.Popen(command, stdout=pipe, stderr=pipe, start_new_session=True, env=environment) as check:
        workers = [int(check.stdout.readline()) for _ in range(2)]
        os.killpg(check.pid, signal.SIGINT)
        assert (check.communicate(timeout=30)[1].strip(), check.returncode) == (b"", 130)
    for worker in workers:
        with pytest.raises(ProcessLookupError):
            os.kill(worker, 0)
    assert not list(scratch.iterdir())


def local_cluster(folder, workers):
    return pytest.importorskip("distributed").LocalCluster(
        n_workers=workers,
        threads_per_worker=1,
        host="127.0.0.1",
        dashboard_address=None,
        scheduler_kwargs={"dashboard": False, "dashboard_address": "127.0.0.1:0"},
        local_directory=str(folder),
        silence_logs=50,
    )


def test_a_cluster_finds_the_same_with_a_worker_killed_midway(archive, tmp_path):
    expected, killed = checked(archive), []
    with local_cluster(tmp_path / "dask", 2) as dask:
        victim = next(iter(dask.workers.values())).pid

        def kill_one(doing, done, _total):
            if doing == "Checking runs" and done and not killed:
                os.kill(victim, signal.SIGKILL)
                killed.append(victim)

        assert checked(archive, kill_one, scheduler=dask.scheduler_address) == expected
    assert killed == [victim]


def test_a_cluster_gives_the_same_expectations_and_patterns(archive, tmp_path):
    (rules := tmp_path / "rules.toml").write_text("[[expect]]\nname = 'n'\nnever = 'text:/cash +runway/ after:9:00'")
    with local_cluster(tmp_path / "dask", 1) as dask, Case.open(archive) as case:
        shared = case.check(expect=rules, scheduler=dask.scheduler_address)
        assert (shared.findings, shared.expectations["n"]["broken"]) == (case.check(expect=rules).findings, 40)
        assert case.patterns(scheduler=dask.scheduler_address).as_json() == case.patterns().as_json()


def test_what_is_sent_to_a_cluster_needs_no_file(archive):
    with Case.open(archive) as case:
        parts = [part for run in ("r0", "row0", "chat") for part in case.ledger.parts[run]]
        expected = [list(part.events(case.ledger.load_report)) for part in parts]
        sent = pickle.dumps([part.portable() for part in parts])
    shutil.rmtree(archive)
    assert [list(part.events(case.ledger.load_report)) for part in pickle.loads(sent)] == expected


def test_a_cluster_without_workers_or_an_address_without_a_scheduler_gets_a_sentence(archive, tmp_path, monkeypatch):
    monkeypatch.setattr(cluster, "_NO_WORKERS_SECONDS", 0)
    with local_cluster(tmp_path / "dask", 0) as dask, pytest.raises(HeadwaterError, match="no workers"):
        checked(archive, scheduler=dask.scheduler_address)
    monkeypatch.setattr(cluster, "_CONNECT_SECONDS", 0.2)
    with socket.socket() as deaf:
        deaf.bind(("127.0.0.1", 0))
        with pytest.raises(HeadwaterError, match="No Dask scheduler answers"):
            checked(archive, scheduler=f"127.0.0.1:{deaf.getsockname()[1]}")


@pytest.mark.parametrize(
    "command", [["why"], ["open"], ["diff"], ["report", "-o", "report.json"], ["why", "--baseline-run", "r1"]]
)
def test_the_worst_run_is_analysed_once(cli, tmp_path, monkeypatch, command):
    sound = [{"run": f"r{number}", "agent": "clerk", "text": "Good morning."} for number in range(6)]
    ledger = write_ledger(tmp_path / "all.jsonl", *sound[:1], *supplier_records(), *sound[1:])
    analysed, begin = [], Analysis.__init__
    monkeypatch.setattr(
        Analysis, "__init__", lambda self, run, *rest: analysed.append(run.id) or begin(self, run, *rest)
    )
    monkeypatch.chdir(tmp_path)
    assert cli(*command, ledger).status == 0
    assert analysed.count("norvane") == 1


def test_progress_counts_bytes_and_moves_within_a_long_run(tmp_path):
    events = [{"run": "long", "agent": "a", "text": "Hello. " * 1000}] * 5
    events += [{"run": "short", "agent": "a", "text": "Hello."}] * 50
    calls = []
    checked(write_ledger(tmp_path / "log.jsonl", *events), lambda *call: calls.append(call))
    shares = [done / total for activity, done, total in calls if activity == "Checking runs"]
    assert shares == sorted(shares) and shares[-1] == 1
    assert len({share for share in shares if 0.2 < share < 0.9}) > 5
    assert max(later - earlier for earlier, later in pairwise(shares)) < 0.2
    assert sum(share > 0.9 for share in shares) > len(shares) / 2  # All steps of the short run.
